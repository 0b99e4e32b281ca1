/* The options that choose and shape reports. */
#include "cli/option.h"

#include "base/array.h"
#include "base/clock.h"

static bool choose_summary_and_listing(struct options *options, const char *value,
                                       struct error *error)
{
    (void)value, (void)error;
    options->reports.chosen[REPORT_SUMMARY] = options->keep_listing = true;
    return true;
}

static bool choose_locks(struct options *options, const char *value, struct error *error)
{
    static const char *const names[] = {"hold"};
    unsigned index;

    options->reports.chosen[REPORT_LOCKS] = true;
    options->reports.lock_holds |= value != NULL;
    return !value || value_choice(value, names, ARRAY_LENGTH(names), &index, error);
}

static bool add_functions(struct options *options, const char *value, struct error *error)
{
    options->reports.chosen[REPORT_FUNCS] = true;
    return function_set_add(&options->live.functions, value, error);
}

static bool set_rows(struct options *options, const char *value, struct error *error)
{
    uint64_t rows;

    if (!value_number(value, 0, INT32_MAX, &rows, error))
        return false;
    options->reports.rows = rows;
    return true;
}

static bool set_grouping(struct options *options, const char *value, struct error *error)
{
    static const char *const names[] = {
        [GROUP_THREAD] = "thread", [GROUP_PROCESS] = "process", [GROUP_COMMAND] = "command"};
    unsigned index;

    if (!value_choice(value, names, ARRAY_LENGTH(names), &index, error))
        return false;
    options->reports.grouping = index;
    return true;
}

static bool set_formula(struct options *options, const char *value, struct error *error)
{
    static const char *const names[] = {[FORMULA_DEFAULT] = "default", [FORMULA_TUNED] = "tuned"};
    unsigned index;

    if (!value_choice(value, names, ARRAY_LENGTH(names), &index, error))
        return false;
    options->reports.formula = index;
    return true;
}

static bool set_interval(struct options *options, const char *value, struct error *error)
{
    return value_time(value, &options->interval_ns, error) &&
           (options->interval_ns == 0 || options->interval_ns >= MILLISECOND ||
            error_set(error, "'%s' is too short; the least is 1ms", value));
}

const struct option report_options[] = {
    {'c', "--summary-only", OPTION_SWITCH, OPTION_FIELD(reports.chosen[REPORT_SUMMARY])},
    {'C', "--summary", OPTION_SWITCH, .apply = choose_summary_and_listing},
    {0, "--stuck", OPTION_SWITCH, OPTION_FIELD(reports.chosen[REPORT_STUCK])},
    {0, "--score", OPTION_SWITCH, OPTION_FIELD(score_chosen)},
    {0, "--io", OPTION_SWITCH, OPTION_FIELD(reports.chosen[REPORT_IO])},
    {0, "--cache", OPTION_SWITCH, OPTION_FIELD(reports.chosen[REPORT_CACHE])},
    {0, "--latency", OPTION_SWITCH, OPTION_FIELD(reports.chosen[REPORT_LATENCY])},
    {0, "--states", OPTION_SWITCH, OPTION_FIELD(reports.chosen[REPORT_STATES])},
    {0, "--wakeups", OPTION_SWITCH, OPTION_FIELD(reports.chosen[REPORT_WAKEUPS])},
    {0, "--procs", OPTION_SWITCH, OPTION_FIELD(reports.chosen[REPORT_PROCS])},
    {0, "--failures", OPTION_SWITCH, OPTION_FIELD(reports.chosen[REPORT_FAILURES])},
    {0, "--findings", OPTION_SWITCH, OPTION_FIELD(reports.chosen[REPORT_FINDINGS])},
    {0, "--locks", OPTION_OPTIONAL_VALUE, .apply = choose_locks},
    {0, "--funcs", OPTION_VALUE, .apply = add_functions},
    {0, "--formula", OPTION_VALUE, .apply = set_formula, .needs_report = true},
    {'S', "--summary-sort-by", OPTION_VALUE, OPTION_FIELD(reports.sort), .needs_report = true},
    {'U', "--summary-columns", OPTION_VALUE, OPTION_FIELD(reports.columns), .needs_report = true},
    {'w', "--summary-wall-clock", OPTION_SWITCH, .apply = option_changes_nothing},
    {0, "--rows", OPTION_VALUE, .apply = set_rows, .needs_report = true},
    {0, "--by", OPTION_VALUE, .apply = set_grouping, .needs_report = true},
    {0, "--interval", OPTION_VALUE, .apply = set_interval, .needs_report = true},
    {0},
};
