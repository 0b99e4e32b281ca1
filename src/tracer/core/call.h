/* A tracee's pending call, from its entry to its event. */
#ifndef TRACER_CORE_CALL_H
#define TRACER_CORE_CALL_H

#include "sctrace/ring.h"
#include "tracer/core/trace.h"
#include "unwind/unwind.h"

/* Makes `entry` the pending call, and captures its entry. The caller sets the state. */
void call_begin(struct trace *trace, struct tracee *tracee, const struct event_call *entry);
/* Captures the exit of a call whose result is set, and reports it. The tracee must be stopped. */
void call_finish(struct trace *trace, struct tracee *tracee, uint64_t end);
/* call_begin and call_finish for a call that the stub recorded. The stack may be null. `size` is
 * that of its chunks, which are untrusted; these return false if the chunks are malformed. */
bool call_begin_recorded(struct trace *trace, struct tracee *tracee, const struct ring_entry *entry,
                         size_t size, const struct stack_copy *stack);
bool call_finish_recorded(struct trace *trace, struct tracee *tracee, int64_t result,
                          const void *chunks, size_t size, uint64_t time);
/* The tracee is stopped in or just after its recorded call, which is from now on like any other. */
void call_take_over(struct tracee *tracee);
/* The most that any use of a selected call has captured. Returns false if a depth cannot say. */
bool call_greatest_depth(const struct live_options *options, const struct call_row *row,
                         struct decode_depth *depth);

/* When a call is interrupted: captures its exit now, since a fatal signal would leave no later
 * ptrace-stop. */
void call_hold(struct trace *trace, struct tracee *tracee);
/* The interrupted call goes on. */
void call_resume(struct tracee *tracee);

/* Reports the call, if there is one, of a tracee that is gone or about to be released. */
void call_abandon(struct trace *trace, struct tracee *tracee, bool released);

/* At the entry of the pending call. */
bool call_is_among(struct trace *trace, struct tracee *tracee, const struct selection *calls);

/* At the entry, after we have changed the memory that the pending call refers to. */
void call_capture_again(struct trace *trace, struct tracee *tracee);

/* Sends EVENT_BLOCKED for a call that has blocked for long, or schedules the next check. */
void call_check_blocked(struct trace *trace, struct tracee *tracee);

/* For the length of the call. Only one argument can be changed. */
void call_change_argument(struct tracee *tracee, unsigned index, uint64_t value);
void call_restore_argument(pid_t tid, enum abi abi, struct changed_argument *changed);
/* At entry: the program gets this result, and the kernel does nothing. */
void call_skip(const struct tracee *tracee, int64_t result);
/* At entry: the kernel makes this call instead, with the same arguments. */
void call_replace(const struct tracee *tracee, const struct call_row *row);
/* After exit: changes the result that the program, and the kernel's restart logic, will see. */
void call_set_result(const struct tracee *tracee, int64_t result);

static inline bool call_is(const struct pending_call *call, enum call_id id)
{
    return call->row && call->row->id == id;
}

#endif
