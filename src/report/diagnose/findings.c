/* --findings: waste, each with its figures and a line of advice. */
#include "base/array.h"
#include "report/common/report.h"
#include "report/diagnose/deaths.h"
#include "report/diagnose/holdings.h"
#include "report/diagnose/loop_watch.h"
#include "report/diagnose/waste.h"

struct findings {
    const struct report_options *options;
    struct waste waste;
    struct holdings holdings;
    struct loop_watch loops;
    struct deaths deaths;
    struct finding_list of_threads; /* leaks, stalls and spins */
    struct finding_list shown;
};

static uint32_t findings_wants(const struct report_options *options)
{
    return WANT_CALLS | WANT_ARGUMENTS | WANT_TRAFFIC | WANT_FILE_KINDS | WANT_PATHS |
           WANT_DIRECTORIES | callers_wants(options);
}

static void take_stall(void *state, const struct stall *stall, const struct task *task)
{
    struct findings *findings = state;
    struct actor actor = actor_of(task, findings->waste.grouping);
    struct symptom symptom = {1,
                              stall->duration_ns,
                              stall->start_ns,
                              stall->start_ns + stall->duration_ns,
                              {stack_script_caller(stall->stack), 1}};

    finding_list_add(&findings->of_threads, RULE_STALL, &actor, "", &symptom, 0);
}

static void take_spin(void *state, const struct symptom *spin, const struct task *task)
{
    struct findings *findings = state;
    struct actor actor = actor_of(task, findings->waste.grouping);

    finding_list_add(&findings->of_threads, RULE_SPIN, &actor, "", spin, 0);
}

static void *findings_create(const struct report_options *options, struct error *error)
{
    struct findings *findings = memory_zeroed(1, sizeof *findings);

    (void)error;
    findings->options = options;
    waste_init(&findings->waste, WASTE_BY_PATH, options->grouping);
    finding_list_init(&findings->of_threads, findings->waste.grouping);
    findings->holdings.kinds = holdings_can_be_followed(options) ? 1U << HOLDING_DESCRIPTOR : 0;
    /* A wait that is filtered out would look like a stall. */
    if (!options->calls_chosen && !options->calls_sifted)
        findings->loops = (struct loop_watch){loop_watch_limit(options), .take_stall = take_stall,
                                              .take_spin = take_spin, .context = findings};
    return findings;
}

static void findings_destroy(void *state)
{
    struct findings *findings = state;

    waste_free(&findings->waste);
    holdings_free(&findings->holdings);
    deaths_free(&findings->deaths);
    loop_watch_free(&findings->loops);
    finding_list_free(&findings->of_threads);
    finding_list_free(&findings->shown);
    free(findings);
}

static void findings_add_calls(const struct report_options *options, struct selection *calls)
{
    (void)options;
    holdings_add_calls(1U << HOLDING_DESCRIPTOR, calls);
}

static void findings_observe(void *state, const struct observation *observation)
{
    struct findings *findings = state;
    struct descriptor_leak leak;

    waste_observe(&findings->waste, observation);
    holdings_observe(&findings->holdings, observation);
    deaths_observe(&findings->deaths, observation);
    loop_watch_observe(&findings->loops, observation);
    if (!holdings_explain_failure(&findings->holdings, observation, &leak))
        return;
    struct actor actor = actor_of(observation->task, findings->waste.grouping);
    struct symptom symptom = {.count = leak.site_count,
                              .amount = leak.count,
                              .caller = {stack_caller(leak.site->stack), leak.site_count}};

    finding_list_add(&findings->of_threads, RULE_DESCRIPTOR_LEAK, &actor,
                     leak.site->path ?: leak.site->call->name, &symptom, 0);
}

static void findings_fill(void *state, const struct model *model, struct sheet *sheet)
{
    struct findings *findings = state;
    struct finding_list *list = &findings->shown;

    finding_list_free(list);
    finding_list_init(list, findings->waste.grouping);
    finding_list_merge(list, &findings->of_threads);
    finding_list_merge(list, waste_judge(&findings->waste, model));
    size_t shown = MIN(list->found.count, findings->options->rows ?: SIZE_MAX);
    bool has_deaths = findings->deaths.by_name.count;

    report_add_title(sheet, model, has_deaths ? "Fatal signals and waste" : "Waste", false);
    deaths_add_table(&findings->deaths, findings->options, sheet);
    finding_list_add_table(list, sheet, "rows", shown, findings->options->stacks);
    if (list->found.count == 0)
        sheet_add_text(sheet, ITEM_LINE, "%s was found.", has_deaths ? "No waste" : "None");
    report_add_rows_left_out(sheet, list->found.count - shown);
    sheet_add_number(sheet, "elapsed_ns", NULL, CELL_DURATION, model->time_ns);
    if (findings->waste.forgetful)
        sheet_add_text(sheet, ITEM_NOTE,
                       "to save memory, seldom used paths were forgotten; counts may be low.");
    if (findings->waste.of_ended.found.other || findings->waste.shown.found.other)
        sheet_add_text(sheet, ITEM_NOTE, "findings after the first %zu are left out.",
                       list->found.count);
    report_add_gaps(sheet, model);
}

const struct report findings_report = {
    .type = "findings",
    .name = "Findings",
    .option = "--findings",
    .help = "crashes and waste, with advice",
    .is_on_page = true,
    .takes = TAKES_FILTERS | TAKES_STACKS | TAKES_ROWS | TAKES_GROUPING | TAKES_PATHS,
    .calls = "%file,%io,%poll,fstat,accept,sched_yield",
    .add_calls = findings_add_calls,
    .unaffected_by = GAPS_IN_BYTES | GAPS_IN_FUNCTIONS,
    .wants = findings_wants,
    .create = findings_create,
    .destroy = findings_destroy,
    .observe = findings_observe,
    .fill = findings_fill,
};
