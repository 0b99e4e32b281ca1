/* The data of netlink sockets, shown as messages.
 *
 * The string limit bounds the number of messages, each array, and the bytes that have no known
 * meaning. It cuts no list of attributes and no name. */
#ifndef DECODE_NETLINK_H
#define DECODE_NETLINK_H

#include "decode/walk.h"

/* Emits nothing, and returns false, unless the call moves the buffer through a netlink socket and
 * it begins with a sound header: a buffer may also hold the middle of a message. */
bool netlink_walk_buffer(struct walk *walk, uint64_t address, uint64_t length);

/* The same for `length` bytes, of which the first `held` are at hand. */
bool netlink_walk(struct walk *walk, unsigned protocol, const uint8_t *bytes, size_t held,
                  uint64_t length);

/* Adds the member `nlmsg` if a message begins in the first of these iovecs and goes on in others.
 * No more than `room` of their bytes count. */
void netlink_walk_scattered(struct walk *walk, uint64_t vector, uint64_t count, uint64_t room);

#endif
