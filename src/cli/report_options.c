/* The options that choose and shape reports. */
#include "cli/option.h"

#include "base/array.h"
#include "base/clock.h"
#include "report/diagnose/holdings.h"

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

static bool choose_leaks(struct options *options, const char *value, struct error *error)
{
    SCOPED_BUFFER copy = {0};
    unsigned index;

    options->reports.chosen[REPORT_LEAKS] = true;
    buffer_add_text(&copy, value ?: "");
    for (char *rest = value ? buffer_text(&copy) : NULL; rest;) {
        if (!value_choice(strsep(&rest, ","), holding_kind_names, HOLDING_KINDS, &index, error))
            return false;
        options->reports.leak_kinds |= 1U << index;
    }
    return true;
}

static bool choose_stalls(struct options *options, const char *value, struct error *error)
{
    options->reports.chosen[REPORT_STALLS] = true;
    return !value || (value_time(value, &options->reports.stall_ns, error) &&
                      (options->reports.stall_ns >= MILLISECOND ||
                       error_set(error, "'%s' is too short; the least is 1ms", value)));
}

static bool add_functions(struct options *options, const char *value, struct error *error)
{
    options->reports.chosen[REPORT_FUNCS] = true;
    return function_set_add(&options->live.functions, value, error);
}

static bool set_rows(struct options *options, const char *value, struct error *error)
{
    uint64_t rows = ROWS_ALL;

    if (strcmp(value, "all") != 0 && !value_number(value, 0, ROWS_ALL, &rows, error))
        return error_set(error, "'%s' is neither a whole number from 0 to %d nor 'all'", value,
                         ROWS_ALL);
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

const struct option report_options[MOST_REPORT_OPTIONS] = {
    {'c', "--summary-only", OPTION_SWITCH, COMMON("-c", "calls, errors and times, then the score"),
     OPTION_FIELD(reports.chosen[REPORT_SUMMARY])},
    {'C', "--summary", OPTION_SWITCH, HELP("-C", "the same, after the listing"),
     .apply = choose_summary_and_listing},
    {0, "--score", OPTION_SWITCH, HELP("--score", "the score alone"), OPTION_FIELD(score_chosen)},
    {0, "--leaks", OPTION_OPTIONAL_VALUE,
     COMMON("--leaks[=KINDS]", "descriptors, heap and mappings still held, and by whom"),
     .apply = choose_leaks, .choices = "descriptor heap mapping"},
    {0, "--locks", OPTION_OPTIONAL_VALUE,
     COMMON("--locks[=hold]", "contended locks; with hold, every acquisition too"),
     .apply = choose_locks, .choices = "hold"},
    {0, "--stalls", OPTION_OPTIONAL_VALUE,
     COMMON("--stalls[=TIME]", "where an event loop was held up for over TIME (50ms)"),
     .apply = choose_stalls},
    {0, "--funcs", OPTION_VALUE,
     COMMON("--funcs GLOB", "calls of functions: malloc, 'libc:str*'; -C lists them"),
     .apply = add_functions},
    {0, "--formula", OPTION_VALUE, HELP("--formula=tuned", "score by tuned's formula"),
     .apply = set_formula, .shaping = TAKES_FORMULA, .choices = "default tuned"},
    {'S', "--summary-sort-by", OPTION_VALUE,
     HELP("-S KEY", "sort -c by time, calls, errors, p99...; --io also by bytes"),
     OPTION_FIELD(reports.sort), .shaping = TAKES_SORT,
     .choices = "time calls errors bytes name mean p50 p99 max"},
    {'U', "--summary-columns", OPTION_VALUE,
     HELP("-U COLUMNS", "the summary's columns, in this order"), OPTION_FIELD(reports.columns),
     .shaping = TAKES_COLUMNS},
    {'w', "--summary-wall-clock", OPTION_SWITCH,
     HELP("-w", "times are wall-clock times, as they always are"), .apply = option_changes_nothing},
    {0, "--rows", OPTION_VALUE, HELP("--rows N", "only the first N rows; `all` folds nothing"),
     .apply = set_rows, .shaping = TAKES_ROWS, .choices = "all"},
    {0, "--by", OPTION_VALUE, HELP("--by WHAT", "a table for each thread, process or command"),
     .apply = set_grouping, .shaping = TAKES_GROUPING, .choices = "thread process command"},
    {0, "--interval", OPTION_VALUE, HELP("--interval TIME", "also print as the program runs"),
     .apply = set_interval, .shaping = TAKES_INTERVAL},
    {0},
};
