#include "source/live/call.h"

#include "arch/registers.h"
#include "decode/decode.h"
#include "event/event.h"
#include "model/polling.h"
#include "model/traffic.h"
#include "sink/call_data.h"
#include "source/live/emit.h"
#include "source/live/probe.h"

#define BLOCKED_TIME (250 * MILLISECOND)

/* A tracee keeps no more room for chunks than this between calls. */
enum { KEPT_CAPACITY = 16 << 10 };

static void sift_files(const struct live_options *options, struct pending_call *call,
                       struct evidence *evidence)
{
    call->passes = sieve_passes_files(options->sieve, &call->event, call->row, evidence);
    if (options->records) {
        sieve_capture_files(&call->event, call->row, evidence);
    } else if (!call->passes) {
        call->selected = false;
        call->reported = options->wants & WANT_ALL_CALLS;
    }
}

static void capture(const struct trace *trace, struct pending_call *call, struct evidence *evidence)
{
    const struct live_options *options = trace->options;

    if (call->selected && evidence->phase == PHASE_ENTRY)
        sift_files(options, call, evidence);
    else if (call->selected && !options->records)
        call->selected = sieve_passes_result(options->sieve, &call->event, call->row);
    if (!call->reported)
        return;
    if (options->wants & WANT_TRAFFIC && call->row) {
        traffic_capture(&call->event, call->row, evidence);
        polling_capture(&call->event, call->row, evidence);
    }
    if (options->wants & WANT_ARGUMENTS && call->selected) {
        struct decode_depth depth = {
            .string_limit = options->string_limit,
            .verbose = selection_matches(options->verbose, &call->event, call->row, evidence),
            .paths = options->wants & WANT_PATHS,
        };

        detail_deepen(options->detail, call->row, &depth);
        if (!options->records)
            detail_flatten(options->detail, &call->event, call->row, evidence, &depth);
        decode_capture(&call->event, evidence, &depth);
        if (detail_dumps(options->detail, &call->event, call->row))
            call_data_visit(&call->event, call->row, evidence, NULL, NULL);
    }
}

void call_begin(struct trace *trace, struct tracee *tracee, const struct event_call *entry)
{
    const struct live_options *options = trace->options;
    struct pending_call *call = &tracee->call;
    struct tracee_probe probe;

    if (call->chunks.capacity > KEPT_CAPACITY)
        buffer_free(&call->chunks);
    call->chunks.size = 0;
    *call = (struct pending_call){.event = *entry, .chunks = call->chunks};
    call->event.head.flags |= CALL_UNFINISHED;

    struct evidence evidence = probe_open(&probe, trace, tracee, PHASE_ENTRY);

    if (call->event.abi != ABI_NATIVE)
        decode_unpack_subcall(&call->event, &evidence);
    call->row = call_of_event(&call->event);
    if (trace_reports_on(trace, tracee) ||
        (trace->stage == STAGE_STARTING && call_is(call, CALL_execve))) {
        call->selected = selection_matches(options->calls, &call->event, call->row, &evidence);
        call->reported =
            options->wants & (call->selected ? WANT_CALLS | WANT_ALL_CALLS : WANT_ALL_CALLS);
    }
    if (call->reported)
        capture(trace, call, &evidence);
    /* The time that capturing took is ours, not the call's. */
    call->wait_began = call->entered = call->chunks.size ? clock_now() : trace->now;
    if (call->selected && options->wants & WANT_BLOCKED_CALLS)
        trace_check_by(trace, call->entered + BLOCKED_TIME);
}

static void note_effects(struct trace *trace, struct tracee *tracee)
{
    struct pending_call *call = &tracee->call;

    if (call->event.head.flags & CALL_INJECTED)
        return;
    if (call->row)
        descriptors_follow(&tracee->descriptors, &call->event, call->row);
    if ((call_is(call, CALL_io_uring_setup) || call_is(call, CALL_io_uring_enter)) &&
        event_call_succeeded(&call->event))
        emit_gap(trace, GAP_IO_URING);
    if (call_is(call, CALL_ptrace) && call->event.result == -EPERM &&
        trace_first_notice(trace, NOTICE_NESTED_TRACER))
        notice("ptrace failed in process %d (%s): a process can have only one tracer%s",
               tracee->process->pid, tracee->name,
               trace->options->follow ? "; try --no-follow" : "");
}

void call_finish(struct trace *trace, struct tracee *tracee, uint64_t end)
{
    struct pending_call *call = &tracee->call;

    call->event.head.flags &= (uint16_t)~CALL_UNFINISHED;
    note_effects(trace, tracee);
    if (call->reported && trace_reports_on(trace, tracee)) {
        struct tracee_probe probe;
        struct evidence evidence = probe_open(&probe, trace, tracee, PHASE_EXIT);

        capture(trace, call, &evidence);
        emit_call(trace, tracee, EVENT_CALL, end);
    }
    call->state = OUTSIDE_CALL;
}

void call_abandon(struct trace *trace, struct tracee *tracee, bool released)
{
    struct pending_call *call = &tracee->call;

    if (call->state == IN_INTERRUPTED_CALL && !released && result_is_restart(call->event.result)) {
        call->event.head.flags &= (uint16_t)~CALL_UNFINISHED;
        emit_call(trace, tracee, EVENT_CALL, call->left);
    } else if (call->state == IN_CALL || call->state == IN_INTERRUPTED_CALL) {
        call->event.head.flags |= released ? CALL_RELEASED : 0;
        call->event.result = 0;
        emit_call(trace, tracee, EVENT_CALL, trace->now);
    }
    call->state = OUTSIDE_CALL;
    emit_held_signal(trace, tracee);
}

bool call_is_among(struct trace *trace, struct tracee *tracee, const struct selection *calls)
{
    struct tracee_probe probe;
    struct evidence evidence = probe_open(&probe, trace, tracee, PHASE_ENTRY);

    return selection_matches(calls, &tracee->call.event, tracee->call.row, &evidence);
}

void call_check_blocked(struct trace *trace, struct tracee *tracee)
{
    struct pending_call *call = &tracee->call;

    if (!(trace->options->wants & WANT_BLOCKED_CALLS) || !call->selected || call->shown_blocked ||
        call->state == OUTSIDE_CALL)
        return;
    if (trace->now < call->entered + BLOCKED_TIME) {
        trace_check_by(trace, call->entered + BLOCKED_TIME);
        return;
    }
    call->shown_blocked = true;
    emit_call(trace, tracee, EVENT_BLOCKED, trace->now);
}

void call_change_argument(struct tracee *tracee, unsigned index, uint64_t value)
{
    struct registers registers;

    if (!registers_get(tracee->tid, &registers))
        return;
    enum abi abi = tracee->call.event.abi;

    tracee->call.changed =
        (struct changed_argument){true, index, registers_argument(&registers, abi, index)};
    registers_set_argument(&registers, abi, index, value);
    registers_set(tracee->tid, &registers);
}

void call_restore_argument(pid_t tid, enum abi abi, struct changed_argument *changed)
{
    struct registers registers;

    if (changed->active && registers_get(tid, &registers)) {
        registers_set_argument(&registers, abi, changed->index, changed->original);
        registers_set(tid, &registers);
    }
    changed->active = false;
}

void call_skip(const struct tracee *tracee, int64_t result)
{
    struct registers registers;

    if (registers_get(tracee->tid, &registers)) {
        registers_skip_call(&registers, result);
        registers_set(tracee->tid, &registers);
    }
}

void call_set_result(const struct tracee *tracee, int64_t result)
{
    struct registers registers;

    if (registers_get(tracee->tid, &registers)) {
        registers_set_result(&registers, result);
        registers_set(tracee->tid, &registers);
    }
}
