#include "report/profile/losses.h"

#include "base/clock.h"
#include "base/units.h"
#include "event/event.h"

#include <inttypes.h>

/* Answers from the cache take less. */
#define NOTABLE_DELAY (20 * MILLISECOND)

void losses_observe(struct losses *losses, const struct event *event)
{
    if (event->kind == EVENT_LOSS && EVENT_AS(event_loss, event)->loss < LOSS_COUNT)
        losses->counts[EVENT_AS(event_loss, event)->loss] += EVENT_AS(event_loss, event)->count;
}

void losses_add_notes(const struct losses *losses, bool of_samples, struct sheet *sheet)
{
    const uint64_t *counts = losses->counts;

    if (of_samples)
        sheet_add_number(sheet, "lost", NULL, CELL_COUNT, counts[LOSS_RECORDS]);
    if (of_samples && counts[LOSS_RECORDS])
        sheet_add_text(sheet, ITEM_NOTE, "%" PRIu64 " samples were lost; sample less often.",
                       counts[LOSS_RECORDS]);
    if (of_samples && counts[LOSS_THROTTLED])
        sheet_add_text(sheet, ITEM_NOTE,
                       "the kernel paused the sampling %" PRIu64 " times; sample less often.",
                       counts[LOSS_THROTTLED]);
    if (of_samples && counts[LOSS_DOWNLOADS] >= NOTABLE_DELAY) {
        SCOPED_BUFFER delay = {0};

        units_add_duration(&delay, counts[LOSS_DOWNLOADS]);
        sheet_add_text(sheet, ITEM_NOTE,
                       "%s is missing or misplaced, as debug files were fetched; run it again.",
                       buffer_text(&delay));
    }
    if (counts[LOSS_THREADS])
        sheet_add_text(sheet, ITEM_NOTE,
                       "%" PRIu64 " thread%s left out: setuid, or too many for ulimit -n.",
                       counts[LOSS_THREADS], counts[LOSS_THREADS] == 1 ? " is" : "s are");
}
