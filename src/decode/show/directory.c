#include "abi/calls/directory.h"

#include "abi/scalars.h"
#include "decode/walk.h"

static void walk_entry(struct walk *walk, const struct record *entry, size_t head, size_t size)
{
    const char *name = (const char *)entry->bytes + head;

    emit_open(walk->out, GROUP_STRUCT);
    walk_members(walk, entry);
    emit_key(walk->out, "d_name");
    emit_string(walk->out, name, strnlen(name, size - head), 0);
    /* The old form keeps the kind of file in its last byte. */
    if (entry->type == &type_dirent) {
        emit_key(walk->out, "d_type");
        walk_enum(walk, dirent_kinds, walk_load(walk, entry->bytes + size - 1, 1));
    }
    emit_close(walk->out);
}

void show_dirents(struct walk *walk, const struct value *value)
{
    size_t head = layout_of(value->type->target, walk->abi).size;
    bool verbose = walk->depth->verbose;
    size_t count = 0;
    size_t at = 0;
    struct record entry;

    record_open(&entry, value->type->target, walk->abi, value->bytes, head);
    int size_position = record_find(&entry, "d_reclen");

    if (verbose)
        emit_open(walk->out, GROUP_ARRAY);
    for (; value->size - at > head; count++) {
        entry.bytes = value->bytes + at;
        size_t size = walk_number_at(walk, &entry, size_position);

        if (size <= head || size > value->size - at)
            break;
        if (verbose)
            walk_entry(walk, &entry, head, size);
        at += size;
    }
    bool whole = at == (uint64_t)walk->call->result;

    if (verbose) {
        if (!whole)
            emit_more(walk->out);
        emit_close(walk->out);
        return;
    }
    emit_pointer(walk->out, value->number);
    if (whole)
        emit_count(walk->out, count, "entries");
}

void show_old_dirent(struct walk *walk, const struct value *value)
{
    size_t head = layout_of(&type_dirent, walk->abi).size;
    struct fetched found = {.status = FETCH_MISSING};
    struct record entry;

    walk->phase = PHASE_EXIT;
    if (walk_call_succeeded(walk) && walk->call->result > 0)
        found = walk_fetch(walk, value->number, head, NULL);
    if (found.status != FETCH_WHOLE) {
        emit_pointer(walk->out, value->number);
        return;
    }
    record_open(&entry, &type_dirent, walk->abi, found.bytes, head);
    emit_open(walk->out, GROUP_STRUCT);
    walk_members(walk, &entry);
    emit_key(walk->out, "d_name");
    walk_target(walk, &type_path, value->number + head, WALK_NATURAL_LENGTH);
    emit_close(walk->out);
}
