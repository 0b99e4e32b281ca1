#include "decode/netlink.h"

#include "abi/calls/netlink.h"
#include "abi/calls/socket.h"
#include "abi/names.h"
#include "abi/scalars.h"
#include "base/array.h"

enum { HEADER_SIZE = 16, ATTRIBUTE_HEADER_SIZE = 4, ALIGNMENT = 4, ATTRIBUTE_TYPE_MASK = 0x3fff };

/* Part of a buffer, of which only the start may be at hand. */
struct span {
    const uint8_t *bytes;
    size_t held;
    uint64_t length;
};

static struct span span_first(struct span span, uint64_t length)
{
    return (struct span){span.bytes, MIN(span.held, length), MIN(span.length, length)};
}

static struct span span_after(struct span span, uint64_t length)
{
    size_t skipped = MIN(span.held, length);

    return (struct span){span.bytes + skipped, span.held - skipped,
                         span.length - MIN(span.length, length)};
}

static void walk_opaque(struct walk *walk, struct span span)
{
    if (span.held)
        emit_string(walk->out, span.bytes, span.held,
                    TEXT_HEX | (span.held < span.length ? TEXT_CUT : 0));
    else if (span.length)
        emit_more(walk->out);
}

static bool fits(const struct walk *walk, const struct type *type, struct span data)
{
    if (data.held < data.length)
        return false;
    return type->kind == TYPE_STRING || type->kind == TYPE_BLOB ||
           layout_of(type, walk->abi).size == data.held;
}

static void walk_attribute(struct walk *walk, const struct constant *names, struct span attribute)
{
    uint64_t type = layout_load(attribute.bytes + 2, 2);
    const struct constant *known = constant_find(names, type & ATTRIBUTE_TYPE_MASK);
    struct span data = span_after(attribute, ATTRIBUTE_HEADER_SIZE);
    bool has_data = data.length;

    if (has_data)
        emit_open(walk->out, GROUP_ARRAY);
    emit_open(walk->out, GROUP_STRUCT);
    emit_key(walk->out, "nla_len");
    emit_number(walk->out, attribute.length, FORMAT_UNSIGNED);
    emit_key(walk->out, "nla_type");
    emit_open_parts(walk->out, GROUP_FLAGS, type);
    walk_flag_names(walk, netlink_attribute_flags, type);
    walk_enum(walk, names, type & ATTRIBUTE_TYPE_MASK);
    emit_close(walk->out);
    emit_close(walk->out);
    if (!has_data)
        return;
    if (known->name && known->members && fits(walk, known->members->type, data))
        walk_bytes(walk, known->members->type, data.bytes, data.held);
    else
        walk_opaque(walk, data);
    emit_close(walk->out);
}

static void walk_attributes(struct walk *walk, const struct constant *names, struct span rest)
{
    emit_open(walk->out, GROUP_ARRAY);
    while (rest.held >= ATTRIBUTE_HEADER_SIZE) {
        uint64_t length = layout_load(rest.bytes, 2);

        if (length < ATTRIBUTE_HEADER_SIZE || length > rest.length)
            break;
        walk_attribute(walk, names, span_first(rest, length));
        rest = span_after(rest, align_up(length, ALIGNMENT));
    }
    walk_opaque(walk, rest);
    emit_close(walk->out);
}

static void walk_payload(struct walk *walk, const struct netlink_kind *kind, struct span payload)
{
    size_t size = kind->body ? layout_of(kind->body, walk->abi).size : 0;

    if (!size || payload.held < size) {
        walk_opaque(walk, payload);
        return;
    }
    struct span rest = span_after(payload, size);

    walk_bytes(walk, kind->body, payload.bytes, size);
    if (kind->attributes && rest.held)
        walk_attributes(walk, kind->attributes, rest);
    else
        walk_opaque(walk, rest);
}

static void walk_message(struct walk *walk, unsigned protocol, struct span message)
{
    struct span payload = span_after(message, HEADER_SIZE);
    struct record header;

    record_open(&header, &type_nlmsghdr, walk->abi, message.bytes, HEADER_SIZE);
    uint16_t type = (uint16_t)walk_number(walk, &header, "nlmsg_type");
    struct netlink_kind kind = netlink_kind_of(protocol, type);

    if (payload.length)
        emit_open(walk->out, GROUP_ARRAY);
    emit_open(walk->out, GROUP_STRUCT);
    walk_member(walk, &header, "nlmsg_len");
    emit_key(walk->out, "nlmsg_type");
    walk_enum(walk, kind.names, type);
    emit_key(walk->out, "nlmsg_flags");
    walk_flags(walk, kind.flags, walk_number(walk, &header, "nlmsg_flags"));
    walk_member(walk, &header, "nlmsg_seq");
    walk_member(walk, &header, "nlmsg_pid");
    emit_close(walk->out);
    if (payload.length) {
        walk_payload(walk, &kind, payload);
        emit_close(walk->out);
    }
}

/* 0 unless the span begins with a message. */
static uint64_t message_length(struct span span)
{
    uint64_t length = span.held < HEADER_SIZE ? 0 : layout_load(span.bytes, 4);

    return length >= HEADER_SIZE && length <= span.length ? length : 0;
}

bool netlink_walk(struct walk *walk, unsigned protocol, const uint8_t *bytes, size_t held,
                  uint64_t length)
{
    struct span rest = {bytes, held, length};
    uint64_t next = message_length(rest);
    bool several = align_up(next, ALIGNMENT) < length;

    if (!next)
        return false;
    if (several)
        emit_open(walk->out, GROUP_ARRAY);
    for (; next; next = message_length(rest)) {
        walk_message(walk, protocol, span_first(rest, next));
        rest = span_after(rest, align_up(next, ALIGNMENT));
    }
    if (several) {
        walk_opaque(walk, rest);
        emit_close(walk->out);
    }
    return true;
}

int netlink_protocol_of(struct walk *walk)
{
    struct file_facts facts;

    if (!walk->row || !call_moves_socket_data(walk->row) ||
        !evidence_file(walk->evidence, walk->phase, (int)walk->registers[0], &facts))
        return -1;
    return facts.flags & FILE_NETLINK ? facts.flags >> FILE_NETLINK_PROTOCOL_SHIFT : -1;
}

void show_netlink_address(struct walk *walk, const struct value *value)
{
    enum { INET_SIZE = 4, INET6_SIZE = 16 };

    if (value->size == INET_SIZE)
        show_inet_address(walk, value);
    else if (value->size == INET6_SIZE)
        show_inet6_address(walk, value);
    else
        emit_string(walk->out, value->bytes, value->size, TEXT_HEX);
}

void show_netlink_error(struct walk *walk, const struct value *value)
{
    int32_t error = (int32_t)value->number;
    const char *name = error < 0 && error != INT32_MIN ? errno_name(-error) : NULL;
    SCOPED_BUFFER negated = {0};

    if (!name) {
        walk_integer(walk, &type_int, value->number);
        return;
    }
    buffer_add_char(&negated, '-');
    buffer_add_text(&negated, name);
    emit_symbol(walk->out, buffer_text(&negated), value->number);
}
