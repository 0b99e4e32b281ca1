/* Which calls of one ABI are chosen. A zeroed set is empty, and a set may be copied. */
#ifndef SINK_CALL_SET_H
#define SINK_CALL_SET_H

#include "sink/call_form.h"

enum { CALL_SET_MAX_EXCEPTIONS = 1024 };

struct call_set {
    uint8_t forms[CALL_COUNT]; /* enum call_form */
    bool unknown;              /* whether numbers with no row are in it, but for the exceptions */
    size_t exception_count;
    int32_t exceptions[CALL_SET_MAX_EXCEPTIONS];
};

void call_set_put_all(struct call_set *set, bool included);
void call_set_put(struct call_set *set, enum call_id id, enum call_form forms, bool included);
/* Returns false if there is no room for another exception. */
bool call_set_put_unknown(struct call_set *set, int32_t number, bool included);

bool call_set_has_unknown(const struct call_set *set, int32_t number);
/* Whether it holds every call, or holds none. */
bool call_set_is_uniform(const struct call_set *set, bool included);
bool call_set_covers_unknown(const struct call_set *set, const struct call_set *other);

#endif
