#include "abi/calls/aio.h"

#include "abi/scalars.h"
#include "decode/walk.h"

void show_aio_request(struct walk *walk, const struct value *value)
{
    struct record request;

    record_open(&request, value->type, walk->abi, value->bytes, value->size);
    walk_bytes(walk, aio_request_type((uint16_t)walk_number(walk, &request, "aio_lio_opcode")),
               value->bytes, value->size);
}

void show_new_ring(struct walk *walk, const struct value *value)
{
    enum { FLAGS_OFFSET = 8, REGISTERED_FD_ONLY = 0x8000 };
    uint64_t flags;

    walk_fetch_number(walk, PHASE_ENTRY, walk->registers[1] + FLAGS_OFFSET, sizeof(uint32_t),
                      &flags);
    walk_scalar(walk, flags & REGISTERED_FD_ONLY ? &type_uint : &type_fd, value->number, NULL);
}
