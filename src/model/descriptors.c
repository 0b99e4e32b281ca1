#include "model/descriptors.h"

#include "base/array.h"
#include "base/memory.h"
#include "event/event.h"

#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>

/* Higher descriptors are not remembered, which bounds the table. */
enum { MAX_REMEMBERED = 1 << 18 };

/* A path and then a socket's endpoints, shared by every copy of an entry. */
struct texts {
    unsigned users;
    uint32_t path_size;
    uint32_t endpoints_size;
    char bytes[];
};

struct entry {
    struct texts *texts; /* or null */
    uint64_t inode;
    uint64_t stamp;
    uint32_t device_minor;
    uint32_t device_major;
    uint16_t flags;
    uint8_t kind; /* FILE_UNKNOWN for an empty entry */
    bool exact;
    bool made; /* by a call that we followed */
};

struct descriptors {
    struct entry *entries;
    size_t count;
    struct entry directory;
    unsigned users;
};

static void replace(struct entry *place, struct entry entry)
{
    if (entry.texts)
        entry.texts->users++;
    if (place->texts && --place->texts->users == 0)
        free(place->texts);
    *place = entry;
}

struct descriptors *descriptors_create(void)
{
    return descriptors_share(memory_zeroed(1, sizeof(struct descriptors)));
}

struct descriptors *descriptors_share(struct descriptors *table)
{
    table->users++;
    return table;
}

struct descriptors *descriptors_fork(const struct descriptors *table)
{
    struct descriptors *copy = descriptors_create();

    /* Another user may have changed the table since the kernel copied it. */
    if (table->users == 1 && table->count) {
        copy->count = table->count;
        copy->entries = memory_zeroed(table->count, sizeof(struct entry));
        for (size_t fd = 0; fd < table->count; fd++)
            replace(&copy->entries[fd], table->entries[fd]);
    }
    return copy;
}

static struct entry get(const struct descriptors *table, uint32_t fd)
{
    if (fd < table->count)
        return table->entries[fd];
    return fd == (uint32_t)AT_FDCWD ? table->directory : (struct entry){0};
}

static void put(struct descriptors *table, uint32_t fd, struct entry entry)
{
    if (fd == (uint32_t)AT_FDCWD) {
        replace(&table->directory, entry);
        return;
    }
    if (fd >= table->count) {
        if (fd >= MAX_REMEMBERED || entry.kind == FILE_UNKNOWN)
            return;
        size_t count = MIN(2 * ((size_t)fd + 1), MAX_REMEMBERED);

        table->entries = memory_resize(table->entries, count, sizeof entry);
        memset(table->entries + table->count, 0, (count - table->count) * sizeof entry);
        table->count = count;
    }
    replace(&table->entries[fd], entry);
}

static void forget(struct descriptors *table, uint32_t first, uint32_t last)
{
    for (size_t fd = first; fd <= last && fd < table->count; fd++)
        replace(&table->entries[fd], (struct entry){0});
}

void descriptors_release(struct descriptors *table)
{
    if (--table->users)
        return;
    forget(table, 0, UINT32_MAX);
    replace(&table->directory, (struct entry){0});
    free(table->entries);
    free(table);
}

bool descriptors_find(const struct descriptors *table, int fd, struct file_facts *facts,
                      bool *exact)
{
    struct entry entry = get(table, (uint32_t)fd);

    *facts = (struct file_facts){.kind = entry.kind,
                                 .flags = entry.flags,
                                 .inode = entry.inode,
                                 .device_major = entry.device_major,
                                 .device_minor = entry.device_minor};
    if (entry.texts) {
        facts->path = entry.texts->bytes;
        facts->path_size = entry.texts->path_size;
        facts->endpoints = facts->path + facts->path_size;
        facts->endpoints_size = entry.texts->endpoints_size;
    }
    *exact = entry.exact;
    return entry.kind != FILE_UNKNOWN;
}

static struct texts *copy_texts(const struct file_facts *facts)
{
    struct texts *texts =
        memory_zeroed(1, sizeof *texts + facts->path_size + facts->endpoints_size);

    *texts = (struct texts){1, (uint32_t)facts->path_size, (uint32_t)facts->endpoints_size};
    memcpy(texts->bytes, facts->path, facts->path_size);
    if (facts->endpoints_size)
        memcpy(texts->bytes + facts->path_size, facts->endpoints, facts->endpoints_size);
    return texts;
}

void descriptors_learn(struct descriptors *table, int fd, const struct file_facts *facts)
{
    struct entry entry = {
        .texts = facts->path_size ? copy_texts(facts) : NULL,
        .inode = facts->inode,
        .device_minor = facts->device_minor,
        .device_major = facts->device_major,
        .flags = facts->flags,
        .kind = (uint8_t)facts->kind,
        .exact = true,
        .made = get(table, (uint32_t)fd).made,
    };

    put(table, (uint32_t)fd, entry);
    replace(&entry, (struct entry){0});
}

uint64_t descriptors_stamp(const struct descriptors *table, int fd)
{
    return get(table, (uint32_t)fd).stamp;
}

void descriptors_set_stamp(struct descriptors *table, int fd, uint64_t stamp)
{
    if ((uint32_t)fd < table->count)
        table->entries[fd].stamp = stamp;
}

void descriptors_begin_close(struct descriptors *table, int fd)
{
    forget(table, (uint32_t)fd, (uint32_t)fd);
}

void descriptors_begin_close_range(struct descriptors *table, const struct event_call *call)
{
    /* With a flag, it closes nothing in this table. */
    if ((uint32_t)call->args[2] == 0)
        forget(table, (uint32_t)call->args[0], (uint32_t)call->args[1]);
}

/* Another thread may have looked an old file up meanwhile, or have made a new one. */
static void finish_closing(struct descriptors *table, uint32_t first, uint32_t last)
{
    for (size_t fd = first; fd <= last && fd < table->count; fd++)
        if (!table->entries[fd].made)
            replace(&table->entries[fd], (struct entry){0});
}

static void put_made(struct descriptors *table, uint32_t fd, struct entry entry)
{
    entry.made = true;
    put(table, fd, entry);
}

static void unshare_table(struct descriptors **table)
{
    struct descriptors *own = descriptors_fork(*table);

    descriptors_release(*table);
    *table = own;
}

enum file_kind descriptors_kind_made_by(enum call_id id)
{
    switch (id) {
    case CALL_socket:
    case CALL_accept:
    case CALL_accept4:
        return FILE_SOCKET;
    case CALL_timerfd_create:
        return FILE_TIMER;
    case CALL_signalfd:
    case CALL_signalfd4:
        return FILE_SIGNALS;
    case CALL_open:
    case CALL_openat:
    case CALL_openat2:
    case CALL_creat:
    case CALL_eventfd:
    case CALL_eventfd2:
    case CALL_memfd_create:
        return FILE_NOT_SOCKET;
    default:
        return FILE_UNKNOWN;
    }
}

static void follow_success(struct descriptors **table, const struct event_call *call,
                           const struct call_row *row)
{
    uint32_t first = (uint32_t)call->args[0];
    uint32_t second = (uint32_t)call->args[1];
    uint32_t result = (uint32_t)call->result;

    switch (row->id) {
    case CALL_fcntl:
    case CALL_fcntl64:
        if (second == F_DUPFD || second == F_DUPFD_CLOEXEC)
            put_made(*table, result, get(*table, first));
        break;
    case CALL_dup:
    case CALL_dup2:
    case CALL_dup3:
        put_made(*table, result, get(*table, first));
        break;
    case CALL_close_range:
        if (call->args[2] & RANGE_UNSHARE) {
            unshare_table(table);
            forget(*table, first, second);
        } else if ((uint32_t)call->args[2] == 0) {
            finish_closing(*table, first, second);
        }
        break;
    case CALL_chdir:
    case CALL_fchdir:
        replace(&(*table)->directory, (struct entry){0});
        break;
    case CALL_unshare:
        if (first & CLONE_FILES)
            unshare_table(table);
        break;
    default:
        if (row->traits & RETURNS_FD)
            put_made(*table, result,
                     (struct entry){.kind = (uint8_t)descriptors_kind_made_by(row->id)});
        break;
    }
}

void descriptors_follow(struct descriptors **table, const struct event_call *call,
                        const struct call_row *row)
{
    uint32_t first = (uint32_t)call->args[0];

    /* These two do their work even when they fail. */
    if (row->id == CALL_close) {
        if (!(call->head.flags & CALL_FAST))
            finish_closing(*table, first, first);
    } else if (row->id == CALL_connect || row->id == CALL_bind) {
        if (first < (*table)->count)
            (*table)->entries[first].exact = false;
    } else if (event_call_succeeded(call)) {
        follow_success(table, call, row);
    }
}
