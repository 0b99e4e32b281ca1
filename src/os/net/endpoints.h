/* What -yy says of a socket or a pidfd, as in "TCP:[127.0.0.1:80->127.0.0.1:4000]". */
#ifndef OS_NET_ENDPOINTS_H
#define OS_NET_ENDPOINTS_H

#include "event/evidence.h"
#include "os/net/socket.h"

/* Points the facts' endpoints into `room`, if the file has any. Their path must be set. */
/* With `names_peer`, a Unix socket that has no name gets that of its peer. */
void endpoints_add(const struct socket_place *place, bool names_peer, struct file_facts *facts,
                   struct buffer *room);
/* Likewise for an eventfd's count and a signalfd's mask, which hold only for this moment. */
void endpoints_add_state(const struct socket_place *place, struct file_facts *facts,
                         struct buffer *room);

#endif
