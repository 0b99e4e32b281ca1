#include "abi/calls/numa.h"

#include "abi/names.h"
#include "abi/scalars.h"
#include "decode/walk.h"

void show_page_status(struct walk *walk, const struct value *value)
{
    const char *error = errno_name((int)(0U - (uint32_t)value->number));
    SCOPED_BUFFER text = {0};

    if (!error) {
        walk_integer(walk, &type_int, value->number);
        return;
    }
    buffer_add_char(&text, '-');
    buffer_add_text(&text, error);
    emit_symbol(walk->out, buffer_text(&text), value->number);
}

void show_node_word(struct walk *walk, const struct value *value)
{
    emit_number(walk->out, value->number,
                abi_word_size(walk->abi) == 4 ? FORMAT_MASK : FORMAT_WIDE_MASK);
}
