#include "cli/machine.h"

#include "cli/views.h"
#include "filter/call_set.h"
#include "report/compare/budget.h"

static void set_kernel_functions_apart(struct options *options)
{
    struct function_set *all = &options->live.functions;

    for (size_t i = 0; i < all->count;) {
        if (sampling_glob_is_of_kernel(&all->globs[i], options->live.command, &options->pids))
            function_set_move(all, i, &options->live.sampling.kernel_functions);
        else
            i++;
    }
}

static bool check_kernel_functions(const struct options *options, struct error *error)
{
    const struct report_options *reports = &options->reports;
    const char *other = options->listing.durations ? "-T"
                        : reports->stacks          ? "-k"
                        : options->folded_path     ? "--folded"
                        : options->keep_listing    ? "-C"
                                                   : NULL;

    return !reports->has_kernel_functions || !reports->chosen[REPORT_FUNCS] || !other ||
           error_set(error, "the kernel's functions are only counted, so they cannot go with %s",
                     other);
}

static bool check_budgets(const struct report_options *reports, struct error *error)
{
    for (const struct budget *each = reports->budgets;
         each && each < reports->budgets + reports->budget_count; each++)
        if (!each->calls && each->key != SCORE_SYSCALLS && each->key != BUDGET_ELAPSED)
            return error_set(error,
                             "with --all-cpus, --budget can limit calls and elapsed, but not %s",
                             each->name);
    return true;
}

static bool check_outputs(const struct options *options, struct error *error)
{
    const struct report_options *reports = &options->reports;
    uint8_t clone3 = selection_calls(options->calls, ABI_X86_64)->forms[CALL_clone3];

    for (enum report_kind kind = 0; kind < REPORT_COUNT; kind++)
        if (reports->chosen[kind] && !reports_descriptor(kind)->on_machine)
            return error_set(error, "--all-cpus traces nothing, so it cannot go with --%s",
                             reports_descriptor(kind)->type);
    const char *other = options->keep_listing                        ? "the listing"
                        : options->score_chosen                      ? "--score"
                        : reports->wall                              ? "--profile=wall"
                        : event_filter_wants(&options->event_filter) ? "a filter of paths"
                        : options->folded_path && reports->weight != WEIGHT_SAMPLES
                            ? "--folded of calls"
                            : NULL;

    if (other)
        return error_set(error, "--all-cpus traces nothing, so it cannot go with %s", other);
    if (clone3 == FORM_FIRST || clone3 == FORM_SECOND)
        return error_set(
            error,
            "--all-cpus cannot tell whether clone3 makes a thread; give -e trace=clone,clone3");
    return check_budgets(reports, error);
}

static bool check_all_cpus(const struct options *options, struct error *error)
{
    const struct live_options *live = &options->live;
    const bool *chosen = options->reports.chosen;

    if (!options_have_reports(options) && !views_are_chosen(options) && !options->record_path)
        return error_set(
            error,
            "--all-cpus needs a report: -c, --latency, --cache, --funcs, --profile or --counters");
    if (options->pids.count)
        return error_set(error, "give either --all-cpus or -p, not both");
    if (live->functions.count)
        return error_set(error,
                         "--all-cpus counts only the kernel's functions; give --funcs 'kernel:%s'",
                         live->functions.globs->name);
    if (live->engine != ENGINE_AUTO || !live->follow || options->injections.count ||
        live->halting_calls || live->halting_signals || live->halting_functions.count ||
        live->releases_at_exec || live->kill_on_exit || options->call_limit ||
        options->prefers_filter || live->sampling.sampler == SAMPLER_PTRACE)
        return error_set(error, "--all-cpus traces nothing, so it cannot go with options that do");
    if (chosen[REPORT_COUNTERS] && options->reports.grouping != GROUP_NONE &&
        !chosen[REPORT_PROFILE] && !chosen[REPORT_SUMMARY] && !chosen[REPORT_LATENCY] &&
        !chosen[REPORT_FUNCS])
        return error_set(error, "--all-cpus counts by CPU, so --counters cannot go with --by");
    return check_outputs(options, error);
}

bool machine_options_complete(struct options *options, struct error *error)
{
    struct report_options *reports = &options->reports;

    if (options->replay_path)
        return true;
    set_kernel_functions_apart(options);
    reports->has_kernel_functions = options->live.sampling.kernel_functions.count;
    reports->of_machine = options->live.sampling.all_cpus;
    if (reports->of_machine && !check_all_cpus(options, error))
        return false;
    /* Calls cost the machine most, so a recording or a view does not bring them unasked. */
    if (reports->of_machine && options_have_reports(options) && !reports->chosen[REPORT_SUMMARY] &&
        !reports->budget_count && !options->calls_chosen)
        selection_clear(options->calls);
    return check_kernel_functions(options, error);
}

bool machine_fit_recording(struct options *options, const struct event_start *start,
                           struct error *error)
{
    struct report_options *reports = &options->reports;

    reports->has_kernel_functions = start->head.flags & START_KERNEL_FUNCTIONS;
    reports->of_machine = start->head.flags & START_MACHINE;
    if (!reports->of_machine)
        return check_kernel_functions(options, error);
    reports->chosen[REPORT_SCORE] = reports->chosen[REPORT_RUNS] = false;
    if (reports->chosen[REPORT_SUMMARY] && !(start->wants & WANT_CALLS))
        return error_set(error, "calls were not recorded in '%s'; record with -c",
                         options->replay_path);
    struct error cause;

    return (check_outputs(options, &cause) && check_kernel_functions(options, &cause)) ||
           error_set(error, "'%s' is of the whole machine: %s", options->replay_path, cause.text);
}

uint32_t machine_limit_wants(const struct options *options, uint32_t wants)
{
    const uint32_t calls = WANT_CALLS | WANT_ALL_CALLS;

    if (!options->live.sampling.all_cpus)
        return wants;
    return wants & ((selection_is_empty(options->calls) ? 0 : calls) | WANT_REQUESTS | WANT_PAGES |
                    WANT_FUNCTIONS | WANT_SAMPLES | WANT_COUNTERS | WANT_STACKS | WANT_LINES);
}
