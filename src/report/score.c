/* The score: one figure for how wasteful the whole program is, and the counts behind it. */
#include "base/memory.h"
#include "event/event.h"
#include "event/start.h"
#include "model/polling.h"
#include "model/traffic.h"
#include "report/report.h"

#include <inttypes.h>
#include <stdlib.h>

#define RULE "-----------------------------------"

struct score {
    const struct report_options *options;
    uint64_t calls;
    struct polling polling;
    uint64_t read;
    uint64_t written;
    uint64_t transmitted;
    uint64_t received;
    uint64_t regular;    /* of those read and written */
    uint64_t network;    /* of those transmitted and received */
    uint64_t unsorted;   /* bytes through files of unknown kind */
    uint64_t unplaced;   /* bytes that are counted as network, but may have been loopback */
    uint64_t incomplete; /* calls whose bytes could not all be counted */
};

static uint32_t score_wants(const struct report_options *options)
{
    return WANT_ALL_CALLS | WANT_TRAFFIC |
           (options->formula == FORMULA_TUNED ? WANT_FILE_KINDS : 0);
}

static void *score_create(const struct report_options *options, struct error *error)
{
    struct score *score = memory_zeroed(1, sizeof *score);

    (void)error;
    score->options = options;
    return score;
}

static void add_transfer(struct score *score, const struct transfer *end)
{
    if (end->kind == FILE_SOCKET) {
        *(end->outward ? &score->transmitted : &score->received) += end->bytes;
        score->network += end->network_bytes + end->unplaced_bytes;
        score->unplaced += end->unplaced_bytes;
        return;
    }
    *(end->outward ? &score->written : &score->read) += end->bytes;
    if (end->kind == FILE_REGULAR)
        score->regular += end->bytes;
    else if (end->kind == FILE_UNKNOWN)
        score->unsorted += end->bytes;
}

static void score_observe(void *state, const struct observation *observation)
{
    struct score *score = state;

    if (observation->event->kind == EVENT_SIGNAL)
        polling_add_signal(&score->polling, EVENT_AS(event_signal, observation->event));
    if (observation->event->kind != EVENT_CALL)
        return;
    const struct event_call *call = EVENT_AS(event_call, observation->event);
    struct evidence evidence = evidence_of_call(call);
    struct traffic traffic;

    score->calls++;
    polling_add_call(&score->polling, call, observation->row, &evidence);
    traffic_measure(call, observation->row, &evidence, &traffic);
    for (unsigned i = 0; i < traffic.count; i++)
        add_transfer(score, &traffic.ends[i]);
    score->incomplete += traffic.incomplete;
}

static bool is_tuned(const struct score *score)
{
    return score->options->formula == FORMULA_TUNED;
}

static uint64_t compute(const struct score *score, const struct model *model)
{
    if (is_tuned(score))
        return score->calls + 4 * polling_timeouts(&score->polling) + score->regular / 5000 +
               25 * score->network;
    return model->kernel_ticks + 2 * model->user_ticks + 10 * (score->read + score->written) +
           score->transmitted + score->received;
}

static void add_notes(const struct score *score, const struct model *model, struct sheet *sheet)
{
    report_add_gaps(sheet, model);
    if (score->unsorted)
        sheet_add_text(sheet, ITEM_NOTE,
                       "%" PRIu64 " bytes through files of unknown kind count as read or written.",
                       score->unsorted);
    if (score->unplaced && is_tuned(score))
        sheet_add_text(sheet, ITEM_NOTE,
                       "%" PRIu64 " bytes with no known peer count as network bytes.",
                       score->unplaced);
    if (score->incomplete)
        sheet_add_text(sheet, ITEM_NOTE,
                       "the bytes of %" PRIu64 " call%s are missing: the lengths were unreadable.",
                       score->incomplete, score->incomplete == 1 ? "" : "s");
}

static void add_block(const struct score *score, const struct model *model, struct sheet *sheet)
{
    sheet_add_text(sheet, ITEM_LINE, "Monitored execname: %s", report_execname(model));
    sheet_add_text(sheet, ITEM_LINE, "Number of syscalls: %" PRIu64, score->calls);
    sheet_add_text(sheet, ITEM_LINE, "Kernel/Userspace ticks: %" PRIu64 "/%" PRIu64,
                   model->kernel_ticks, model->user_ticks);
    sheet_add_text(sheet, ITEM_LINE, "Read/Written bytes: %" PRIu64, score->read + score->written);
    sheet_add_text(sheet, ITEM_LINE, "Transmitted/Received bytes: %" PRIu64,
                   score->transmitted + score->received);
    sheet_add_text(sheet, ITEM_LINE, "Polling syscalls: %" PRIu64,
                   polling_timeouts(&score->polling));
    if (is_tuned(score))
        sheet_add_text(sheet, ITEM_LINE, "Regular file/Network bytes: %" PRIu64 "/%" PRIu64,
                       score->regular, score->network);
    sheet_add_text(sheet, ITEM_LINE, "SCORE: %" PRIu64, compute(score, model));
}

static void add_figure(struct sheet *sheet, const char *key, uint64_t figure)
{
    sheet_add_number(sheet, key, NULL, CELL_COUNT, figure);
}

static void add_figures(const struct score *score, const struct model *model, struct sheet *sheet)
{
    sheet_add_name(sheet, "execname", NULL, report_execname(model));
    add_figure(sheet, "syscalls", score->calls);
    add_figure(sheet, "kernel_ticks", model->kernel_ticks);
    add_figure(sheet, "user_ticks", model->user_ticks);
    add_figure(sheet, "read_bytes", score->read);
    add_figure(sheet, "written_bytes", score->written);
    add_figure(sheet, "transmitted_bytes", score->transmitted);
    add_figure(sheet, "received_bytes", score->received);
    add_figure(sheet, "polling", polling_timeouts(&score->polling));
    add_figure(sheet, "score", compute(score, model));
    sheet_add_name(sheet, "formula", NULL, is_tuned(score) ? "tuned" : "default");
    if (is_tuned(score)) {
        add_figure(sheet, "regular_file_bytes", score->regular);
        add_figure(sheet, "network_bytes", score->network);
    }
    sheet_add_name(sheet, "engine", NULL, engine_name(model->start->engine));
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
    .wants = score_wants,
    .create = score_create,
    .destroy = free,
    .observe = score_observe,
    .fill = score_fill,
};
