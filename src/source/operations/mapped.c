#include "source/operations/mapped.h"

#include "os/files.h"
#include "os/maps.h"
#include "source/live/emit.h"
#include "source/live/probe.h"

#include <sys/mman.h>

/* Smaller ones are mostly a program's tables and locks. */
enum { SMALLEST_MAPPING = 64 << 10, MOST_MAPPED = 4096 };

static bool starts_with(const char *path, const char *start)
{
    return strncmp(path, start, strlen(start)) == 0;
}

/* Not code, a locale or a font, which nearly every program maps; nor memory that is only shared. */
static bool holds_data(const char *path, const struct file_facts *file)
{
    static const char *const others[] = {
        "/usr/",       "/lib",      "/etc/", "/dev/",
        "/run/",       "/memfd:",   "/SYSV", "/var/cache/fontconfig/",
        "/nix/store/", "/secretmem"};

    for (size_t i = 0; i < ARRAY_LENGTH(others); i++)
        if (starts_with(path, others[i]))
            return false;
    return file->kind == FILE_REGULAR && path[0] == '/';
}

static void add(struct trace *trace, const struct tracee *tracee, struct buffer *list,
                struct mapped_file mapped, const struct file_facts *file)
{
    struct event_call event = {.subcall = INTERFACE_MAPPING};

    emit_gap(trace, GAP_MAPPED_FILE);
    if (list->size / sizeof mapped == MOST_MAPPED)
        return;
    mapped.operation = operation_create(trace, tracee, &event, file);
    buffer_add(list, &mapped, sizeof mapped);
}

void mapped_add(struct trace *trace, struct tracee *tracee, struct buffer *list)
{
    const struct event_call *call = &tracee->call.event;
    uint64_t start = (uint64_t)call->result;
    int fd = (int)call->args[4];
    SCOPED_BUFFER path = {0};
    struct file_facts file;

    /* The loader says MAP_DENYWRITE of each part of a library. */
    if (call->args[1] < SMALLEST_MAPPING || call->args[2] & PROT_EXEC ||
        call->args[3] & (MAP_ANONYMOUS | MAP_DENYWRITE) || !files_identify(tracee->tid, fd, &file))
        return;
    files_add_path(tracee->tid, fd, &file, &path);
    if (file.path_size && holds_data(file.path, &file))
        add(trace, tracee, list, (struct mapped_file){.range = {start, start + call->args[1]}},
            &file);
}

void mapped_add_existing(struct trace *trace, const struct tracee *tracee, struct buffer *list)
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
        if (each->inode == object || each->end - each->start < SMALLEST_MAPPING ||
            !holds_data(each->path, &file))
            continue;
        add(trace, tracee, list,
            (struct mapped_file){.range = {each->start, each->end},
                                 .present_before =
                                     maps_present_size(tracee->tid, each->start, each->end)},
            &file);
    }
    maps_free(&maps);
}

void mapped_end(struct trace *trace, const struct tracee *tracee, struct buffer *list,
                struct address_range range)
{
    struct mapped_file *all = (void *)list->data;

    for (size_t i = list->size / sizeof *all; i-- > 0;) {
        struct address_range *own = &all[i].range;

        if (own->start >= range.end || own->end <= range.start)
            continue;
        /* After a hole in its middle, the rest is given up. */
        struct address_range going = {MAX(own->start, range.start), range.start > own->start
                                                                        ? own->end
                                                                        : MIN(own->end, range.end)};
        uint64_t present = maps_present_size(tracee->tid, going.start, going.end);
        uint64_t earlier = MIN(present, all[i].present_before);

        all[i].present_before -= earlier;
        if (present > earlier)
            operation_report(trace, tracee, all[i].operation, (int64_t)(present - earlier));
        *own = going.start > own->start ? (struct address_range){own->start, going.start}
                                        : (struct address_range){going.end, own->end};
        if (own->start < own->end)
            continue;
        operation_free(all[i].operation);
        list->size -= sizeof *all;
        all[i] = all[list->size / sizeof *all];
    }
}

void mapped_free(struct buffer *list)
{
    for (size_t i = 0; i < list->size / sizeof(struct mapped_file); i++)
        operation_free(((struct mapped_file *)(void *)list->data)[i].operation);
    buffer_free(list);
}
