#include "abi/calls/seccomp.h"

#include "decode/walk.h"

enum { CLASS_BITS = 0x7, CLASS_RETURN = 6, ACTION_DATA_BITS = 0xffff };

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

void show_seccomp_instruction(struct walk *walk, const struct value *value)
{
    struct record instruction;

    record_open(&instruction, value->type, walk->abi, value->bytes, value->size);
    uint64_t code = walk_number(walk, &instruction, "code");
    bool jumps = walk_number(walk, &instruction, "jt") || walk_number(walk, &instruction, "jf");

    emit_open_named(walk->out, GROUP_FUNCTION, jumps ? "BPF_JUMP" : "BPF_STMT");
    emit_key(walk->out, "code");
    walk_code(walk, code);
    if (code == CLASS_RETURN) {
        emit_key(walk->out, "k");
        walk_action(walk, walk_number(walk, &instruction, "k"));
    } else {
        walk_member(walk, &instruction, "k");
    }
    if (jumps) {
        walk_member(walk, &instruction, "jt");
        walk_member(walk, &instruction, "jf");
    }
    emit_close(walk->out);
}
