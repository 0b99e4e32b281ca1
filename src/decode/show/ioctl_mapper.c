#include "abi/calls/ioctl.h"

#include "abi/scalars.h"
#include "decode/walk.h"

enum { BUFFER_FULL = 0x100 };

/* Part of the tracee's memory. */
struct stretch {
    uint64_t address;
    uint64_t size;
};

/* Returns the offset of the entry after it; 0 if there is none, or this one cannot be read. */
static uint64_t walk_entry(struct walk *walk, const struct member *form, struct stretch room)
{
    SCOPED_BUFFER copy = {0};
    struct record entry;

    if (room.size < layout_of(form->type, walk->abi).size ||
        !walk_fetch_record(walk, &entry, form->type, room.address, &copy)) {
        emit_more(walk->out);
        return 0;
    }
    emit_open(walk->out, GROUP_STRUCT);
    walk_members(walk, &entry);
    emit_key(walk->out, form->name);
    walk_target(walk, &type_string, room.address + entry.size, room.size - entry.size);
    emit_close(walk->out);
    return walk_number(walk, &entry, "next");
}

/* Targets are counted, and in an answer their offsets are from the first. Any other list ends with
 * an offset of 0. */
static void walk_entries(struct walk *walk, const struct member *form, struct stretch data,
                         uint64_t target_count)
{
    bool has_targets = strcmp(form->type->members->name, "sector_start") == 0;
    uint64_t count = has_targets ? target_count : UINT64_MAX;
    uint64_t at = 0;

    emit_open(walk->out, GROUP_ARRAY);
    for (uint64_t shown = 0; shown < count; shown++) {
        uint64_t next = walk_entry(walk, form, (struct stretch){data.address + at, data.size - at});

        next += has_targets && form->answer ? 0 : at;
        if (next <= at || shown + 1 == count)
            break;
        if (next >= data.size || shown + 1 == walk_element_limit(walk)) {
            emit_more(walk->out);
            break;
        }
        at = next;
    }
    emit_close(walk->out);
}

static void walk_data(struct walk *walk, const struct member *form, const struct record *header,
                      uint64_t address)
{
    uint64_t start = walk_number(walk, header, "data_start");
    uint64_t end = walk_number(walk, header, "data_size");
    struct stretch data = {address + start, end - start};

    if (start >= end || (form->answer && walk_number(walk, header, "flags") & BUFFER_FULL))
        return;
    /* A table may hold the key of an encrypted device. */
    if (!walk->depth->verbose) {
        emit_more(walk->out);
        return;
    }
    emit_key(walk->out, "data");
    if (form->type->kind == TYPE_STRUCT)
        walk_entries(walk, form, data, walk_number(walk, header, "target_count"));
    else if (form->type->kind == TYPE_STRING)
        walk_target(walk, form->type, data.address, data.size);
    else
        walk_scalar(walk, form->type, data.address, NULL);
}

/* The request or its answer, as the phase has it. */
static bool walk_exchange(struct walk *walk, const struct value *value)
{
    SCOPED_BUFFER copy = {0};
    struct record header;

    if (!walk_fetch_record(walk, &header, value->type->target, value->number, &copy))
        return false;
    if (walk->phase == PHASE_EXIT)
        emit_after(walk->out);
    emit_open(walk->out, GROUP_STRUCT);
    walk_members(walk, &header);
    for (const struct member *form = value->type->members; form->type; form++) {
        if (form->answer == (walk->phase == PHASE_EXIT))
            walk_data(walk, form, &header, value->number);
    }
    emit_close(walk->out);
    return true;
}

void show_mapper_request(struct walk *walk, const struct value *value)
{
    if (!walk_exchange(walk, value))
        emit_pointer(walk->out, value->number);
    else if (walk_enter(walk, DIRECTION_OUT))
        walk_exchange(walk, value);
}
