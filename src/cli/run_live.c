#include "cli/run.h"

#include "base/clock.h"
#include "base/status.h"
#include "cli/machine.h"
#include "cli/pipeline.h"
#include "cli/progress.h"
#include "cli/views.h"

#include <sys/wait.h>

struct run {
    const struct options *options;
    struct pipeline *pipeline;
    struct progress progress;
};

static bool take(void *context, const struct event *event)
{
    struct run *run = context;

    if (run->progress.enabled)
        progress_observe(&run->progress, event);
    return pipeline_take(run->pipeline, event) != PIPELINE_OUTPUT_FAILED;
}

static bool flush(void *context)
{
    return pipeline_flush(((struct run *)context)->pipeline) == PIPELINE_OPEN;
}

static bool has_enough(void *context)
{
    return pipeline_has_enough(((struct run *)context)->pipeline);
}

static void save(void *context)
{
    pipeline_save(((struct run *)context)->pipeline);
}

static int finish(void *context, const struct live_outcome *outcome)
{
    struct run *run = context;

    progress_clear(&run->progress);
    if (outcome->error)
        notice("%s", outcome->error->text);
    if (outcome->follows_key)
        pipeline_end_echoed_line(run->pipeline);
    bool ran_on = run->options->live.command && pipeline_has_enough(run->pipeline);
    int status = pipeline_conclude(run->pipeline, !outcome->error);

    if (ran_on && run->options->reports.budget_count && !status && !outcome->status) {
        notice("only a part of the run was traced, so --budget cannot judge it");
        status = STATUS_FAILED;
    }
    /* The command's own failure says more than a budget's. */
    return status == STATUS_FAILED || !outcome->status ? W_EXITCODE(status, 0) : outcome->status;
}

int run_live(struct options *options)
{
    struct error error;
    struct run run = {.options = options, .pipeline = pipeline_open(options, &error)};

    if (!run.pipeline) {
        notice("%s", error.text);
        return STATUS_FAILED;
    }
    options->live.wants = machine_limit_wants(options, pipeline_wants(run.pipeline));
    if (!run_prepare_debug_files(options, options->live.wants, &error)) {
        notice("%s", error.text);
        pipeline_close(run.pipeline, false);
        return STATUS_FAILED;
    }
    progress_init(&run.progress, options, options->live.wants);
    /* A recording may be replayed at intervals, which then need ticks, as the views do. */
    options->live.interval_ns =
        !options->interval_ns &&
                (options->record_path || views_are_chosen(options) || run.progress.enabled)
            ? SECOND
            : options->interval_ns;
    live_run(&options->live, &(struct live_consumer){take, flush, finish, &run, has_enough, save});
}
