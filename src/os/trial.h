/* What an inherited seccomp filter allows. It may kill for a call, so a child makes the call. */
#ifndef OS_TRIAL_H
#define OS_TRIAL_H

#include <stdbool.h>

/* Whether the function returns true in a child. Only before there are tracees, since it may discard
 * a SIGCHLD. */
bool trial_succeeds(bool (*function)(void));

bool trial_allows_restart(void);
/* An error from the call is no harm. libseccomp makes it to learn what the kernel can do. */
bool trial_survives_seccomp(void);

#endif
