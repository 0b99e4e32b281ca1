#include "cli/run.h"

#include "base/clock.h"
#include "base/status.h"
#include "cli/pipeline.h"
#include "cli/views.h"

#include <sys/wait.h>

static bool take(void *pipeline, const struct event *event)
{
    return pipeline_take(pipeline, event) != PIPELINE_OUTPUT_FAILED;
}

static bool flush(void *pipeline)
{
    return pipeline_flush(pipeline) == PIPELINE_OPEN;
}

static bool has_enough(void *pipeline)
{
    return pipeline_has_enough(pipeline);
}

static int finish(void *pipeline, const struct live_outcome *outcome)
{
    if (outcome->error)
        notice("%s", outcome->error->text);
    if (outcome->follows_key)
        pipeline_end_echoed_line(pipeline);
    return pipeline_close(pipeline, !outcome->error) ? outcome->status
                                                     : W_EXITCODE(STATUS_FAILED, 0);
}

int run_live(struct options *options)
{
    struct error error;
    struct pipeline *pipeline = pipeline_open(options, &error);

    if (!pipeline) {
        notice("%s", error.text);
        return STATUS_FAILED;
    }
    options->live.wants = pipeline_wants(pipeline);
    /* A recording may be replayed at intervals, which then need ticks, as the views do. */
    options->live.interval_ns =
        !options->interval_ns && (options->record_path || views_are_chosen(options))
            ? SECOND
            : options->interval_ns;
    live_run(&options->live, &(struct live_consumer){take, flush, finish, pipeline, has_enough});
}
