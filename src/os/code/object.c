#include "os/code/object.h"

#include "base/hash.h"
#include "os/code/mapped_file.h"

#include <gelf.h>
#include <unistd.h>

/* So many that no process maps are kept for the next that may. */
enum { MOST_IDLE = 64 };

/* An object that was read from memory has no time, and the size of its mapping. */
struct identity {
    uint64_t device;
    uint64_t inode;
    int64_t size;
    struct timespec changed;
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
    struct buffer image; /* if it was read from memory */
    Elf *elf;
    struct buffer segments; /* of GElf_Phdr */
    struct symbols symbols;
    Dwarf_CFI *unwind_table;
    struct known_rules *rules;
    UT_hash_handle hh;
};

struct objects {
    struct object *by_identity; /* the one that was last opened comes last */
    uint64_t serials;
    bool with_lines;
};

struct objects *objects_create(bool with_lines)
{
    struct objects *objects = memory_zeroed(1, sizeof *objects);

    elf_version(EV_CURRENT);
    objects->with_lines = with_lines;
    return objects;
}

static void free_object(struct object *object)
{
    struct known_rules *known = object->rules;

    HASH_CLEAR(hh, object->rules);
    for (struct known_rules *next; known; known = next) {
        next = known->hh.next;
        free(known->rules);
        free(known);
    }
    dwarf_cfi_end(object->unwind_table);
    symbols_free(&object->symbols);
    buffer_free(&object->segments);
    elf_end(object->elf);
    buffer_free(&object->image);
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

void objects_free(struct objects *objects)
{
    if (objects)
        drop_idle(objects, 0);
    free(objects);
}

static void read_object(struct object *object)
{
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(object->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD)
            buffer_add(&object->segments, &segment, sizeof segment);
    symbols_add_file(&object->symbols, object->elf);
    symbols_sort(&object->symbols);
    object->unwind_table = dwarf_getcfi_elf(object->elf);
}

static struct object *load(pid_t tid, const struct mapping *mapping, int fd)
{
    struct object *object = memory_zeroed(1, sizeof *object);

    /* Read, not mapped: a file that shrinks under a mapping would kill us. */
    if (fd >= 0)
        object->elf = elf_begin(fd, ELF_C_READ, NULL);
    else if (mapped_file_copy(tid, mapping, &object->image))
        object->elf = elf_memory(object->image.data, object->image.size);
    if (!object->elf || elf_kind(object->elf) != ELF_K_ELF) {
        free_object(object);
        return NULL;
    }
    read_object(object);
    elf_cntl(object->elf, ELF_C_FDDONE);
    return object;
}

struct object *objects_open(struct objects *objects, pid_t tid, const struct mapping *mapping)
{
    struct stat file;
    struct object *object;

    if (!mapping->inode && strcmp(mapping->path, "[vdso]") != 0)
        return NULL;
    int fd = mapped_file_open(tid, mapping, &file);
    struct identity identity = {mapping->device, mapping->inode, 0, {0, 0}};

    if (fd >= 0) {
        identity.size = file.st_size;
        identity.changed = file.st_ctim;
    } else {
        /* Once nobody maps a deleted file, another may get its inode. */
        identity.size = mapping->inode ? -(int64_t)objects->serials : mapping->start > UINT32_MAX;
    }
    HASH_FIND(hh, objects->by_identity, &identity, sizeof identity, object);
    if (object) {
        HASH_DEL(objects->by_identity, object);
    } else if ((object = load(tid, mapping, fd))) {
        drop_idle(objects, MOST_IDLE);
        object->identity = identity;
        object->serial = ++objects->serials;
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
    const GElf_Phdr *segments = (const void *)object->segments.data;

    for (size_t i = 0; i < object->segments.size / sizeof *segments; i++) {
        const GElf_Phdr *segment = &segments[i];

        if (segment->p_flags & PF_X && mapping->offset < segment->p_offset + segment->p_filesz &&
            segment->p_offset < mapping->offset + (mapping->end - mapping->start)) {
            *bias = mapping->start - mapping->offset + segment->p_offset - segment->p_vaddr;
            return true;
        }
    }
    return false;
}

bool object_contains(const struct object *object, uint64_t address)
{
    const GElf_Phdr *segments = (const void *)object->segments.data;

    for (size_t i = 0; i < object->segments.size / sizeof *segments; i++)
        if (address - segments[i].p_vaddr < segments[i].p_memsz)
            return true;
    return false;
}

const struct symbols *object_symbols(const struct object *object)
{
    return &object->symbols;
}

struct source_line object_find_line(struct object *object, uint64_t address)
{
    (void)object, (void)address;
    return (struct source_line){0};
}

const struct frame_rules *object_find_rules(struct object *object, uint64_t address)
{
    struct known_rules *known;

    HASH_FIND(hh, object->rules, &address, sizeof address, known);
    if (!known) {
        known = memory_zeroed(1, sizeof *known);
        known->address = address;
        known->rules = rules_read(object->unwind_table, address);
        HASH_ADD(hh, object->rules, address, sizeof address, known);
    }
    return known->rules;
}
