/* The tracer's part of --top: it takes a snapshot of the reports at each interval, and neither
 * draws nor touches the terminal. */
#ifndef UI_PUBLISHER_H
#define UI_PUBLISHER_H

#include "report/reports.h"
#include "ui/feed.h"
#include "ui/snapshot.h"

/* The first five are for the caller to set, and the rest to zero. */
struct publisher {
    struct feed *feed;
    struct reports *reports;
    size_t row_limit;
    uint64_t interval_ns;
    bool replays;
    uint64_t next_ns;
    struct headline headline;
    struct buffer snapshot;
};

/* Before the reports observe the event. */
void publisher_observe(struct publisher *publisher, const struct observation *observation,
                       const struct model *model);
/* Sends the last snapshot, unless the model is null. */
void publisher_finish(struct publisher *publisher, const struct model *model);

#endif
