/* --budget: limits on the figures of the score, and on counts of calls. */
#include "report/compare/budget.h"

#include "base/array.h"
#include "base/clock.h"
#include "event/event.h"
#include "event/start.h"
#include "filter/call_set.h"
#include "filter/selection.h"
#include "model/operation.h"
#include "report/common/report.h"

#include <inttypes.h>

struct spending {
    const struct report_options *options;
    struct scoring scoring;
    bool has_lost_functions;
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

/* Only a budget on all the ways to sync takes in those that are no calls. */
static bool limits_syncs(const struct budget *budget)
{
    return budget->calls && selection_may_match_row(budget->calls, call_by_id(CALL_fsync)) &&
           selection_may_match_row(budget->calls, call_by_id(CALL_msync)) &&
           !selection_may_match_row(budget->calls, call_by_id(CALL_getpid));
}

static uint32_t budget_wants(const struct report_options *options)
{
    uint32_t wants = 0;

    for (size_t i = 0; i < options->budget_count; i++) {
        const struct budget *budget = &options->budgets[i];

        if (budget->calls)
            wants |= WANT_CALLS | (limits_syncs(budget) ? WANT_TRAFFIC : 0) |
                     (depend_on_arguments(budget->calls) ? WANT_ARGUMENTS : 0);
        else
            wants |= scoring_wants(options) |
                     (budget->key > SCORE_TOTAL && budget->key < SCORE_KEYS ? WANT_FILE_KINDS : 0);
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

static void count_sync(struct spending *spending, const struct event_call *operation)
{
    for (size_t i = 0; i < spending->options->budget_count; i++)
        spending->calls[i] += limits_syncs(&spending->options->budgets[i]) &&
                              operation_traits(operation) & OPERATION_SYNCS;
}

static void budget_observe(void *state, const struct observation *observation)
{
    struct spending *spending = state;
    const struct report_options *options = spending->options;

    scoring_observe(&spending->scoring, observation);
    if (observation->event->kind == EVENT_LOSS)
        spending->has_lost_functions |=
            EVENT_AS(event_loss, observation->event)->loss == LOSS_FUNCTIONS;
    if (observation->event->kind == EVENT_OPERATION && observation->selected)
        count_sync(spending, EVENT_AS(event_call, observation->event));
    if (observation->event->kind != EVENT_CALL || !observation->selected)
        return;
    const struct event_call *call = EVENT_AS(event_call, observation->event);
    struct evidence evidence = evidence_of_call(call);

    for (size_t i = 0; i < options->budget_count; i++)
        spending->calls[i] +=
            options->budgets[i].calls &&
            selection_matches(options->budgets[i].calls, call, observation->row, &evidence);
}

static uint64_t spent_on(const struct spending *spending, const struct model *model, size_t index)
{
    const struct budget *budget = &spending->options->budgets[index];

    if (budget->calls)
        return spending->calls[index];
    switch (budget->key) {
    case BUDGET_ELAPSED:
        return model->time_ns;
    case BUDGET_CPU:
        return scoring_cpu_ns(&spending->scoring, model);
    case BUDGET_MAX_RSS:
        return spending->scoring.peak_memory;
    default:
        return scoring_figure(&spending->scoring, budget->key, spending->options->formula);
    }
}

static const char *find_doubt(const struct spending *spending, const struct model *model,
                              const struct budget *budget)
{
    if (model->gaps & 1U << GAP_LOST_RECORDS || spending->has_lost_functions)
        return report_gap_text(GAP_LOST_RECORDS);
    const char *unseen = limits_syncs(budget)
                             ? scoring_doubt(&spending->scoring, model, SCORE_RECEIVED_BYTES)
                             : NULL;

    if (unseen)
        return unseen;
    if (budget->calls)
        return scoring_doubt(&spending->scoring, model, SCORE_SYSCALLS);
    if (budget->key == BUDGET_MAX_RSS && !spending->scoring.peak_memory)
        return "peak memory was not recorded.";
    if (budget->key == BUDGET_ELAPSED)
        return NULL;
    return scoring_doubt(&spending->scoring, model,
                         budget->key < SCORE_KEYS ? budget->key : SCORE_USER_TICKS);
}

/* What is missing from a count can only add to it. But rough ticks may be too many, by as much as
 * was taken out for tracing. */
static bool is_surely_exceeded(const struct spending *spending, const struct model *model,
                               size_t index)
{
    const struct budget *budget = &spending->options->budgets[index];
    uint64_t overhead = model->overhead.user_ticks + model->overhead.kernel_ticks;
    uint64_t margin = 0;

    if (!budget->calls && scoring_ticks_are_rough(model) &&
        (budget->key == BUDGET_CPU || budget->key == SCORE_USER_TICKS ||
         budget->key == SCORE_KERNEL_TICKS))
        margin = overhead * (budget->key == BUDGET_CPU ? start_tick_ns(model->start) : 1);
    uint64_t spent = spent_on(spending, model, index);

    return spent - MIN(spent, margin) > budget->limit;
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
        uint64_t spent = spent_on(spending, model, i);
        struct cell *cell = table_add_row(table, 0, ROW_DATA);

        cell_set_text(cell++, budget->name);
        cell_set_number(cell++, budget->limit);
        cell_set_number(cell++, spent);
        cell_set_number(cell++, is_surely_exceeded(spending, model, i));
        cell_set_number(cell, spent - MIN(spent, budget->limit));
        if (spending->options->json && find_doubt(spending, model, budget))
            sheet_add_text(sheet, ITEM_NOTE, "%s: %s", budget->name,
                           find_doubt(spending, model, budget));
    }
}

static void add_amount(struct buffer *out, const char *before, const struct budget *budget,
                       uint64_t amount)
{
    if (!budget->calls && (budget->key == BUDGET_ELAPSED || budget->key == BUDGET_CPU))
        buffer_add_format(out, "%s%.3fs", before, (double)amount / SECOND);
    else
        buffer_add_format(out, "%s%" PRIu64, before, amount);
}

static void budget_judge(void *state, const struct model *model, struct judgement *judgement)
{
    struct buffer *complaints = &judgement->complaints;
    const struct spending *spending = state;

    for (size_t i = 0; i < spending->options->budget_count; i++) {
        const struct budget *budget = &spending->options->budgets[i];
        uint64_t spent = spent_on(spending, model, i);
        bool is_exceeded = is_surely_exceeded(spending, model, i);
        const char *doubt = find_doubt(spending, model, budget);

        if (!is_exceeded && doubt) {
            buffer_add_format(&judgement->doubts, "--budget cannot judge %s: %s", budget->name,
                              doubt);
            buffer_add_char(&judgement->doubts, '\0');
        }
        if (!is_exceeded)
            continue;
        buffer_add_format(complaints, "budget exceeded: %s", budget->name);
        add_amount(complaints, " is ", budget, spent);
        add_amount(complaints, ", over its limit of ", budget, budget->limit);
        add_amount(complaints, " by ", budget, spent - budget->limit);
        if (budget->limit && spent - budget->limit > budget->limit / 1000)
            buffer_add_format(complaints, " (%.1f%%)",
                              100 * (double)(spent - budget->limit) / (double)budget->limit);
        buffer_add_char(complaints, '\0');
    }
}

/* The other figures are of the whole program. */
static unsigned budget_ignores(const struct report_options *options)
{
    for (size_t i = 0; i < options->budget_count; i++)
        if (options->budgets[i].calls)
            return 0;
    return TAKES_FILTERS;
}

const struct report budget_report = {
    .type = "budget",
    .name = "Budget",
    .takes = TAKES_FILTERS | TAKES_FORMULA,
    .ignores = budget_ignores,
    .calls = "none",
    .add_calls = budget_add_calls,
    .wants = budget_wants,
    .create = budget_create,
    .destroy = free,
    .observe = budget_observe,
    .fill = budget_fill,
    .on_machine = &budget_report,
    .is_silent = true,
    .judge = budget_judge,
};
