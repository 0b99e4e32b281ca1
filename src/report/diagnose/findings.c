/* --findings: waste, each with its figures and a line of advice. */
#include "base/array.h"
#include "report/common/report.h"
#include "report/diagnose/waste.h"

struct findings {
    const struct report_options *options;
    struct waste waste;
};

static uint32_t findings_wants(const struct report_options *options)
{
    return WANT_CALLS | WANT_ARGUMENTS | WANT_TRAFFIC | WANT_FILE_KINDS | WANT_PATHS |
           WANT_DIRECTORIES | callers_wants(options);
}

static void *findings_create(const struct report_options *options, struct error *error)
{
    struct findings *findings = memory_zeroed(1, sizeof *findings);

    (void)error;
    findings->options = options;
    waste_init(&findings->waste, WASTE_BY_PATH, options->grouping);
    return findings;
}

static void findings_destroy(void *state)
{
    waste_free(&((struct findings *)state)->waste);
    free(state);
}

static void findings_observe(void *state, const struct observation *observation)
{
    waste_observe(&((struct findings *)state)->waste, observation);
}

static void findings_fill(void *state, const struct model *model, struct sheet *sheet)
{
    struct findings *findings = state;
    struct finding_list *list = waste_judge(&findings->waste, model);
    size_t shown = MIN(list->found.count, findings->options->rows ?: SIZE_MAX);

    report_add_title(sheet, model, "Waste", false);
    finding_list_add_table(list, sheet, "rows", shown, findings->options->stacks);
    if (list->found.count == 0)
        sheet_add_text(sheet, ITEM_LINE, "None was found.");
    report_add_rows_left_out(sheet, list->found.count - shown);
    sheet_add_number(sheet, "elapsed_ns", NULL, CELL_DURATION, model->time_ns);
    if (findings->waste.forgetful)
        sheet_add_text(sheet, ITEM_NOTE,
                       "to save memory, seldom used paths were forgotten; counts may be low.");
    if (findings->waste.of_ended.found.other || list->found.other)
        sheet_add_text(sheet, ITEM_NOTE, "findings after the first %zu are left out.",
                       list->found.count);
    report_add_gaps(sheet, model);
}

const struct report findings_report = {
    .type = "findings",
    .name = "Findings",
    .option = "--findings",
    .help = "waste, with advice",
    .is_on_page = true,
    .takes = TAKES_FILTERS | TAKES_STACKS | TAKES_ROWS | TAKES_GROUPING | TAKES_PATHS,
    .calls = "%file,%io,%poll,fstat,accept",
    .wants = findings_wants,
    .create = findings_create,
    .destroy = findings_destroy,
    .observe = findings_observe,
    .fill = findings_fill,
};
