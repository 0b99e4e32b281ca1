/* One socket's turns of sending and receiving, and what they add to the figures of its peer. */
#ifndef REPORT_IO_TURNS_H
#define REPORT_IO_TURNS_H

#include "base/histogram.h"
#include "sctrace/event.h"

#include <stdbool.h>

enum peer_role { ROLE_CLIENT, ROLE_SERVER };

/* The figures of a row. Its path is the peer's name, and its tag has the owner and the role. */
struct peer {
    uint64_t connections;
    uint64_t failed;
    uint64_t bytes[2]; /* received and transmitted */
    uint64_t wait_ns;
    struct histogram connects;
    struct histogram exchanges;
};

struct turns {
    struct peer *peer;
    size_t *histogram_bytes; /* a total, which grows with the peer's histograms */
    enum peer_role role;
    enum { AT_REST, CONNECTING, JUST_CONNECTED, AWAITING_ANSWER, PERHAPS_ANSWERED } state;
    enum { PLAIN, HANDSHAKING, JUST_SECURED, SECURE } security;
    uint64_t since;   /* when the connect began or ended, or the request was last added to */
    uint64_t counted; /* of the time since then, as the peer's wait_ns */
    uint64_t ready;   /* when a poll found that it had connected; or 0 */
    uint64_t asked;   /* the bytes of the request, and how many calls moved them */
    uint64_t parts;
    uint64_t answered; /* bytes */
    uint64_t listened; /* the time in calls that brought nothing, just after connecting */
    bool has_looked;   /* for the greeting or the answer, in vain */
    bool has_failed;
};

void turns_count_wait(struct turns *turns, uint64_t until);
void turns_end_connecting(struct turns *turns, uint64_t time, bool has_failed);
/* A connection counts as failed only once. */
void turns_fail(struct turns *turns);

/* Whether what it sends next could begin a TLS handshake, or a server's part in one. */
bool turns_may_shake_hands(const struct turns *turns);
void turns_take_bytes(struct turns *turns, bool outward, uint64_t bytes, uint64_t time);
/* The server has spoken first. That is no turn, but the client may have waited for it: in calls on
 * the socket, or until that time in its event loop. */
void turns_take_greeting(struct turns *turns, const struct event_call *call,
                         uint64_t awaited_until);
/* A call has tried to receive, or has waited to, before either side has spoken. The thread that
 * connected expects a greeting then, and another only keeps watch on an idle connection. */
void turns_listen(struct turns *turns, const struct event_call *call, bool expects_greeting);
/* A later such call has brought no bytes. */
void turns_take_nothing(struct turns *turns, const struct event_call *call, bool is_at_end);
/* The socket is closed or the trace is over. An open request may have been awaited until then. */
void turns_end(struct turns *turns, uint64_t awaited_until, bool is_closed);

#endif
