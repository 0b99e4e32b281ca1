#include "abi/calls/memory.h"

#include "decode/walk.h"

enum { MMAP2_UNIT = 4096 };

void show_page_offset(struct walk *walk, const struct value *value)
{
    emit_number(walk->out, value->number * MMAP2_UNIT, FORMAT_HEX);
}

void show_residence(struct walk *walk, const struct value *value)
{
    emit_number(walk->out, value->number & 1, FORMAT_UNSIGNED);
}
