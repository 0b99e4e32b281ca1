#include "model/peers.h"

#include "base/array.h"
#include "event/event.h"
#include "model/message.h"

#include <ctype.h>

static bool starts_with(struct peer_text text, const char *start)
{
    return text.size >= strlen(start) && memcmp(text.start, start, strlen(start)) == 0;
}

static struct peer_text skip(struct peer_text text, size_t size)
{
    return (struct peer_text){text.start + size, text.size - size};
}

/* Cuts `text` at the mark, and returns what follows that; nothing if there is no mark. */
static struct peer_text split(struct peer_text *text, const char *mark)
{
    const char *at = text->size ? memmem(text->start, text->size, mark, strlen(mark)) : NULL;

    if (!at)
        return (struct peer_text){"", 0};
    struct peer_text rest = skip(*text, (size_t)(at - text->start) + strlen(mark));

    text->size = (size_t)(at - text->start);
    return rest;
}

static size_t size_of_host(struct peer_text address)
{
    const char *colon = memrchr(address.start, ':', address.size);

    return colon ? (size_t)(colon - address.start) + 1 : 0;
}

uint16_t peers_port_of(struct peer_text address)
{
    unsigned port = 0;

    for (size_t i = size_of_host(address); i && i < address.size; i++)
        port = 10 * port +
               (isdigit((unsigned char)address.start[i]) ? (uint8_t)address.start[i] & 0xfU : 0);
    return (uint16_t)port;
}

struct peer_ends peers_ends_of(const struct file_facts *file)
{
    struct peer_text protocol = {file->endpoints, file->endpoints_size};
    struct peer_text inside = split(&protocol, ":[");
    struct peer_ends ends = {PEER_OTHER, {"", 0}, {"", 0}, 0, 0, false, false};

    if (file->kind != FILE_SOCKET || !inside.size--)
        return ends;
    if (starts_with(protocol, "UNIX")) {
        struct peer_text name = split(&inside, ",");

        ends.protocol = PEER_UNIX;
        ends.is_stream = starts_with(protocol, "UNIX-STREAM");
        if (starts_with(name, "->"))
            ends.remote = skip(name, strlen("->"));
        else
            ends.local = name;
        /* The peer has no inode until it is accepted, nor after it is closed. */
        ends.has_peer = split(&inside, "->").size || ends.remote.size || ends.is_stream;
        return ends;
    }
    ends.protocol = starts_with(protocol, "TCP") || starts_with(protocol, "MPTCP") ? PEER_TCP
                    : starts_with(protocol, "UDP")                                 ? PEER_UDP
                                                                                   : PEER_OTHER;
    ends.is_stream = ends.protocol == PEER_TCP;
    ends.remote = split(&inside, "->");
    ends.has_peer = ends.remote.size;
    ends.remote_port = peers_port_of(ends.remote);
    ends.local_port = peers_port_of(inside);
    ends.local = ends.local_port ? inside : ends.local;
    return ends;
}

bool peers_name_group(const struct file_facts *file, struct buffer *out)
{
    struct peer_ends ends = peers_ends_of(file);
    struct peer_text rest = {file->endpoints, file->endpoints_size};
    bool is_client = peers_port_is_ephemeral(ends.local_port);
    struct peer_text varying = is_client ? ends.local : ends.remote;

    out->size = 0;
    if (ends.protocol == PEER_UNIX && ends.local.size) {
        struct peer_text inside = split(&rest, ":[");

        buffer_add(out, rest.start, rest.size);
        buffer_add_text(out, ":[*,");
        rest = split(&inside, ",");
    } else if (ends.protocol != PEER_OTHER && ends.remote_port &&
               is_client != peers_port_is_ephemeral(ends.remote_port)) {
        buffer_add(out, rest.start, (size_t)(varying.start - rest.start) + size_of_host(varying));
        buffer_add_char(out, '*');
        rest = skip(rest, (size_t)(varying.start - rest.start) + varying.size);
    } else {
        return false;
    }
    buffer_add(out, rest.start, rest.size);
    return true;
}

bool peers_need_stop(const struct call_row *row)
{
    return row && (row->id == CALL_accept || row->id == CALL_accept4 || row->id == CALL_getsockopt);
}

/* In the form that endpoints have. */
static bool add_address(struct evidence *evidence, enum phase phase, uint64_t address,
                        uint32_t size, struct buffer *out)
{
    union socket_address name;

    if (!address || size <= sizeof(sa_family_t) ||
        !message_read_address(evidence, phase, address, size, &name))
        return false;
    if (name.local.sun_family == AF_UNIX) {
        const char *path = name.local.sun_path;
        size_t room = MIN((size_t)size, sizeof name.local) - sizeof(sa_family_t);

        buffer_add_text(out, *path ? "\"" : "@\"");
        buffer_add(out, path + !*path, *path ? strnlen(path, room) : room - 1);
        buffer_add_char(out, '"');
        return true;
    }
    return message_add_internet_address(&name, out);
}

bool peers_add_address(const struct event_call *call, const struct call_row *row,
                       struct evidence *evidence, struct buffer *out)
{
    struct message message;
    uint32_t size;

    if (row->id == CALL_connect)
        return add_address(evidence, PHASE_ENTRY, call->args[1], (uint32_t)call->args[2], out);
    if (row->id == CALL_sendto)
        return add_address(evidence, PHASE_ENTRY, call->args[4], (uint32_t)call->args[5], out);
    if (!event_call_succeeded(call))
        return false;
    if (row->id == CALL_recvfrom)
        return call->args[4] &&
               evidence_copy(evidence, PHASE_EXIT, call->args[5], &size, sizeof size) &&
               add_address(evidence, PHASE_EXIT, call->args[4], size, out);
    return (row->data.layout == DATA_MESSAGE || row->data.layout == DATA_BATCH) &&
           message_read(evidence, call->abi, call->args[1], &message) &&
           add_address(evidence, PHASE_EXIT, message.name, message.name_size, out);
}

bool peers_sends_handshake(const struct event_call *call, const struct call_row *row,
                           struct evidence *evidence)
{
    static const uint8_t handshake[PEERS_RECORD_START] = {22, 3};
    uint8_t start[PEERS_RECORD_START];

    return row && (row->id == CALL_write || row->id == CALL_sendto) &&
           call->args[2] > sizeof start &&
           evidence_copy(evidence, PHASE_ENTRY, call->args[1], start, sizeof start) &&
           memcmp(start, handshake, sizeof start) == 0;
}

bool peers_read_error(const struct event_call *call, const struct call_row *row,
                      struct evidence *evidence, int32_t *error)
{
    return row->id == CALL_getsockopt && event_call_succeeded(call) &&
           (int)call->args[1] == SOL_SOCKET && (int)call->args[2] == SO_ERROR &&
           evidence_copy(evidence, PHASE_EXIT, call->args[3], error, sizeof *error);
}

void peers_capture(const struct event_call *call, const struct call_row *row,
                   struct evidence *evidence)
{
    bool accepts = row->id == CALL_accept || row->id == CALL_accept4;
    SCOPED_BUFFER address = {0};
    struct file_facts file;

    peers_sends_handshake(call, row, evidence);
    if (!(row->classes & CLASS_NET) && row->id != CALL_close)
        return;
    if (row->id == CALL_connect || row->id == CALL_close || peers_need_stop(row))
        evidence_file(evidence, PHASE_ENTRY, (int)call->args[0], &file);
    if (accepts && event_call_succeeded(call))
        evidence_file(evidence, PHASE_EXIT, (int)call->result, &file);
    peers_add_address(call, row, evidence, &address);
    peers_read_error(call, row, evidence, &(int32_t){0});
}
