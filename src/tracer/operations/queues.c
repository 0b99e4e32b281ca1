#include "tracer/operations/queues.h"

#include "base/memory.h"
#include "os/proc/files.h"
#include "tracer/core/emit.h"
#include "tracer/core/tracee_reader.h"

enum { MOST_QUEUES = 4096, MOST_REGISTERED = 16 };
enum { USE_REGISTERED_RING = 1U << 31, REGISTER_RESIZE_RINGS = 33 };

struct queues *queues_of(struct operations *operations, const struct tracee *tracee)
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

void queues_watch_memory(struct queues *queues)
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

bool queues_harvest(struct trace *trace, const struct tracee *tracee, struct queues *queues)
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

struct aio_context *queues_find_context(struct queues *queues, const struct tracee *tracee,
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

void queues_give_up_on_ring(struct trace *trace, const struct tracee *tracee, struct queues *queues)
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

void queues_enter_ring(struct trace *trace, struct tracee *tracee, struct queues *queues)
{
    const uint64_t *args = tracee->call.event.args;
    struct uring *ring =
        find_ring(queues, tracee, (int)args[0], args[3] & IORING_ENTER_REGISTERED_RING);
    bool was_mapped = ring && ring->is_mapped;

    tracee->call.uses_unknown_ring = !ring || !uring_locate(tracee, ring);
    if (tracee->call.uses_unknown_ring)
        return;
    if (!was_mapped)
        queues_watch_memory(queues);
    uring_harvest(trace, tracee, ring);
    uring_submit(trace, tracee, ring, (uint32_t)args[1]);
}

void queues_note_setup(struct trace *trace, const struct tracee *tracee, struct queues *queues)
{
    const struct event_call *call = &tracee->call.event;
    struct io_uring_params params;
    struct uring *ring = NULL;

    if (reader_copy(tracee, call->args[1], &params, sizeof params) &&
        !(params.flags & (IORING_SETUP_SQPOLL | SETUP_REGISTERED_FD_ONLY)))
        ring = find_ring(queues, tracee, (int)call->result, false);
    if (!ring) {
        queues_give_up_on_ring(trace, tracee, queues);
        return;
    }
    /* A ring that has been closed may have had this inode. */
    uring_free(ring);
    *ring = (struct uring){.inode = ring->inode, .fd = ring->fd, .layout.params = params};
}

void queues_note_registration(const struct tracee *tracee, struct queues *queues)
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

void queues_end_range(struct operations *operations, const struct tracee *tracee,
                      struct queues *queues, struct code_range range)
{
    struct trace *trace = operations->trace;

    queues_harvest(trace, tracee, queues);
    mapped_end(operations, tracee, &queues->mapped, range);
    for (size_t i = queues->rings.count; i-- > 0;) {
        struct uring *ring = queues->rings.items + i;

        if (ring->is_mapped && ring->layout.completions - range.start < range.end - range.start) {
            pending_abandon(trace, tracee, &ring->pending);
            uring_free(ring);
            vector_swap_remove(&queues->rings, ring - queues->rings.items);
        }
    }
    queues_watch_memory(queues);
}

void queues_end_all(struct operations *operations, const struct tracee *tracee,
                    struct queues *queues)
{
    struct trace *trace = operations->trace;

    queues_harvest(trace, tracee, queues);
    mapped_end(operations, tracee, &queues->mapped, (struct code_range){0, UINT64_MAX});
    report_disk(trace, tracee, queues);
}

void queues_abandon_all(struct trace *trace, const struct tracee *tracee, struct queues *queues)
{
    FOR_EACH (context, &queues->contexts)
        pending_abandon(trace, tracee, &context->pending);
    FOR_EACH (ring, &queues->rings)
        pending_abandon(trace, tracee, &ring->pending);
}

void queues_free(struct operations *operations, struct queues *queues)
{
    struct trace *trace = operations->trace;

    queues_abandon_all(trace, NULL, queues);
    mapped_lose(operations, &queues->mapped, (struct code_range){0, UINT64_MAX});
    FOR_EACH (ring, &queues->rings)
        uring_free(ring);
    vector_free(&queues->contexts);
    vector_free(&queues->rings);
    vector_free(&queues->registrations);
    vector_free(&queues->space->watched);
    mapped_free(&queues->mapped);
    free(queues);
}
