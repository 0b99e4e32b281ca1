#include "ui/publisher.h"

#include "base/array.h"
#include "base/clock.h"
#include "event/event.h"
#include "event/start.h"
#include "report/common/report.h"

#include <stdio.h>

/* The first snapshot is empty, so the second does not wait for a whole interval. */
#define SECOND_SNAPSHOT (200 * MILLISECOND)

/* No tracee is served while a snapshot is made, so that gets one part in this many of the time. */
enum { TIME_SHARE = 20 };

static void add_sheet(void *context, const struct sheet *sheet)
{
    struct publisher *publisher = context;

    snapshot_add(&publisher->snapshot, sheet, publisher->row_limit);
}

static void note_cpu(struct headline *headline, const struct model *model)
{
    headline->cpu_ns = (model->user_ticks + model->kernel_ticks) * start_tick_ns(model->start);
    headline->cpu_known_at_ns = model->time_ns;
}

static void take_snapshot(struct publisher *publisher, const struct model *model, bool final)
{
    struct headline *headline = &publisher->headline;

    headline->time_ns = model->time_ns;
    headline->processes = HASH_COUNT(model->processes);
    headline->threads = HASH_COUNT(model->tasks);
    headline->engine = model->start->engine;
    headline->final = final;
    headline->lacks_calls = !(model->start->wants & (WANT_CALLS | WANT_ALL_CALLS));
    snprintf(headline->program, sizeof headline->program, "%s", report_execname(model));
    snapshot_begin(&publisher->snapshot, headline);
    reports_visit(publisher->reports, model, final, add_sheet, publisher);
    feed_send(publisher->feed, &publisher->snapshot, final);
}

static void take_due_snapshot(struct publisher *publisher, const struct model *model)
{
    uint64_t began = clock_read(CLOCK_THREAD_CPUTIME_ID);
    uint64_t interval = publisher->interval_ns;
    uint64_t earliest = model->time_ns;

    if (feed_has_room(publisher->feed, publisher->replays))
        take_snapshot(publisher, model, false);
    if (!publisher->replays)
        earliest += TIME_SHARE * (clock_read(CLOCK_THREAD_CPUTIME_ID) - began);
    publisher->next_ns = publisher->next_ns ? earliest - earliest % interval + interval
                                            : MIN(interval, SECOND_SNAPSHOT);
}

void publisher_observe(struct publisher *publisher, const struct observation *observation,
                       const struct model *model)
{
    const struct event *event = observation->event;

    if (event->kind == EVENT_CLOCK)
        note_cpu(&publisher->headline, model);
    if (event->time_ns >= publisher->next_ns && event->kind != EVENT_END)
        take_due_snapshot(publisher, model);
    if (event->kind == EVENT_CALL && observation->selected) {
        publisher->headline.calls++;
        publisher->headline.errors += event_call_errno(EVENT_AS(event_call, event)) != 0;
    }
}

void publisher_finish(struct publisher *publisher, const struct model *model)
{
    if (model && !feed_is_abandoned(publisher->feed)) {
        note_cpu(&publisher->headline, model);
        take_snapshot(publisher, model, true);
    }
    buffer_free(&publisher->snapshot);
}
