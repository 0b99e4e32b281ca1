#include "cli/run.h"

#include "base/status.h"
#include "cli/machine.h"
#include "cli/pipeline.h"
#include "cli/progress.h"
#include "event/event.h"
#include "event/start.h"
#include "report/diagnose/holdings.h"
#include "source/replay/merge.h"

enum { EVENTS_BETWEEN_LOOKS = 1024 };

static void note_unrecorded_calls(const struct options *options, const struct selection *held)
{
    for (enum report_kind kind = 0; kind < REPORT_COUNT; kind++) {
        /* The summary has its own note, and --leaks refuses such a recording. */
        if (!options->reports.chosen[kind] || kind == REPORT_SUMMARY || kind == REPORT_LEAKS ||
            reports_wants_of(&options->reports, kind) & WANT_ALL_CALLS)
            continue;
        struct selection *needed = selection_create();

        reports_add_calls(&options->reports, kind, needed);
        const char *missing = selection_find_missing(needed, held);

        if (missing)
            notice("'%s' was recorded with -t, so --%s misses calls such as %s",
                   options->replay_path, reports_descriptor(kind)->type, missing);
        selection_free(needed);
    }
}

/* Where nothing else was asked for, the recording's own choices stand. */
static bool fit_calls(struct options *options, const struct event_start *start, struct error *error)
{
    struct selection *held = selection_of_property(start, PROPERTY_CALLS);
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
    uint32_t missing = (WANT_SCHEDULE | WANT_DISK | WANT_FUNCTIONS | WANT_SAMPLES | WANT_OFF_CPU |
                        WANT_COUNTERS | WANT_PEERS | WANT_CREATIONS | WANT_REQUESTS | WANT_PAGES) &
                       ~start->wants;

    if (options->reports.wall && missing & WANT_OFF_CPU)
        return error_set(error, "wall time was not recorded in '%s'; record with --profile=wall",
                         options->replay_path);
    if (options->reports.lock_holds && !(start->wants & WANT_LOCK_HOLDS))
        return error_set(error, "holds were not recorded in '%s'; record with --locks=hold",
                         options->replay_path);
    if (options->reports.leak_kinds & 1U << HOLDING_HEAP && !(start->wants & WANT_HEAP))
        return error_set(error, "the heap was not recorded in '%s'; record with --leaks",
                         options->replay_path);
    for (enum report_kind kind = 0; kind < REPORT_COUNT; kind++)
        if (options->reports.chosen[kind] && reports_wants_of(&options->reports, kind) & missing)
            return error_set(error, "what --%s needs was not recorded in '%s'; record with --%s",
                             reports_descriptor(kind)->type, options->replay_path,
                             reports_descriptor(kind)->type);
    return true;
}

/* A merged stream has only the properties that its recordings share. */
static void note_if_uneven(const struct options *options, const struct event_start *start,
                           enum report_kind kind, const char *key)
{
    if (options->reports.recording_count > 1 && options->reports.chosen[kind] &&
        !start_property(start, key))
        notice("the recordings differ in their --%s, so a row may cover only some of them",
               reports_descriptor(kind)->type);
}

static bool check_stacks(const struct options *options, const struct event_start *start,
                         struct error *error)
{
    if ((options->reports.stacks || options->folded_path) && !(start->wants & WANT_STACKS))
        return error_set(error, "stacks were not recorded in '%s'; record with -k",
                         options->replay_path);
    uint32_t needed = options->folded_path ? reports_wants_of(&options->reports, REPORT_FOLDED) : 0;

    if (needed & (WANT_CALLERS | WANT_RETURNS) & ~start->wants)
        return error_set(error,
                         "what --folded needs of functions was not recorded in '%s'; record "
                         "with -k, and with -T for their times",
                         options->replay_path);
    if (options->reports.stacks == STACKS_LINES && !(start->wants & WANT_LINES))
        notice("source lines were not recorded; record with -kk to have them");
    return true;
}

static bool check_budgets(const struct options *options, const struct event_start *start,
                          struct error *error)
{
    if (!options->reports.budget_count || start->wants & WANT_ALL_CALLS)
        return true;
    struct selection *held = selection_of_property(start, PROPERTY_CALLS);
    struct selection *needed = selection_create();

    reports_add_calls(&options->reports, REPORT_BUDGET, needed);
    bool holds = reports_wants_of(&options->reports, REPORT_BUDGET) & WANT_ALL_CALLS
                     ? selection_is_all(held)
                     : !selection_find_missing(needed, held);

    selection_free(needed);
    selection_free(held);
    return holds ||
           error_set(error, "'%s' was recorded with -t, and lacks calls that --budget counts",
                     options->replay_path);
}

/* Beyond the depth that it was made with, a trimmed recording has zeros, which must not show. */
static void limit_depth(struct options *options, const struct event_start *start,
                        const struct selection *verbose, const struct detail *exec)
{
    struct detail *detail = &options->detail;

    options->listing.string_limit = MIN(options->listing.string_limit, start->string_limit);
    selection_intersect(options->verbose, verbose);
    detail->exec_arguments =
        (detail->exec_arguments || detail->exec_environment) && exec->exec_arguments;
    detail->exec_environment &= exec->exec_environment;
}

static void fit_depth(struct options *options, const struct event_start *start)
{
    struct selection *held = selection_of_property(start, PROPERTY_VERBOSE);
    struct detail exec = detail_of_start(start);

    if (!options->string_limit_chosen)
        options->listing.string_limit = start->string_limit;
    if (options_have_listing(options) && options->listing.string_limit > start->string_limit)
        notice("bytes past the first %u of each buffer were not recorded; record with a larger -s",
               start->string_limit);
    if (options_have_listing(options) && selection_find_missing(options->verbose, held))
        notice("whole structures and arrays were not recorded; record with -v to have them");
    if (options->listing.file_details & DETAIL_SOCKET && !(start->wants & WANT_ENDPOINTS))
        notice("the addresses of sockets were not recorded; record with -yy to have them");
    if ((options->detail.exec_arguments && !exec.exec_arguments) ||
        (options->detail.exec_environment && !exec.exec_environment))
        notice("exec's lists were not recorded whole; record with --exec-%s to have them",
               options->detail.exec_environment ? "env" : "args");
    if (start->head.flags & START_TRIMMED)
        limit_depth(options, start, held, &exec);
    selection_free(held);
}

/* Returns whether the events, as far as they go, can be trusted. */
static bool play(struct merge *merge, const struct event *event, struct pipeline *pipeline,
                 const struct options *options, struct progress *progress)
{
    struct error error;
    uint64_t done;
    uint64_t total;
    unsigned events = 0;

    for (enum replay_status status = REPLAY_EVENT; status != REPLAY_DONE;
         status = merge_next(merge, &event, &error)) {
        if (status != REPLAY_EVENT) {
            pipeline_flush(pipeline);
            progress_clear(progress);
            notice("%s", error.text);
            if (status == REPLAY_DAMAGED)
                return false;
            continue;
        }
        if ((options->duration_ns && event->time_ns > options->duration_ns) ||
            pipeline_has_enough(pipeline))
            return true;
        if (progress->enabled && ++events % EVENTS_BETWEEN_LOOKS == 0) {
            merge_progress(merge, &done, &total);
            progress_show_reading(progress, done, total);
        }
        enum pipeline_state state = pipeline_take(pipeline, event);

        if (state == PIPELINE_OPEN)
            continue;
        progress_clear(progress);
        if (state == PIPELINE_CONTRADICTED)
            notice("'%s' is damaged: an event contradicts those before it",
                   merge_current_path(merge));
        return false;
    }
    return true;
}

/* A recording of the machine, or one without calls, has no listing, so show what it has. */
static void choose_recorded_reports(struct options *options, const struct event_start *start)
{
    struct report_options *reports = &options->reports;
    const char *calls = start_property(start, PROPERTY_CALLS);
    const char *counters = start_property(start, PROPERTY_COUNTERS);
    bool is_of_machine = start->head.flags & START_MACHINE;
    bool would_be_empty = options_have_listing(options) && !options->calls_chosen && calls &&
                          strcmp(calls, "none") == 0;

    if (options_have_reports(options) || !(is_of_machine || would_be_empty))
        return;
    reports->chosen[REPORT_SUMMARY] = is_of_machine && start->wants & WANT_CALLS;
    reports->chosen[REPORT_LATENCY] = start->wants & WANT_REQUESTS;
    reports->chosen[REPORT_CACHE] = start->wants & WANT_PAGES;
    reports->chosen[REPORT_PROFILE] = start->wants & WANT_SAMPLES;
    reports->chosen[REPORT_COUNTERS] = counters;
    for (size_t size, count = 0; counters && *counters && ++count <= SAMPLING_MOST_COUNTERS;
         counters += size + (counters[size] == ',')) {
        size = strcspn(counters, ",");
        buffer_add_format(&options->live.sampling.counters, "%.*s%c", (int)size, counters, '\0');
    }
    reports->chosen[REPORT_FUNCS] = start->wants & WANT_FUNCTIONS;
    reports->wall = start->wants & WANT_OFF_CPU;
    if (!reports->stacks && !reports->wall && start->wants & WANT_SAMPLES &&
        start->wants & WANT_STACKS && !(start->head.flags & START_KERNEL_FUNCTIONS))
        reports->stacks = start->wants & WANT_LINES ? STACKS_LINES : STACKS_SYMBOLS;
}

static struct pipeline *prepare(struct merge *merge, const struct event **first,
                                struct options *options, struct error *error)
{
    if (!merge || merge_next(merge, first, error) != REPLAY_EVENT)
        return NULL;
    choose_recorded_reports(options, EVENT_AS(event_start, *first));
    if (!machine_fit_recording(options, EVENT_AS(event_start, *first), error) ||
        !check_samples(options, EVENT_AS(event_start, *first), error) ||
        !check_stacks(options, EVENT_AS(event_start, *first), error) ||
        !check_budgets(options, EVENT_AS(event_start, *first), error) ||
        !fit_calls(options, EVENT_AS(event_start, *first), error))
        return NULL;
    fit_depth(options, EVENT_AS(event_start, *first));
    note_if_uneven(options, EVENT_AS(event_start, *first), REPORT_FUNCS, PROPERTY_FUNCTIONS);
    note_if_uneven(options, EVENT_AS(event_start, *first), REPORT_COUNTERS, PROPERTY_COUNTERS);
    options->reports.has_every_call = !options_filter_calls(options);
    if (merge_partial_path(merge) &&
        (options_have_listing(options) || options->folded_path || options->views.perfetto_path))
        notice("'%s' holds only a part of its run, which --keep-last kept",
               merge_partial_path(merge));
    return pipeline_open(options, error);
}

/* A part of a run can exceed a budget, but cannot show that the whole kept to one. */
static int doubt_verdict(const struct options *options, const char *partial_path, int status)
{
    bool compares = options->reports.fails_over;

    if (!partial_path || status == STATUS_FAILED ||
        !(compares || (options->reports.budget_count && status == 0)))
        return status;
    notice("'%s' holds only a part of its run, so %s cannot judge it", partial_path,
           compares ? "--fail-over" : "--budget");
    return STATUS_FAILED;
}

int run_replay(struct options *options)
{
    struct error error;
    struct progress progress;
    const struct event *first = NULL;
    struct merge *merge =
        merge_open(options->reports.recordings, options->reports.recording_count, &error);
    struct pipeline *pipeline = prepare(merge, &first, options, &error);
    int status = STATUS_FAILED;

    if (pipeline) {
        progress_init(&progress, options, 0);
        bool good = play(merge, first, pipeline, options, &progress);

        progress_clear(&progress);
        status = pipeline_conclude(pipeline, good);
        status = good ? doubt_verdict(options, merge_partial_path(merge), status) : STATUS_FAILED;
    } else {
        notice("%s", error.text);
    }
    merge_close(merge);
    return status;
}
