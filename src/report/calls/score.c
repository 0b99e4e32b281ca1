/* The score: one figure for how wasteful the whole program is, and the counts behind it. */
#include "base/memory.h"
#include "event/start.h"
#include "report/common/report.h"
#include "report/common/scoring.h"

#include <inttypes.h>
#include <stdlib.h>

#define RULE "-----------------------------------"

struct score {
    const struct report_options *options;
    struct scoring scoring;
};

static void *score_create(const struct report_options *options, struct error *error)
{
    struct score *score = memory_zeroed(1, sizeof *score);

    (void)error;
    score->options = options;
    return score;
}

static void score_observe(void *state, const struct observation *observation)
{
    scoring_observe(&((struct score *)state)->scoring, observation);
}

static bool is_tuned(const struct score *score)
{
    return score->options->formula == FORMULA_TUNED;
}

static uint64_t figure(const struct score *score, enum score_key key)
{
    return scoring_figure(&score->scoring, key, score->options->formula);
}

static void add_notes(const struct score *score, const struct model *model, struct sheet *sheet)
{
    report_add_gaps(sheet, model);
    if (scoring_ticks_are_rough(model))
        sheet_add_text(sheet, ITEM_NOTE, ROUGH_TICKS);
    if (score->scoring.unsorted)
        sheet_add_text(sheet, ITEM_NOTE,
                       "%" PRIu64 " bytes through files of unknown kind count as read or written.",
                       score->scoring.unsorted);
    if (score->scoring.unplaced && is_tuned(score))
        sheet_add_text(sheet, ITEM_NOTE,
                       "%" PRIu64 " bytes with no known peer count as network bytes.",
                       score->scoring.unplaced);
    if (score->scoring.incomplete)
        sheet_add_text(sheet, ITEM_NOTE,
                       "the bytes of %" PRIu64 " call%s are missing: the lengths were unreadable.",
                       score->scoring.incomplete, score->scoring.incomplete == 1 ? "" : "s");
}

static void add_block(const struct score *score, const struct model *model, struct sheet *sheet)
{
    sheet_add_text(sheet, ITEM_LINE, "Monitored execname: %s", report_execname(model));
    sheet_add_text(sheet, ITEM_LINE, "Number of syscalls: %" PRIu64, figure(score, SCORE_SYSCALLS));
    sheet_add_text(sheet, ITEM_LINE, "Kernel/Userspace ticks: %" PRIu64 "/%" PRIu64,
                   figure(score, SCORE_KERNEL_TICKS), figure(score, SCORE_USER_TICKS));
    sheet_add_text(sheet, ITEM_LINE, "Read/Written bytes: %" PRIu64,
                   figure(score, SCORE_READ_BYTES) + figure(score, SCORE_WRITTEN_BYTES));
    sheet_add_text(sheet, ITEM_LINE, "Transmitted/Received bytes: %" PRIu64,
                   figure(score, SCORE_TRANSMITTED_BYTES) + figure(score, SCORE_RECEIVED_BYTES));
    sheet_add_text(sheet, ITEM_LINE, "Polling syscalls: %" PRIu64, figure(score, SCORE_POLLING));
    if (is_tuned(score))
        sheet_add_text(sheet, ITEM_LINE, "Regular file/Network bytes: %" PRIu64 "/%" PRIu64,
                       figure(score, SCORE_REGULAR_FILE_BYTES), figure(score, SCORE_NETWORK_BYTES));
    sheet_add_text(sheet, ITEM_LINE, "SCORE: %" PRIu64, figure(score, SCORE_TOTAL));
}

static void add_figure(const struct score *score, enum score_key key, struct sheet *sheet)
{
    sheet_add_number(sheet, score_key_names[key], NULL, CELL_COUNT, figure(score, key));
}

static void add_figures(const struct score *score, const struct model *model, struct sheet *sheet)
{
    sheet_add_name(sheet, "execname", NULL, report_execname(model));
    for (enum score_key key = 0; key <= SCORE_TOTAL; key++)
        add_figure(score, key, sheet);
    sheet_add_number(sheet, "raw_kernel_ticks", NULL, CELL_COUNT,
                     model->kernel_ticks + model->overhead.kernel_ticks);
    sheet_add_number(sheet, "raw_user_ticks", NULL, CELL_COUNT,
                     model->user_ticks + model->overhead.user_ticks);
    sheet_add_number(sheet, "mapped_bytes", NULL, CELL_COUNT, model->mapped_bytes);
    sheet_add_name(sheet, "formula", NULL, is_tuned(score) ? "tuned" : "default");
    if (is_tuned(score)) {
        add_figure(score, SCORE_REGULAR_FILE_BYTES, sheet);
        add_figure(score, SCORE_NETWORK_BYTES, sheet);
    }
    sheet_add_name(sheet, "engine", NULL, engine_name(model->start->engine));
    if (model_is_partial(model))
        sheet_add_number(sheet, "partial", NULL, CELL_FLAG, true);
}

static void add_lines(struct sheet *sheet, const char *first, const char *second)
{
    sheet_add_text(sheet, ITEM_LINE, "%s", first);
    sheet_add_text(sheet, ITEM_LINE, "%s", second);
}

static void score_fill(void *state, const struct model *model, struct sheet *sheet)
{
    const struct score *score = state;
    bool last_of_many = score->options->at_intervals && sheet->final;

    /* Notes come first, so that the block and its rules are always the same lines. */
    add_notes(score, model, sheet);
    if (last_of_many)
        add_lines(sheet, "LAST RESULTS:", RULE);
    add_block(score, model, sheet);
    if (score->options->at_intervals)
        sheet_add_text(sheet, ITEM_LINE, RULE);
    if (last_of_many)
        add_lines(sheet, "QUITTING", RULE);
    add_figures(score, model, sheet);
}

const struct report score_report = {
    .type = "score",
    .name = "Score",
    .takes = TAKES_FORMULA,
    .unaffected_by = GAPS_IN_FUNCTIONS,
    .wants = scoring_wants,
    .create = score_create,
    .destroy = free,
    .observe = score_observe,
    .fill = score_fill,
};
