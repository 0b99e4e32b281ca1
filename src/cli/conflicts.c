#include "cli/conflicts.h"

#include "cli/destination.h"
#include "cli/views.h"
#include "event/start.h"
#include "report/diagnose/holdings.h"

enum {
    LISTING_TAKES = TAKES_STACKS | TAKES_SIGNALS | TAKES_FILTERS | TAKES_TIMES | TAKES_PATHS |
                    TAKES_STRINGS | TAKES_LINES
};

static bool check_control(const struct options *options, struct error *error)
{
    const struct live_options *live = &options->live;
    bool halts = live->halting_calls || live->halting_signals || live->halting_functions.count;
    const char *releaser = halts ? "--stop-on" : "-b";

    if (options->command_option && !live->command)
        return error_set(error, "%s needs a command to run", options->command_option);
    if (options->live_option && options->replay_path)
        return error_set(error, "%s cannot apply to a recording", options->live_option);
    if (halts && live->kill_on_exit)
        return error_set(error, "give either --stop-on or --kill-on-exit, not both");
    if (((halts || live->releases_at_exec) && live->engine == ENGINE_SECCOMP) ||
        ((live->halting_calls || live->halting_signals) && live->engine == ENGINE_FAST))
        return error_set(error,
                         "%s leaves a process untraced, which the %s engine cannot do; use "
                         "--engine=ptrace",
                         releaser, engine_name(live->engine));
    return true;
}

static const char *find_sampler(const struct options *options)
{
    if (options->reports.chosen[REPORT_PROFILE])
        return "--profile";
    return options->reports.chosen[REPORT_COUNTERS] ? "--counters" : NULL;
}

static bool check_both_targets(const struct options *options, struct error *error)
{
    const struct live_options *live = &options->live;
    const struct report_options *reports = &options->reports;
    bool hooks_functions = live->functions.count || live->halting_functions.count ||
                           reports->lock_holds || reports->leak_kinds & 1U << HOLDING_HEAP;
    const char *rival = reports->chosen[REPORT_STUCK] ? "--stuck"
                        : live->kill_on_exit          ? "--kill-on-exit"
                        : live->engine == ENGINE_FAST ? "--engine=fast"
                        : hooks_functions             ? "hooks in functions"
                                                      : find_sampler(options);

    return !live->command || !options->pids.count || !rival ||
           error_set(error, "with %s, give either -p or a command ('%s'), not both", rival,
                     live->command[0]);
}

static bool check_daemonizing(const struct options *options, struct error *error)
{
    const struct live_options *live = &options->live;
    bool halts = live->halting_calls || live->halting_signals || live->halting_functions.count;
    const char *rival = options->views.top       ? "--top"
                        : options->budgets.count ? "--budget"
                        : halts                  ? "--stop-on"
                                                 : find_sampler(options);

    if (live->daemonizing && live->engine == ENGINE_SECCOMP)
        return error_set(error,
                         "-D is for a command that outlives its tracer, which none can under "
                         "the seccomp engine; leave --engine out");
    return !live->daemonizing || !rival ||
           error_set(error, "%s needs sctrace to be the command's parent, so it cannot go with -D",
                     rival);
}

static void note_idle_injections(const struct options *options)
{
    struct selection *untraced = selection_create();
    const struct injection *injections = options->injections.items;
    const char *missing = NULL;

    selection_copy(untraced, options->calls);
    selection_invert(untraced);
    for (size_t i = 0; !missing && i < options->injections.count; i++)
        if (!selection_find_missing(injections[i].calls, untraced))
            missing = selection_find_missing(injections[i].calls, options->calls);
    selection_free(untraced);
    if (missing)
        notice("%s is not among the traced calls, so nothing is injected into it", missing);
}

static bool check_snapshot(const struct options *options, struct error *error)
{
    bool others = options->keep_listing || options->score_chosen || options->record_path ||
                  options->interval_ns || options->duration_ns || options->live_option ||
                  views_are_chosen(options) || options->live.engine != ENGINE_AUTO ||
                  options_filter_calls(options);

    if (!options->reports.chosen[REPORT_STUCK])
        return true;
    if (!options->pids.count)
        return error_set(error, "--stuck looks at running processes: give -p PID");
    for (enum report_kind kind = 0; kind < REPORT_COUNT; kind++)
        others |= kind != REPORT_STUCK && options->reports.chosen[kind];
    return !others ||
           error_set(error, "--stuck takes one snapshot without attaching, so it cannot go with "
                            "other reports or with options that trace");
}

bool conflicts_check(const struct options *options, struct error *error)
{
    if (!check_control(options, error) || !check_both_targets(options, error) ||
        !check_daemonizing(options, error) || !check_snapshot(options, error))
        return false;
    if (options->listing.separately && options->output_path &&
        destination_is_command(options->output_path))
        return error_set(error, "-ff writes a file for each task, so -o cannot be a command");
    if (event_filter_holds_back_calls(&options->event_filter) && !options_have_listing(options) &&
        !options_have_reports(options) && !views_are_chosen(options))
        notice("a recording keeps every call that -t selects; give other filters with --from");
    note_idle_injections(options);
    return true;
}

static unsigned find_taken(const struct options *options)
{
    const struct view_options *views = &options->views;
    unsigned taken = reports_take(&options->reports);

    if (options_have_listing(options) || options->record_path || views->page_path ||
        views->perfetto_path)
        taken |= LISTING_TAKES;
    if (options->record_path || views->top)
        taken |= TAKES_INTERVAL;
    if (views->page_path || views->top)
        taken |= reports_take(&views->reports) & ~(unsigned)TAKES_INTERVAL;
    /* These act only on the calls that are chosen. */
    if (options->injections.count || options->call_limit || options->live.engine == ENGINE_SECCOMP)
        taken |= TAKES_FILTERS;
    return taken;
}

bool conflicts_check_shaping(const struct options *options, struct error *error)
{
    bool has_reports = options_have_reports(options) || views_are_chosen(options);
    unsigned taken = find_taken(options);

    for (unsigned bit = 0; bit < SHAPINGS; bit++) {
        const char *typed = options->shaping_options[bit];

        if (!*typed || taken & 1U << bit)
            continue;
        if (!has_reports)
            return error_set(error, "%s needs a report, such as -c", typed);
        return error_set(error, "%s does not apply to the reports that were asked for%s", typed,
                         LISTING_TAKES & 1U << bit ? "; it is for the listing, which -C keeps"
                                                   : "");
    }
    return true;
}
