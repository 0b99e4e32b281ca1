#include "tracer/inject/inject.h"

#include "arch/registers.h"
#include "tracer/core/call.h"
#include "tracer/core/gate.h"

#include <sys/syscall.h>
#include <unistd.h>

struct use_count {
    const struct call_row *row;
    int32_t unknown_number;
    uint64_t uses;
};

static bool must_stop_at(const void *state, const struct call_row *row)
{
    const struct live_options *options = ((const struct trace *)state)->options;

    for (size_t i = 0; i < options->injection_count; i++)
        if (selection_may_match_row(options->injections[i].calls, row))
            return true;
    return false;
}

static uint64_t count_use(struct tracee *tracee)
{
    const struct pending_call *call = &tracee->call;
    struct use_count first = {call->row, call->row ? 0 : call->event.number, 1};
    struct use_count *counts = tracee->use_counts.items;

    for (size_t i = 0; i < tracee->use_counts.count; i++)
        if (counts[i].row == first.row && counts[i].unknown_number == first.unknown_number)
            return ++counts[i].uses;
    vector_add(&tracee->use_counts, first);
    return 1;
}

/* Of several injections that name the call, the last one counts. */
static const struct injection *find_due(struct trace *trace, struct tracee *tracee)
{
    for (size_t i = trace->options->injection_count; i--;) {
        const struct injection *injection = &trace->options->injections[i];

        if (!call_is_among(trace, tracee, injection->calls))
            continue;
        uint64_t use = count_use(tracee);
        bool due = use >= injection->first && use <= injection->last &&
                   (use - injection->first) % injection->step == 0;

        return due ? injection : NULL;
    }
    return NULL;
}

static void act(struct tracee *tracee)
{
    const struct injection *injection = tracee->call.injection;

    if (injection->replaces_result)
        call_skip(tracee, injection->result);
    /* A seccomp filter sees the call after us, and may kill for a number that is no call. */
    if (injection->substitute)
        call_replace(tracee, injection->substitute);
    if (injection->signal) {
        syscall(SYS_tgkill, tracee->process->pid, tracee->tid, injection->signal);
        tracee->was_sent_signal = true;
    }
}

static void delay(struct trace *trace, struct tracee *tracee, uint64_t time)
{
    tracee->delayed_until = clock_now() + time;
    trace_check_by(trace, tracee->delayed_until);
    ptrace_acknowledge(tracee->tid);
}

static bool intercept(void *state, struct tracee *tracee)
{
    struct trace *trace = state;
    struct pending_call *call = &tracee->call;

    if (!call->passes || trace_is_leaving(trace))
        return false;
    const struct injection *injection = find_due(trace, tracee);

    /* The execve that starts the command is counted, but is ours. */
    if (!injection || trace->stage == STAGE_STARTING)
        return false;
    call->injection = injection;
    if (injection->replaces_result)
        call->event.head.flags |= CALL_INJECTED;
    if (injection->entry_delay_ns || injection->exit_delay_ns)
        call->event.head.flags |= CALL_DELAYED;
    /* If we detach during the delay, the call is made unchanged. */
    if (injection->entry_delay_ns)
        delay(trace, tracee, injection->entry_delay_ns);
    else
        act(tracee);
    return injection->replaces_result;
}

static void at_exit(void *trace, struct tracee *tracee)
{
    struct pending_call *call = &tracee->call;
    const struct injection *injection = call->injection;

    if (!injection)
        return;
    call->injection = NULL;
    if (injection->replaces_result) {
        call->event.result = abi_result(call->event.abi, (uint64_t)injection->result);
        call_skip(tracee, injection->result);
    }
    if (injection->exit_delay_ns)
        delay(trace, tracee, injection->exit_delay_ns);
}

/* Makes an injected signal look like the kernel's, so that si_pid does not reveal the tracer or
 * invite a reply. */
static enum verdict at_stop(void *state, struct tracee *tracee, struct stop *stop)
{
    siginfo_t info;

    (void)state;
    if (stop->kind != STOP_SIGNAL || !stop->status || !tracee->was_sent_signal ||
        !ptrace_read_signal(tracee->tid, (uint8_t *)&info) || info.si_code != SI_TKILL ||
        info.si_pid != getpid())
        return VERDICT_PASS;
    memset(&info, 0, sizeof info);
    info.si_signo = stop->status;
    info.si_code = SI_KERNEL;
    ptrace_write_signal(tracee->tid, &info);
    return VERDICT_PASS;
}

static void cancel_delay(struct tracee *tracee)
{
    tracee->delayed_until = 0;
    tracee->stops_at_calls = false;
    tracee->call.injection = NULL;
    tracee->call.event.head.flags &= (uint16_t)~CALL_INJECTED;
    ptrace_resume(tracee->tid, false, 0);
}

static void end_delay(struct trace *trace, struct tracee *tracee)
{
    tracee->delayed_until = 0;
    if (tracee->call.injection) {
        tracee->call.wait_began = trace->now;
        act(tracee);
    }
    gate_resume(trace, tracee, 0);
}

static void check_task(void *state, struct tracee *tracee)
{
    struct trace *trace = state;

    if (!tracee->delayed_until)
        return;
    if (trace_is_leaving(trace) && !trace->filtered)
        cancel_delay(tracee);
    else if (trace->now < tracee->delayed_until)
        trace_check_by(trace, tracee->delayed_until);
    else
        end_delay(trace, tracee);
}

void inject_create(struct trace *trace)
{
    static const struct feature feature = {
        .must_stop_at = must_stop_at,
        .at_stop = at_stop,
        .intercept = intercept,
        .at_exit = at_exit,
        .check_task = check_task,
    };

    if (trace->options->injection_count)
        trace_add_feature(trace, &feature, trace);
}
