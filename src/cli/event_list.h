/* --list-events */
#ifndef CLI_EVENT_LIST_H
#define CLI_EVENT_LIST_H

#include "base/buffer.h"

#include <stdbool.h>

/* The glob may be null. */
void event_list_add(struct buffer *out, const char *glob, bool json);

#endif
