/* -c: calls, errors and time by call; then errors by errno, signals and polling. */
#include "abi/names.h"
#include "base/array.h"
#include "base/clock.h"
#include "base/units.h"
#include "event/event.h"
#include "event/start.h"
#include "model/polling.h"
#include "report/calls/call_columns.h"
#include "report/common/call_table.h"
#include "report/common/callers.h"
#include "report/common/report.h"
#include "report/diagnose/waste.h"

#include <signal.h>

enum { TOP_FINDINGS = 3 };

struct summary {
    const struct report_options *options;
    enum call_order order;
    struct call_columns columns;
    struct groups groups;
    struct polling polling;
    struct waste waste;
    struct callers callers;
    uint64_t signals[NSIG];
    bool filtered; /* some call was left out */
};

static uint32_t summary_wants(const struct report_options *options)
{
    return WANT_CALLS | WANT_TRAFFIC | callers_wants(options);
}

static void *summary_create(const struct report_options *options, struct error *error)
{
    struct call_columns columns = {0};
    enum call_order order;

    if (!call_order_parse(options->sort, &order, error) ||
        (options->columns && !call_columns_parse(&columns, options->columns, error))) {
        call_columns_free(&columns);
        return NULL;
    }
    struct summary *summary = memory_zeroed(1, sizeof *summary);

    summary->options = summary->callers.options = options;
    summary->order = order;
    summary->columns = columns;
    summary->groups.grouping = options->grouping;
    waste_init(&summary->waste, WASTE_BY_DESCRIPTOR, options->grouping);
    return summary;
}

static void summary_destroy(void *state)
{
    struct summary *summary = state;

    call_columns_free(&summary->columns);
    groups_free(&summary->groups);
    waste_free(&summary->waste);
    callers_free(&summary->callers);
    free(summary);
}

static void observe_signal(struct summary *summary, const struct event_signal *signal, bool shown)
{
    if (shown && signal->number > 0 && signal->number < NSIG)
        summary->signals[signal->number]++;
    polling_add_signal(&summary->polling, signal);
}

static void add_caller(struct summary *summary, const struct observation *observation)
{
    const struct event_call *call = EVENT_AS(event_call, observation->event);
    char room[CALL_NAME_SIZE];
    const char *name = call_name(call, room);

    callers_add(&summary->callers, observation->stack, name, strlen(name),
                (struct caller_share){1, event_call_errno(call) != 0, 0, call->duration_ns});
}

static void summary_observe(void *state, const struct observation *observation)
{
    struct summary *summary = state;

    if (!summary->options->of_machine)
        waste_observe(&summary->waste, observation);
    if (observation->event->kind == EVENT_SIGNAL) {
        observe_signal(summary, EVENT_AS(event_signal, observation->event), observation->selected);
    } else if (observation->event->kind != EVENT_CALL) {
        groups_observe(&summary->groups, observation);
    } else if (observation->selected) {
        const struct event_call *call = EVENT_AS(event_call, observation->event);
        struct evidence evidence = evidence_of_call(call);

        tallies_add(groups_find(&summary->groups, observation->task), call, observation->row);
        polling_add_call(&summary->polling, call, observation->row, &evidence);
        if (summary->options->stacks && !summary->options->of_machine)
            add_caller(summary, observation);
    } else {
        summary->filtered = true;
    }
}

static void add_headline(struct sheet *sheet, const struct model *model, const struct tally *total)
{
    sheet_add_number(sheet, "calls", "calls", CELL_COUNT, total->calls);
    sheet_add_number(sheet, "errors", "errors", CELL_COUNT, total->errors);
    report_add_elapsed(sheet, model);
    sheet_add_number(sheet, "user_ns", "user", CELL_CPU_TIME,
                     model->user_ticks * start_tick_ns(model->start));
    sheet_add_number(sheet, "system_ns", "system", CELL_CPU_TIME,
                     model->kernel_ticks * start_tick_ns(model->start));
}

static int compare_counts(const void *left, const void *right)
{
    const struct occurrence *first = left;
    const struct occurrence *second = right;

    if (first->count != second->count)
        return first->count > second->count ? -1 : 1;
    return first->number - second->number;
}

static void add_errors(struct sheet *sheet, const struct tallies *all, struct tally *total)
{
    static const struct column columns[] = {
        {"errno", "error", CELL_TEXT, 0},
        {"count", "count", CELL_COUNT, 0},
        {"calls", "from", CELL_PARTS, 0},
    };
    struct table *table = sheet_add_table(sheet, "errnos", columns, ARRAY_LENGTH(columns));
    char room[MAX((int)PART_NAME_SIZE, (int)CALL_NAME_SIZE)];

    if (total->errno_count)
        qsort(total->errnos, total->errno_count, sizeof *total->errnos, compare_counts);
    for (size_t i = 0; i < total->errno_count; i++) {
        struct cell *row = table_add_row(table, 0, ROW_DATA);
        int number = total->errnos[i].number;

        cell_set_text(&row[0], call_table_errno_name(number, room));
        cell_set_number(&row[1], total->errnos[i].count);
        for (const struct tally *tally = all->items; tally < all->items + all->count; tally++)
            for (size_t j = 0; j < tally->errno_count; j++)
                if (tally->errnos[j].number == number)
                    cell_add_part(&row[2], tally_name(tally, room), tally->errnos[j].count);
    }
}

static void add_signals(struct sheet *sheet, const struct summary *summary)
{
    static const struct column columns[] = {
        {"name", "signal", CELL_TEXT, 0},
        {"count", "count", CELL_COUNT, 0},
    };
    struct table *table = sheet_add_table(sheet, "signals", columns, ARRAY_LENGTH(columns));
    struct occurrence counts[NSIG];

    for (int number = 0; number < NSIG; number++)
        counts[number] = (struct occurrence){number, summary->signals[number]};
    qsort(counts, NSIG, sizeof *counts, compare_counts);
    for (size_t i = 0; i < NSIG && counts[i].count; i++) {
        struct cell *row = table_add_row(table, 0, ROW_DATA);
        const char *name = signal_name(counts[i].number);

        cell_set_text(&row[0], name ? name : "unknown");
        cell_set_number(&row[1], counts[i].count);
    }
}

static bool sees_all_calls(const struct summary *summary, const struct model *model)
{
    const char *calls = start_property(model->start, PROPERTY_CALLS);

    return !summary->filtered && !summary->options->calls_sifted &&
           (!calls || strcmp(calls, "all") == 0);
}

static void add_polling(struct sheet *sheet, const struct summary *summary,
                        const struct model *model)
{
    static const struct column columns[] = {
        {"family", "polling", CELL_TEXT, 0},
        {"calls", "calls", CELL_COUNT, 0},
        {"timeouts", "timeouts", CELL_COUNT, 0},
    };
    struct table *table = sheet_add_table(sheet, "polling", columns, ARRAY_LENGTH(columns));
    bool filtered = !sees_all_calls(summary, model);

    table->sideways = true;
    for (enum polling_family family = 0; family < POLLING_FAMILIES; family++) {
        /* A zero would claim that a family which was never looked at is not used. */
        if (filtered && summary->polling.calls[family] == 0)
            continue;
        struct cell *row = table_add_row(table, 0, ROW_DATA);

        cell_set_text(&row[0], polling_family_name(family));
        cell_set_number(&row[1], summary->polling.calls[family]);
        cell_set_number(&row[2], summary->polling.timeouts[family]);
    }
}

/* Each time includes the stops at the call's two ends. The quickest call is little else, so its
 * median stands for their cost, unless even that call is too slow for it to be so. The usual cost
 * is about twice that, so an eighth of the time here is a quarter in truth. */
static void add_cost_note(struct sheet *sheet, const struct tallies *all)
{
    const uint64_t dearest_stops = 100 * MICROSECOND;
    uint64_t cost = UINT64_MAX;
    uint64_t calls = 0;
    uint64_t time = 0;
    SCOPED_BUFFER text = {0};

    for (size_t i = 0; i < all->count; i++) {
        const struct histogram *times = &all->items[i].times;

        if (times->sum)
            cost = MIN(cost, histogram_percentile(times, 50));
        if (!tally_waits(&all->items[i])) {
            calls += times->count;
            time += times->sum;
        }
    }
    if (cost > dearest_stops || calls == 0 || cost * calls < time / 8)
        return;
    units_add_duration(&text, cost);
    sheet_add_text(sheet, ITEM_NOTE,
                   "tracing is a large part of these times: the quickest call takes %s.",
                   buffer_text(&text));
}

static void add_limit_notes(struct sheet *sheet, const struct groups *groups,
                            const struct tallies *all)
{
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].kind == TALLY_OTHER_UNKNOWN)
            sheet_add_text(sheet, ITEM_NOTE,
                           "unknown numbers after the first %d share the row syscall_other.",
                           TALLY_MAX_UNKNOWN);
    if (groups->grouping == GROUP_NONE || groups->rest.tallies.count == 0)
        return;
    if (groups->grouping == GROUP_COMMAND)
        sheet_add_text(sheet, ITEM_NOTE, "commands after the first %d are merged.",
                       GROUPS_MAX_COMMANDS);
    else
        sheet_add_text(sheet, ITEM_NOTE,
                       "to save memory, the quietest tasks that have ended are merged.");
}

/* With a close unseen, two files would be taken for one. */
static void add_findings(struct sheet *sheet, struct summary *summary, const struct model *model)
{
    if (summary->options->chosen[REPORT_FINDINGS] || !sees_all_calls(summary, model))
        return;
    struct finding_list *list = waste_judge(&summary->waste, model);

    if (list->found.count == 0)
        return;
    finding_list_add_table(list, sheet, "findings", TOP_FINDINGS, summary->options->stacks);
    sheet_add_text(sheet, ITEM_LINE, "--findings names the files, and looks for more.");
}

static void summary_fill(void *state, const struct model *model, struct sheet *sheet)
{
    struct summary *summary = state;
    /* Signals, timers and waste cannot be told from calls alone. */
    bool has_only_calls = summary->options->of_machine;
    struct tallies all = {0};
    struct tally total = {0};

    for (const struct group *group = summary->groups.named; group; group = group->hh.next)
        tallies_merge(&all, &group->tallies);
    tallies_merge(&all, &summary->groups.rest.tallies);
    for (size_t i = 0; i < all.count; i++)
        tally_merge(&total, &all.items[i]);

    report_add_title(sheet, model, "System calls", true);
    call_columns_arrange(&summary->columns,
                         call_table_add(sheet, &summary->groups, summary->order,
                                        summary->options->rows, total.fast_calls > 0));
    callers_add_table(&summary->callers, sheet, CALLERS_BY_CALL);
    add_errors(sheet, &all, &total);
    if (!has_only_calls) {
        add_signals(sheet, summary);
        add_polling(sheet, summary, model);
    }
    add_headline(sheet, model, &total);
    if (total.fast_calls == 0 && !has_only_calls)
        add_cost_note(sheet, &all);
    report_add_paths_taken(sheet, model, total.calls, total.fast_calls);
    add_limit_notes(sheet, &summary->groups, &all);
    report_add_gaps(sheet, model);
    if (!has_only_calls)
        add_findings(sheet, summary, model);
    tally_free(&total);
    tallies_free(&all);
}

static unsigned summary_ignores(const struct report_options *options)
{
    return options->of_machine ? TAKES_SIGNALS | TAKES_STACKS : 0;
}

const struct report summary_report = {
    .type = "summary",
    .name = "Calls",
    .tab = 1,
    .is_on_page = true,
    .takes = TAKES_SIGNALS | TAKES_FILTERS | TAKES_STACKS | TAKES_SORT | TAKES_COLUMNS |
             TAKES_ROWS | TAKES_GROUPING | TAKES_TIMES,
    .unaffected_by = GAPS_IN_BYTES | GAPS_IN_FUNCTIONS,
    .ignores = summary_ignores,
    .on_machine = &summary_report,
    .is_by_interval = report_is_of_machine,
    .wants = summary_wants,
    .create = summary_create,
    .destroy = summary_destroy,
    .observe = summary_observe,
    .fill = summary_fill,
};
