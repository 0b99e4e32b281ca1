#include "cli/run.h"

#include "base/status.h"
#include "cli/pipeline.h"
#include "event/event.h"
#include "event/start.h"
#include "source/replay.h"

/* A recording that does not say holds none. */
static struct selection *recorded_selection(const struct event_start *start, const char *key)
{
    struct selection *selection = selection_create();
    const char *set = start_property(start, key);
    struct error ignored;

    if (set)
        selection_apply(selection, set, NAMING_EXACT, &ignored);
    return selection;
}

static void note_unrecorded_calls(const struct options *options, const struct selection *held)
{
    for (enum report_kind kind = 0; kind < REPORT_COUNT; kind++) {
        if (!options->reports.chosen[kind] || kind == REPORT_SUMMARY ||
            reports_wants_of(&options->reports, kind) & WANT_ALL_CALLS)
            continue;
        struct selection *needed = selection_create();

        reports_add_calls(&options->reports, kind, needed);
        const char *missing = selection_find_missing(needed, held);

        if (missing)
            notice("'%s' was recorded with -t, so --%s misses calls such as %s",
                   options->replay_path, reports_name(kind), missing);
        selection_free(needed);
    }
}

/* Where nothing else was asked for, the recording's own choices stand. */
static bool fit_calls(struct options *options, const struct event_start *start, struct error *error)
{
    struct selection *held = recorded_selection(start, PROPERTY_CALLS);
    bool holds_all = start->wants & WANT_ALL_CALLS || selection_is_all(held);
    const char *missing = selection_find_missing(options->calls, held);

    if (!options->calls_chosen) {
        note_unrecorded_calls(options, held);
        selection_free(options->calls);
        options->calls = held;
        options->reports.chosen[REPORT_SCORE] &= options->score_chosen || selection_is_all(held);
        if (!selection_is_all(held) && options->reports.chosen[REPORT_SUMMARY])
            notice("'%s' was recorded with -t, so only those calls are counted",
                   options->replay_path);
    } else {
        selection_free(held);
        if (missing)
            return error_set(error, "%s was not recorded in '%s': it was made with another -t",
                             missing, options->replay_path);
    }
    if (options->score_chosen && !holds_all)
        return error_set(error,
                         "the score was not recorded in '%s': it needs every call, and the "
                         "recording was made with -t",
                         options->replay_path);
    return true;
}

/* A plain recording leaves out what costs a look at /proc for each call. */
static bool check_samples(const struct options *options, const struct event_start *start,
                          struct error *error)
{
    uint32_t missing =
        (WANT_SCHEDULE | WANT_DISK | WANT_SAMPLES | WANT_OFF_CPU | WANT_COUNTERS) & ~start->wants;

    for (enum report_kind kind = 0; kind < REPORT_COUNT; kind++)
        if (options->reports.chosen[kind] && reports_wants_of(&options->reports, kind) & missing)
            return error_set(error, "what --%s needs was not recorded in '%s'; record with --%s",
                             reports_name(kind), options->replay_path, reports_name(kind));
    return true;
}

static bool check_stacks(const struct options *options, const struct event_start *start,
                         struct error *error)
{
    if ((options->reports.stacks || options->folded_path) && !(start->wants & WANT_STACKS))
        return error_set(error, "stacks were not recorded in '%s'; record with -k",
                         options->replay_path);
    if (options->reports.stacks == STACKS_LINES && !(start->wants & WANT_LINES))
        notice("source lines were not recorded; record with -kk to have them");
    return true;
}

static bool holds_exec_lists(const struct event_start *start, bool with_environment)
{
    const char *held = start_property(start, PROPERTY_EXEC);

    return held && (!with_environment || strcmp(held, "environment") == 0);
}

static void fit_depth(struct options *options, const struct event_start *start)
{
    struct selection *held = recorded_selection(start, PROPERTY_VERBOSE);

    if (!options->string_limit_chosen)
        options->listing.string_limit = start->string_limit;
    if (options_have_listing(options) && options->listing.string_limit > start->string_limit)
        notice("bytes past the first %u of each buffer were not recorded; record with a larger -s",
               start->string_limit);
    if (options_have_listing(options) && selection_find_missing(options->verbose, held))
        notice("whole arrays were not recorded, and stay short; record with -v to have them");
    if (options->listing.file_details & DETAIL_SOCKET && !(start->wants & WANT_ENDPOINTS))
        notice("the addresses of sockets were not recorded; record with -yy to have them");
    if ((options->detail.exec_arguments || options->detail.exec_environment) &&
        !holds_exec_lists(start, options->detail.exec_environment))
        notice("exec's lists were not recorded whole; record with --exec-%s to have them",
               options->detail.exec_environment ? "env" : "args");
    selection_free(held);
}

/* Returns whether the events, as far as they go, can be trusted. */
static bool play(struct replay *replay, const struct event *event, struct pipeline *pipeline,
                 const struct options *options)
{
    struct error error;
    enum replay_status status = REPLAY_EVENT;

    for (; status == REPLAY_EVENT; status = replay_next(replay, &event, &error)) {
        if ((options->duration_ns && event->time_ns > options->duration_ns) ||
            pipeline_has_enough(pipeline))
            return true;
        enum pipeline_state state = pipeline_take(pipeline, event);

        if (state == PIPELINE_CONTRADICTED)
            notice("'%s' is damaged: an event contradicts those before it", options->replay_path);
        if (state != PIPELINE_OPEN)
            return false;
    }
    pipeline_flush(pipeline);
    if (status != REPLAY_DONE)
        notice("%s", error.text);
    return status != REPLAY_DAMAGED;
}

static struct pipeline *prepare(struct replay *replay, const struct event **first,
                                struct options *options, struct error *error)
{
    if (!replay || replay_next(replay, first, error) != REPLAY_EVENT ||
        !check_samples(options, EVENT_AS(event_start, *first), error) ||
        !check_stacks(options, EVENT_AS(event_start, *first), error) ||
        !fit_calls(options, EVENT_AS(event_start, *first), error))
        return NULL;
    fit_depth(options, EVENT_AS(event_start, *first));
    return pipeline_open(options, error);
}

int run_replay(struct options *options)
{
    struct error error;
    const struct event *first = NULL;
    struct replay *replay = replay_open(options->replay_path, &error);
    struct pipeline *pipeline = prepare(replay, &first, options, &error);
    bool good = pipeline && play(replay, first, pipeline, options);

    if (pipeline)
        good = pipeline_close(pipeline, good) && good;
    else
        notice("%s", error.text);
    if (replay)
        replay_close(replay);
    return good ? 0 : STATUS_FAILED;
}
