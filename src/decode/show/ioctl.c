#include "abi/calls/ioctl.h"

#include "abi/ioctl_names.h"
#include "decode/walk.h"

void show_ioctl_request(struct walk *walk, const struct value *value)
{
    uint64_t request = value->number;
    const char *name = ioctl_name(walk->abi, (uint32_t)request);

    if (name) {
        emit_symbol(walk->out, name, request);
        return;
    }
    emit_open_named(walk->out, GROUP_FUNCTION, "_IOC");
    emit_key(walk->out, "dir");
    walk_flags(walk, ioctl_directions, request >> 30);
    emit_key(walk->out, "type");
    emit_number(walk->out, request >> 8 & 0xff, FORMAT_HEX);
    emit_key(walk->out, "nr");
    emit_number(walk->out, request & 0xff, FORMAT_HEX);
    emit_key(walk->out, "size");
    emit_number(walk->out, request >> 16 & 0x3fff, FORMAT_HEX);
    emit_close(walk->out);
}

/* Unlike other flags, these are blank when none is set. */
void show_terminal_flags(struct walk *walk, const struct value *value)
{
    emit_open_parts(walk->out, GROUP_MODES, value->number);
    uint64_t left = walk_flag_names(walk, value->type->constants, value->number);

    if (left)
        emit_number(walk->out, left, FORMAT_HEX);
    emit_close(walk->out);
}

void show_control_characters(struct walk *walk, const struct value *value)
{
    SCOPED_BUFFER index = {0};

    emit_open(walk->out, GROUP_INDEXED);
    for (size_t i = 0; i < value->size; i++) {
        const char *name = constant_find(terminal_control_characters, i)->name;

        index.size = 0;
        buffer_add_unsigned(&index, i);
        emit_key(walk->out, name ? name : buffer_text(&index));
        emit_number(walk->out, walk_load(walk, value->bytes + i, 1), FORMAT_HEX);
    }
    emit_close(walk->out);
}
