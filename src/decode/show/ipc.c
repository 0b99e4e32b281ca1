#include "abi/calls/ipc.h"

#include "abi/scalars.h"
#include "base/array.h"
#include "decode/walk.h"

void show_ipc_flags(struct walk *walk, const struct value *value)
{
    enum { MODE_BITS = 0777 };

    emit_open_parts(walk->out, GROUP_FLAGS, value->number);
    uint64_t left = walk_flag_names(walk, value->type->constants, value->number);

    if (left > MODE_BITS)
        emit_number(walk->out, left - (left & MODE_BITS), FORMAT_HEX);
    emit_number(walk->out, left & MODE_BITS, FORMAT_OCTAL);
    emit_close(walk->out);
}

void show_ipc_command(struct walk *walk, const struct value *value)
{
    if (!(value->number & IPC_WIDE)) {
        walk_enum(walk, value->type->constants, value->number);
        return;
    }
    emit_open_parts(walk->out, GROUP_FLAGS, value->number);
    emit_symbol(walk->out, "IPC_64", IPC_WIDE);
    walk_enum(walk, value->type->constants, value->number - IPC_WIDE);
    emit_close(walk->out);
}

void show_ipc_state(struct walk *walk, const struct value *value)
{
    uint64_t command = walk->registers[walk->row->id == CALL_semctl ? 2 : 1];
    bool old = walk->call->subcall && walk->abi == ABI_I386 && !(command & IPC_WIDE);
    struct record state;

    record_open(&state, old ? value->type->target : value->type, walk->abi, value->bytes,
                value->size);
    emit_open(walk->out, GROUP_STRUCT);
    walk_members(walk, &state);
    emit_close(walk->out);
}

void show_queued_message(struct walk *walk, const struct value *value)
{
    size_t word = abi_word_size(walk->abi);
    uint64_t size = walk->registers[value->type->length.sibling];
    uint64_t kind;

    if (!walk_enter(walk, value->type->direction) ||
        !walk_fetch_number(walk, walk->phase, value->number, word, &kind)) {
        emit_pointer(walk->out, value->number);
        return;
    }
    if (value->type->direction == DIRECTION_OUT)
        size = MIN(size, (uint64_t)walk->call->result);
    emit_open(walk->out, GROUP_STRUCT);
    emit_key(walk->out, "mtype");
    walk_integer(walk, &type_long, kind);
    emit_key(walk->out, "mtext");
    walk_target(walk, &type_bytes, value->number + word, size);
    emit_close(walk->out);
}

/* Through the ipc call, the result is 0 and the address is stored behind a further argument. */
void show_attached_address(struct walk *walk, const struct value *value)
{
    uint64_t address;

    if (!walk->call->subcall ||
        !walk_fetch_number(walk, PHASE_EXIT, walk->registers[3], sizeof(uint32_t), &address))
        address = value->number;
    walk_integer(walk, &type_raw, address);
}
