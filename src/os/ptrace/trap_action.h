/* What a process does on SIGTRAP, in the layout of the kernel's struct sigaction. */
#ifndef OS_PTRACE_TRAP_ACTION_H
#define OS_PTRACE_TRAP_ACTION_H

#include <stdint.h>

enum { TRAP_DEFAULT = 0, TRAP_IGNORED = 1 };

struct trap_action {
    uint64_t handler;
    uint64_t flags;
    uint64_t restorer;
    uint64_t mask;
};

#endif
