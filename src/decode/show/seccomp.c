#include "abi/calls/seccomp.h"

#include "abi/row.h"
#include "decode/walk.h"

enum {
    CLASS_BITS = 0x7,
    CLASS_RETURN = 6,
    SIZE_BITS = 0x18,
    LOAD_ABSOLUTE = 0x20,
    ACTION_DATA_BITS = 0xffff
};

static void walk_code(struct walk *walk, uint64_t code)
{
    static const struct constant *const parts[] = {filter_loads,   filter_loads,      NULL,
                                                   NULL,           filter_arithmetic, filter_jumps,
                                                   filter_returns, filter_transfers};
    uint64_t class = code & CLASS_BITS;
    uint64_t left = code - class;

    emit_open_parts(walk->out, GROUP_FLAGS, code);
    walk_enum(walk, filter_classes, class);
    if (parts[class])
        left = walk_flag_names(walk, parts[class], left);
    if (left)
        emit_number(walk->out, left, FORMAT_HEX);
    emit_close(walk->out);
}

static void walk_action(struct walk *walk, uint64_t action)
{
    uint64_t data = action & ACTION_DATA_BITS;

    emit_open_parts(walk->out, GROUP_FLAGS, action);
    walk_enum(walk, seccomp_actions, action - data);
    if (data)
        emit_number(walk->out, data, FORMAT_HEX);
    emit_close(walk->out);
}

/* A negative offset counts from one of the packet's headers, or asks about the packet. */
static void walk_offset(struct walk *walk, uint64_t offset)
{
    static const struct constant bases[] = {NAMED(0xfffff000, SKF_AD_OFF),
                                            NAMED(0xfff00000, SKF_NET_OFF),
                                            NAMED(0xffe00000, SKF_LL_OFF), END(NULL)};
    const struct constant *base = bases;

    while (base->name && offset < base->value)
        base++;
    if (!base->name) {
        emit_number(walk->out, offset, FORMAT_HEX);
        return;
    }
    emit_open_parts(walk->out, GROUP_FLAGS, offset);
    emit_symbol(walk->out, base->name, base->value);
    if (base == bases)
        walk_enum(walk, filter_extensions, offset - base->value);
    else
        emit_number(walk->out, offset - base->value, FORMAT_HEX);
    emit_close(walk->out);
}

static void walk_instruction(struct walk *walk, const struct value *value, bool is_seccomp)
{
    struct record instruction;

    record_open(&instruction, value->type, walk->abi, value->bytes, value->size);
    uint64_t code = walk_number(walk, &instruction, "code");
    bool jumps = walk_number(walk, &instruction, "jt") || walk_number(walk, &instruction, "jf");

    emit_open_named(walk->out, GROUP_FUNCTION, jumps ? "BPF_JUMP" : "BPF_STMT");
    emit_key(walk->out, "code");
    walk_code(walk, code);
    emit_key(walk->out, "k");
    if (is_seccomp && code == CLASS_RETURN)
        walk_action(walk, walk_number(walk, &instruction, "k"));
    else if (!is_seccomp && (code & ~(uint64_t)SIZE_BITS) == LOAD_ABSOLUTE)
        walk_offset(walk, walk_number(walk, &instruction, "k"));
    else
        walk_member(walk, &instruction, "k");
    if (jumps) {
        walk_member(walk, &instruction, "jt");
        walk_member(walk, &instruction, "jf");
    }
    emit_close(walk->out);
}

void show_seccomp_instruction(struct walk *walk, const struct value *value)
{
    walk_instruction(walk, value, true);
}

void show_socket_instruction(struct walk *walk, const struct value *value)
{
    walk_instruction(walk, value, false);
}
