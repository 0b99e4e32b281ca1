/* The options of --profile and --counters. */
#include "cli/option.h"

#include "base/array.h"

#define USUAL_COUNTERS                                                                     \
    "task-clock,context-switches,cpu-migrations,page-faults,cycles,instructions,branches," \
    "branch-misses"

static bool choose_profile(struct options *options, const char *value, struct error *error)
{
    static const char *const names[] = {"cpu", "wall"};
    unsigned index = 0;

    if (value && !value_choice(value, names, ARRAY_LENGTH(names), &index, error))
        return false;
    options->reports.chosen[REPORT_PROFILE] = true;
    options->reports.wall = index;
    return true;
}

static bool set_sampler(struct options *options, const char *value, struct error *error)
{
    static const char *const names[] = {
        [SAMPLER_AUTO] = "auto", [SAMPLER_PERF] = "perf", [SAMPLER_PTRACE] = "ptrace"};
    unsigned index;

    if (!value_choice(value, names, ARRAY_LENGTH(names), &index, error))
        return false;
    options->live.sampling.sampler = index;
    return true;
}

static bool set_frequency(struct options *options, const char *value, struct error *error)
{
    enum { HIGHEST = 1000000 };

    return value_number(value, 1, HIGHEST, &options->live.sampling.frequency, error);
}

static bool set_period(struct options *options, const char *value, struct error *error)
{
    return value_number(value, 1, UINT64_C(1) << 40, &options->live.sampling.period, error);
}

/* Returns how many names there are now. One that is there already is not added again. */
static size_t add_name(struct buffer *names, const char *name, size_t size)
{
    size_t count = 0;
    bool known = false;

    for (size_t at = 0; at < names->size; at += strlen(names->data + at) + 1, count++)
        known |= strlen(names->data + at) == size && memcmp(names->data + at, name, size) == 0;
    if (!known)
        buffer_add_format(names, "%.*s%c", (int)size, name, '\0');
    return count + !known;
}

static bool add_counters(struct options *options, const char *value, struct error *error)
{
    static const char separators[] = ", \t";
    size_t count = 0;

    if (strcmp(value, "default") == 0)
        value = USUAL_COUNTERS;
    for (size_t size; *(value += strspn(value, separators)); value += size) {
        size = strcspn(value, separators);
        count = add_name(&options->live.sampling.counters, value, size);
    }
    options->reports.chosen[REPORT_COUNTERS] = true;
    if (count > SAMPLING_MOST_COUNTERS)
        return error_set(error, "%d events at most can be counted", SAMPLING_MOST_COUNTERS);
    return count || error_set(error, "name some events, or give `default` (see --list-events)");
}

static bool list_events(struct options *options, const char *value, struct error *error)
{
    (void)error;
    options->lists_events = true;
    options->event_glob = value;
    return true;
}

static const char *find_sampling_option(const struct options *options)
{
    const struct sampling_options *profiler = &options->live.sampling;

    if (profiler->event || profiler->frequency || profiler->period)
        return profiler->event ? "--event" : profiler->frequency ? "--frequency" : "--period";
    if (options->reports.object_glob || options->reports.symbol_glob)
        return options->reports.object_glob ? "--object" : "--symbol";
    return profiler->sampler ? "--sampler" : NULL;
}

bool sampling_options_complete(struct options *options, struct error *error)
{
    struct sampling_options *profiler = &options->live.sampling;
    const char *sampling_option = find_sampling_option(options);

    if (sampling_option && !options->reports.chosen[REPORT_PROFILE])
        return error_set(error, "%s needs --profile", sampling_option);
    if (profiler->frequency && profiler->period)
        return error_set(error, "give either --frequency or --period, not both");
    profiler->by_task = options->reports.grouping != GROUP_NONE;
    options->reports.counter_names = &profiler->counters;
    return true;
}

const struct option sampling_options[] = {
    {0, "--profile", OPTION_OPTIONAL_VALUE,
     COMMON("--profile[=wall]", "CPU time by function; with wall, time off the CPU too"),
     .apply = choose_profile, .choices = "cpu wall"},
    {0, "--sampler", OPTION_VALUE, HELP("--sampler NAME", "auto, perf or ptrace"),
     .apply = set_sampler, .needs_live = true, .choices = "auto perf ptrace"},
    {0, "--event", OPTION_VALUE,
     HELP("--event NAME", "sample on page-faults, cache-misses or a tracepoint"),
     OPTION_FIELD(live.sampling.event), .needs_live = true},
    {0, "--frequency", OPTION_VALUE, HELP("--frequency N", "samples a second"),
     .apply = set_frequency, .needs_live = true},
    {0, "--period", OPTION_VALUE, HELP("--period N", "or events between two samples"),
     .apply = set_period, .needs_live = true},
    {0, "--object", OPTION_VALUE, HELP("--object GLOB", "only this library or module"),
     OPTION_FIELD(reports.object_glob)},
    {0, "--symbol", OPTION_VALUE, HELP("--symbol GLOB", "only these functions"),
     OPTION_FIELD(reports.symbol_glob)},
    {0, "--counters", OPTION_VALUE,
     HELP("--counters EVENTS", "count these, as cycles,instructions; or default"),
     .apply = add_counters},
    {0, "--all-cpus", OPTION_SWITCH,
     HELP("--all-cpus", "the whole machine, for root: with -c, --latency, --cache..."),
     OPTION_FIELD(live.sampling.all_cpus), .needs_live = true},
    {0, "--list-events", OPTION_OPTIONAL_WORD, HELP("--list-events", "the events that work here"),
     .apply = list_events},
    {0},
};
