/* The file that a poll or a select waits for, if there is just one. */
#ifndef MODEL_AWAITED_H
#define MODEL_AWAITED_H

#include "model/traffic.h"

enum { AWAITED_SET_SIZE = 128 };

/* Gives an end with no bytes, which is outward if the wait is only for room to write. */
bool awaited_file(const struct event_call *call, const struct call_row *row,
                  struct evidence *evidence, struct transfer *end);

#endif
