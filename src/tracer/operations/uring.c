#include "tracer/operations/uring.h"

#include "model/operation.h"
#include "os/proc/files.h"
#include "tracer/core/emit.h"
#include "tracer/core/tracee_reader.h"

#include <errno.h>
#include <stdio.h>

enum { CQE_SKIP = 1 << 5, CQE_32 = 1 << 15 };

static bool read_index(const struct tracee *tracee, uint64_t address, uint32_t *index)
{
    return reader_copy(tracee, address, index, sizeof *index);
}

bool uring_locate(const struct tracee *tracee, struct uring *ring)
{
    const struct uring_layout *layout = &ring->layout;
    const struct io_uring_params *params = &layout->params;

    if (!ring->is_mapped)
        ring->is_mapped =
            uring_layout_find(tracee, ring->fd, ring->inode, &ring->layout) &&
            read_index(tracee, layout->submissions + params->sq_off.head, &ring->submitted) &&
            read_index(tracee, layout->completions + params->cq_off.tail, &ring->completed);
    return ring->is_mapped && !(params->flags & (IORING_SETUP_SQPOLL | SETUP_SQE_MIXED));
}

/* The ring's fdinfo has a line for each registered file, as in "    3: /etc/passwd". */
static bool describe_fixed_file(const struct tracee *tracee, struct uring *ring, int index,
                                struct buffer *path, struct file_facts *facts)
{
    char start[sizeof "\n-2147483648: "];

    if (!ring->fixed_files.size &&
        !procfs_read(tracee->tid, procfs_fdinfo(ring->fd).name, &ring->fixed_files))
        return false;
    snprintf(start, sizeof start, "\n%5u: ", (unsigned)index);
    const char *list = strstr(ring->fixed_files.data, "\nUserFiles:");
    const char *end = list ? strstr(list, "\nUserBufs:") : NULL;
    const char *line = end ? strstr(list, start) : NULL;

    if (!line || line > end)
        return false;
    procfs_unescape(line + strlen(start), path);
    files_identify_name(tracee->tid, buffer_text(path), facts);
    return true;
}

static void add_entry(struct trace *trace, struct tracee *tracee, struct uring *ring,
                      const struct io_uring_sqe *entry)
{
    struct event_call event = {.number = entry->opcode, .subcall = INTERFACE_URING};
    bool is_fixed = entry->flags & IOSQE_FIXED_FILE;
    SCOPED_BUFFER path = {0};
    struct file_facts file;

    event.args[OPERATION_FD] = (uint32_t)entry->fd;
    event.args[OPERATION_ADDRESS] = entry->addr;
    event.args[OPERATION_LENGTH] = entry->len;
    event.args[OPERATION_OFFSET] = entry->off;
    event.args[OPERATION_FLAGS] = (uint32_t)entry->rw_flags | (uint64_t)entry->flags << 32;
    event.args[OPERATION_USER_DATA] = entry->user_data;
    unsigned traits = operation_traits(&event);

    if (ring->renames != trace->renames)
        ring->fixed_files.size = 0;
    ring->renames = trace->renames;
    ring->opens_directly |= traits & OPERATION_CHANGES_FILES && entry->file_index;
    bool lacks_file =
        traits & OPERATION_ON_FILE && is_fixed && ring->opens_directly && ring->pending.count;
    bool has_file = traits & OPERATION_ON_FILE && !lacks_file &&
                    (is_fixed ? describe_fixed_file(tracee, ring, entry->fd, &path, &file)
                              : reader_describe(trace, tracee, entry->fd, &file));
    struct operation *operation = operation_create(trace, tracee, &event, has_file ? &file : NULL);

    operation->lacks_file = lacks_file;
    if (traits & OPERATION_COPIES) {
        operation->event.args[OPERATION_ADDRESS] = (uint32_t)entry->splice_fd_in;
        if (!(entry->splice_flags & SPLICE_F_FD_IN_FIXED)
                ? reader_describe(trace, tracee, entry->splice_fd_in, &file)
                : describe_fixed_file(tracee, ring, entry->splice_fd_in, &path, &file))
            evidence_add_file(
                (struct evidence[]){evidence_to_capture(&operation->chunks, NULL, PHASE_EXIT)},
                entry->splice_fd_in, &file);
    }
    if (entry->opcode == IORING_OP_CLOSE && !entry->file_index)
        reader_forget_file(trace, tracee, entry->fd);
    if (!(entry->flags & IOSQE_CQE_SKIP_SUCCESS)) {
        pending_add(trace, &ring->pending, entry->user_data, operation);
        return;
    }
    /* Only a failure would complete, so its bytes are never told. */
    if (traits & (OPERATION_READS | OPERATION_WRITES))
        emit_gap(trace, GAP_LOST_OPERATIONS);
    operation->event.head.flags = CALL_UNFINISHED;
    operation_report(trace, tracee, operation, 0);
    operation_free(operation);
}

void uring_submit(struct trace *trace, struct tracee *tracee, struct uring *ring, uint32_t most)
{
    const struct uring_layout *layout = &ring->layout;
    const struct io_uring_params *params = &layout->params;
    size_t entry_size = sizeof(struct io_uring_sqe)
                        << (params->flags & IORING_SETUP_SQE128 ? 1 : 0);
    uint32_t head, tail;

    if (!read_index(tracee, layout->submissions + params->sq_off.head, &head) ||
        !read_index(tracee, layout->submissions + params->sq_off.tail, &tail))
        return;
    uint32_t end = head + MIN(MIN(tail - head, most), params->sq_entries);

    /* Entries that the kernel left in the submission queue last time are pending already. */
    if (ring->submitted - head > params->sq_entries)
        ring->submitted = head;
    for (; (int32_t)(end - ring->submitted) > 0; ring->submitted++) {
        uint32_t index = ring->submitted & (params->sq_entries - 1);
        struct io_uring_sqe entry;

        if ((params->flags & SETUP_NO_SQARRAY ||
             read_index(tracee, layout->submissions + params->sq_off.array + index * sizeof index,
                        &index)) &&
            index < params->sq_entries &&
            reader_copy(tracee, layout->entries + index * entry_size, &entry, sizeof entry))
            add_entry(trace, tracee, ring, &entry);
    }
}

static void add_fixed_file(const struct tracee *tracee, struct uring *ring,
                           struct operation *operation)
{
    struct evidence evidence = evidence_to_capture(&operation->chunks, NULL, PHASE_ENTRY);
    int index = (int)operation->event.args[OPERATION_FD];
    SCOPED_BUFFER path = {0};
    struct file_facts file;

    if (describe_fixed_file(tracee, ring, index, &path, &file))
        evidence_add_file(&evidence, index, &file);
    operation->lacks_file = false;
}

static void complete(struct trace *trace, const struct tracee *tracee, struct uring *ring,
                     const struct io_uring_cqe *completion)
{
    struct operation *operation = pending_find(&ring->pending, completion->user_data);

    if (!operation || completion->flags & CQE_SKIP)
        return;
    unsigned traits = operation_traits(&operation->event);

    /* Nothing else tells apart two that have the same user_data, and they may complete in any
     * order. */
    if (operation->next && !operations_are_alike(&operation->event, &operation->next->event) &&
        (traits | operation_traits(&operation->next->event)) &
            (OPERATION_READS | OPERATION_WRITES) &&
        !(operation->event.args[OPERATION_FLAGS] >> 32 & (IOSQE_IO_LINK | IOSQE_IO_HARDLINK)))
        emit_gap(trace, GAP_LOST_OPERATIONS);
    if (traits & OPERATION_CHANGES_FILES)
        ring->fixed_files.size = 0;
    if (operation->lacks_file)
        add_fixed_file(tracee, ring, operation);
    /* A notification says only that a buffer is free again. */
    if (!(completion->flags & IORING_CQE_F_NOTIF))
        operation_report(trace, tracee, operation, completion->res);
    if (!(completion->flags & IORING_CQE_F_MORE))
        pending_remove(&ring->pending, operation);
}

void uring_harvest(struct trace *trace, const struct tracee *tracee, struct uring *ring)
{
    const struct io_uring_params *params = &ring->layout.params;
    uint64_t base = ring->layout.completions;
    size_t size = sizeof(struct io_uring_cqe) << (params->flags & IORING_SETUP_CQE32 ? 1 : 0);
    struct io_uring_cqe completion;
    uint32_t tail;

    if (!ring->is_mapped || !read_index(tracee, base + params->cq_off.tail, &tail))
        return;
    if (ring->pending.count && tail - ring->completed > params->cq_entries) {
        emit_gap(trace, GAP_LOST_OPERATIONS);
        ring->completed = tail - params->cq_entries;
    }
    for (; ring->pending.count && (int32_t)(tail - ring->completed) > 0; ring->completed++) {
        if (!reader_copy(tracee,
                         base + params->cq_off.cqes +
                             (ring->completed & (params->cq_entries - 1)) * size,
                         &completion, sizeof completion))
            break;
        complete(trace, tracee, ring, &completion);
        ring->completed += params->flags & SETUP_CQE_MIXED && completion.flags & CQE_32;
    }
    ring->completed = tail;
}

void uring_free(struct uring *ring)
{
    pending_free(&ring->pending);
    buffer_free(&ring->fixed_files);
}
