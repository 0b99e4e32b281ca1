#include "abi/calls/aio.h"

#include "decode/walk.h"

void show_aio_request(struct walk *walk, const struct value *value)
{
    struct record request;

    record_open(&request, value->type, walk->abi, value->bytes, value->size);
    walk_bytes(walk, aio_request_type((uint16_t)walk_number(walk, &request, "aio_lio_opcode")),
               value->bytes, value->size);
}

void show_ring_registration(struct walk *walk, const struct value *value)
{
    const uint64_t by_index = UINT64_C(1) << 31;

    if (!(value->number & by_index)) {
        walk_enum(walk, value->type->constants, value->number);
        return;
    }
    emit_open_parts(walk->out, GROUP_FLAGS, value->number);
    walk_enum(walk, value->type->constants, value->number & ~by_index);
    emit_symbol(walk->out, "IORING_REGISTER_USE_REGISTERED_RING", by_index);
    emit_close(walk->out);
}
