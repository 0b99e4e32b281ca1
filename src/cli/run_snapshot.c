#include "cli/run.h"

#include "base/status.h"
#include "cli/pipeline.h"
#include "source/snapshot/snapshot.h"

int run_snapshot(struct options *options)
{
    const struct live_options *live = &options->live;
    enum stack_level stacks = options->reports.stacks;
    struct snapshot_options snapshot = {
        .pids = live->pids,
        .pid_count = live->pid_count,
        .string_limit = live->string_limit,
        .wants = (stacks ? WANT_STACKS : 0) | (stacks == STACKS_LINES ? WANT_LINES : 0),
        .frame_limit = live->frame_limit,
    };
    SCOPED_BUFFER events = {0};
    struct error error;
    struct pipeline *pipeline = run_prepare_debug_files(options, WANT_WAITS, &error) &&
                                        snapshot_take(&snapshot, &events, &error)
                                    ? pipeline_open(options, &error)
                                    : NULL;

    if (!pipeline) {
        notice("%s", error.text);
        return STATUS_FAILED;
    }
    for (size_t at = 0; at < events.size;) {
        const struct event *event = (const void *)(events.data + at);

        pipeline_take(pipeline, event);
        at += event->size;
    }
    return pipeline_close(pipeline, true) ? 0 : STATUS_FAILED;
}
