/* The proxy process: the process that the shell started, when sctrace launches a command.
 *
 * It stands in for the command: it stops and ends as the command does, and passes signals on. The
 * tracer is its child. So the tracer never stops while a tracee needs it, and can stay behind for a
 * daemon whose seccomp filter needs a tracer for as long as it lives. */
#ifndef OS_PROCESS_PROXY_PROCESS_H
#define OS_PROCESS_PROXY_PROCESS_H

#include "os/process/signals.h"

#define PROXY_RELAYED_SIGNALS                                                             \
    (SIGNALS_THAT_END | SIGNAL_BIT(SIGUSR1) | SIGNAL_BIT(SIGUSR2) | SIGNAL_BIT(SIGTSTP) | \
     SIGNAL_BIT(SIGCONT))
/* The tracer gets this if the proxy process is killed. */
#define PROXY_GONE_SIGNAL SIGRTMIN

struct proxy_process;

/* Forks, and returns in the tracer only. Call signals_hold first. Null, with errno, on failure. */
struct proxy_process *proxy_split(void);

/* These three do nothing without a proxy process. */
void proxy_stop(struct proxy_process *proxy, int signal);
void proxy_continue(struct proxy_process *proxy);
/* Ends the proxy process with this status from wait: at once if the tracer stays, else when it
 * exits. */
void proxy_end(struct proxy_process *proxy, int status, bool tracer_stays);

/* Closes what was inherited, but for standard error if asked, so that a reader sees the end of a
 * pipe when the command closes it. Our own descriptors are close-on-exec, and stay. */
void proxy_close_inherited(bool keep_standard_error);

#endif
