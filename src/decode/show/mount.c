#include "abi/calls/mount.h"

#include "base/array.h"
#include "decode/walk.h"

void show_swap_flags(struct walk *walk, const struct value *value)
{
    enum { PRIORITY = 0x7fff };

    emit_open_parts(walk->out, GROUP_SPELLING, value->number);
    uint64_t left =
        walk_flag_names(walk, value->type->constants, value->number) & ~(uint64_t)PRIORITY;

    if (left)
        emit_number(walk->out, left, FORMAT_HEX);
    emit_number(walk->out, value->number & PRIORITY, FORMAT_UNSIGNED);
    emit_close(walk->out);
}

void show_quota_command(struct walk *walk, const struct value *value)
{
    uint64_t number = value->number >> 8;
    const struct constant *command = constant_find(quota_commands, number << 8);

    emit_open_named(walk->out, GROUP_FUNCTION, "QCMD");
    emit_key(walk->out, "cmd");
    if (command->name) {
        emit_symbol(walk->out, command->name, number);
    } else {
        emit_number(walk->out, number, FORMAT_HEX);
        emit_comment(walk->out, command->unknown);
    }
    emit_key(walk->out, "type");
    walk_enum(walk, quota_kinds, value->number & 0xff);
    emit_close(walk->out);
}

/* Returns the offset of the string after it. */
static size_t walk_text(struct walk *walk, const struct record *mount, size_t offset)
{
    size_t start = MIN(offset, mount->size);
    size_t length = strnlen((const char *)mount->bytes + start, mount->size - start);

    emit_string(walk->out, mount->bytes + start, length,
                start + length == mount->size ? TEXT_CUT : 0);
    return start + length + 1;
}

static void walk_texts(struct walk *walk, const struct record *mount, size_t offset, uint64_t count)
{
    uint64_t shown = 0;

    emit_open(walk->out, GROUP_ARRAY);
    for (; shown < MIN(count, walk_element_limit(walk)) && offset < mount->size; shown++)
        offset = walk_text(walk, mount, offset);
    if (shown < count)
        emit_more(walk->out);
    emit_close(walk->out);
}

void show_statmount(struct walk *walk, const struct value *value)
{
    size_t strings = layout_of(&type_statmount, walk->abi).size;
    struct record mount;

    record_open(&mount, &type_statmount, walk->abi, value->bytes, value->size);
    uint64_t stated = walk_number(walk, &mount, "size");

    mount.size = MIN(mount.size, MAX(stated, sizeof(uint32_t)));
    uint64_t mask = walk_number(walk, &mount, "mask");
    bool has_strings = mount.size > strings;

    emit_open(walk->out, GROUP_STRUCT);
    for (int i = 0; record_holds(&mount, i) && type_statmount.members[i].role != ROLE_HIDDEN; i++) {
        const struct member *member = &type_statmount.members[i];

        if (!test_holds(&member->test, mask))
            continue;
        bool is_text =
            member->type == &type_statmount_text || member->type == &type_statmount_texts;
        size_t offset = strings + (is_text && has_strings ? walk_number_at(walk, &mount, i) : 0);

        emit_key(walk->out, member->name);
        if (member->type == &type_statmount_text)
            walk_text(walk, &mount, offset);
        else if (member->type == &type_statmount_texts)
            walk_texts(walk, &mount, offset, walk_number_at(walk, &mount, i - 1));
        else
            walk_member(walk, &mount, member->name);
    }
    emit_close(walk->out);
}
