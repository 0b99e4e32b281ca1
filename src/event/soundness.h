/* Whether an untrusted event is safe to use. */
#ifndef EVENT_SOUNDNESS_H
#define EVENT_SOUNDNESS_H

#include "sctrace/event.h"

#include <stdbool.h>

/* For one whose size is known to be right. Null, or what is wrong with it. */
const char *event_find_fault(const struct event *event, bool first);

#endif
