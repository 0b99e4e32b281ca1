/* ioctl and its requests. */
#include "abi/calls/ioctl.h"

#include "abi/row.h"

const struct constant ioctl_directions[] = {
    FIELD(0x3, 0, _IOC_NONE),
    NAMED(0x2, _IOC_READ),
    NAMED(0x1, _IOC_WRITE),
    END(NULL),
};

CALL(ioctl, CLASS_DESC, 0, FD(fd), VALUE(request, SHOWN_BY(4, show_ioctl_request)),
     SWITCH(1, ioctl_terminal_requests), SWITCH(1, ioctl_file_requests),
     SWITCH(1, ioctl_socket_requests), SWITCH(1, ioctl_block_requests),
     SWITCH(1, ioctl_process_requests), SWITCH(1, ioctl_input_requests),
     SWITCH(1, ioctl_mapper_requests), SWITCH(1, ioctl_btrfs_requests),
     SWITCH_BITS(1, IOCTL_WITHOUT_SIZE, ioctl_extensible_requests),
     SWITCH_BITS(1, IOCTL_WITHOUT_SIZE, ioctl_input_queries),
     SWITCH_BITS(1, IOCTL_WITHOUT_AXIS, ioctl_axis_requests), RAW(arg));
