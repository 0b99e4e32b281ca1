/* The data of netlink sockets, shown as messages.
 *
 * No more memory is read than for any other buffer, so the string limit decides how far they go. */
#ifndef DECODE_NETLINK_H
#define DECODE_NETLINK_H

#include "decode/walk.h"

/* The netlink protocol of the socket through which the call moves data, or else -1. */
int netlink_protocol_of(struct walk *walk);

/* The first `held` of `length` bytes are at hand. Emits nothing, and returns false, unless they
 * begin with a sound header: a buffer may also hold the middle of a message. */
bool netlink_walk(struct walk *walk, unsigned protocol, const uint8_t *bytes, size_t held,
                  uint64_t length);

#endif
