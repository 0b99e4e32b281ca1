/* Starting a command so that it is traced from its execve, and inherits nothing of ours. */
#ifndef OS_PROCESS_SPAWN_H
#define OS_PROCESS_SPAWN_H

#include "base/buffer.h"
#include "base/diagnostic.h"
#include "base/setup.h"
#include "os/process/signals.h"
#include "os/seccomp/filter.h"

#include <sys/types.h>

struct spawn_request {
    const char *path;
    char *const *argv;
    const struct command_setup *setup;
    struct inherited_signals signals;
    struct filter *filter; /* or null */
};

/* Shared with the child until it execs. */
struct spawn {
    pid_t pid;
    int gate;
    int filter_error;
    int user_error;
    int exec_error;
    pid_t tracer; /* only from spawn_start_in_place */
};

/* Finds a program as a shell does. Returns 0, or the exit status for the error. */
int spawn_find(const char *name, struct buffer *path, struct error *error);

/* The child waits for spawn_release, and exits if we end first. Null, with errno, on failure. */
struct spawn *spawn_start(const struct spawn_request *plan);
/* Likewise, but this process is the one that waits and execs. It returns in an orphaned grandchild.
 */
struct spawn *spawn_start_in_place(const struct spawn_request *plan);
/* Whether this process would adopt that orphan, which the command's wait would then find. */
bool spawn_adopts_orphans(void);
/* In place of a release: the command never runs. */
void spawn_abandon(struct spawn *spawn);
void spawn_release(struct spawn *spawn);
/* For a child that is not traced: also waits for its exec, and returns whether that was made. */
bool spawn_release_to_exec(struct spawn *spawn);

/* Why the child ended without an exec: returns the exit status, or 0 if a signal ended it. */
int spawn_explain(const struct spawn *spawn, const char *name, struct error *error);

#endif
