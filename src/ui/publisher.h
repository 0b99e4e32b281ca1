/* The tracer's part of --top: it takes a picture of the reports at each interval, and neither draws
 * nor touches the terminal. */
#ifndef UI_PUBLISHER_H
#define UI_PUBLISHER_H

#include "report/common/reports.h"
#include "ui/feed.h"
#include "ui/snapshot.h"

/* The first five are for the caller to set, and the rest to zero. */
struct camera {
    struct feed *feed;
    struct reports *reports;
    size_t row_limit;
    uint64_t interval_ns;
    bool replays;
    uint64_t next_ns;
    struct headline headline;
    struct buffer picture;
};

/* Before the reports observe the event. */
void camera_observe(struct camera *camera, const struct observation *observation,
                    const struct model *model);
/* Sends the last picture, unless the model is null. */
void camera_finish(struct camera *camera, const struct model *model);

#endif
