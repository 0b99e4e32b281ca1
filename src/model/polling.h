/* Waits that ended because their time ran out, by family. */
#ifndef MODEL_POLLING_H
#define MODEL_POLLING_H

#include "abi/call.h"
#include "event/evidence.h"

/* Running counts. The calls of a family are its waits, but for itimer, whose calls set a timer and
 * whose timeouts are the expiries that the program was told of. */
struct polling {
    uint64_t calls[POLLING_FAMILIES];
    uint64_t timeouts[POLLING_FAMILIES];
    uint64_t zero_timeouts; /* those of poll and epoll whose timeout was 0 */
};

/* Asks for all that telling a timeout will need of the phase that the evidence is capturing. It
 * relies on the files that traffic_capture asks for. */
void polling_capture(const struct event_call *call, const struct call_row *row,
                     struct evidence *evidence);

/* The row is null for an unknown call. */
void polling_add_call(struct polling *polling, const struct event_call *call,
                      const struct call_row *row, struct evidence *evidence);
void polling_add_signal(struct polling *polling, const struct event_signal *signal);

uint64_t polling_timeouts(const struct polling *polling);
const char *polling_family_name(enum polling_family family);

#endif
