/* A set of calls, as typed after -t, -v and -e trace=. */
#ifndef FILTER_SELECTION_H
#define FILTER_SELECTION_H

#include "abi/call.h"
#include "base/buffer.h"
#include "base/diagnostic.h"
#include "event/evidence.h"

struct selection;

enum selection_naming {
    NAMING_FUNCTIONS, /* a name means what the C function does: -t and -v */
    NAMING_EXACT,     /* a name means that one call: -e trace= */
};

/* A new selection is empty. */
struct selection *selection_create(void);
void selection_free(struct selection *selection);

/* Applies a SET, left to right, on top of the earlier ones. A ! before the SET excludes all of its
 * items, as in truss and strace; one before a later item excludes that item. If the very first item
 * excludes, it starts from all calls. A SET that is refused changes nothing. */
bool selection_apply(struct selection *selection, const char *set, enum selection_naming naming,
                     struct error *error);

/* Makes it as new. */
void selection_clear(struct selection *selection);
void selection_copy(struct selection *to, const struct selection *from);
void selection_invert(struct selection *selection);
/* These two take the other's unknown numbers as all or none, so they suit sets of names. */
void selection_unite(struct selection *selection, const struct selection *other);
void selection_intersect(struct selection *selection, const struct selection *other);

struct call_set;
const struct call_set *selection_calls(const struct selection *selection, enum abi abi);

bool selection_is_all(const struct selection *selection);
bool selection_is_empty(const struct selection *selection);

/* Whether some use of this number is selected, as a subcall too. It need not have a row. */
bool selection_may_match(const struct selection *selection, enum abi abi, int32_t number);
/* Whether numbers that have no row are selected, all of them or only some. */
bool selection_may_match_unknown(const struct selection *selection);
/* Whether some use of the call is selected in some ABI; with no row, of some unknown call. */
bool selection_may_match_row(const struct selection *selection, const struct call_row *row);

/* The row is null for an unknown call. Asks the evidence about the entry phase only. */
bool selection_matches(const struct selection *selection, const struct event_call *call,
                       const struct call_row *row, struct evidence *evidence);

/* Adds a SET that gives the same selection when applied with NAMING_EXACT to an empty one. */
void selection_describe(const struct selection *selection, struct buffer *out);

/* A new selection, from such a SET in a stream's start. It is empty if the start does not say. */
struct selection *selection_of_property(const struct event_start *start, const char *key);

/* The name of a call that `wanted` selects and `held` does not wholly select, or null. */
const char *selection_find_missing(const struct selection *wanted, const struct selection *held);

#endif
