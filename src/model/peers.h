/* Who is at the other end of a socket, as far as one call tells. */
#ifndef MODEL_PEERS_H
#define MODEL_PEERS_H

#include "abi/call.h"
#include "event/evidence.h"

/* A part of a file's endpoints. It has no NUL. */
struct peer_text {
    const char *start;
    size_t size;
};

/* Of a Unix socket, `local` and `remote` are its names. Either is empty if there is none. */
struct peer_ends {
    enum { PEER_OTHER, PEER_TCP, PEER_UDP, PEER_UNIX } protocol;
    struct peer_text local;
    struct peer_text remote;
    uint16_t local_port;
    uint16_t remote_port;
    bool has_peer;
    bool is_stream;
};

struct peer_ends peers_ends_of(const struct file_facts *file);
/* Of an internet address; 0 if it has none. */
uint16_t peers_port_of(struct peer_text address);

/* Whether the kernel, with its usual range, may have picked the port for a client. */
static inline bool peers_port_is_ephemeral(uint16_t port)
{
    return port >= 32768;
}

/* Sets `out` to a socket's endpoints, with a star for what differs between connections to one
 * service. Returns false if that cannot be told. */
bool peers_name_group(const struct file_facts *file, struct buffer *out);

/* Whether what peers_capture asks for is only to be had at a stop. */
bool peers_need_stop(const struct call_row *row);
/* Asks for all that the rest will need of the phase that the evidence is capturing. */
void peers_capture(const struct event_call *call, const struct call_row *row,
                   struct evidence *evidence);

/* Appends the address that it connects or sends to, or has received from, if it names one. */
bool peers_add_address(const struct event_call *call, const struct call_row *row,
                       struct evidence *evidence, struct buffer *out);
/* Whether what it writes from one buffer begins as a TLS handshake does. The row may be null. */
bool peers_sends_handshake(const struct event_call *call, const struct call_row *row,
                           struct evidence *evidence);
enum { PEERS_RECORD_START = 2 };
/* Whether it has fetched SO_ERROR, and so how a connect has ended. */
bool peers_read_error(const struct event_call *call, const struct call_row *row,
                      struct evidence *evidence, int32_t *error);

#endif
