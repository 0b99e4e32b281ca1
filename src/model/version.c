#include "model/version.h"

#include "base/checksum.h"

/* The offsets of three fields, in a structure that is the given argument. Little-endian, so the low
 * half of each will do. */
struct stat_layout {
    unsigned argument;
    uint8_t inode;
    uint8_t size;
    uint8_t seconds;
    uint8_t nanoseconds;
};

static struct stat_layout layout_of(enum call_id id, enum abi abi)
{
    switch (id) {
    case CALL_statx:
        return (struct stat_layout){4, 32, 40, 112, 120};
    case CALL_stat64:
    case CALL_lstat64:
    case CALL_fstat64:
    case CALL_fstatat64:
        return (struct stat_layout){id == CALL_fstatat64 ? 2 : 1, 12, 44, 72, 76};
    case CALL_stat:
    case CALL_lstat:
    case CALL_fstat:
    case CALL_newfstatat:
        if (abi == ABI_I386)
            return (struct stat_layout){1, 4, 20, 40, 44};
        return (struct stat_layout){id == CALL_newfstatat ? 2 : 1, 8, 48, 88, 96};
    default:
        return (struct stat_layout){0};
    }
}

uint64_t version_seen(const struct event_call *call, const struct call_row *row,
                      struct evidence *evidence)
{
    struct stat_layout layout = layout_of(row->id, call->abi);
    const uint8_t offsets[] = {layout.inode, layout.size, layout.seconds, layout.nanoseconds};
    uint32_t fields[sizeof offsets];

    for (size_t i = 0; i < sizeof offsets; i++)
        if (!layout.argument ||
            !evidence_copy(evidence, PHASE_EXIT, call->args[layout.argument] + offsets[i],
                           &fields[i], sizeof *fields))
            return 0;
    return (uint64_t)checksum(fields, sizeof fields) + 1;
}
