/* The signals that the tracer itself receives. Sets have a bit for each signal, from 1. */
#ifndef OS_PROCESS_SIGNALS_H
#define OS_PROCESS_SIGNALS_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#define SIGNAL_BIT(signal) (UINT64_C(1) << ((signal)-1))
#define SIGNALS_THAT_END \
    (SIGNAL_BIT(SIGHUP) | SIGNAL_BIT(SIGINT) | SIGNAL_BIT(SIGQUIT) | SIGNAL_BIT(SIGTERM))

/* What a launched command is to inherit, whatever we change for ourselves. */
struct inherited_signals {
    uint64_t blocked;
    struct sigaction child_action;
};

struct received_signals {
    uint64_t all;
    uint64_t typed;       /* those that a terminal sent, and so sent to its whole foreground job */
    uint64_t from_others; /* those that a process other than our parent sent */
};

/* Blocks everything until signals_catch, and makes sure that children can be waited for. */
void signals_hold(struct inherited_signals *inherited);
void signals_restore(const struct inherited_signals *inherited);

/* Catches these signals without SA_RESTART, so that a blocking call fails with EINTR. The handler
 * also raises SIGCHLD, which stays blocked, so a signal that arrives just before sigtimedwait still
 * ends that wait. SIGPIPE and SIGXFSZ are ignored. */
void signals_catch(uint64_t caught);
/* The same, and the handler also defers all output, so that a stalled reader cannot keep sctrace
 * from releasing its tracees. */
void signals_catch_to_leave(uint64_t caught);
void signals_alarm_in(uint64_t nanoseconds);
bool signals_arrived(void);
struct received_signals signals_take(void);

/* Whether an instruction can raise this signal; and whether the thread's own instruction raised
 * it. */
bool signals_may_be_fault(int signal);
bool signals_is_fault(const siginfo_t *info);

bool signals_is_ignored(int signal);
bool signals_was_typed(const siginfo_t *info);

/* Starts a thread that takes no signal. A size of 0 is the default. */
bool signals_start_thread(pthread_t *thread, size_t stack_size, void *(*run)(void *),
                          void *argument);

/* Ends this process in the way that a status from wait describes, but never dumps core. */
_Noreturn void signals_end_as(int status);

#endif
