/* Where events refer to one another: what must be renumbered when streams are merged, and what must
 * be kept when the start of one is dropped. The tables are in references.c. An event that is given
 * to these is at least as long as its kind requires, and a call's chunks lie within it. */
#ifndef EVENT_REFERENCES_H
#define EVENT_REFERENCES_H

#include "sctrace/event.h"

#include <stdbool.h>
#include <stddef.h>

/* What an event may define, with an id in the order of the events, for later ones to name. */
enum definition { DEFINED_FRAME, DEFINED_STACK, DEFINED_COUNTER, DEFINITION_KINDS };

/* Returns whether the event defines something. */
bool references_defines(const struct event *event, enum definition *kind);
uint32_t *references_own_id(struct event *definition);
uint32_t references_first_id(enum definition kind);

/* Whether reports need the event even if no other names it. */
bool references_is_standing(const struct event *event);

/* Passes each id that the event names to `rewrite`, until that returns false. Returns whether it
 * never did. An id that stands for "none" is left out. */
bool references_rewrite(struct event *event,
                        bool (*rewrite)(void *context, enum definition kind, uint32_t *id),
                        void *context);

/* Puts the event's tasks in that run. Returns false if a serial is too large to leave room. */
bool references_move_to_run(struct event *event, uint32_t run);

/* The figures in which the event gives what has accrued since an earlier one, and how many. */
size_t references_amounts(struct event *event, uint64_t **amounts);

#endif
