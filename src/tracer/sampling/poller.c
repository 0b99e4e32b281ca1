#include "tracer/sampling/poller.h"

#include "tracer/core/call.h"
#include "tracer/core/call_at_attach.h"
#include "tracer/core/code.h"
#include "tracer/core/emit.h"
#include "tracer/core/restart.h"
#include "tracer/core/transfer.h"
#include "tracer/sampling/sampled_thread.h"

#include <unistd.h>

#define LONGEST_CODE_AGE (250 * MILLISECOND)
/* A longer one has read a file, or has lost its CPU. */
#define LONGEST_HOLD MILLISECOND

enum {
    /* With many threads, looks are spaced so as to take one part in this many of a CPU. */
    TIME_SHARE = 8,
    /* A thread is taken to be at work in the kernel after this many ticks there and none outside.
     */
    KERNEL_STREAK = 4,
    SAMPLES_PER_LOOK = 4,
    /* Likewise, so that reading a deep stack takes one part in this many of its thread's time. The
     * two wake-ups around a stop take about as long again. */
    HOLD_SHARE = 80,
};

/* /proc gives no frame pointer, but at one place in the code it lies at one distance from the stack
 * pointer. So a sleeper is woken at most once for each stack that breaks off for want of it. */
struct frame_distance {
    uint32_t broken_stack;
    bool known;
    uint64_t distance;
    UT_hash_handle hh;
};

/* Nothing tells us of new code or a new name, so both are read again: often while a thread starts.
 */
static struct code_map *fresh_code_map(struct profiler *profiler, struct tracee *tracee,
                                       struct sampled_thread *sampled, uint64_t instruction)
{
    struct code_map *map = code_map_of(profiler->trace, tracee);

    if (profiler->trace->now >= sampled->next_code_check || !code_map_find_code(map, instruction)) {
        code_map_invalidate(map);
        emit_name_if_changed(profiler->trace, tracee);
        sampled->next_code_check =
            profiler->trace->now +
            MIN(MAX(profiler->trace->now, sampled->code_since) - sampled->code_since,
                LONGEST_CODE_AGE);
    }
    return map;
}

static uint32_t unwind(struct profiler *profiler, pid_t tid, struct unwinding *unwinding)
{
    struct u32_vector *frames = &profiler->frames;
    struct stack_interner *interner = code_interner(profiler->trace);
    struct stack_memory memory;
    struct unwinding walk = *unwinding;

    frames->count = 0;
    walk.memory = &memory;
    stack_memory_of_thread(&memory, tid);
    if (!sampling_wants(profiler, WANT_STACKS))
        return unwind_leaf(interner, &walk);
    uint16_t flags = unwind_frames(interner, &walk, frames);

    unwinding->needs_registers = walk.needs_registers;
    return interner_stack(interner, frames->items, frames->count, flags);
}

static struct frame_distance *find_distance(struct profiler *profiler, uint32_t broken_stack)
{
    struct frame_distance *found;

    HASH_FIND(hh, profiler->distances, &broken_stack, sizeof broken_stack, found);
    if (!found) {
        found = memory_zeroed(1, sizeof *found);
        found->broken_stack = broken_stack;
        HASH_ADD(hh, profiler->distances, broken_stack, sizeof broken_stack, found);
    }
    return found;
}

static void interrupt(struct tracee *tracee, struct sampled_thread *sampled,
                      enum pending_stop pending_stop)
{
    sampled->pending_stop = pending_stop;
    tracee_interrupt(tracee);
}

/* Returns false if the thread has been woken instead, for its registers. */
static bool find_sleeping_stack(struct profiler *profiler, struct tracee *tracee,
                                struct sampled_thread *sampled, const struct event_call *call,
                                uint32_t *stack)
{
    const struct call_row *row = call_by_number(call->abi, call->number);
    struct unwinding unwinding = {
        .map = fresh_code_map(profiler, tracee, sampled, call->instruction),
        .registers = frame_of_pointers(call->instruction, call->stack, call->abi == ABI_I386),
        .kind = ADDRESS_RETURN,
    };
    struct frame_registers *registers = &unwinding.registers;

    *stack = unwind(profiler, tracee->tid, &unwinding);
    if (!unwinding.needs_registers)
        return true;
    const struct frame_distance *found = find_distance(profiler, *stack);

    if (found->known) {
        registers->values[registers->frame_pointer] = call->stack + found->distance;
        registers->known |= 1U << registers->frame_pointer;
        *stack = unwind(profiler, tracee->tid, &unwinding);
    } else if (row && row->traits & (WAITS | READS_BYTES) && !transfer_may_be_cut(row, call) &&
               !tracee->job_stopped && !tracee->remainder) {
        /* Interrupt the sleeper as attaching does, so that its call is restarted in the same
         * way. */
        if (tracee->call.state == OUTSIDE_CALL && profiler->trace->spares_calls) {
            call_at_attach_date_wait(tracee, profiler->trace->forbids_restart);
            tracee->awaits_first_stop = true;
        }
        interrupt(tracee, sampled, STOP_FOR_REGISTERS);
        return false;
    }
    return true;
}

static void look_at_sleeper(struct profiler *profiler, struct tracee *tracee,
                            struct sampled_thread *sampled)
{
    struct event_sample place = {.head.flags = SAMPLE_OFF_CPU};
    struct event_call call;
    struct thread_times after;

    if (!tracee->job_stopped && sleeper_read_call(tracee->tid, &call)) {
        if (!find_sleeping_stack(profiler, tracee, sampled, &call, &place.stack))
            return;
        /* A wait that has been restarted may have lost its own number. */
        place.number = tracee->call.state == IN_CALL ? tracee->call.event.number : call.number;
        place.abi = call.abi;
        place.head.flags |= SAMPLE_IN_CALL;
    }
    sampled->was_asleep =
        thread_figures_times(tracee->tid, &after) && after.turns == sampled->seen.turns;
    if (sampled->was_asleep)
        sampled_thread_note_sleep(profiler, sampled, &place);
}

/* The schedstat of a thread that is on a CPU stands still until the next tick. A thread that has
 * been short of CPUs must have run for half a period, or it would do nothing but stop. Asking that
 * of others would hide what they do first after waking. */
static bool has_made_progress(const struct profiler *profiler, const struct sampled_thread *sampled)
{
    uint64_t ran = sampled->seen.running_ns - sampled->sampled.running_ns;

    return ran && sampled->is_crowded ? ran >= profiler->sampling.period / 2
                                      : sampled->seen.turns != sampled->sampled.turns;
}

/* A thread that waits for a CPU has often lost it at the end of a call, so where our stops find it
 * is no guide to the kernel's share. That comes from the kernel's own ticks. */
static void send_running(struct profiler *profiler, struct sampled_thread *sampled,
                         struct event_sample *event)
{
    uint64_t owed = sampled_thread_running_owed(sampled);
    uint64_t kernel_owed = MIN(owed, sampled->kernel_owed);

    if (!(event->head.flags & SAMPLE_KERNEL)) {
        sampled_thread_send_user(profiler, sampled, event, owed - kernel_owed);
        return;
    }
    sampled->kernel_owed -= kernel_owed;
    event->weight = kernel_owed;
    if (sampling_wants(profiler, WANT_OFF_CPU))
        sampled_thread_send_running(profiler, sampled, event);
    else
        sampled->running_sent += kernel_owed;
}

static void look_at_runner(struct profiler *profiler, struct tracee *tracee,
                           struct sampled_thread *sampled, const struct procfs_stat *stat)
{
    uint64_t kernel_ticks = stat->kernel_ticks - MIN(stat->kernel_ticks, sampled->ticks.kernel);

    sampled->kernel_owed += kernel_ticks * (SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
    sampled->kernel_streak =
        stat->user_ticks == sampled->ticks.user ? sampled->kernel_streak + kernel_ticks : 0;
    sampled->ticks = (struct ticks){stat->user_ticks, stat->kernel_ticks};
    if (sampled->kernel_streak >= KERNEL_STREAK || tracee->call.state != OUTSIDE_CALL)
        send_running(profiler, sampled, &(struct event_sample){.head.flags = SAMPLE_KERNEL});
    else if (has_made_progress(profiler, sampled))
        interrupt(tracee, sampled, STOP_FOR_SAMPLE);
}

static void note_runnable(const struct profiler *profiler, struct sampled_thread *sampled,
                          bool was_runnable)
{
    sampled->look_ns = profiler->next_poll - profiler->last_poll;
    sampled->found_runnable_ns += sampled->look_ns;
    if (was_runnable)
        sampled->overdue_ns += profiler->trace->now - profiler->next_poll;
}

static void look_at(struct profiler *profiler, struct tracee *tracee,
                    struct sampled_thread *sampled)
{
    bool wall = sampling_wants(profiler, WANT_OFF_CPU);
    struct thread_times times;
    struct procfs_stat stat;

    bool was_runnable = sampled->was_runnable;

    if (sampled->pending_stop == STOP_FOR_SAMPLE)
        note_runnable(profiler, sampled, true);
    if (sampled->pending_stop || !thread_figures_times(tracee->tid, &times))
        return;
    sampled->was_runnable = false;
    sampled->was_asleep &= times.turns == sampled->seen.turns;
    sampled->seen = times;
    if (sampled->was_asleep) {
        if (wall)
            sampled_thread_note_sleep(profiler, sampled, NULL);
        return;
    }
    if (!procfs_thread_stat(tracee->tid, &stat) || stat.is_exiting)
        return;
    if (stat.state == 'R') {
        note_runnable(profiler, sampled, was_runnable);
        sampled->was_runnable = true;
        if (profiler->sampling.sampler == SAMPLER_PTRACE)
            look_at_runner(profiler, tracee, sampled, &stat);
    } else if (!wall) {
        sampled->was_asleep = true;
    } else if (stat.state != 't' || tracee->job_stopped) {
        look_at_sleeper(profiler, tracee, sampled);
    }
}

void poller_look(struct profiler *profiler)
{
    /* Sleeps are timed by the kernel's accounts, so looks that only place them can be few. */
    uint64_t period = profiler->sampling.period *
                      (profiler->sampling.sampler == SAMPLER_PERF ? SAMPLES_PER_LOOK : 1);
    uint64_t began = clock_read(CLOCK_THREAD_CPUTIME_ID);

    FOR_EACH_TRACEE (tracee, &profiler->trace->tracees) {
        struct sampled_thread *sampled = sampled_thread_find(profiler, tracee);

        if (sampled)
            look_at(profiler, tracee, sampled);
    }
    uint64_t cost = MIN(clock_read(CLOCK_THREAD_CPUTIME_ID) - began,
                        HASH_COUNT(profiler->sampled) * (50 * MICROSECOND));

    if (!profiler->trace->options->sampling.frequency && !profiler->trace->options->sampling.period)
        period = MAX(period, HOLD_SHARE * profiler->hold_ns);
    period = MAX(period, TIME_SHARE * cost);
    /* At random, or the looks could keep step with the program. */
    profiler->last_poll = profiler->trace->now;
    profiler->next_poll = profiler->last_poll + period - period / 4 +
                          period / 2 * (unsigned)(rand_r(&profiler->jitter) % 256) / 256;
}

static void serve_pending_stop(struct profiler *profiler, struct tracee *tracee,
                               struct sampled_thread *sampled)
{
    struct registers registers;
    struct event_call call = {0};
    uint64_t turns_at_look = sampled->seen.turns;

    if (!registers_get(tracee->tid, &registers) ||
        !thread_figures_times(tracee->tid, &sampled->seen))
        return;
    bool in_call = call_reader_recall(tracee->tid, &call);
    struct frame_registers frame = frame_of_registers(&registers);
    struct unwinding unwinding = {
        .map = fresh_code_map(profiler, tracee, sampled, frame.instruction),
        .registers = frame,
        .kind = in_call ? ADDRESS_RETURN : ADDRESS_INSTRUCTION,
    };
    struct event_sample event = {.count = 1};

    if (sampled->pending_stop == STOP_FOR_REGISTERS) {
        if (!in_call)
            return;
        unwinding.registers = frame_of_pointers(call.instruction, call.stack, call.abi == ABI_I386);
        struct frame_distance *found =
            find_distance(profiler, unwind(profiler, tracee->tid, &unwinding));

        found->known = true;
        found->distance = frame.values[frame.frame_pointer] - call.stack;
        return;
    }
    if (in_call) {
        event.head.flags = SAMPLE_KERNEL | SAMPLE_IN_CALL;
        event.number = call.number;
        event.abi = call.abi;
    }
    if (!in_call || sampling_wants(profiler, WANT_OFF_CPU))
        event.stack = unwind(profiler, tracee->tid, &unwinding);
    /* A new thread's time in line for a CPU says nothing of the moment at which it had one. */
    if (!sampled->weighed_at && sampled->seen.turns == turns_at_look && !in_call)
        event.weight = sampled->look_ns;
    sampled->is_crowded = sampled->seen.queued_ns - sampled->sampled.queued_ns >
                          sampled->seen.running_ns - sampled->sampled.running_ns;
    sampled->sampled = sampled->seen;
    send_running(profiler, sampled, &event);
}

void sampling_note_stop(struct profiler *profiler, struct tracee *tracee)
{
    struct sampled_thread *sampled = sampled_thread_find(profiler, tracee);

    if (!sampled)
        return;
    sampled->stops++;
    if (sampled->pending_stop && profiler->trace->stage == STAGE_TRACING) {
        uint64_t began = clock_now();

        serve_pending_stop(profiler, tracee, sampled);
        /* An average, or a deep stack would be less likely to be sampled than the next. */
        profiler->hold_ns = (15 * profiler->hold_ns + MIN(clock_now() - began, LONGEST_HOLD)) / 16;
    }
    sampled->pending_stop = STOP_FOR_NONE;
}

bool sampling_is_unsettled(struct profiler *profiler, bool overdue)
{
    bool unsettled = false;

    FOR_EACH_TRACEE (tracee, &profiler->trace->tracees) {
        const struct sampled_thread *sampled = sampled_thread_find(profiler, tracee);

        unsettled |= sampled && sampled->pending_stop && !overdue;
    }
    return unsettled;
}

void poller_free(struct profiler *profiler)
{
    HASH_RELEASE(profiler->distances, free);
}
