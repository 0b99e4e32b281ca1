/* What sampling and counting have missed. Zeroed, it is ready. */
#ifndef REPORT_PROFILE_LOSSES_H
#define REPORT_PROFILE_LOSSES_H

#include "sctrace/event.h"
#include "table/sheet.h"

struct losses {
    uint64_t counts[LOSS_COUNT];
};

/* Takes any event. */
void losses_observe(struct losses *losses, const struct event *event);
/* Only samples suffer from full rings and from throttling. */
void losses_add_notes(const struct losses *losses, bool of_samples, struct sheet *sheet);

#endif
