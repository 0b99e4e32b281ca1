/* Whether a socket calls or serves, where no connect or accept was seen to say so. */
#ifndef REPORT_IO_ROLES_H
#define REPORT_IO_ROLES_H

#include "event/start.h"
#include "model/peers.h"
#include "report/common/keyed_table.h"
#include "report/io/turns.h"

struct roles {
    struct keyed_table listening; /* TCP's ports are the tags */
    struct keyed_table bound;     /* and here UDP's */
    bool is_attached;
    bool has_guessed;
};

void roles_note_start(struct roles *roles, const struct event_start *start);
void roles_note_listener(struct roles *roles, uint16_t port);
void roles_free(struct roles *roles);

/* Both judge by the first transfer that is seen. The second is for a socket that is not connected,
 * and `other` is the address that its call names. */
enum peer_role roles_of_socket(struct roles *roles, const struct peer_ends *ends, bool sends);
enum peer_role roles_of_datagram(struct roles *roles, const struct peer_ends *ends,
                                 struct peer_text other, bool sends);

#endif
