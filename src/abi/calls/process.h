/* The life of processes. */
#ifndef ABI_CALLS_PROCESS_H
#define ABI_CALLS_PROCESS_H

#include "abi/type.h"

/* The flags of clone that bring other arguments into play. */
enum {
    CLONES_PIDFD = 0x1000,
    CLONES_TLS = 0x80000,
    CLONES_PARENT_TID = 0x100000,
    CLONES_CHILD_TID = 0x1200000,
};

extern const struct constant clone_flags[];
extern const struct constant ptrace_events[];

extern const struct type type_clone_args;

type_show show_clone_flags;
type_show show_clone_args;
type_show show_argument_list;
type_show show_environment;
type_show show_wait_status;

#endif
