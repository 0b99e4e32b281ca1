#include "tracer/operations/mapped.h"

#include "base/memory.h"
#include "os/proc/files.h"
#include "os/proc/maps.h"
#include "tracer/core/emit.h"
#include "tracer/core/tracee_reader.h"

#include <sys/mman.h>

/* A smaller total is mostly a program's tables and locks. */
enum { LEAST_WORTH_A_GAP = 64 << 10, MOST_MAPPED = 4096 };

static bool starts_with(const char *path, const char *start)
{
    return strncmp(path, start, strlen(start)) == 0;
}

/* Not code, a locale or a font, which nearly every program maps; nor memory that is only shared. */
static bool holds_data(const char *path, const struct file_facts *file)
{
    static const char *const others[] = {"/usr/lib",
                                         "/usr/bin/",
                                         "/usr/share/",
                                         "/usr/local/lib",
                                         "/usr/local/share/",
                                         "/lib/",
                                         "/lib64/",
                                         "/etc/",
                                         "/dev/",
                                         "/memfd:",
                                         "/SYSV",
                                         "/var/cache/fontconfig/",
                                         "/nix/store/",
                                         "/secretmem"};

    for (size_t i = 0; i < ARRAY_LENGTH(others); i++)
        if (starts_with(path, others[i]))
            return false;
    return file->kind == FILE_REGULAR && path[0] == '/';
}

static void note_bytes(struct operations *operations, const struct mapped_file *mapped,
                       uint64_t bytes)
{
    operations->mapped_bytes += bytes;
    operations->written_mapped_bytes += mapped->is_written ? bytes : 0;
    if (operations->mapped_bytes >= LEAST_WORTH_A_GAP)
        emit_gap(operations->trace, GAP_MAPPED_FILE);
    if (operations->written_mapped_bytes >= LEAST_WORTH_A_GAP)
        emit_gap(operations->trace, GAP_MAPPED_WRITES);
}

static void add(struct operations *operations, const struct tracee *tracee,
                struct mapped_files *list, struct mapped_file mapped, const struct file_facts *file)
{
    struct event_call event = {.subcall = INTERFACE_MAPPING};

    /* Pages that are there already may be used again, and nothing would show it. */
    note_bytes(operations, &mapped, mapped.present_before);
    if (list->count == MOST_MAPPED) {
        note_bytes(operations, &mapped, mapped.range.end - mapped.range.start);
        return;
    }
    mapped.operation = operation_create(operations->trace, tracee, &event, file);
    vector_add(list, mapped);
}

void mapped_inherit(const struct mapped_files *parents, struct mapped_files *list)
{
    for (size_t i = 0; i < parents->count; i++) {
        struct mapped_file mapped = parents->items[i];
        const struct operation *original = mapped.operation;

        mapped.present_before = 0;
        mapped.operation = memory_zeroed(1, sizeof *original);
        mapped.operation->event = original->event;
        mapped.operation->submitted = original->submitted;
        buffer_add(&mapped.operation->chunks, original->chunks.data, original->chunks.size);
        vector_add(list, mapped);
    }
}

void mapped_move(const struct tracee *tracee, struct mapped_files *list)
{
    const struct event_call *call = &tracee->call.event;

    FOR_EACH (each, list)
        if (each->range.start == call->args[0])
            each->range =
                (struct code_range){(uint64_t)call->result, (uint64_t)call->result + call->args[2]};
}

void mapped_lose(struct operations *operations, const struct mapped_files *list,
                 struct code_range range)
{
    FOR_EACH (each, list)
        if (each->range.start < range.end && each->range.end > range.start)
            note_bytes(operations, each,
                       MIN(each->range.end, range.end) - MAX(each->range.start, range.start));
}

void mapped_add(struct operations *operations, struct tracee *tracee, struct mapped_files *list)
{
    const struct event_call *call = &tracee->call.event;
    uint64_t start = (uint64_t)call->result;
    int fd = (int)call->args[4];
    SCOPED_BUFFER path = {0};
    struct file_facts file;

    /* The loader says MAP_DENYWRITE of each part of a library. */
    if (call->args[2] & PROT_EXEC || call->args[3] & (MAP_ANONYMOUS | MAP_DENYWRITE) ||
        !files_identify(tracee->tid, fd, &file))
        return;
    files_add_path(tracee->tid, fd, &file, &path);
    if (file.path_size && holds_data(file.path, &file))
        add(operations, tracee, list,
            (struct mapped_file){.range = {start, start + call->args[1]},
                                 .is_written =
                                     call->args[2] & PROT_WRITE && call->args[3] & MAP_SHARED},
            &file);
}

void mapped_add_existing(struct operations *operations, const struct tracee *tracee,
                         struct mapped_files *list)
{
    struct maps maps = {0};
    uint64_t object = 0; /* the inode of the latest that has code */

    maps_read(tracee->tid, &maps);
    for (const struct mapping *each = maps_next(&maps, 0); each;
         each = maps_next(&maps, each->end)) {
        const struct mapping *next = maps_next(&maps, each->end);
        struct file_facts file = {FILE_REGULAR, .inode = each->inode, .path = each->path,
                                  .path_size = strlen(each->path)};

        if (each->permissions[2] == 'x' ||
            (next && next->inode == each->inode && next->permissions[2] == 'x'))
            object = each->inode;
        if (each->inode == object || !holds_data(each->path, &file))
            continue;
        add(operations, tracee, list,
            (struct mapped_file){.range = {each->start, each->end},
                                 .is_written = strcmp(each->permissions, "rw-s") == 0,
                                 .present_before =
                                     maps_present_size(tracee->tid, each->start, each->end)},
            &file);
    }
    maps_free(&maps);
}

void mapped_end(struct operations *operations, const struct tracee *tracee,
                struct mapped_files *list, struct code_range range)
{
    struct mapped_file *all = list->items;

    for (size_t i = list->count; i-- > 0;) {
        struct code_range *own = &all[i].range;

        if (own->start >= range.end || own->end <= range.start)
            continue;
        /* After a hole in its middle, the rest is given up. */
        struct code_range going = {MAX(own->start, range.start),
                                   range.start > own->start ? own->end : MIN(own->end, range.end)};
        uint64_t present = maps_present_size(tracee->tid, going.start, going.end);
        uint64_t earlier = MIN(present, all[i].present_before);

        all[i].present_before -= earlier;
        note_bytes(operations, &all[i], present - earlier);
        if (present > earlier)
            operation_report(operations->trace, tracee, all[i].operation,
                             (int64_t)(present - earlier));
        *own = going.start > own->start ? (struct code_range){own->start, going.start}
                                        : (struct code_range){going.end, own->end};
        if (own->start < own->end)
            continue;
        operation_free(all[i].operation);
        list->count--;
        all[i] = all[list->count];
    }
}

void mapped_free(struct mapped_files *list)
{
    FOR_EACH (each, list)
        operation_free(each->operation);
    vector_free(list);
}
