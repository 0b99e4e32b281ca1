#include "abi/calls/forms.h"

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

void show_bit_fields(struct walk *walk, const struct value *value)
{
    for (const struct constant *field = value->type->constants; field->name; field++) {
        emit_key(walk->out, field->name);
        emit_number(walk->out, (value->number & field->mask) >> __builtin_ctzll(field->mask),
                    FORMAT_UNSIGNED);
    }
}

void show_self_sized(struct walk *walk, const struct value *value)
{
    const struct type *target = value->type->target;
    uint32_t first_size = value->type->count;
    struct fetched start = walk_fetch(walk, value->number, first_size, NULL);
    struct record record;

    if (start.status != FETCH_WHOLE) {
        emit_pointer(walk->out, value->number);
        return;
    }
    record_open(&record, target, walk->abi, start.bytes, start.size);
    uint64_t size = walk_number(walk, &record, "size");

    walk_target(walk, target, value->number, MAX(size, first_size));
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
