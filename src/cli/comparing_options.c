/* The options that read several recordings, compare them, or set limits. */
#include "cli/option.h"

#include "base/spelling.h"
#include "report/compare/budget.h"

#include <strings.h>

enum { SMALLEST_EXCERPT = 1000 };

static bool add_recording(struct options *options, const char *value, struct error *error)
{
    const char *path = strcmp(value, "-") == 0 ? "/dev/stdin" : value;

    (void)error;
    vector_add(&options->recordings, path);
    options->replay_path = options->replay_path ?: path;
    return true;
}

static bool add_replayed(struct options *options, const char *value, struct error *error)
{
    return options->reports.chosen[REPORT_COMPARE]
               ? error_set(error, "give either --compare or --from, not both")
               : add_recording(options, value, error);
}

static bool add_compared(struct options *options, const char *value, struct error *error)
{
    if (options->replay_path && !options->reports.chosen[REPORT_COMPARE])
        return error_set(error, "give either --compare or --from, not both");
    options->reports.chosen[REPORT_COMPARE] = true;
    return add_recording(options, value, error);
}

static bool set_fail_over(struct options *options, const char *value, struct error *error)
{
    options->reports.fails_over = true;
    return value_percent(value, &options->reports.fail_over_percent, error);
}

static bool set_keep_last(struct options *options, const char *value, struct error *error)
{
    return value_amount(value, true, &options->keep_last, error) &&
           (options->keep_last >= SMALLEST_EXCERPT ||
            error_set(error, "'%s' is too few bytes to hold events; give a size such as 10M",
                      value));
}

static const char *const other_keys[] = {"elapsed", "cpu", "max_rss"};

static bool find_key(struct budget *budget, struct error *error)
{
    SCOPED_BUFFER spelt = {0};
    struct error cause;

    for (const char *at = budget->name; *at; at++)
        buffer_add_char(&spelt, (char)(*at == '-' ? '_' : *at));
    for (budget->key = 0; budget->key < SCORE_KEYS; budget->key++)
        if (strcasecmp(buffer_text(&spelt), score_key_names[budget->key]) == 0)
            return true;
    for (budget->key = BUDGET_ELAPSED; budget->key <= BUDGET_MAX_RSS; budget->key++)
        if (strcasecmp(buffer_text(&spelt), other_keys[budget->key - BUDGET_ELAPSED]) == 0)
            return true;
    budget->calls = selection_create();
    if (selection_apply(budget->calls, budget->name, NAMING_FUNCTIONS, &cause))
        return !selection_is_empty(budget->calls) ||
               error_set(error, "'%s' names no call", budget->name);
    const char *nearest = spelling_nearest(spelt.data, score_key_names, SCORE_KEYS);

    if (nearest)
        return error_set(error, "unknown key '%s'; did you mean '%s'?", budget->name, nearest);
    return error_set(error, "%s (a key is a call, or a figure of the score such as syscalls)",
                     cause.text);
}

static bool add_budget(struct options *options, const char *value, struct error *error)
{
    const char *name = value + strspn(value, " \t");
    const char *sign = strrchr(name, '=');
    size_t size = sign ? (size_t)(sign - name) : 0;

    while (size && strchr(" \t<", name[size - 1]))
        size--;
    if (!size)
        return error_set(error, "'%s' is not KEY=MAX, as in syscalls=2000 or %%sync=0", value);
    if (memchr(name + 1, '=', size - 1) && !strstr(name, ",="))
        return error_set(error, "'%s' has several limits; give each its own --budget", value);
    struct budget budget = {.name = memory_copy_text(name, size)};
    bool good = find_key(&budget, error) &&
                (!budget.calls && (budget.key == BUDGET_ELAPSED || budget.key == BUDGET_CPU)
                     ? value_time(sign + 1 + strspn(sign + 1, " "), &budget.limit, error)
                     : value_amount(sign + 1, !budget.calls && score_key_counts_bytes(budget.key),
                                    &budget.limit, error));

    vector_add(&options->budgets, budget);
    options->reports.chosen[REPORT_BUDGET] = true;
    return good;
}

const struct option comparing_options[] = {
    {0, "--from", OPTION_FILES,
     HELP("--from FILE...", "show any view of a recording; several are merged"),
     .apply = add_replayed, .completion = COMPLETES_FILES},
    {0, "--compare", OPTION_FILES,
     COMMON("--compare A B", "two recordings side by side, largest change first"),
     .apply = add_compared, .completion = COMPLETES_FILES},
    {0, "--fail-over", OPTION_VALUE,
     HELP("--fail-over 10%", "with it, exit 123 if a count grew that much, and by 100"),
     .apply = set_fail_over},
    {0, "--budget", OPTION_VALUE,
     HELP("--budget KEY=MAX", "exit 123 if over it: score=5e6  elapsed=2s  %sync=0"),
     .apply = add_budget},
    {0, "--keep-last", OPTION_VALUE,
     HELP("--keep-last SIZE", "record only the last 10M, say; SIGUSR1 writes them now"),
     .apply = set_keep_last},
    {0},
};

static bool check_comparison(const struct options *options, struct error *error)
{
    const struct report_options *reports = &options->reports;
    bool others = options->keep_listing || options->score_chosen || options->interval_ns ||
                  options->duration_ns || options->call_limit || reports->grouping ||
                  options->views.perfetto_path || options->views.top;

    if (!reports->chosen[REPORT_COMPARE])
        return !reports->fails_over || error_set(error, "--fail-over needs --compare BEFORE AFTER");
    if (reports->recording_count != 2)
        return error_set(error, "--compare takes two recordings, before and after, not %zu",
                         reports->recording_count);
    for (enum report_kind kind = 0; kind < REPORT_COUNT; kind++)
        others |= kind != REPORT_COMPARE && reports->chosen[kind];
    return !others || error_set(error, "--compare is one table of two whole runs, so it cannot go "
                                       "with other reports, --top, --perfetto, --budget, --by or a "
                                       "time");
}

static bool check_budgets(const struct options *options, struct error *error)
{
    for (size_t i = 0; i < options->reports.budget_count; i++) {
        const struct budget *budget = &options->reports.budgets[i];
        const char *missing =
            budget->calls ? selection_find_missing(budget->calls, options->calls) : NULL;

        if (missing)
            return error_set(error, "--budget %s counts %s, which -t leaves out", budget->name,
                             missing);
    }
    return true;
}

static bool has_visible_report(const struct options *options)
{
    for (enum report_kind kind = 0; kind < REPORT_COUNT; kind++)
        if (options->reports.chosen[kind] && kind != REPORT_BUDGET && kind != REPORT_COMPARE &&
            kind != REPORT_FOLDED)
            return true;
    return options->score_chosen;
}

bool comparing_options_complete(struct options *options, struct error *error)
{
    struct report_options *reports = &options->reports;

    reports->recordings = options->recordings.items;
    reports->recording_count = options->recordings.count;
    reports->budgets = options->budgets.items;
    reports->budget_count = options->budgets.count;
    if (options->keep_last && !options->record_path)
        return error_set(error, "--keep-last needs --record FILE, where the events are to go");
    if (!check_comparison(options, error) || !check_budgets(options, error))
        return false;
    reports->chosen[REPORT_RUNS] = reports->recording_count > 1 && has_visible_report(options);
    options->live.saves_on_request = options->keep_last;
    return true;
}

void comparing_options_free(struct options *options)
{
    FOR_EACH (each, &options->budgets) {
        free(each->name);
        selection_free(each->calls);
    }
    vector_free(&options->budgets);
    vector_free(&options->recordings);
}
