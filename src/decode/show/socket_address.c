#include "abi/calls/socket.h"

#include "base/array.h"
#include "decode/walk.h"

#include <arpa/inet.h>

enum { FAMILY_SIZE = 2 };

/* The first version of an IPv6 address had no scope. */
static size_t least_size(const struct record *address)
{
    int scope = record_find(address, "sin6_scope_id");

    return scope < 0 ? layout_of(address->type, address->abi).size : address->offsets[scope];
}

/* A link-layer address follows its length, if the record has one. */
static void walk_link_address(struct walk *walk, const struct record *address)
{
    size_t length = walk_number(walk, address, "sll_halen");

    if (length == 0)
        return;
    size_t start = layout_of(address->type, walk->abi).size;
    size_t held = MIN(length, address->size - start);

    emit_key(walk->out, "sll_addr");
    emit_open(walk->out, GROUP_ARRAY);
    for (size_t i = 0; i < held; i++)
        emit_number(walk->out, walk_load(walk, address->bytes + start + i, 1), FORMAT_HEX);
    if (held < length)
        emit_more(walk->out);
    emit_close(walk->out);
}

static void walk_after_family(struct walk *walk, const struct type *type, const uint8_t *bytes,
                              size_t size)
{
    struct record record;

    if (type && type->kind == TYPE_BLOB) {
        walk_bytes(walk, type, bytes, MIN(size, type->count));
        return;
    }
    if (type)
        record_open(&record, type, walk->abi, bytes, size);

    if (type && size >= least_size(&record)) {
        walk_members(walk, &record);
        walk_link_address(walk, &record);
    } else {
        emit_key(walk->out, "sa_data");
        emit_string(walk->out, bytes, size, 0);
    }
}

void show_sockaddr(struct walk *walk, const struct value *value)
{
    if (value->size < FAMILY_SIZE) {
        emit_pointer(walk->out, value->number);
        return;
    }
    uint16_t family = (uint16_t)walk_load(walk, value->bytes, FAMILY_SIZE);

    emit_open(walk->out, GROUP_STRUCT);
    emit_key(walk->out, "sa_family");
    walk_enum(walk, address_families, family);
    if (value->size > FAMILY_SIZE)
        walk_after_family(walk, socket_address_type(family, value->size - FAMILY_SIZE),
                          value->bytes + FAMILY_SIZE, value->size - FAMILY_SIZE);
    emit_close(walk->out);
}

void show_unix_path(struct walk *walk, const struct value *value)
{
    emit_key(walk->out, "sun_path");
    if (value->bytes[0])
        emit_string(walk->out, value->bytes, strnlen((const char *)value->bytes, value->size), 0);
    else
        emit_string(walk->out, value->bytes + 1, value->size - 1, TEXT_ABSTRACT);
}

static void walk_address_text(struct walk *walk, int family, const uint8_t *bytes)
{
    char text[INET6_ADDRSTRLEN] = "";

    walk_mark(walk, bytes, family == AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr),
              MARK_READ);
    inet_ntop(family, bytes, text, sizeof text);
    emit_string(walk->out, text, strlen(text), 0);
}

void show_inet_address(struct walk *walk, const struct value *value)
{
    emit_open_named(walk->out, GROUP_WRAPPER, "inet_addr");
    walk_address_text(walk, AF_INET, value->bytes);
    emit_close(walk->out);
}

void show_inet6_address(struct walk *walk, const struct value *value)
{
    emit_open(walk->out, GROUP_INET6);
    walk_address_text(walk, AF_INET6, value->bytes);
    emit_close(walk->out);
}

void show_ethernet_protocol(struct walk *walk, const struct value *value)
{
    emit_open_named(walk->out, GROUP_WRAPPER, "htons");
    walk_enum(walk, ethernet_protocols, __builtin_bswap16((uint16_t)value->number));
    emit_close(walk->out);
}

void show_hardware_address(struct walk *walk, const struct value *value)
{
    SCOPED_BUFFER text = {0};

    for (size_t i = 0; i < value->size; i++) {
        if (i)
            buffer_add_char(&text, ':');
        buffer_add_digits(&text, walk_load(walk, value->bytes + i, 1), 16, 2);
    }
    emit_symbol(walk->out, buffer_text(&text),
                walk_load(walk, value->bytes, MIN(value->size, sizeof(uint64_t))));
}

void show_hardware_sockaddr(struct walk *walk, const struct value *value)
{
    enum { ETHERNET = 1, LOOPBACK = 772, ETHERNET_SIZE = 6 };
    uint64_t kind = walk_load(walk, value->bytes, FAMILY_SIZE);
    size_t size = kind == ETHERNET || kind == LOOPBACK ? ETHERNET_SIZE : value->size - FAMILY_SIZE;

    emit_open(walk->out, GROUP_STRUCT);
    emit_key(walk->out, "sa_family");
    walk_enum(walk, hardware_kinds, kind);
    emit_key(walk->out, "sa_data");
    show_hardware_address(walk, &(struct value){.bytes = value->bytes + FAMILY_SIZE, .size = size});
    emit_close(walk->out);
}
