#include "symbols/object.h"

#include "base/hash.h"
#include "symbols/mapped_file.h"

#include <gelf.h>
#include <unistd.h>

/* This many objects that no process maps stay cached, for the next process that maps them. */
enum { MOST_IDLE = 64 };

/* An object that was read from memory has no size or time, but the address that it was read at. */
struct identity {
    uint64_t device;
    uint64_t inode;
    int64_t size;
    struct timespec changed;
    uint64_t address;
};

struct known_rules {
    uint64_t address;
    struct frame_rules *rules;
    UT_hash_handle hh;
};

struct object {
    struct identity identity;
    uint64_t serial;
    size_t users;
    struct contents contents;
    struct known_rules *rules;
    UT_hash_handle hh;
};

struct objects {
    struct object *by_identity; /* the one that was last opened comes last */
    uint64_t serials;
    enum reading_depth depth;
};

struct objects *objects_create(enum reading_depth depth)
{
    struct objects *objects = memory_zeroed(1, sizeof *objects);

    elf_version(EV_CURRENT);
    objects->depth = depth;
    return objects;
}

static void free_known_rules(struct known_rules *known)
{
    free(known->rules);
    free(known);
}

static void free_object(struct object *object)
{
    HASH_RELEASE(object->rules, free_known_rules);
    contents_free(&object->contents);
    free(object);
}

static void drop_idle(struct objects *objects, size_t kept)
{
    struct object *object;
    struct object *next;
    size_t idle = 0;

    for (object = objects->by_identity; object; object = object->hh.next)
        idle += !object->users;
    HASH_ITER (hh, objects->by_identity, object, next) {
        if (object->users || idle-- <= kept)
            continue;
        HASH_DEL(objects->by_identity, object); // NOLINT(clang-analyzer-unix.Malloc)
        free_object(object);
    }
}

uint64_t objects_next_serial(struct objects *objects)
{
    return ++objects->serials;
}

void objects_free(struct objects *objects)
{
    if (objects)
        drop_idle(objects, 0);
    free(objects);
}

static struct object *load(const struct objects *objects, int fd, pid_t tid,
                           const struct mapping *mapping)
{
    struct object *object = memory_zeroed(1, sizeof *object);

    if (contents_read(&object->contents, fd, tid, mapping, objects->depth))
        return object;
    free_object(object);
    return NULL;
}

struct object *objects_open(struct objects *objects, pid_t tid, const struct mapping *mapping)
{
    struct stat file;
    struct object *object;

    if (!mapping->inode && strcmp(mapping->path, "[vdso]") != 0)
        return NULL;
    int fd = mapped_file_open(tid, mapping, &file);
    struct identity identity = {mapping->device, mapping->inode, 0, {0, 0}, 0};

    if (fd >= 0) {
        identity.size = file.st_size;
        identity.changed = file.st_ctim;
    } else {
        identity.address = mapping->inode ? mapping->start : mapping->start > UINT32_MAX;
    }
    HASH_FIND(hh, objects->by_identity, &identity, sizeof identity, object);
    if (object)
        HASH_DEL(objects->by_identity, object);
    /* Once nobody maps a deleted file, another may get its inode. */
    if (object && !object->users && fd < 0 && mapping->inode) {
        free_object(object);
        object = NULL;
    }
    if (!object && (object = load(objects, fd, tid, mapping))) {
        drop_idle(objects, MOST_IDLE);
        object->identity = identity;
        object->serial = objects_next_serial(objects);
    }
    if (object)
        HASH_ADD(hh, objects->by_identity, identity, sizeof identity, object);
    if (fd >= 0)
        close(fd);
    return object_hold(object);
}

struct object *object_hold(struct object *object)
{
    if (object)
        object->users++;
    return object;
}

void object_release(struct object *object)
{
    if (object)
        object->users--;
}

uint64_t object_serial(const struct object *object)
{
    return object->serial;
}

bool object_find_bias(const struct object *object, const struct mapping *mapping, uint64_t *bias)
{
    return contents_find_bias(&object->contents, mapping, bias);
}

bool object_contains(const struct object *object, uint64_t address)
{
    FOR_EACH (segment, &object->contents.segments)
        if (address - segment->p_vaddr < segment->p_memsz)
            return true;
    return false;
}

static int compare_with_range(const void *address, const void *range)
{
    uint64_t sought = *(const uint64_t *)address;
    const struct code_range *function = range;

    return sought < function->start ? -1 : sought >= function->end;
}

uint64_t object_find_function(struct object *object, uint64_t address)
{
    const struct code_ranges *functions = contents_functions(&object->contents);
    const struct code_range *found =
        bsearch(&address, functions->items, functions->count, sizeof *found, compare_with_range);

    return found ? found->start : 0;
}

bool object_add_functions(struct object *object, const struct mapping *mapping,
                          struct code_range range, struct code_ranges *functions)
{
    uint64_t bias;

    if (!object || !object_find_bias(object, mapping, &bias))
        return false;
    const struct code_ranges *all = contents_functions(&object->contents);

    FOR_EACH (each, all) {
        struct code_range function = {each->start + bias, each->end + bias};

        if (function.start < function.end && function.start < range.end &&
            function.end > range.start)
            vector_add(functions, function);
    }
    return true;
}

bool object_follows_no_code(struct object *object, uint64_t address)
{
    const struct frame_rules *rules =
        object_find_rules(object, address - 1) ? NULL : object_find_rules(object, address);

    return rules && !rules_end_signal(rules) && object_find_function(object, address) == address &&
           !object_find_function(object, address - 1);
}

const struct symbols *object_symbols(const struct object *object)
{
    return &object->contents.symbols;
}

bool object_has_usual_index(const struct object *object)
{
    return object->contents.has_usual_index;
}

bool object_is_64_bit(const struct object *object)
{
    return gelf_getclass(object->contents.elf) == ELFCLASS64;
}

bool object_is_go(const struct object *object)
{
    return object->contents.go_table != NULL;
}

bool object_has_libc_at(const struct object *object, uint64_t address)
{
    return object->contents.libc_start && address > object->contents.libc_start;
}

size_t object_find_lines(struct object *object, uint64_t address,
                         struct source_line lines[MOST_SOURCE_LINES])
{
    const struct contents *contents = &object->contents;

    if (!contents->dwarf && contents->go_table &&
        go_table_find_line(contents->go_table, address, lines))
        return 1;
    return source_lines_find(contents->dwarf, address, lines);
}

const struct frame_rules *object_find_rules(struct object *object, uint64_t address)
{
    struct known_rules *known;

    HASH_FIND(hh, object->rules, &address, sizeof address, known);
    if (!known) {
        known = memory_zeroed(1, sizeof *known);
        known->address = address;
        known->rules = contents_read_rules(&object->contents, address);
        HASH_ADD(hh, object->rules, address, sizeof address, known);
    }
    return known->rules;
}
