/* What an inherited seccomp filter allows. It may kill for a call, so a child makes the call. */
#ifndef OS_SECCOMP_SECCOMP_PROBE_H
#define OS_SECCOMP_SECCOMP_PROBE_H

#include "sctrace/event.h"

#include <errno.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Its arguments are like those of the real call, and are such that it does nothing if it is made.
 * It may fail, but not as filters make calls fail: with EPERM, EACCES or ENOSYS. */
struct sample_call {
    int32_t number;
    uint64_t args[CALL_MAX_ARGS];
};

/* Whether the function returns true in a child. Only for the thread that waits for tracees. The
 * function makes system calls and no more, since another thread may have held a lock. */
bool seccomp_probe_succeeds(bool (*function)(void));

/* The first call that is fatal, or is made to fail; or null. Each is tried only once. */
const struct sample_call *seccomp_probe_first_refused(const struct sample_call *calls,
                                                      size_t count);

bool seccomp_probe_allows_restart(void);
/* Whether seccomp() is not fatal; an error does no harm. libseccomp calls it to probe the
 * kernel. */
bool seccomp_probe_survives_seccomp(void);

/* If there is a seccomp filter, tries the calls that sctrace can do without. A call that the filter
 * kills for then fails with EPERM when it is made through OPTIONAL_CALL. */
void seccomp_probe_find_fatal_calls(void);
bool seccomp_probe_was_fatal(long number);

#define OPTIONAL_CALL(number, ...) \
    (seccomp_probe_was_fatal(number) ? (errno = EPERM, -1L) : syscall(number, __VA_ARGS__))

#endif
