#include "abi/calls/forms.h"

#include "abi/names.h"
#include "abi/scalars.h"
#include "base/array.h"
#include "decode/walk.h"

enum { PAGE_BYTES = 4096 };

static void emit_signed(struct walk *walk, const struct value *value)
{
    walk_integer(walk, &(struct type){.format = FORMAT_SIGNED, .size = value->type->size},
                 value->number);
}

void show_annotated(struct walk *walk, const struct value *value)
{
    const struct constant *found = constant_find(value->type->constants, value->number);

    emit_signed(walk, value);
    emit_comment(walk->out, found->name ? found->name : found->unknown);
}

void show_named_or_signed(struct walk *walk, const struct value *value)
{
    const char *name = constant_find(value->type->constants, value->number)->name;

    if (name)
        emit_symbol(walk->out, name, value->number);
    else
        emit_signed(walk, value);
}

void show_negated_error(struct walk *walk, const struct value *value)
{
    int32_t error = (int32_t)value->number;
    const char *name = error < 0 && error != INT32_MIN ? errno_name(-error) : NULL;
    SCOPED_BUFFER negated = {0};

    if (!name) {
        walk_integer(walk, &type_int, value->number);
        return;
    }
    buffer_add_char(&negated, '-');
    buffer_add_text(&negated, name);
    emit_symbol(walk->out, buffer_text(&negated), value->number);
}

void show_bit_fields(struct walk *walk, const struct value *value)
{
    for (const struct constant *field = value->type->constants; field->name; field++) {
        emit_key(walk->out, field->name);
        emit_number(walk->out, (value->number & field->mask) >> __builtin_ctzll(field->mask),
                    FORMAT_UNSIGNED);
    }
}

void show_enum_with_flags(struct walk *walk, const struct value *value)
{
    const struct constant *flags = value->type->target->constants;
    uint64_t added = 0;

    for (const struct constant *flag = flags; flag->name; flag++)
        added |= value->number & flag->value;
    if (added)
        emit_open_parts(walk->out, GROUP_FLAGS, value->number);
    walk_enum(walk, value->type->constants, value->number - added);
    if (added) {
        walk_flag_names(walk, flags, added);
        emit_close(walk->out);
    }
}

void show_network_order(struct walk *walk, const struct value *value)
{
    const struct type *type = value->type;
    uint64_t number = __builtin_bswap64(value->number) >> (64 - 8 * type->size);

    emit_open_named(walk->out, GROUP_WRAPPER,
                    type->size == sizeof(uint16_t)   ? "htons"
                    : type->size == sizeof(uint32_t) ? "htonl"
                                                     : "htobe64");
    walk_integer(walk, type->target, number);
    emit_close(walk->out);
}

void show_indexed(struct walk *walk, const struct value *value)
{
    size_t step = layout_of(value->type->target, walk->abi).size;
    size_t shown = MIN(value->size / step, walk_element_limit(walk));
    SCOPED_BUFFER index = {0};

    emit_open(walk->out, GROUP_INDEXED);
    for (size_t i = 0; i < shown; i++) {
        const char *name = constant_find(value->type->constants, i)->name;

        index.size = 0;
        buffer_add_unsigned(&index, i);
        emit_key(walk->out, name ? name : buffer_text(&index));
        walk_bytes(walk, value->type->target, value->bytes + i * step, step);
    }
    if (shown * step < value->size)
        emit_more(walk->out);
    emit_close(walk->out);
}

void show_by_size(struct walk *walk, const struct value *value)
{
    size_t shown = MIN(value->size, walk->depth->string_limit);

    for (const struct member *form = value->type->members; form->type && !value->cut; form++) {
        if (member_is_in_abi(form, walk->abi) &&
            layout_of(form->type, walk->abi).size == value->size) {
            walk_bytes(walk, form->type, value->bytes, value->size);
            return;
        }
    }
    emit_string(walk->out, value->bytes, shown,
                TEXT_HEX | (shown < value->size || value->cut ? TEXT_CUT : 0));
}

void show_variant(struct walk *walk, const struct value *value)
{
    const struct constant *variant = value->type->constants;
    struct record record;

    record_open(&record, value->type, walk->abi, value->bytes, value->size);
    uint64_t number = walk_number_at(walk, &record, value->type->length.sibling);

    while (variant->name && (number & variant->mask) != variant->value)
        variant++;
    if (variant->name)
        record_open(&record, variant->type, walk->abi, value->bytes, value->size);
    emit_open(walk->out, GROUP_STRUCT);
    walk_members(walk, &record);
    emit_close(walk->out);
}

void show_trailed(struct walk *walk, const struct value *value)
{
    const struct type *type = value->type;
    SCOPED_BUFFER copy = {0};
    struct record head;

    if (!walk_enter(walk, type->direction) ||
        !walk_fetch_record(walk, &head, type->target, value->number, &copy)) {
        emit_pointer(walk->out, value->number);
        return;
    }
    uint64_t count = walk_number_at(walk, &head, type->length.sibling);
    uint64_t room = walk_number_at(walk, &head, (int)type->count);

    emit_open(walk->out, GROUP_STRUCT);
    walk_members(walk, &head);
    emit_key(walk->out, type->members->name);
    walk_target(walk, type->members->type, value->number + head.size, MIN(count, room));
    emit_close(walk->out);
}

void show_self_sized(struct walk *walk, const struct value *value)
{
    const struct type *target = value->type->target;
    uint32_t first_size = value->type->count;
    struct fetched start = walk_fetch(walk, value->number, first_size, NULL);
    struct record record;

    record_open(&record, target, walk->abi, start.bytes, start.size);
    int position = record_find(&record, "size");
    uint64_t size = record_number_at(&record, position);

    if (start.size < (size ? MIN(size, first_size) : first_size)) {
        emit_pointer(walk->out, value->number);
        return;
    }
    size = walk_number_at(walk, &record, position);
    walk_target(walk, target, value->number,
                size ? MAX(size, record.offsets[position] + sizeof(uint32_t)) : first_size);
}

static void walk_measured(struct walk *walk, const struct value *value, uint64_t length)
{
    if (walk_enter(walk, value->type->direction))
        walk_target(walk, value->type->target, value->number, length);
    else
        emit_pointer(walk->out, value->number);
}

static uint64_t measure_of(const struct walk *walk, const struct value *value)
{
    return walk->registers[value->type->length.sibling];
}

static uint64_t units_in(uint64_t amount, uint64_t unit)
{
    return amount / unit + (amount % unit != 0);
}

void show_per_node(struct walk *walk, const struct value *value)
{
    uint64_t limit = measure_of(walk, value);

    if (limit > 1)
        walk_measured(walk, value, units_in(limit - 1, UINT64_C(8) * abi_word_size(walk->abi)));
    else
        emit_pointer(walk->out, value->number);
}

void show_per_page(struct walk *walk, const struct value *value)
{
    walk_measured(walk, value, units_in(measure_of(walk, value), PAGE_BYTES));
}

void show_per_member(struct walk *walk, const struct value *value)
{
    uint64_t length;

    if (!walk_fetch_number(walk, PHASE_ENTRY, measure_of(walk, value) + value->type->count,
                           sizeof(uint32_t), &length))
        emit_pointer(walk->out, value->number);
    else if (value->type->direction == DIRECTION_OUT)
        walk_measured(walk, value, MIN(length, (uint64_t)walk->call->result));
    else
        walk_measured(walk, value, length);
}
