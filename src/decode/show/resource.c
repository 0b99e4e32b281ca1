#include "abi/calls/resource.h"

#include "decode/walk.h"

void show_limit(struct walk *walk, const struct value *value)
{
    bool wide = layout_scalar_size(value->type, walk->abi) == sizeof(uint64_t);

    if (value->number == (wide ? UINT64_MAX : UINT32_MAX))
        emit_symbol(walk->out, wide ? "RLIM64_INFINITY" : "RLIM_INFINITY", value->number);
    else
        emit_number(walk->out, value->number, FORMAT_KIBI);
}
