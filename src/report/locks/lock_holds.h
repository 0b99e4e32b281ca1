/* --locks=hold: how often each lock was acquired, and for how long it was held and by whom. */
#ifndef REPORT_LOCKS_LOCK_HOLDS_H
#define REPORT_LOCKS_LOCK_HOLDS_H

#include "report/common/owners.h"

/* Zeroed, and then prepared, it is empty and ready. */
struct lock_holds {
    const struct report_options *options;
    struct owners owners;
    struct keyed_table locks;
    struct open_hold *open;
    struct buffer key;
    uint64_t events;
    uint64_t stops;
    uint64_t unlisted;
};

void lock_holds_prepare(struct lock_holds *holds, const struct report_options *options);
void lock_holds_free(struct lock_holds *holds);

void lock_holds_observe(struct lock_holds *holds, const struct observation *observation);
void lock_holds_add_table(struct lock_holds *holds, struct sheet *sheet);
/* Says what its ptrace-stops have cost. */
void lock_holds_add_notes(const struct lock_holds *holds, struct sheet *sheet);

#endif
