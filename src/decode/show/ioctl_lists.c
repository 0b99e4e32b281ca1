/* Requests whose structures say how many elements go with them. */
#include "abi/calls/ioctl.h"

#include "abi/row.h"
#include "base/array.h"
#include "decode/walk.h"

/* Leaves the walk in the later phase if it returns true. */
static bool fetch_answer(struct walk *walk, struct record *record, const struct type *type,
                         uint64_t address, struct buffer *copy)
{
    walk->phase = PHASE_EXIT;
    if (walk_call_succeeded(walk) && walk_fetch_record(walk, record, type, address, copy))
        return true;
    walk->phase = PHASE_ENTRY;
    return false;
}

static void walk_list(struct walk *walk, const char *key, const struct type *element,
                      uint64_t address, uint64_t count)
{
    emit_key(walk->out, key);
    walk_target(walk, ARRAY_OF(element, 0), address, count);
}

static void walk_list_size(struct walk *walk, const struct record *list, size_t step)
{
    int32_t size = (int32_t)walk_number(walk, list, "ifc_len");
    SCOPED_BUFFER comment = {0};

    emit_number(walk->out, (uint64_t)size, FORMAT_SIGNED);
    if (size <= 0 || (size_t)size % step)
        return;
    buffer_add_unsigned(&comment, (size_t)size / step);
    buffer_add_text(&comment, " * sizeof(struct ifreq)");
    emit_comment(walk->out, buffer_text(&comment));
}

void show_interface_list(struct walk *walk, const struct value *value)
{
    size_t step = layout_of(&type_listed_interface, walk->abi).size;
    SCOPED_BUFFER copy = {0};
    SCOPED_BUFFER later_copy = {0};
    struct record asked;
    struct record answer;

    if (!walk_fetch_record(walk, &asked, &type_ifconf, value->number, &copy)) {
        emit_pointer(walk->out, value->number);
        return;
    }
    bool answered = fetch_answer(walk, &answer, &type_ifconf, value->number, &later_copy);
    uint64_t buffer = walk_number(walk, &asked, "ifc_buf");
    uint64_t room = walk_number(walk, &asked, "ifc_len");
    uint64_t size = answered ? walk_number(walk, &answer, "ifc_len") : room;

    emit_open(walk->out, GROUP_STRUCT);
    emit_key(walk->out, "ifc_len");
    /* With no buffer, the program only asks how large one must be. */
    walk_list_size(walk, answered && !buffer ? &answer : &asked, step);
    if (buffer && size != room) {
        emit_after(walk->out);
        walk_list_size(walk, &answer, step);
    }
    if (answered)
        walk_list(walk, "ifc_buf", &type_listed_interface, buffer, MIN(size, room) / step);
    else
        walk_member(walk, &asked, "ifc_buf");
    emit_close(walk->out);
}

void show_extent_map(struct walk *walk, const struct value *value)
{
    SCOPED_BUFFER copy = {0};
    SCOPED_BUFFER later_copy = {0};
    struct record asked;
    struct record answer;

    if (!walk_fetch_record(walk, &asked, &type_fiemap, value->number, &copy)) {
        emit_pointer(walk->out, value->number);
        return;
    }
    walk_bytes(walk, &type_fiemap, asked.bytes, asked.size);
    if (!fetch_answer(walk, &answer, &type_fiemap, value->number, &later_copy))
        return;
    emit_after(walk->out);
    emit_open(walk->out, GROUP_STRUCT);
    walk_member(walk, &answer, "fm_flags");
    walk_member(walk, &answer, "fm_mapped_extents");
    if (walk->depth->verbose)
        walk_list(walk, "fm_extents", &type_fiemap_extent, value->number + answer.size,
                  MIN(walk_number(walk, &answer, "fm_mapped_extents"),
                      walk_number(walk, &asked, "fm_extent_count")));
    else
        emit_more(walk->out);
    emit_close(walk->out);
}

void show_deduplication(struct walk *walk, const struct value *value)
{
    SCOPED_BUFFER copy = {0};
    struct record range;

    if (!walk_fetch_record(walk, &range, &type_dedupe_range, value->number, &copy)) {
        emit_pointer(walk->out, value->number);
        return;
    }
    uint64_t count = walk_number(walk, &range, "dest_count");

    emit_open(walk->out, GROUP_STRUCT);
    walk_members(walk, &range);
    walk_list(walk, "info", &type_dedupe_target, value->number + range.size, count);
    emit_close(walk->out);
    if (!walk_call_succeeded(walk))
        return;
    walk->phase = PHASE_EXIT;
    emit_after(walk->out);
    emit_open(walk->out, GROUP_STRUCT);
    walk_list(walk, "info", &type_dedupe_outcome, value->number + range.size, count);
    emit_close(walk->out);
}
