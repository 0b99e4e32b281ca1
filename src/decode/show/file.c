#include "abi/calls/file.h"

#include "decode/walk.h"

void show_file_mode(struct walk *walk, const struct value *value)
{
    emit_open_octal_parts(walk->out, value->number);
    emit_number(walk->out, walk_flag_names(walk, file_mode_bits, value->number), FORMAT_OCTAL);
    emit_close(walk->out);
}

void show_device(struct walk *walk, const struct value *value)
{
    uint64_t device = value->number;

    emit_open_named(walk->out, GROUP_FUNCTION, "makedev");
    emit_key(walk->out, "major");
    emit_number(walk->out, (device >> 8 & 0xfff) | (device >> 32 & 0xfffff000), FORMAT_HEX);
    emit_key(walk->out, "minor");
    emit_number(walk->out, (device & 0xff) | (device >> 12 & 0xffffff00), FORMAT_HEX);
    emit_close(walk->out);
}
