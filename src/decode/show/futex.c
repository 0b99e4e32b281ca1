#include "abi/calls/futex.h"

#include "decode/walk.h"

static void walk_shifted(struct walk *walk, const struct constant *table, uint64_t number,
                         unsigned shift)
{
    emit_open_shifted(walk->out, shift);
    if (table)
        walk_enum(walk, table, number);
    else
        emit_number(walk->out, number, FORMAT_HEX);
    emit_close(walk->out);
}

void show_futex_wake_operation(struct walk *walk, const struct value *value)
{
    static const struct constant shifts[] = {{.name = "FUTEX_OP_OPARG_SHIFT", .value = 8}, {0}};
    uint64_t word = value->number;

    emit_open_parts(walk->out, GROUP_SPELLING, word);
    if (word >> 31)
        walk_shifted(walk, shifts, 8, 28);
    walk_shifted(walk, futex_wake_operations, word >> 28 & 0x7, 28);
    walk_shifted(walk, NULL, word >> 12 & 0xfff, 12);
    walk_shifted(walk, futex_wake_comparisons, word >> 24 & 0xf, 24);
    emit_number(walk->out, word & 0xfff, FORMAT_HEX);
    emit_close(walk->out);
}
