/* The requests of ioctl, in one table for each family. */
#ifndef ABI_CALLS_IOCTL_H
#define ABI_CALLS_IOCTL_H

#include "abi/type.h"

extern const struct constant ioctl_terminal_requests[];
extern const struct constant ioctl_file_requests[];
extern const struct constant ioctl_socket_requests[];
extern const struct constant ioctl_block_requests[];
extern const struct constant ioctl_process_requests[];
extern const struct constant ioctl_input_requests[];
extern const struct constant ioctl_mapper_requests[];
extern const struct constant ioctl_btrfs_requests[];

/* In these, a part of the number is a parameter. */
#define IOCTL_WITHOUT_SIZE 0xc000ffff
#define IOCTL_WITHOUT_AXIS 0xffffffc0
extern const struct constant ioctl_extensible_requests[];
extern const struct constant ioctl_input_queries[];
extern const struct constant ioctl_axis_requests[];

extern const struct constant ioctl_directions[];

extern const struct constant input_event_kinds[];
extern const struct constant input_keys[];
extern const struct constant input_axes[];

static inline uint32_t ioctl_size_of(uint64_t request)
{
    return request >> 16 & 0x3fff;
}

/* Structures that lead to lists, each with its elements. */
extern const struct type type_ifconf;
extern const struct type type_listed_interface;
extern const struct type type_fiemap;
extern const struct type type_fiemap_extent;
extern const struct type type_dedupe_range;
extern const struct type type_dedupe_target;
extern const struct type type_dedupe_outcome;

type_show show_interface_list;
type_show show_extent_map;
type_show show_deduplication;
type_show show_ioctl_request;
type_show show_terminal_flags;
type_show
    show_request_sized; /* its members are the types of the question, if any, and the answer */
type_show show_named_bits;
type_show show_uuid;
type_show show_mapper_request; /* its members are the types of the data that is sent or an ANSWER */

#endif
