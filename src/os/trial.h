/* What an inherited seccomp filter allows. It may kill for a call, so a child makes the call. */
#ifndef OS_TRIAL_H
#define OS_TRIAL_H

#include <errno.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Whether the function returns true in a child. Only before there are tracees, since it may discard
 * a SIGCHLD. */
bool trial_succeeds(bool (*function)(void));

bool trial_allows_restart(void);
/* An error from the call is no harm. libseccomp makes it to learn what the kernel can do. */
bool trial_survives_seccomp(void);

/* Tries the calls that sctrace can do without, if there is a filter. One that it kills for then
 * fails with EPERM, when it is made through OPTIONAL_CALL. */
void trial_find_fatal_calls(void);
bool trial_was_fatal(long number);

#define OPTIONAL_CALL(number, ...) \
    (trial_was_fatal(number) ? (errno = EPERM, -1L) : syscall(number, __VA_ARGS__))

#endif
