/* Follows each socket's turns of sending and receiving, and keeps the figures of its peer. */
#ifndef REPORT_IO_CONVERSATIONS_H
#define REPORT_IO_CONVERSATIONS_H

#include "base/histogram.h"
#include "report/common/owners.h"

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

struct conversations {
    struct owners owners;
    struct keyed_table peers;
    struct keyed_table listeners; /* their ports are the tags */
    struct conversation *open;    /* the oldest first */
    size_t histogram_bytes;
    bool has_guessed_role;
    struct buffer name;
};

void conversations_init(struct conversations *all, enum grouping grouping);
void conversations_free(struct conversations *all);
void conversations_observe(struct conversations *all, const struct observation *observation);

#endif
