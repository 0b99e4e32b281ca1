/* Looks at the queues and mapped files of an address space when its calls stop. */
#include "base/memory.h"
#include "event/event.h"
#include "tracer/core/call.h"
#include "tracer/core/emit.h"
#include "tracer/core/gate.h"
#include "tracer/operations/operations.h"
#include "tracer/operations/queues.h"

#include <sys/mman.h>

/* A program may take completions without a call, so they are looked for this often too. */
#define FIRST_LOOK MILLISECOND
#define RAREST_LOOK (100 * MILLISECOND)

static bool starts_operations(enum call_id id)
{
    return id == CALL_io_submit || id == CALL_io_destroy || id == CALL_io_uring_setup ||
           id == CALL_io_uring_enter || id == CALL_io_uring_register || id == CALL_mmap ||
           id == CALL_mmap2;
}

static bool must_stop_at(const void *state, const struct call_row *row)
{
    const struct operations *operations = state;

    if (!row)
        return false;
    /* Hooks can tell which uses of these five calls matter, and our seccomp filter cannot. */
    if (row->id == CALL_mmap || row->id == CALL_munmap || row->id == CALL_mremap ||
        row->id == CALL_exit_group || row->id == CALL_execve)
        return operations->trace->options->engine == ENGINE_SECCOMP;
    return starts_operations(row->id);
}

static bool at_entry(void *state, struct tracee *tracee)
{
    struct operations *operations = state;
    struct trace *trace = operations->trace;
    const struct pending_call *call = &tracee->call;
    const uint64_t *args = call->event.args;
    struct queues *queues = tracee->space->queues;
    struct aio_context *context;

    switch (call->row && trace_reports_on(trace, tracee) ? call->row->id : CALL_COUNT) {
    case CALL_io_submit:
        context = queues_find_context(queues_of(operations, tracee), tracee, true);
        if (context) {
            aio_harvest(trace, tracee, context);
            aio_submit(trace, tracee, context);
        }
        return true;
    case CALL_io_destroy:
        if (queues && (context = queues_find_context(queues, tracee, false))) {
            aio_harvest(trace, tracee, context);
            pending_abandon(trace, tracee, &context->pending);
            vector_swap_remove(&queues->contexts, context - queues->contexts.items);
        }
        return false;
    case CALL_io_uring_enter:
        queues_enter_ring(trace, tracee, queues_of(operations, tracee));
        return true;
    case CALL_mremap:
        return queues && queues->mapped.count;
    case CALL_madvise:
        if (queues && (args[2] == MADV_DONTNEED || args[2] == MADV_PAGEOUT))
            mapped_lose(operations, &queues->mapped,
                        (struct code_range){args[0], args[0] + args[1]});
        return false;
    case CALL_munmap:
        if (queues)
            queues_end_range(operations, tracee, queues,
                             (struct code_range){args[0], args[0] + args[1]});
        return false;
    case CALL_execve:
    case CALL_execveat:
    case CALL_exit_group:
        /* The address space outlives a child of vfork. */
        if (queues && tracee->space->users == tracee->process->tracees)
            queues_end_all(operations, tracee, queues);
        if (queues && call->row->id == CALL_exit_group &&
            tracee->space->users == tracee->process->tracees)
            queues_abandon_all(trace, tracee, queues);
        return false;
    default:
        return call->row && starts_operations(call->row->id);
    }
}

static void at_exit(void *state, struct tracee *tracee)
{
    struct operations *operations = state;
    struct trace *trace = operations->trace;
    const struct pending_call *call = &tracee->call;
    bool has_succeeded = call->event.result >= 0;
    bool is_mapping = call_is(call, CALL_mmap) || call_is(call, CALL_mmap2);

    if (call_is(call, CALL_mremap) && has_succeeded && tracee->space->queues) {
        mapped_move(tracee, &tracee->space->queues->mapped);
        queues_watch_memory(tracee->space->queues);
    }
    if (!call->row || !starts_operations(call->row->id) || !trace_reports_on(trace, tracee) ||
        (is_mapping && (!has_succeeded || !(trace->options->wants & WANT_TRAFFIC) ||
                        call->event.args[3] & (MAP_ANONYMOUS | MAP_DENYWRITE))))
        return;
    struct queues *queues = queues_of(operations, tracee);
    struct aio_context *context =
        call_is(call, CALL_io_submit) ? queues_find_context(queues, tracee, false) : NULL;

    if (context) {
        aio_drop_refused(tracee, context);
    } else if (call_is(call, CALL_io_submit) && call->event.result > 0) {
        emit_gap(trace, GAP_LOST_OPERATIONS);
    } else if (is_mapping) {
        mapped_add(operations, tracee, &queues->mapped);
        queues_watch_memory(queues);
    } else if (has_succeeded && call_is(call, CALL_io_uring_setup)) {
        queues_note_setup(trace, tracee, queues);
    } else if (has_succeeded && call_is(call, CALL_io_uring_register)) {
        queues_note_registration(tracee, queues);
    } else if (has_succeeded && call->uses_unknown_ring) {
        queues_give_up_on_ring(trace, tracee, queues);
    }
    if (queues_harvest(trace, tracee, queues)) {
        operations->look_period = FIRST_LOOK;
        operations->next_look = trace->now + FIRST_LOOK;
    }
}

/* Finds the mapped files and SQPOLL rings that a process had before we attached. */
static enum verdict at_stop(void *state, struct tracee *tracee, struct stop *stop)
{
    struct operations *operations = state;
    struct trace *trace = operations->trace;

    (void)stop;
    if (!tracee->awaits_first_stop || tracee->space->queues ||
        !(trace->options->wants & WANT_TRAFFIC))
        return VERDICT_PASS;
    struct queues *queues = queues_of(operations, tracee);

    mapped_add_existing(operations, tracee, &queues->mapped);
    queues_watch_memory(queues);
    if (procfs_has_thread_named(tracee->process->pid, "iou-sqp-"))
        queues_give_up_on_ring(trace, tracee, queues);
    return VERDICT_PASS;
}

static void catch_up(void *state, uint64_t now, uint64_t until)
{
    struct operations *operations = state;
    bool is_pending = false;

    (void)until;
    if (now < operations->next_look)
        return;
    for (struct queues *each = operations->all; each; each = each->next)
        is_pending |= queues_harvest(operations->trace, each->space->first, each);
    operations->look_period = MIN(2 * operations->look_period, RAREST_LOOK);
    operations->next_look = is_pending ? now + operations->look_period : NEVER;
}

static uint64_t deadline(const void *state)
{
    return ((const struct operations *)state)->next_look;
}

static void withdraw(void *state)
{
    struct operations *operations = state;

    for (struct queues *each = operations->all; each; each = each->next)
        queues_end_all(operations, each->space->first, each);
}

static void at_birth(void *state, struct tracee *parent, struct tracee *child)
{
    if (!parent || parent->reader.kind != STOP_BIRTH || child->space == parent->space ||
        !parent->space->queues || !parent->space->queues->mapped.count)
        return;
    struct queues *queues = queues_of(state, child);

    mapped_inherit(&parent->space->queues->mapped, &queues->mapped);
    queues_watch_memory(queues);
}

static void forget_space(void *state, struct address_space *space)
{
    struct queues **link = &((struct operations *)state)->all;
    struct queues *queues = space->queues;

    if (!queues)
        return;
    while (*link != queues)
        link = &(*link)->next;
    *link = queues->next;
    queues_free(state, queues);
}

void operations_create(struct trace *trace)
{
    static const struct feature feature = {
        .must_stop_at = must_stop_at,
        .at_stop = at_stop,
        .at_entry = at_entry,
        .at_exit = at_exit,
        .at_birth = at_birth,
        .forget_space = forget_space,
        .catch_up = catch_up,
        .deadline = deadline,
        .withdraw = withdraw,
    };

    if (trace->spares_calls || !gate_wants_operations(trace->options))
        return;
    struct operations *operations = memory_zeroed(1, sizeof *operations);

    *operations = (struct operations){.trace = trace, .next_look = NEVER};
    trace_add_feature(trace, &feature, operations);
}
