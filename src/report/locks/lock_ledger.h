/* The locks that calls have waited for. A row's figures are a struct lock, and its path, up to the
 * first NUL, is the lock's name. */
#ifndef REPORT_LOCKS_LOCK_LEDGER_H
#define REPORT_LOCKS_LOCK_LEDGER_H

#include "report/common/generated_code.h"
#include "report/common/owners.h"
#include "report/locks/lock_queue.h"

struct lock_ledger {
    struct owners owners;
    struct keyed_table locks;
    struct keyed_table queues;
    struct open_wait *open_waits;
    struct generated_code generated;
    bool has_interpreted_java; /* such code waited for a monitor */
    bool sees_all_releases;
    bool has_own_parking; /* a thread slept in a runtime whose locks we cannot see */
    uint64_t waits;       /* calls that waited for a lock, not for work */
    uint64_t brief_waits;
    uint64_t asleep_ns;  /* in all those calls */
    uint64_t crowded_ns; /* between the calls of a crowd that passed the GIL along */
    uint64_t unlisted;   /* waits for locks beyond the limit */
};

void lock_ledger_prepare(struct lock_ledger *ledger, const struct report_options *options);
void lock_ledger_free(struct lock_ledger *ledger);

void lock_ledger_observe(struct lock_ledger *ledger, const struct observation *observation);
/* Accounts for the waits that were held back for what might yet be reported. */
void lock_ledger_settle(struct lock_ledger *ledger);

#endif
