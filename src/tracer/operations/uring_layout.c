#include "tracer/operations/uring_layout.h"

#include "base/array.h"
#include "os/proc/maps.h"
#include "os/seccomp/seccomp_probe.h"
#include "tracer/core/tracee_reader.h"

#include <sys/syscall.h>
#include <unistd.h>

enum { PAGE = 4096, CACHE_LINE = 64, MOST_ENTRIES = 65536 };

/* The last member of each table of offsets, which older headers call resv2. */
static uint64_t user_address(const void *offsets)
{
    uint64_t address;

    memcpy(&address, (const char *)offsets + sizeof(struct io_sqring_offsets) - sizeof address,
           sizeof address);
    return address;
}

/* All rings of one kernel have their heads and tails at the same offsets. */
static bool borrow_offsets(struct io_uring_params *params)
{
    static struct io_uring_params own;

    if (!own.sq_entries) {
        int fd = (int)OPTIONAL_CALL(SYS_io_uring_setup, 1, &own);

        if (fd >= 0)
            close(fd);
    }
    *params = own;
    return own.sq_entries != 0;
}

static bool is_zero(const struct tracee *tracee, uint64_t address, size_t size)
{
    SCOPED_BUFFER copy = {0};
    char *bytes = buffer_reserve(&copy, size);

    return !reader_copy(tracee, address, bytes, size) ||
           (!bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0);
}

/* From the ring itself, the sizes of its mappings and its fdinfo. */
static bool deduce_params(const struct tracee *tracee, int fd, struct uring_layout *layout,
                          uint64_t entries_size, uint64_t rings_size)
{
    struct io_uring_params *params = &layout->params;
    SCOPED_BUFFER info = {0};

    if (!borrow_offsets(params) ||
        !reader_copy(tracee, layout->submissions + params->sq_off.ring_entries, &params->sq_entries,
                     sizeof(uint32_t)) ||
        !reader_copy(tracee, layout->completions + params->cq_off.ring_entries, &params->cq_entries,
                     sizeof(uint32_t)) ||
        params->sq_entries - 1 >= MOST_ENTRIES || params->cq_entries - 1 >= MOST_ENTRIES)
        return false;
    uint64_t completions_size = params->cq_entries * sizeof(struct io_uring_cqe);
    uint64_t array_size = params->sq_entries * sizeof(uint32_t);

    if (entries_size > align_up(params->sq_entries * sizeof(struct io_uring_sqe), PAGE))
        params->flags |= IORING_SETUP_SQE128;
    if (rings_size >= params->cq_off.cqes + 2 * completions_size &&
        rings_size >
            align_up(params->cq_off.cqes + completions_size + array_size + CACHE_LINE, PAGE))
        params->flags |= IORING_SETUP_CQE32;
    if (params->flags & IORING_SETUP_CQE32)
        completions_size *= 2;
    params->sq_off.array = (uint32_t)align_up(params->cq_off.cqes + completions_size, CACHE_LINE);
    if (is_zero(tracee, layout->submissions + params->sq_off.array, array_size))
        params->flags |= SETUP_NO_SQARRAY;
    if (procfs_read(tracee->tid, procfs_fdinfo(fd).name, &info) &&
        strtol(procfs_field(info.data, "SqThread"), NULL, 10) > 0)
        params->flags |= IORING_SETUP_SQPOLL;
    return true;
}

bool uring_layout_find(const struct tracee *tracee, int fd, uint64_t inode,
                       struct uring_layout *layout)
{
    struct maps maps = {0};
    uint64_t entries_size = 0;
    uint64_t rings_size = 0;

    if (layout->params.flags & SETUP_NO_MMAP) {
        layout->submissions = layout->completions = user_address(&layout->params.cq_off);
        layout->entries = user_address(&layout->params.sq_off);
        return true;
    }
    layout->submissions = layout->completions = layout->entries = 0;
    maps_read(tracee->tid, &maps);
    for (const struct mapping *each = maps_next(&maps, 0); each;
         each = maps_next(&maps, each->end)) {
        if (each->inode != inode || !strstr(each->path, "[io_uring]"))
            continue;
        if (each->offset == IORING_OFF_SQES) {
            layout->entries = each->start;
            entries_size = each->end - each->start;
        } else if (each->offset == IORING_OFF_SQ_RING) {
            layout->submissions = each->start;
            rings_size = each->end - each->start;
        } else if (each->offset == IORING_OFF_CQ_RING) {
            layout->completions = each->start;
        }
    }
    maps_free(&maps);
    layout->completions = layout->completions ?: layout->submissions;
    return layout->submissions && layout->entries &&
           (layout->params.sq_entries ||
            deduce_params(tracee, fd, layout, entries_size, rings_size));
}
