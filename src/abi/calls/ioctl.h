/* The requests of ioctl, in one table for each family. */
#ifndef ABI_CALLS_IOCTL_H
#define ABI_CALLS_IOCTL_H

#include "abi/type.h"

extern const struct constant ioctl_terminal_requests[];
extern const struct constant ioctl_file_requests[];
extern const struct constant ioctl_socket_requests[];
extern const struct constant ioctl_block_requests[];

extern const struct constant ioctl_directions[];

extern const struct constant terminal_control_characters[];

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
type_show show_control_characters;

#endif
