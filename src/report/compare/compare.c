/* --compare: two recordings side by side, and the verdict of --fail-over. */
#include "base/array.h"
#include "event/event.h"
#include "report/common/ranking.h"
#include "report/common/report.h"
#include "report/compare/change_table.h"

#include <ctype.h>
#include <inttypes.h>

enum { MOST_COMPLAINTS = 3 }; /* on each topic */

/* A person is not shown a smaller change in a profile, in percentage points. */
#define LEAST_POINTS 0.05

struct comparison {
    const struct report_options *options;
    struct measures measures[SIDES];
    struct changes changes; /* as of the last filling */
};

static const struct {
    const char *title;
    const char *subject; /* what goes before a row's name in a sentence */
} topics[TOPICS] = {
    [TOPIC_SCORE] = {"The score", ""},
    [TOPIC_CALLS] = {"Calls by name", "calls of "},
    [TOPIC_FILE_CALLS] = {"Calls by file", "calls on "},
    [TOPIC_FILE_BYTES] = {"Bytes by file", "bytes of "},
    [TOPIC_CALL_TIME] = {"Time by call", NULL},
    [TOPIC_FILE_TIME] = {"Time by file", NULL},
    [TOPIC_WAKEUPS] = {"Wake-ups", NULL},
    [TOPIC_PROFILE] = {"Shares of the profile", NULL},
};

static void *compare_create(const struct report_options *options, struct error *error)
{
    struct comparison *comparison = memory_zeroed(1, sizeof *comparison);

    (void)error;
    comparison->options = options;
    for (unsigned side = 0; side < SIDES; side++)
        measures_init(&comparison->measures[side]);
    return comparison;
}

static void compare_destroy(void *state)
{
    struct comparison *comparison = state;

    changes_free(&comparison->changes);
    for (unsigned side = 0; side < SIDES; side++)
        measures_free(&comparison->measures[side]);
    free(comparison);
}

static void compare_observe(void *state, const struct observation *observation)
{
    struct comparison *comparison = state;

    if (observation->event->task)
        measures_observe(&comparison->measures[serial_run(observation->event->task)], observation);
}

/* Those that have changed come first. */
static size_t count_changed(const struct keyed_table *rows, enum topic topic)
{
    size_t count = 0;

    for (; count < rows->count; count++) {
        const struct change *change = keyed_row_figures(rows->rows[count]);
        double points = change->shares[AFTER] - change->shares[BEFORE];

        if (topic == TOPIC_PROFILE ? MAX(points, -points) < LEAST_POINTS : !change->weight)
            break;
    }
    return count;
}

/* A row that fails the run is never left out. Returns how many others are. */
static size_t add_topic(const struct comparison *comparison, enum topic topic, struct table *table)
{
    const struct report_options *options = comparison->options;
    const struct keyed_table *rows = &comparison->changes.topics[topic];
    size_t listed =
        options->json || topic == TOPIC_SCORE ? rows->count : count_changed(rows, topic);
    size_t shown = topic == TOPIC_SCORE ? listed : ranking_shown(options, listed);
    size_t left_out = 0;

    table_add_section(table, topics[topic].title, NULL);
    for (size_t i = 0; i < rows->count; i++) {
        if (i < shown || ((const struct change *)keyed_row_figures(rows->rows[i]))->over)
            change_table_add_row(table, topic, rows->rows[i]);
        else
            left_out += i < listed;
    }
    return left_out;
}

static void describe(struct buffer *out, enum topic topic, struct keyed_row *row)
{
    const struct change *change = keyed_row_figures(row);

    buffer_add_format(out, "%s%s went from %" PRIu64 " to %" PRIu64, topics[topic].subject,
                      change_name(row)->path, change->counts[BEFORE].total,
                      change->counts[AFTER].total);
    if (change_is_pattern(row))
        buffer_add_format(out, " (most: %s)", change->busiest->path);
}

/* The file that is responsible, if one stands out. */
static void add_headline(const struct changes *changes, struct sheet *sheet)
{
    for (enum topic topic = TOPIC_FILE_CALLS; topic <= TOPIC_FILE_BYTES; topic++) {
        const struct keyed_table *rows = &changes->topics[topic];
        SCOPED_BUFFER text = {0};

        if (!rows->count ||
            ((const struct change *)keyed_row_figures(rows->rows[0]))->weight < LEAST_GROWTH)
            continue;
        describe(&text, topic, rows->rows[0]);
        sheet_add_text(sheet, ITEM_LINE, "Largest change by file: %s.", buffer_text(&text));
        return;
    }
}

static void add_tables(const struct comparison *comparison, struct sheet *sheet)
{
    struct table *table = change_table_add(sheet, comparison->options);
    SCOPED_BUFFER same = {0};
    size_t left_out = 0;

    for (enum topic topic = 0; topic < TOPICS; topic++) {
        const struct keyed_table *rows = &comparison->changes.topics[topic];
        size_t rows_before = table->row_count;

        left_out += add_topic(comparison, topic, table);
        if (rows->count && table->row_count == rows_before)
            buffer_add_format(&same, "%s%c%s", same.size ? ", " : "",
                              tolower(topics[topic].title[0]), topics[topic].title + 1);
    }
    report_add_rows_left_out(sheet, left_out);
    if (same.size)
        sheet_add_text(sheet, ITEM_LINE, "No change in %s.", buffer_text(&same));
}

/* They move with the machine's load, so they are shown and never judged. */
static void add_times(const struct comparison *comparison, const struct model *model,
                      struct sheet *sheet)
{
    const struct scoring *before = &comparison->measures[BEFORE].scoring;
    const struct scoring *after = &comparison->measures[AFTER].scoring;

    sheet_add_number(sheet, "before_elapsed_ns", "elapsed before", CELL_DURATION,
                     before->last_ns - before->first_ns);
    sheet_add_number(sheet, "after_elapsed_ns", "after", CELL_DURATION,
                     after->last_ns - after->first_ns);
    sheet_add_number(sheet, "before_cpu_ns", "CPU before", CELL_CPU_TIME,
                     scoring_cpu_ns(before, model));
    sheet_add_number(sheet, "after_cpu_ns", "after", CELL_CPU_TIME, scoring_cpu_ns(after, model));
}

static void compare_fill(void *state, const struct model *model, struct sheet *sheet)
{
    struct comparison *comparison = state;
    const struct report_options *options = comparison->options;

    changes_free(&comparison->changes);
    changes_find(&comparison->changes, comparison->measures, options);
    sheet_add_text(sheet, ITEM_TITLE, "%s (before) and %s (after)", options->recordings[BEFORE],
                   options->recordings[AFTER]);
    sheet_add_name(sheet, "before", NULL, options->recordings[BEFORE]);
    sheet_add_name(sheet, "after", NULL, options->recordings[AFTER]);
    if (!options->on_page)
        add_headline(&comparison->changes, sheet);
    add_tables(comparison, sheet);
    add_times(comparison, model, sheet);
    if (model->start->engine == ENGINE_MIXED)
        sheet_add_text(sheet, ITEM_NOTE,
                       "the engines differ, and so does their share of the ticks.");
    if (!comparison->measures[BEFORE].sampled != !comparison->measures[AFTER].sampled)
        sheet_add_text(sheet, ITEM_NOTE, "only one of the recordings has a profile.");
    if (comparison->changes.too_many_files)
        sheet_add_text(sheet, ITEM_NOTE,
                       "files after the first %d are left out, and no file is judged.",
                       KEYED_TABLE_MAX_ROWS);
    report_add_gaps(sheet, model);
}

static void compare_judge(void *state, const struct model *model, struct judgement *judgement)
{
    struct buffer *complaints = &judgement->complaints;
    static const enum topic order[] = {TOPIC_FILE_CALLS, TOPIC_FILE_BYTES, TOPIC_CALLS,
                                       TOPIC_SCORE};
    const struct comparison *comparison = state;

    const char *doubt =
        scoring_doubt(&comparison->measures[BEFORE].scoring, model, SCORE_TOTAL)
            ?: scoring_doubt(&comparison->measures[AFTER].scoring, model, SCORE_TOTAL);

    if (doubt && comparison->options->fails_over) {
        buffer_add_format(&judgement->doubts, "--fail-over cannot judge all figures: %s", doubt);
        buffer_add_char(&judgement->doubts, '\0');
    }
    for (size_t i = 0; i < ARRAY_LENGTH(order); i++) {
        const struct keyed_table *rows = &comparison->changes.topics[order[i]];

        for (size_t j = 0, told = 0; j < rows->count && told < MOST_COMPLAINTS; j++) {
            if (!((const struct change *)keyed_row_figures(rows->rows[j]))->over)
                continue;
            buffer_add_format(complaints, "over %g%%: ", comparison->options->fail_over_percent);
            describe(complaints, order[i], rows->rows[j]);
            buffer_add_char(complaints, '\0');
            told++;
        }
    }
}

const struct report compare_report = {
    .type = "compare",
    .name = "Compare",
    .takes = TAKES_FILTERS | TAKES_ROWS | TAKES_FORMULA,
    .wants = scoring_wants,
    .create = compare_create,
    .destroy = compare_destroy,
    .observe = compare_observe,
    .fill = compare_fill,
    .judge = compare_judge,
};
