#include "cli/options.h"

#include "cli/conflicts.h"
#include "cli/machine.h"
#include "cli/option.h"
#include "cli/views.h"
#include "event/start.h"
#include "report/diagnose/loop_watch.h"
#include "ui/feed.h"

#include <stdlib.h>

enum { DEFAULT_STRING_LIMIT = 32 };

void options_init(struct options *options)
{
    *options = (struct options){
        .live.follow = true,
        .listing.string_limit = DEFAULT_STRING_LIMIT,
        .calls = selection_create(),
        .traced = selection_create(),
        .stack_calls = selection_create(),
        .verbose = selection_create(),
    };
}

void options_free(struct options *options)
{
    FOR_EACH (each, &options->injections) {
        selection_free(each->calls);
        for (size_t i = 0; i < CALL_MAX_ARGS; i++) {
            buffer_free(&each->entry_pokes.data[i]);
            buffer_free(&each->exit_pokes.data[i]);
        }
    }
    if (options->views.feed)
        feed_free(options->views.feed);
    vector_free(&options->injections);
    buffer_free(&options->live.setup.variables);
    vector_free(&options->live.setup.groups);
    event_filter_free(&options->event_filter);
    detail_free(&options->detail);
    function_set_free(&options->live.functions);
    function_set_free(&options->live.sampling.kernel_functions);
    function_set_free(&options->live.halting_functions);
    selection_free(options->halting_calls);
    number_set_free(&options->halting_signals);
    buffer_free(&options->live.sampling.counters);
    vector_free(&options->pids);
    comparing_options_free(options);
    selection_free(options->calls);
    selection_free(options->traced);
    selection_free(options->stack_calls);
    selection_free(options->verbose);
}

bool options_filter_calls(const struct options *options)
{
    return !selection_is_all(options->calls) ||
           event_filter_holds_back_calls(&options->event_filter);
}

bool options_have_reports(const struct options *options)
{
    for (int kind = 0; kind < REPORT_COUNT; kind++)
        if (options->reports.chosen[kind])
            return true;
    return false;
}

bool options_have_listing(const struct options *options)
{
    return options->keep_listing ||
           (!options_have_reports(options) && !views_are_chosen(options) && !options->record_path);
}

bool options_want_color(const struct options *options, bool terminal)
{
    const char *refusal = getenv("NO_COLOR");
    const char *kind = getenv("TERM");

    if (options->color != COLOR_AUTO)
        return options->color == COLOR_ALWAYS;
    return terminal && !(refusal && *refusal) && !(kind && strcmp(kind, "dumb") == 0);
}

static bool check_target(const struct options *options, struct error *error)
{
    const struct live_options *live = &options->live;
    bool attaches = options->pids.count;

    if (!live->command && !attaches && !options->replay_path && !live->sampling.all_cpus)
        return error_set(error,
                         "nothing to trace: give a command, -p PID or --from FILE (see --help)");
    if (live->command && options->replay_path)
        return error_set(error, "give either --from or a command ('%s'), not both",
                         live->command[0]);
    if (attaches && options->replay_path)
        return error_set(error, "give either -p or --from, not both");
    if (live->descendants && !attaches)
        return error_set(error, "--descendants needs -p");
    if (attaches && live->engine == ENGINE_SECCOMP)
        return error_set(error, "the seccomp engine cannot attach to a running process; with -p, "
                                "leave --engine out");
    if (options->replay_path && (live->engine != ENGINE_AUTO || !live->follow))
        return error_set(error, "%s cannot apply to a recording",
                         live->follow ? "--engine" : "--no-follow");
    if (options->replay_path && options->record_path)
        return error_set(error, "give either --record or --from, not both");
    return true;
}

static void choose_traced_calls(struct options *options)
{
    selection_copy(options->traced, options->calls);
    if (options_have_listing(options) || options->record_path || options->call_limit ||
        options->injections.count || views_are_chosen(options))
        return;
    struct selection *needed = selection_create();

    for (enum report_kind kind = 0; kind < REPORT_COUNT; kind++)
        if (options->reports.chosen[kind])
            reports_add_calls(&options->reports, kind, needed);
    selection_intersect(options->traced, needed);
    selection_free(needed);
}

static void choose_stack_calls(struct options *options)
{
    options->live.signal_stacks =
        options->reports.stacks &&
        (options_have_listing(options) || options->views.page_path || options->record_path);
    if (options->live.signal_stacks)
        selection_copy(options->stack_calls, options->traced);
    for (enum report_kind kind = 0; kind < REPORT_COUNT; kind++)
        if (options->reports.chosen[kind] &&
            reports_wants_of(&options->reports, kind) & WANT_STACKS)
            reports_add_calls(&options->reports, kind, options->stack_calls);
    selection_intersect(options->stack_calls, options->traced);
    options->live.stack_calls = options->stack_calls;
}

bool options_complete(struct options *options, struct error *error)
{
    if (!check_target(options, error))
        return false;
    if (!options->calls_chosen)
        selection_apply(options->calls, "all", NAMING_EXACT, error);
    /* The hooks take all processes to be launched, or all to be attached to. */
    if (options->live.command && options->pids.count && options->live.engine == ENGINE_AUTO)
        options->live.engine = ENGINE_PTRACE;
    /* The heap needs hooks, which these engines do without and which would show in samples. */
    options->reports.leaves_out_heap =
        !options->reports.leak_kinds && !options->replay_path &&
        (options->live.engine == ENGINE_PTRACE || options->live.engine == ENGINE_SECCOMP ||
         options->prefers_filter || options->reports.chosen[REPORT_PROFILE]);
    if (!stack_options_complete(options, error) || !sampling_options_complete(options, error) ||
        !comparing_options_complete(options, error) || !machine_options_complete(options, error) ||
        !conflicts_check(options, error))
        return false;
    /* The score is of the whole program, so it would be out of place under a filtered table. */
    options->reports.chosen[REPORT_SCORE] =
        options->score_chosen || (options->reports.chosen[REPORT_SUMMARY] &&
                                  !options_filter_calls(options) && !options->reports.of_machine);
    options->reports.calls_sifted = event_filter_holds_back_calls(&options->event_filter);
    options->reports.json = options->listing.json = options->json;
    options->reports.at_intervals = options->interval_ns != 0;
    options->listing.verbose = options->live.verbose = options->verbose;
    options->listing.to_file = options->output_path != NULL;
    options->listing.separately &= options->listing.to_file && options_have_listing(options);
    options->listing.paths = options->listing.file_details;
    options->listing.detail = options->live.detail = &options->detail;
    options->live.event_filter = &options->event_filter;
    options->live.records = options->record_path;
    options->live.inner_ids = options->record_path || options->listing.task_names ||
                              options->listing.outer_ids || options->views.page_path ||
                              options->views.top || options->reports.chosen[REPORT_FAILURES] ||
                              options->reports.chosen[REPORT_FINDINGS];
    options->live.file_states = options->listing.file_details & (DETAIL_EVENTFD | DETAIL_SIGNALFD);
    options->live.injections = options->injections.items;
    options->live.injection_count = options->injections.count;
    options->live.releases_early = options->call_limit;
    options->reports.functions = options->replay_path ? &options->live.functions : NULL;
    options->live.may_be_dismissed = options->views.top;
    options->reports.calls_chosen = options->calls_chosen;
    options->reports.times = options->listing.durations;
    views_choose_reports(options);
    if (!conflicts_check_shaping(options, error))
        return false;
    choose_traced_calls(options);
    choose_stack_calls(options);
    options->live.calls = options->traced;
    options->live.pids = options->pids.items;
    options->live.pid_count = options->pids.count;
    options->live.string_limit = options->listing.string_limit;
    options->live.duration_ns = options->duration_ns;
    options->live.stall_ns = loop_watch_limit(&options->reports);
    if (options->prefers_filter && live_can_filter(&options->live))
        options->live.engine = ENGINE_SECCOMP;
    options->live.quiet |= options->json && !options->output_path;
    return true;
}
