/* The requests of ioctl, in one table for each family. */
#ifndef ABI_CALLS_IOCTL_H
#define ABI_CALLS_IOCTL_H

#include "abi/type.h"

extern const struct constant ioctl_terminal_requests[];
extern const struct constant ioctl_file_requests[];
extern const struct constant ioctl_socket_requests[];

/* Requests whose number another driver uses too, under both names. */
extern const struct constant ioctl_ambiguous_requests[];
extern const struct constant ioctl_directions[];

extern const struct constant terminal_control_characters[];

type_show show_ioctl_request;
type_show show_terminal_flags;
type_show show_control_characters;

#endif
