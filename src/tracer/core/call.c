#include "tracer/core/call.h"

#include "arch/registers.h"
#include "decode/decode.h"
#include "event/event.h"
#include "filter/call_data.h"
#include "filter/call_subject.h"
#include "model/awaited.h"
#include "model/peers.h"
#include "model/polling.h"
#include "model/traffic.h"
#include "tracer/core/causes.h"
#include "tracer/core/code.h"
#include "tracer/core/emit.h"
#include "tracer/core/gate.h"
#include "tracer/core/locks.h"
#include "tracer/core/nested_tracer.h"
#include "tracer/core/tracee_reader.h"
#include "tracer/core/usage.h"

#define BLOCKED_TIME (250 * MILLISECOND)
/* For a thread that is awake, and so may only be waiting for a CPU. */
#define BUSY_TIME (5 * SECOND)

/* A tracee keeps no more room for chunks than this between calls. */
enum { KEPT_CAPACITY = 16 << 10 };

static void sift_files(const struct live_options *options, struct pending_call *call,
                       struct evidence *evidence)
{
    call->passes =
        event_filter_passes_files(options->event_filter, &call->event, call->row, evidence);
    if (options->records) {
        event_filter_capture_files(&call->event, call->row, evidence);
    } else if (!call->passes) {
        call->selected = false;
        call->reported = options->wants & WANT_ALL_CALLS;
    }
}

static void capture(const struct trace *trace, struct pending_call *call, struct evidence *evidence)
{
    const struct live_options *options = trace->options;

    if (call->selected && evidence->phase == PHASE_ENTRY && !call->passes)
        sift_files(options, call, evidence);
    else if (call->selected && evidence->phase == PHASE_EXIT && !options->records)
        call->selected = event_filter_passes_result(options->event_filter, &call->event, call->row);
    if (!call->reported)
        return;
    /* The stub has copied the memory, so all that is left to add is files. */
    if (options->wants & WANT_TRAFFIC && call->row &&
        !(call->recorded && evidence->phase == PHASE_EXIT)) {
        traffic_capture(&call->event, call->row, evidence);
        polling_capture(&call->event, call->row, evidence);
        if (options->wants & WANT_PATHS && evidence->phase == PHASE_ENTRY &&
            call->row->classes & CLASS_POLL)
            awaited_file(&call->event, call->row, evidence, &(struct transfer){0});
    }
    if (options->wants & WANT_PEERS && call->row && call->selected)
        peers_capture(&call->event, call->row, evidence);
    if (options->wants & WANT_DIRECTORIES && call->selected && evidence->phase == PHASE_ENTRY)
        call_subject_capture(&call->event, call->row, evidence);
    if (call->recorded && !(options->wants & WANT_PATHS))
        return;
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
        if (detail_dumps(options->detail, &call->event, call->row, evidence))
            call_data_visit(&call->event, call->row, evidence, NULL, NULL);
    }
}

void call_capture_again(struct trace *trace, struct tracee *tracee)
{
    struct buffer *chunks = &tracee->call.chunks;
    struct tracee_reader reader;
    size_t kept = 0;

    for (size_t at = 0, size; at < chunks->size; at += size) {
        const struct chunk *chunk = (const void *)(chunks->data + at);

        size = align_up(chunk->size, EVENT_ALIGNMENT);
        if (chunk->kind != CHUNK_MEMORY) {
            memmove(chunks->data + kept, chunk, size);
            kept += size;
        }
    }
    chunks->size = kept;
    struct evidence evidence = reader_open(&reader, trace, tracee, PHASE_ENTRY);

    capture(trace, &tracee->call, &evidence);
}

bool call_greatest_depth(const struct live_options *options, const struct call_row *row,
                         struct decode_depth *depth)
{
    bool searches_sets = row->classes & CLASS_POLL && row->classes & CLASS_DESC &&
                         event_filter_looks_at_files(options->event_filter);

    *depth = (struct decode_depth){
        .string_limit = options->wants & WANT_ARGUMENTS ? options->string_limit : 0,
        .verbose = selection_may_match_row(options->verbose, row),
        .paths = options->wants & WANT_PATHS,
    };
    return !searches_sets && !detail_may_dump(options->detail, row);
}

static inline void reset(struct pending_call *call)
{
    static const struct pending_call blank;
    size_t kept = offsetof(struct pending_call, row);

    if (call->chunks.capacity > KEPT_CAPACITY)
        buffer_free(&call->chunks);
    call->chunks.size = 0;
    call->state = OUTSIDE_CALL;
    call->event.head.flags |= CALL_UNFINISHED;
    /* For a memset of this size gcc picks an instruction that is slow to start. */
    memcpy((char *)call + kept, (const char *)&blank + kept, sizeof blank - kept);
}

static void examine_entry(struct trace *trace, struct tracee *tracee,
                          const struct stack_copy *stack)
{
    const struct live_options *options = trace->options;
    struct pending_call *call = &tracee->call;
    struct tracee_reader reader;
    struct evidence evidence = reader_open(&reader, trace, tracee, PHASE_ENTRY);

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
    if (options->wants & WANT_STACKS && call->selected && call->reported)
        code_enter_call(trace, tracee, &evidence, stack);
    if (options->wants & WANT_LOCKS && call->selected && call->reported)
        locks_enter_call(trace, tracee, &evidence);
    if (options->wants & WANT_CREATIONS && call->selected && !call->recorded)
        causes_look_before(trace, tracee, &evidence);
    if (options->wants & WANT_DISK)
        usage_enter_call(tracee);
    if (call_is(call, CALL_close))
        descriptors_begin_close(tracee->descriptors, (int)call->event.args[0]);
    else if (call_is(call, CALL_close_range))
        descriptors_begin_close_range(tracee->descriptors, &call->event);
}

static inline void start_clock(struct trace *trace, struct pending_call *call, uint64_t time)
{
    call->wait_began = call->entered = time;
    if (call->selected && trace->options->wants & WANT_BLOCKED_CALLS)
        trace_check_by(trace, call->entered + BLOCKED_TIME);
}

void call_begin(struct trace *trace, struct tracee *tracee, const struct event_call *entry)
{
    tracee->call.event = *entry;
    reset(&tracee->call);
    examine_entry(trace, tracee, NULL);
    /* The time spent capturing is the tracer's, not the call's. */
    start_clock(trace, &tracee->call, clock_now());
}

static inline bool add_recorded_chunks(struct pending_call *call, const void *chunks, size_t size)
{
    size_t before = call->chunks.size;

    buffer_add(&call->chunks, chunks, size);
    if (size == 0 || evidence_chunks_are_sound(call->chunks.data + before, size))
        return true;
    call->chunks.size = before;
    return false;
}

bool call_begin_recorded(struct trace *trace, struct tracee *tracee, const struct ring_entry *entry,
                         size_t size, const struct stack_copy *stack)
{
    struct pending_call *call = &tracee->call;
    struct event_call *event = &call->event;

    /* Member by member, since clearing the whole of it first is a tenth of a call's cost. */
    event->head.flags = CALL_FAST;
    event->number = entry->head.number & ~RING_HAS_STACK;
    event->abi = ABI_NATIVE;
    event->subcall = 0;
    memcpy(event->args, entry->args, sizeof event->args);
    event->result = 0;
    event->instruction = entry->instruction;
    event->stack = entry->stack;
    reset(call);
    if (!add_recorded_chunks(call, entry + 1, size))
        return false;
    call->recorded = true;
    call->state = IN_RECORDED_CALL;
    examine_entry(trace, tracee, stack);
    start_clock(trace, call, trace->now);
    return true;
}

static void note_effects(struct trace *trace, struct tracee *tracee)
{
    struct pending_call *call = &tracee->call;

    if (call->event.head.flags & CALL_INJECTED)
        return;
    /* If the stub recorded the entry of a close, our table dropped the descriptor then, and its
     * number may have been reused since. */
    if (call->row && !(call->taken_over && call_is(call, CALL_close)))
        descriptors_follow(&tracee->descriptors, &call->event, call->row);
    if (call->recorded && call->row && call->row->traits & RETURNS_FD)
        reader_learn_recorded_file(trace, tracee);
    trace->renames +=
        call_is(call, CALL_rename) || call_is(call, CALL_renameat) || call_is(call, CALL_renameat2);
    if ((call_is(call, CALL_io_uring_setup) || call_is(call, CALL_io_uring_enter)) &&
        event_call_succeeded(&call->event) && !gate_wants_operations(trace->options))
        emit_gap(trace, GAP_IO_URING);
    if (call_is(call, CALL_ptrace) && call->event.result == -EPERM)
        nested_tracer_note_refusal(trace, tracee);
}

void call_finish(struct trace *trace, struct tracee *tracee, uint64_t end)
{
    struct pending_call *call = &tracee->call;

    call->event.head.flags &= (uint16_t)~CALL_UNFINISHED;
    /* Its result is an int, which the kernel does not extend even if it is an error. */
    if (call_is(call, CALL_modify_ldt))
        call->event.result = (int32_t)call->event.result;
    note_effects(trace, tracee);
    if (call->row && call->row->polls)
        FEATURES_CALL(trace, after_wait, tracee, end);
    if (call->reported && trace_reports_on(trace, tracee)) {
        struct tracee_reader reader;
        struct evidence evidence = reader_open(&reader, trace, tracee, PHASE_EXIT);

        capture(trace, call, &evidence);
        if (trace->options->wants & WANT_DISK)
            usage_leave_call(tracee);
        if (call->awaits_file_lock)
            locks_leave_call(tracee);
        if (trace->options->wants & WANT_CAUSES && call->selected)
            causes_capture(trace, tracee, &evidence);
        if (trace->options->wants & WANT_CREATIONS && call->selected)
            causes_look_after(trace, tracee, &evidence);
        if (trace->options->wants & WANT_TITLES)
            emit_title(trace, tracee);
        emit_call(trace, tracee, EVENT_CALL, end);
    }
    call->state = OUTSIDE_CALL;
}

void call_hold(struct trace *trace, struct tracee *tracee)
{
    struct pending_call *call = &tracee->call;
    uint16_t flags = call->event.head.flags & (uint16_t)~CALL_FAST;
    bool selected = call->selected;

    call->entry_size = call->chunks.size;
    if (call->reported && trace_reports_on(trace, tracee)) {
        struct tracee_reader reader;
        struct evidence evidence = reader_open(&reader, trace, tracee, PHASE_EXIT);

        call->event.head.flags &= (uint16_t)~CALL_UNFINISHED;
        capture(trace, call, &evidence);
    }
    /* This result may not be the last, so it must not decide what the filters pass. */
    call->selected = selected;
    call->event.head.flags = flags;
    call->state = IN_INTERRUPTED_CALL;
    call->left = trace->now;
}

void call_resume(struct tracee *tracee)
{
    tracee->call.chunks.size = tracee->call.entry_size;
    tracee->call.state = IN_CALL;
}

bool call_finish_recorded(struct trace *trace, struct tracee *tracee, int64_t result,
                          const void *chunks, size_t size, uint64_t time)
{
    if (!add_recorded_chunks(&tracee->call, chunks, size))
        return false;
    tracee->call.event.result = result;
    tracee->call.recorded = true;
    call_finish(trace, tracee, time);
    return true;
}

void call_take_over(struct tracee *tracee)
{
    struct pending_call *call = &tracee->call;

    if (call->state != IN_RECORDED_CALL)
        return;
    call->state = IN_CALL;
    call->taken_over = call->recorded;
    call->recorded = false;
}

void call_abandon(struct trace *trace, struct tracee *tracee, bool released)
{
    struct pending_call *call = &tracee->call;

    if (call->state == IN_INTERRUPTED_CALL && !released && result_is_restart(call->event.result)) {
        call->event.head.flags &= (uint16_t)~CALL_UNFINISHED;
        emit_call(trace, tracee, EVENT_CALL, call->left);
    } else if (call->state != OUTSIDE_CALL && call->state != IN_UNWATCHED_CALL) {
        call->event.head.flags |= released ? CALL_RELEASED : 0;
        call->event.result = 0;
        emit_call(trace, tracee, EVENT_CALL, trace->now);
    }
    call->state = OUTSIDE_CALL;
    emit_held_signal(trace, tracee);
}

bool call_is_among(struct trace *trace, struct tracee *tracee, const struct selection *calls)
{
    struct tracee_reader reader;
    struct evidence evidence = reader_open(&reader, trace, tracee, PHASE_ENTRY);

    return selection_matches(calls, &tracee->call.event, tracee->call.row, &evidence);
}

void call_check_blocked(struct trace *trace, struct tracee *tracee)
{
    struct pending_call *call = &tracee->call;

    if (!(trace->options->wants & WANT_BLOCKED_CALLS) || !call->selected || call->shown_blocked ||
        call->state == OUTSIDE_CALL || tracee->job_stopped)
        return;
    uint64_t due =
        call->entered + MAX(BLOCKED_TIME, trace->options->event_filter->least_duration_ns);

    /* The line is to show what the poke after the delay will write. */
    if (tracee->delayed_until && call->injection && call->injection->entry_pokes.any)
        due = MAX(due, MAX(tracee->delayed_until, trace->now) + BLOCKED_TIME);
    if (trace->now >= due && trace->now < due + BUSY_TIME && !tracee->delayed_until &&
        procfs_is_awake(tracee->tid))
        due = trace->now + BLOCKED_TIME;
    if (trace->now < due) {
        trace_check_by(trace, due);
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

    if (changed->active && !(HOST_RESULT_IN_ARGUMENT && changed->index == 0) &&
        registers_get(tid, &registers)) {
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

void call_replace(const struct tracee *tracee, const struct call_row *row)
{
    enum abi abi = tracee->call.event.abi;
    struct registers registers;

    for (int32_t number = 0; number < call_number_limit(abi); number++) {
        if (call_by_number(abi, number) == row && registers_get(tracee->tid, &registers)) {
            registers_set_number(&registers, number);
            registers_set(tracee->tid, &registers);
        }
    }
}

void call_set_result(const struct tracee *tracee, int64_t result)
{
    struct registers registers;

    if (registers_get(tracee->tid, &registers)) {
        registers_revise_result(&registers, &tracee->call.event, result);
        registers_set(tracee->tid, &registers);
    }
}
