#include "tracer/inject/inject.h"

#include "arch/registers.h"
#include "decode/decode.h"
#include "event/event.h"
#include "os/ptrace/tracee_memory.h"
#include "tracer/core/call.h"
#include "tracer/core/gate.h"
#include "tracer/core/tracee_reader.h"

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

/* Writes all of it or none, and only where the program could: never over its code or ours. */
static bool overwrite(const struct tracee *tracee, uint64_t address, const struct buffer *data)
{
    SCOPED_BUFFER former = {0};

    /* Storing what is there already finds a page that would cut the real store short. */
    return reader_copy(tracee, address, buffer_reserve(&former, data->size), data->size) &&
           tracee_memory_store(tracee->tid, address, former.data, data->size) &&
           tracee_memory_store(tracee->tid, address, data->data, data->size);
}

static bool poke(struct trace *trace, struct tracee *tracee, const struct pokes *pokes)
{
    struct event_call *call = &tracee->call.event;
    char room[CALL_NAME_SIZE];
    bool poked = false;

    for (size_t i = 0; i < CALL_MAX_ARGS; i++) {
        if (!pokes->data[i].size)
            continue;
        /* A register that the call does not take may still point at something. */
        if (i < decode_count_registers(tracee->call.row, call->abi) &&
            overwrite(tracee, call->args[i], &pokes->data[i]))
            poked = true;
        else if (trace_first_notice(trace, NOTICE_FAILED_POKE))
            notice("cannot poke @arg%zu of %s in thread %d: it does not point to enough writable "
                   "memory",
                   i + 1, call_name(call, room), tracee->tid);
    }
    call->head.flags |= poked ? CALL_POKED : 0;
    return poked;
}

static void act(struct trace *trace, struct tracee *tracee)
{
    const struct injection *injection = tracee->call.injection;

    if (poke(trace, tracee, &injection->entry_pokes))
        call_capture_again(trace, tracee);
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
    tracee->call.event.head.flags |= CALL_DELAYED;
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
    /* If we detach during the delay, the call is made unchanged. */
    if (injection->entry_delay_ns)
        delay(trace, tracee, injection->entry_delay_ns);
    else
        act(trace, tracee);
    return injection->replaces_result;
}

/* The call's arguments then point into memory that is gone, and the new program may have its own
 * data there. */
static bool has_changed_program(const struct pending_call *call)
{
    return (call_is(call, CALL_execve) || call_is(call, CALL_execveat)) &&
           !call->injection->replaces_result && call->event.result == 0;
}

static void at_exit(void *trace, struct tracee *tracee)
{
    struct pending_call *call = &tracee->call;
    const struct injection *injection = call->injection;

    if (!injection)
        return;
    /* An interrupted call may yet be restarted, and the kernel would then write over the poke. */
    if (injection->exit_pokes.any && !injection->replaces_result &&
        (result_is_restart(call->event.result) || call->event.result == -EINTR))
        return;
    if (!has_changed_program(call))
        poke(trace, tracee, &injection->exit_pokes);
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
        act(trace, tracee);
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
