#include "abi/calls/netlink.h"

#include "abi/calls/forms.h"
#include "abi/calls/socket.h"
#include "base/array.h"
#include "decode/walk.h"

void show_mpls_label(struct walk *walk, const struct value *value)
{
    emit_open(walk->out, GROUP_STRUCT);
    show_bit_fields(walk, &(struct value){.type = value->type,
                                          .number = __builtin_bswap32((uint32_t)value->number)});
    emit_close(walk->out);
}

void show_unix_name(struct walk *walk, const struct value *value)
{
    emit_open(walk->out, GROUP_STRUCT);
    show_unix_path(walk, value);
    emit_close(walk->out);
}

/* An answer does not say whose structure it has. Those of MPTCP and DCCP are smaller than TCP's has
 * been since Linux 4.19, and SCTP's is larger than it is now. */
void show_transport_info(struct walk *walk, const struct value *value)
{
    enum { LEAST_TCP_SIZE = 224, SCTP_SIZE = 368 };
    size_t size = MIN(value->size, layout_of(&type_tcp_info, walk->abi).size);
    size_t shown = MIN(value->size, walk->depth->string_limit);

    if (value->size < LEAST_TCP_SIZE || value->size >= SCTP_SIZE) {
        emit_string(walk->out, value->bytes, shown,
                    TEXT_HEX | (shown < value->size ? TEXT_CUT : 0));
        return;
    }
    walk_bytes(walk, &type_tcp_info, value->bytes, size);
    if (size < value->size)
        emit_more(walk->out);
}

/* An operation's `yes` leads past its operand, to the next one. */
void show_socket_conditions(struct walk *walk, const struct value *value)
{
    const struct type *operation = value->type->target;
    size_t size = layout_of(operation, walk->abi).size;
    size_t at = 0;

    emit_open(walk->out, GROUP_ARRAY);
    for (uint64_t left = walk_element_limit(walk); left && value->size - at >= size; left--) {
        const uint8_t *bytes = value->bytes + at;
        const struct constant *code = constant_find(value->type->constants, bytes[0]);
        size_t step = MIN(bytes[1], value->size - at);

        walk_bytes(walk, operation, bytes, size);
        if (step < size)
            break;
        if (step > size && code->name && code->type)
            walk_bytes(walk, code->type, bytes + size, step - size);
        at += step;
    }
    if (at < value->size)
        emit_more(walk->out);
    emit_close(walk->out);
}
