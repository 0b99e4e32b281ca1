#include "ui/publisher.h"

#include "base/array.h"
#include "base/clock.h"
#include "event/event.h"
#include "report/common/report.h"

#include <stdio.h>

/* The first picture is empty, so the second does not wait for a whole interval. */
#define SECOND_PICTURE (200 * MILLISECOND)

/* No tracee is served while a picture is made, so that gets one part in this many of the time. */
enum { TIME_SHARE = 20 };

static void add_sheet(void *context, const struct sheet *sheet)
{
    struct camera *camera = context;

    picture_add(&camera->picture, sheet, camera->row_limit);
}

static void note_cpu(struct headline *headline, const struct model *model)
{
    headline->cpu_ns = (model->user_ticks + model->kernel_ticks) *
                       (SECOND / MAX(model->start->ticks_per_second, 1));
    headline->cpu_known_at_ns = model->time_ns;
}

static void take_picture(struct camera *camera, const struct model *model, bool final)
{
    struct headline *headline = &camera->headline;

    headline->time_ns = model->time_ns;
    headline->processes = HASH_COUNT(model->processes);
    headline->threads = HASH_COUNT(model->tasks);
    headline->engine = model->start->engine;
    headline->final = final;
    snprintf(headline->program, sizeof headline->program, "%s", report_execname(model));
    picture_begin(&camera->picture, headline);
    reports_visit(camera->reports, model, final, add_sheet, camera);
    feed_send(camera->feed, &camera->picture, final);
}

static void take_due_picture(struct camera *camera, const struct model *model)
{
    uint64_t began = clock_read(CLOCK_THREAD_CPUTIME_ID);
    uint64_t interval = camera->interval_ns;
    uint64_t earliest = model->time_ns;

    if (feed_has_room(camera->feed, camera->replays))
        take_picture(camera, model, false);
    if (!camera->replays)
        earliest += TIME_SHARE * (clock_read(CLOCK_THREAD_CPUTIME_ID) - began);
    camera->next_ns =
        camera->next_ns ? earliest - earliest % interval + interval : MIN(interval, SECOND_PICTURE);
}

void camera_observe(struct camera *camera, const struct observation *observation,
                    const struct model *model)
{
    const struct event *event = observation->event;

    if (event->kind == EVENT_CLOCK)
        note_cpu(&camera->headline, model);
    if (event->time_ns >= camera->next_ns && event->kind != EVENT_END)
        take_due_picture(camera, model);
    if (event->kind == EVENT_CALL && observation->selected) {
        camera->headline.calls++;
        camera->headline.errors += event_call_errno(EVENT_AS(event_call, event)) != 0;
    }
}

void camera_finish(struct camera *camera, const struct model *model)
{
    if (model && !feed_is_abandoned(camera->feed)) {
        note_cpu(&camera->headline, model);
        take_picture(camera, model, true);
    }
    buffer_free(&camera->picture);
}
