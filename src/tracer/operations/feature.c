/* Keeps the queues and mapped files of each address space, and looks at them when its calls stop.
 */
#include "base/memory.h"
#include "event/event.h"
#include "os/proc/files.h"
#include "tracer/core/call.h"
#include "tracer/core/emit.h"
#include "tracer/core/gate.h"
#include "tracer/core/tracee_reader.h"
#include "tracer/operations/aio.h"
#include "tracer/operations/mapped.h"
#include "tracer/operations/operations.h"
#include "tracer/operations/uring.h"

#include <sys/mman.h>

/* A program may take completions without a call, so they are looked for this often too. */
#define FIRST_LOOK MILLISECOND
#define RAREST_LOOK (100 * MILLISECOND)

enum { MOST_QUEUES = 4096, MOST_REGISTERED = 16 };
enum { USE_REGISTERED_RING = 1U << 31, REGISTER_RESIZE_RINGS = 33 };

/* A ring that a thread names by an index. */
struct registration {
    pid_t tid;
    uint32_t index;
    uint64_t inode;
};

struct queues {
    struct address_space *space;
    struct queues *next;
    VECTOR(struct aio_context) contexts;
    VECTOR(struct uring) rings;
    VECTOR(struct registration) registrations;
    struct mapped_files mapped;
    bool has_polled_ring;
    uint64_t disk_bytes[2]; /* read and written, when that was found */
};

struct operations {
    struct trace *trace;
    struct queues *all;
    uint64_t next_look;
    uint64_t look_period;
};

static struct queues *queues_of(struct operations *operations, const struct tracee *tracee)
{
    struct address_space *space = tracee->space;

    if (!space->queues) {
        space->queues = memory_zeroed(1, sizeof *space->queues);
        *space->queues = (struct queues){.space = space, .next = operations->all};
        operations->all = space->queues;
    }
    return space->queues;
}

static void watch(struct address_space *space, struct code_range range)
{
    vector_add(&space->watched, range);
}

static void watch_memory(struct queues *queues)
{
    queues->space->watched.count = 0;
    FOR_EACH (each, &queues->mapped)
        watch(queues->space, each->range);
    FOR_EACH (ring, &queues->rings)
        if (ring->is_mapped)
            watch(queues->space,
                  (struct code_range){ring->layout.completions, ring->layout.completions + 1});
    queues->space->watched_changes++;
}

/* Returns whether any is still pending. */
static bool harvest(struct trace *trace, const struct tracee *tracee, struct queues *queues)
{
    size_t pending = 0;

    FOR_EACH (context, &queues->contexts) {
        if (context->pending.count)
            aio_harvest(trace, tracee, context);
        pending += context->pending.count;
    }
    FOR_EACH (ring, &queues->rings) {
        if (ring->pending.count)
            uring_harvest(trace, tracee, ring);
        pending += ring->pending.count;
    }
    return pending != 0;
}

static struct aio_context *find_context(struct queues *queues, const struct tracee *tracee,
                                        bool adds)
{
    uint64_t id = tracee->call.event.args[0];
    struct aio_context added;

    FOR_EACH (context, &queues->contexts)
        if (context->ring == id)
            return context;
    if (!adds || queues->contexts.count == MOST_QUEUES || !aio_open(tracee, id, &added))
        return NULL;
    return vector_add(&queues->contexts, added);
}

/* Null if the descriptor is no ring. */
static struct uring *find_ring(struct queues *queues, const struct tracee *tracee, int fd,
                               bool is_index)
{
    struct file_facts file = {0};

    FOR_EACH (each, &queues->registrations)
        if (is_index && each->tid == tracee->tid && each->index == (uint32_t)fd)
            file.inode = each->inode;
    if (!is_index)
        files_identify(tracee->tid, fd, &file);
    FOR_EACH (ring, &queues->rings) {
        if (ring->inode == file.inode) {
            ring->fd = is_index ? ring->fd : fd;
            return ring;
        }
    }
    if (!file.inode || is_index || queues->rings.count == MOST_QUEUES)
        return NULL;
    return vector_add(&queues->rings, (struct uring){.inode = file.inode, .fd = fd});
}

/* All that can be told of it is what the whole process has moved to and from disks. */
static void give_up_on_ring(struct trace *trace, const struct tracee *tracee, struct queues *queues)
{
    emit_gap(trace, GAP_IO_URING);
    if (!queues->has_polled_ring)
        queues->has_polled_ring = procfs_disk_bytes(tracee->process->pid, queues->disk_bytes);
}

static void report_disk(struct trace *trace, const struct tracee *tracee, struct queues *queues)
{
    uint64_t now[2];

    if (!queues->has_polled_ring || !procfs_disk_bytes(tracee->process->pid, now))
        return;
    for (int32_t written = 0; written < 2; written++) {
        struct event_call event = {.number = written,
                                   .abi = ABI_NATIVE,
                                   .subcall = INTERFACE_DISK,
                                   .result = (int64_t)(now[written] - queues->disk_bytes[written])};

        emit_operation(trace, tracee, &event, &(struct buffer){0}, trace->now);
        queues->disk_bytes[written] = now[written];
    }
}

static void enter_ring(struct trace *trace, struct tracee *tracee, struct queues *queues)
{
    const uint64_t *args = tracee->call.event.args;
    struct uring *ring =
        find_ring(queues, tracee, (int)args[0], args[3] & IORING_ENTER_REGISTERED_RING);
    bool was_mapped = ring && ring->is_mapped;

    tracee->call.uses_unknown_ring = !ring || !uring_locate(tracee, ring);
    if (tracee->call.uses_unknown_ring)
        return;
    if (!was_mapped)
        watch_memory(queues);
    uring_harvest(trace, tracee, ring);
    uring_submit(trace, tracee, ring, (uint32_t)args[1]);
}

static void note_setup(struct trace *trace, const struct tracee *tracee, struct queues *queues)
{
    const struct event_call *call = &tracee->call.event;
    struct io_uring_params params;
    struct uring *ring = NULL;

    if (reader_copy(tracee, call->args[1], &params, sizeof params) &&
        !(params.flags & (IORING_SETUP_SQPOLL | SETUP_REGISTERED_FD_ONLY)))
        ring = find_ring(queues, tracee, (int)call->result, false);
    if (!ring) {
        give_up_on_ring(trace, tracee, queues);
        return;
    }
    /* An old one may have had this inode. */
    uring_free(ring);
    *ring = (struct uring){.inode = ring->inode, .fd = ring->fd, .layout.params = params};
}

static void note_registration(const struct tracee *tracee, struct queues *queues)
{
    const struct event_call *call = &tracee->call.event;
    uint32_t request = (uint32_t)call->args[1] & ~(uint32_t)USE_REGISTERED_RING;
    struct uring *ring =
        find_ring(queues, tracee, (int)call->args[0], call->args[1] & USE_REGISTERED_RING);
    struct io_uring_rsrc_update update;

    if (ring)
        ring->fixed_files.size = 0;
    if (ring && request == REGISTER_RESIZE_RINGS) {
        ring->is_mapped = false;
        ring->layout = (struct uring_layout){0};
    }
    for (int64_t i = 0;
         request == IORING_REGISTER_RING_FDS && i < MIN(call->result, MOST_REGISTERED); i++) {
        if (!reader_copy(tracee, call->args[2] + (uint64_t)i * sizeof update, &update,
                         sizeof update) ||
            !(ring = find_ring(queues, tracee, (int)update.data, false)))
            continue;
        vector_add(&queues->registrations,
                   (struct registration){tracee->tid, update.offset, ring->inode});
    }
}

static void end_range(struct trace *trace, const struct tracee *tracee, struct queues *queues,
                      struct code_range range)
{
    harvest(trace, tracee, queues);
    mapped_end(trace, tracee, &queues->mapped, range);
    for (size_t i = queues->rings.count; i-- > 0;) {
        struct uring *ring = queues->rings.items + i;

        if (ring->is_mapped && ring->layout.completions - range.start < range.end - range.start) {
            pending_abandon(trace, tracee, &ring->pending);
            uring_free(ring);
            vector_swap_remove(&queues->rings, ring - queues->rings.items);
        }
    }
    watch_memory(queues);
}

/* Its memory may be about to go. */
static void end_all(struct trace *trace, const struct tracee *tracee, struct queues *queues)
{
    harvest(trace, tracee, queues);
    mapped_end(trace, tracee, &queues->mapped, (struct code_range){0, UINT64_MAX});
    report_disk(trace, tracee, queues);
}

static void abandon_all(struct trace *trace, const struct tracee *tracee, struct queues *queues)
{
    FOR_EACH (context, &queues->contexts)
        pending_abandon(trace, tracee, &context->pending);
    FOR_EACH (ring, &queues->rings)
        pending_abandon(trace, tracee, &ring->pending);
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
        context = find_context(queues_of(operations, tracee), tracee, true);
        if (context) {
            aio_harvest(trace, tracee, context);
            aio_submit(trace, tracee, context);
        }
        return true;
    case CALL_io_destroy:
        if (queues && (context = find_context(queues, tracee, false))) {
            aio_harvest(trace, tracee, context);
            pending_abandon(trace, tracee, &context->pending);
            vector_swap_remove(&queues->contexts, context - queues->contexts.items);
        }
        return false;
    case CALL_io_uring_enter:
        enter_ring(trace, tracee, queues_of(operations, tracee));
        return true;
    case CALL_mremap:
        return queues && queues->mapped.count;
    case CALL_madvise:
        if (queues && (args[2] == MADV_DONTNEED || args[2] == MADV_PAGEOUT))
            mapped_lose(trace, &queues->mapped, (struct code_range){args[0], args[0] + args[1]});
        return false;
    case CALL_munmap:
        if (queues)
            end_range(trace, tracee, queues, (struct code_range){args[0], args[0] + args[1]});
        return false;
    case CALL_execve:
    case CALL_execveat:
    case CALL_exit_group:
        /* A child of vfork takes no memory with it. */
        if (queues && tracee->space->users == tracee->process->tracees)
            end_all(trace, tracee, queues);
        if (queues && call->row->id == CALL_exit_group &&
            tracee->space->users == tracee->process->tracees)
            abandon_all(trace, tracee, queues);
        return false;
    default:
        return call->row && gate_is_for_operations(call->row->id);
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
        watch_memory(tracee->space->queues);
    }
    if (!call->row || !gate_is_for_operations(call->row->id) || !trace_reports_on(trace, tracee) ||
        (is_mapping && (!has_succeeded || !(trace->options->wants & WANT_TRAFFIC) ||
                        call->event.args[3] & (MAP_ANONYMOUS | MAP_DENYWRITE))))
        return;
    struct queues *queues = queues_of(operations, tracee);
    struct aio_context *context =
        call_is(call, CALL_io_submit) ? find_context(queues, tracee, false) : NULL;

    if (context) {
        aio_drop_refused(tracee, context);
    } else if (call_is(call, CALL_io_submit) && call->event.result > 0) {
        emit_gap(trace, GAP_LOST_OPERATIONS);
    } else if (is_mapping) {
        mapped_add(trace, tracee, &queues->mapped);
        watch_memory(queues);
    } else if (has_succeeded && call_is(call, CALL_io_uring_setup)) {
        note_setup(trace, tracee, queues);
    } else if (has_succeeded && call_is(call, CALL_io_uring_register)) {
        note_registration(tracee, queues);
    } else if (has_succeeded && call->uses_unknown_ring) {
        give_up_on_ring(trace, tracee, queues);
    }
    if (harvest(trace, tracee, queues)) {
        operations->look_period = FIRST_LOOK;
        operations->next_look = trace->now + FIRST_LOOK;
    }
}

/* What an attached process has already. */
static enum verdict at_stop(void *state, struct tracee *tracee, struct stop *stop)
{
    struct operations *operations = state;
    struct trace *trace = operations->trace;

    (void)stop;
    if (!tracee->awaits_first_stop || tracee->space->queues ||
        !(trace->options->wants & WANT_TRAFFIC))
        return VERDICT_PASS;
    struct queues *queues = queues_of(operations, tracee);

    mapped_add_existing(trace, tracee, &queues->mapped);
    watch_memory(queues);
    if (procfs_has_thread_named(tracee->process->pid, "iou-sqp-"))
        give_up_on_ring(trace, tracee, queues);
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
        is_pending |= harvest(operations->trace, each->space->first, each);
    operations->look_period = MIN(2 * operations->look_period, RAREST_LOOK);
    operations->next_look = is_pending ? now + operations->look_period : NEVER;
}

static uint64_t deadline(const void *state)
{
    return ((const struct operations *)state)->next_look;
}

static void withdraw(void *state)
{
    const struct operations *operations = state;

    for (struct queues *each = operations->all; each; each = each->next)
        end_all(operations->trace, each->space->first, each);
}

static void at_birth(void *state, struct tracee *parent, struct tracee *child)
{
    if (!parent || parent->reader.kind != STOP_BIRTH || child->space == parent->space ||
        !parent->space->queues || !parent->space->queues->mapped.count)
        return;
    struct queues *queues = queues_of(state, child);

    mapped_inherit(&parent->space->queues->mapped, &queues->mapped);
    watch_memory(queues);
}

static void forget_space(void *state, struct address_space *space)
{
    struct trace *trace = ((struct operations *)state)->trace;
    struct queues **link = &((struct operations *)state)->all;
    struct queues *queues = space->queues;

    if (!queues)
        return;
    while (*link != queues)
        link = &(*link)->next;
    *link = queues->next;
    abandon_all(trace, NULL, queues);
    mapped_lose(trace, &queues->mapped, (struct code_range){0, UINT64_MAX});
    FOR_EACH (ring, &queues->rings)
        uring_free(ring);
    vector_free(&queues->contexts);
    vector_free(&queues->rings);
    vector_free(&queues->registrations);
    vector_free(&space->watched);
    mapped_free(&queues->mapped);
    free(queues);
}

void operations_create(struct trace *trace)
{
    static const struct feature feature = {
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
