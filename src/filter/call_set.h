/* Which calls of one width of ABI are chosen. A zeroed set is empty, and a set may be copied. */
#ifndef FILTER_CALL_SET_H
#define FILTER_CALL_SET_H

#include "arch/host.h"
#include "filter/call_form.h"

enum { CALL_SET_MAX_EXCEPTIONS = 1024 };

/* What @64 and @32 name. So a selection means the same for a recording from any host. */
enum width { WIDTH_64, WIDTH_32, WIDTH_COUNT };

static inline enum width width_of_abi(enum abi abi)
{
    return abi == ABI_I386 ? WIDTH_32 : WIDTH_64;
}

/* The ABI whose numbers a user means. */
static inline enum abi width_host_abi(enum width width)
{
    return width == WIDTH_32 ? ABI_I386 : ABI_NATIVE;
}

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
