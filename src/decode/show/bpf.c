#include "abi/calls/bpf.h"

#include "decode/walk.h"

void show_bpf_section(struct walk *walk, const struct value *value)
{
    const struct member *section = value->type->members;

    emit_open(walk->out, GROUP_STRUCT);
    emit_key(walk->out, section->name);
    walk_bytes(walk, section->type, value->bytes, value->size);
    emit_close(walk->out);
}

void show_bpf_code(struct walk *walk, const struct value *value)
{
    walk_flags(walk, bpf_code_parts((uint8_t)value->number), value->number);
}

void show_bpf_registers(struct walk *walk, const struct value *value)
{
    emit_key(walk->out, "dst_reg");
    walk_enum(walk, bpf_registers, value->number & 0xf);
    emit_key(walk->out, "src_reg");
    walk_enum(walk, bpf_registers, value->number >> 4);
}

void show_kernel_version(struct walk *walk, const struct value *value)
{
    emit_open_named(walk->out, GROUP_FUNCTION, "KERNEL_VERSION");
    emit_key(walk->out, "major");
    emit_number(walk->out, value->number >> 16, FORMAT_UNSIGNED);
    emit_key(walk->out, "minor");
    emit_number(walk->out, value->number >> 8 & 0xff, FORMAT_UNSIGNED);
    emit_key(walk->out, "patch");
    emit_number(walk->out, value->number & 0xff, FORMAT_UNSIGNED);
    emit_close(walk->out);
}
