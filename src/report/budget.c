/* --budget: limits on the figures of the score, and on counts of calls. */
#include "report/budget.h"

#include "base/array.h"
#include "event/event.h"
#include "report/report.h"
#include "sink/call_set.h"
#include "sink/selection.h"

#include <inttypes.h>

struct spending {
    const struct report_options *options;
    struct scoring scoring;
    uint64_t calls[]; /* for each budget */
};

/* Whether only a call's arguments can tell if it is among them, as with fstat and newfstatat. */
static bool depend_on_arguments(const struct selection *calls)
{
    for (enum abi abi = 0; abi < ABI_COUNT; abi++) {
        const uint8_t *forms = selection_calls(calls, abi)->forms;

        if (memchr(forms, FORM_FIRST, CALL_COUNT) || memchr(forms, FORM_SECOND, CALL_COUNT))
            return true;
    }
    return false;
}

static uint32_t budget_wants(const struct report_options *options)
{
    uint32_t wants = 0;

    for (size_t i = 0; i < options->budget_count; i++) {
        const struct budget *budget = &options->budgets[i];

        if (budget->calls)
            wants |= WANT_CALLS | (depend_on_arguments(budget->calls) ? WANT_ARGUMENTS : 0);
        else
            wants |= scoring_wants(options) | (budget->key > SCORE_TOTAL ? WANT_FILE_KINDS : 0);
    }
    return wants;
}

static void budget_add_calls(const struct report_options *options, struct selection *calls)
{
    for (size_t i = 0; i < options->budget_count; i++)
        if (options->budgets[i].calls)
            selection_unite(calls, options->budgets[i].calls);
}

static void *budget_create(const struct report_options *options, struct error *error)
{
    struct spending *spending =
        memory_zeroed(1, sizeof *spending + options->budget_count * sizeof *spending->calls);

    (void)error;
    spending->options = options;
    return spending;
}

static void budget_observe(void *state, const struct observation *observation)
{
    struct spending *spending = state;
    const struct report_options *options = spending->options;

    scoring_observe(&spending->scoring, observation);
    if (observation->event->kind != EVENT_CALL || !observation->selected)
        return;
    const struct event_call *call = EVENT_AS(event_call, observation->event);
    struct evidence evidence = evidence_of_call(call);

    for (size_t i = 0; i < options->budget_count; i++)
        spending->calls[i] +=
            options->budgets[i].calls &&
            selection_matches(options->budgets[i].calls, call, observation->row, &evidence);
}

static uint64_t spent_on(const struct spending *spending, size_t index)
{
    const struct budget *budget = &spending->options->budgets[index];

    return budget->calls
               ? spending->calls[index]
               : scoring_figure(&spending->scoring, budget->key, spending->options->formula);
}

/* A person hears only of the budgets that were exceeded, from budget_judge. */
static void budget_fill(void *state, const struct model *model, struct sheet *sheet)
{
    static const struct column columns[] = {
        {"key", NULL, CELL_TEXT, 0},     {"limit", NULL, CELL_COUNT, 0},
        {"value", NULL, CELL_COUNT, 0},  {"exceeded", NULL, CELL_FLAG, 0},
        {"excess", NULL, CELL_COUNT, 0},
    };
    const struct spending *spending = state;
    struct table *table = sheet_add_table(sheet, "rows", columns, ARRAY_LENGTH(columns));

    for (size_t i = 0; i < spending->options->budget_count; i++) {
        const struct budget *budget = &spending->options->budgets[i];
        uint64_t spent = spent_on(spending, i);
        struct cell *cell = table_add_row(table, 0, ROW_DATA);

        cell_set_text(cell++, budget->name);
        cell_set_number(cell++, budget->limit);
        cell_set_number(cell++, spent);
        cell_set_number(cell++, spent > budget->limit);
        cell_set_number(cell, spent - MIN(spent, budget->limit));
    }
    report_add_gaps(sheet, model);
}

static void budget_judge(void *state, struct buffer *complaints)
{
    const struct spending *spending = state;

    for (size_t i = 0; i < spending->options->budget_count; i++) {
        const struct budget *budget = &spending->options->budgets[i];
        uint64_t spent = spent_on(spending, i);

        if (spent <= budget->limit)
            continue;
        buffer_add_format(complaints,
                          "budget exceeded: %s is %" PRIu64 ", over its limit of %" PRIu64
                          " by %" PRIu64,
                          budget->name, spent, budget->limit, spent - budget->limit);
        if (budget->limit && spent - budget->limit > budget->limit / 1000)
            buffer_add_format(complaints, " (%.1f%%)",
                              100 * (double)(spent - budget->limit) / (double)budget->limit);
        buffer_add_char(complaints, '\0');
    }
}

const struct report budget_report = {
    .type = "budget",
    .calls = "none",
    .add_calls = budget_add_calls,
    .wants = budget_wants,
    .create = budget_create,
    .destroy = free,
    .observe = budget_observe,
    .fill = budget_fill,
    .is_silent = true,
    .judge = budget_judge,
};
