/* ioctl and its requests. */
#include "abi/calls/ioctl.h"

#include "abi/row.h"

const struct constant ioctl_directions[] = {
    FIELD(0x3, 0, _IOC_NONE),
    NAMED(0x2, _IOC_READ),
    NAMED(0x1, _IOC_WRITE),
    END(NULL),
};

const struct constant ioctl_ambiguous_requests[] = {
    NAMED(0x5402, SNDCTL_TMR_START or TCSETS),
    NAMED(0x5403, SNDCTL_TMR_STOP or TCSETSW),
    NAMED(0x5404, SNDCTL_TMR_CONTINUE or TCSETSF),
    NAMED(0x40049409, BTRFS_IOC_CLONE or FICLONE),
    NAMED(0x4020940d, BTRFS_IOC_CLONE_RANGE or FICLONERANGE),
    END(NULL),
};

CALL(ioctl, CLASS_DESC, 0, FD(fd), VALUE(request, SHOWN_BY(4, show_ioctl_request)),
     SWITCH(1, ioctl_terminal_requests), SWITCH(1, ioctl_file_requests),
     SWITCH(1, ioctl_socket_requests), RAW(arg));
