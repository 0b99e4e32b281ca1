#include "report/io/roles.h"

#include <stdlib.h>

static void add_ports(struct keyed_table *table, const char *ports)
{
    for (char *end; ports && *ports; ports = end + (*end != '\0'))
        keyed_table_get(table, strtoul(ports, &end, 10), "", 0);
}

static bool has_port(const struct keyed_table *table, uint16_t port)
{
    return keyed_table_find(table, port, "", 0);
}

void roles_note_start(struct roles *roles, const struct event_start *start)
{
    roles->is_attached = start_property(start, PROPERTY_PORTS);
    add_ports(&roles->listening, start_property(start, PROPERTY_PORTS));
    add_ports(&roles->bound, start_property(start, PROPERTY_UDP_PORTS));
}

void roles_note_listener(struct roles *roles, uint16_t port)
{
    keyed_table_get(&roles->listening, port, "", 0);
}

void roles_free(struct roles *roles)
{
    keyed_table_free(&roles->listening);
    keyed_table_free(&roles->bound);
}

static enum peer_role client_if(bool is_client)
{
    return is_client ? ROLE_CLIENT : ROLE_SERVER;
}

enum peer_role roles_of_socket(struct roles *roles, const struct peer_ends *ends, bool sends)
{
    bool is_ephemeral = peers_port_is_ephemeral(ends->local_port);

    if (ends->protocol == PEER_UNIX)
        return client_if(!ends->local.size && (ends->remote.size || sends));
    if (ends->protocol == PEER_UDP || !ends->has_peer)
        return ROLE_CLIENT;
    if (has_port(&roles->listening, ends->local_port))
        return ROLE_SERVER;
    if (roles->is_attached && is_ephemeral)
        return ROLE_CLIENT;
    if (is_ephemeral != peers_port_is_ephemeral(ends->remote_port))
        return client_if(is_ephemeral);
    roles->has_guessed = true;
    return client_if(sends);
}

/* Who speaks first tells only if we saw the socket's start: an attach may fall between a request
 * and its answer. */
enum peer_role roles_of_datagram(struct roles *roles, const struct peer_ends *ends,
                                 struct peer_text other, bool sends)
{
    uint16_t other_port = peers_port_of(other);

    if (!ends->local.size)
        return client_if(sends);
    if (ends->protocol == PEER_UDP && !peers_port_is_ephemeral(ends->local_port))
        return ROLE_SERVER;
    if (!roles->is_attached)
        return client_if(sends);
    if (ends->protocol == PEER_UDP && !peers_port_is_ephemeral(other_port))
        return ROLE_CLIENT;
    roles->has_guessed = true;
    if (ends->protocol == PEER_UDP &&
        has_port(&roles->bound, other_port) != has_port(&roles->bound, ends->local_port))
        return client_if(has_port(&roles->bound, other_port));
    return client_if(sends);
}
