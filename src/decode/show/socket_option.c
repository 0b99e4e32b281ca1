#include "abi/calls/socket.h"

#include "abi/names.h"
#include "abi/scalars.h"
#include "base/array.h"
#include "decode/walk.h"

void show_option_value(struct walk *walk, const struct value *value)
{
    size_t shown = MIN(value->size, walk->depth->string_limit);
    bool cut = shown < value->size || value->cut;

    if (value->size != sizeof(int32_t)) {
        emit_string(walk->out, value->bytes, shown, cut ? TEXT_CUT : 0);
        return;
    }
    emit_open(walk->out, GROUP_BOX);
    walk_bytes(walk, &type_int, value->bytes, value->size);
    emit_close(walk->out);
}

void show_option_numbers(struct walk *walk, const struct value *value)
{
    size_t held = value->size / sizeof(uint32_t);
    size_t shown = MIN(held, walk_element_limit(walk));

    emit_open(walk->out, GROUP_ARRAY);
    for (size_t i = 0; i < shown; i++)
        walk_bytes(walk, &type_uint, value->bytes + i * sizeof(uint32_t), sizeof(uint32_t));
    if (shown < held || value->cut)
        emit_more(walk->out);
    emit_close(walk->out);
}

void show_socket_error(struct walk *walk, const struct value *value)
{
    const char *name = errno_name((int)value->number);

    if (name)
        emit_symbol(walk->out, name, value->number);
    else
        walk_integer(walk, &type_int, value->number);
}
