#include "tracer/sampling/machine_calls.h"

#include "arch/host.h"
#include "event/event.h"
#include "tracer/core/emit.h"
#include "tracer/sampling/tracepoints.h"

#include <signal.h>

enum { FIELD_NUMBER, FIELD_ARGUMENTS, FIELD_RESULT = 1 };
enum { FIELD_HANDLER, FIELD_FLAGS };
/* The kernel tries a filter's terms one by one, so a long one costs more than it saves. */
enum { LONGEST_FILTER = 400 };

static bool is_wanted(const struct live_options *options, const struct event_call *call)
{
    return options->wants & WANT_ALL_CALLS ||
           selection_may_match(options->calls, call->abi, call->number);
}

static void send(struct profiler *profiler, struct perf_task *task, uint16_t flags)
{
    task->call_state = TASK_BETWEEN_CALLS;
    task->call.head.flags = flags;
    if (task->serial && is_wanted(profiler->trace->options, &task->call))
        emit_measured(profiler->trace, task->serial, EVENT_CALL, &task->call, sizeof task->call);
}

static void note_duration(const struct profiler *profiler, struct perf_task *task)
{
    uint64_t entered = task->call.head.time_ns;

    task->call.duration_ns = MAX(task->ended_at ?: profiler->trace->now, entered) - entered;
}

void machine_calls_abandon(struct profiler *profiler, struct perf_task *task, bool is_released)
{
    if (task->call_state == TASK_BETWEEN_CALLS)
        return;
    note_duration(profiler, task);
    task->call.result = 0;
    send(profiler, task, CALL_UNFINISHED | (is_released ? CALL_RELEASED : 0));
}

static bool is_call(const struct event_call *call, enum call_id id)
{
    return call_by_number(call->abi, call->number) == call_by_id(id);
}

bool machine_calls_is_in_exec(const struct perf_task *task)
{
    return task->call_state == TASK_IN_CALL &&
           (is_call(&task->call, CALL_execve) || is_call(&task->call, CALL_execveat));
}

static struct event_call read_entry(const struct hit *hit)
{
    bool is_foreign = hit->is_narrow && ABI_NARROW == ABI_COUNT;
    struct event_call call = {
        .head.time_ns = hit->profiler->trace->now,
        .number = (int32_t)hit_number(hit, FIELD_NUMBER) | (is_foreign ? FOREIGN_CALL_BIT : 0),
        .abi = hit->is_narrow && !is_foreign ? ABI_NARROW : ABI_NATIVE,
    };

    memcpy(call.args, hit_bytes(hit, FIELD_ARGUMENTS), sizeof call.args);
    for (size_t i = 0; hit->is_narrow && i < CALL_MAX_ARGS; i++)
        call.args[i] = (uint32_t)call.args[i];
    if (is_foreign)
        emit_gap(hit->profiler->trace, GAP_FOREIGN_PROGRAM);
    return call;
}

static void take_entry(const struct hit *hit)
{
    struct profiler *profiler = hit->profiler;
    struct perf_task *task = hit->task;

    if (!task->tid)
        emit_gap(profiler->trace, GAP_OTHER_NAMESPACE);
    if (!task->tid || task->sampled_process->is_own)
        return;
    struct event_call call = read_entry(hit);

    task->ended_at = 0;
    if (task->tid == profiler->machine.unborn && !is_call(&call, CALL_execve))
        return;
    if (task->call_state == TASK_INTERRUPTED) {
        task->call_state = TASK_IN_CALL;
        if (call.number == task->call.number || is_call(&call, CALL_restart_syscall))
            return;
        send(profiler, task, 0);
    }
    task->call = call;
    task->call_state = TASK_IN_CALL;
}

/* A child's return from fork has no entry, and neither has a call that began before the trace. */
static void take_exit(const struct hit *hit)
{
    struct perf_task *task = hit->task;

    /* An exec that gains privilege is told as an exit, but the task goes on. */
    task->ended_at = 0;
    if (task->call_state != TASK_IN_CALL)
        return;
    int64_t result = (int64_t)hit_number(hit, FIELD_RESULT);
    bool is_narrow = task->call.abi != ABI_NATIVE || task->call.number & FOREIGN_CALL_BIT;

    if (is_narrow)
        result = result_is_error((int32_t)result) ? (int32_t)result : (int64_t)(uint32_t)result;
    task->call.result = result;
    note_duration(hit->profiler, task);
    if (result_is_restart(result))
        task->call_state = TASK_INTERRUPTED;
    else
        send(hit->profiler, task, 0);
}

static void take_signal(const struct hit *hit)
{
    int64_t result = hit->task->call.result;
    bool restarts = result == -ERESTARTNOINTR ||
                    (result == -ERESTARTSYS && hit_number(hit, FIELD_FLAGS) & SA_RESTART);

    if (hit->task->call_state == TASK_INTERRUPTED &&
        hit_number(hit, FIELD_HANDLER) > (uintptr_t)SIG_IGN)
        send(hit->profiler, hit->task, restarts ? 0 : CALL_INTERRUPTED);
}

/* Null for none. An exit has the number -1 after rt_sigreturn, and execve's after any exec. */
static const char *make_filter(const struct live_options *options, struct buffer *filter)
{
    if (options->wants & WANT_ALL_CALLS || selection_may_match_unknown(options->calls))
        return NULL;
    buffer_add_text(filter, "id==-1");
    tracepoints_add_call(filter, CALL_restart_syscall);
    tracepoints_add_call(filter, CALL_execve);
    for (enum call_id id = 0; id < CALL_COUNT && filter->size <= LONGEST_FILTER; id++)
        if (selection_may_match_row(options->calls, call_by_id(id)))
            tracepoints_add_call(filter, id);
    return filter->size <= LONGEST_FILTER ? buffer_text(filter) : NULL;
}

bool machine_calls_open(struct profiler *profiler, struct error *reason)
{
    SCOPED_BUFFER room = {0};
    const char *filter = make_filter(profiler->trace->options, &room);
    /* They are enabled in this order, so that no entry lacks its exit. */
    const struct watch watches[] = {
        {"signal:signal_deliver", "sa_handler sa_flags", .take = take_signal},
        {"raw_syscalls:sys_exit", "id ret", take_exit, .filter = filter},
        {"raw_syscalls:sys_enter", "id args", take_entry, filter, .asks_width = true},
    };

    return tracepoints_watch(profiler, watches, ARRAY_LENGTH(watches), reason);
}
