/* Which calls stop a tracee, and the seccomp engine's duties.
 *
 * Our seccomp filter is permanent and inherited, and without a tracer the calls that it selects
 * fail with ENOSYS. So every descendant must be traced, even with CLONE_UNTRACED, and the program's
 * own use of seccomp must work as if ours were not there. */
#ifndef TRACER_CORE_GATE_H
#define TRACER_CORE_GATE_H

#include "os/seccomp/filter.h"
#include "tracer/core/trace.h"

/* Chooses the engine for a launched command, and gives its filter, or null if it has none. Fails
 * only if an engine that was named cannot work. */
bool gate_choose_engine(struct trace *trace, struct filter **filter, struct error *error);

/* Whether a feature has to act while the tracee is stopped at some use of this call. The row is
 * null for unknown calls. */
bool gate_must_stop_at(const struct trace *trace, const struct call_row *row);
/* Whether the requests of io_submit and io_uring, and mapped files, are followed. */
bool gate_wants_operations(const struct live_options *options);

/* Whether any output or action has to do with system calls. */
bool gate_wants_calls(const struct live_options *options);
/* Whether tracees may be released while the trace goes on, or be left for a debugger. Nothing that
 * needs a tracer, such as a seccomp filter, may then be put into them. */
bool gate_must_stay_clean(const struct live_options *options);

/* Whether we see every call that changes a table of descriptors. */
bool gate_sees_descriptors(const struct trace *trace);

/* Resumes the tracee, with PTRACE_SYSCALL if its next entry or exit is to stop and otherwise with
 * PTRACE_CONT. */
void gate_resume(struct trace *trace, struct tracee *tracee, int signal);

/* Does what the pending call needs at its entry. Returns whether its exit must stop too. */
bool gate_enter(struct trace *trace, struct tracee *tracee);
void gate_leave(struct trace *trace, struct tracee *tracee);
/* When the pending call has made a task. Returns whether the call had CLONE_UNTRACED. */
bool gate_pass_to_child(struct tracee *parent, struct tracee *child);

/* Whether the run wants something, but no call. */
bool gate_may_spare_calls(const struct live_options *options);

#endif
