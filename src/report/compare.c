/* --compare: two recordings side by side, and the verdict of --fail-over. */
#include "base/array.h"
#include "base/units.h"
#include "event/event.h"
#include "report/changes.h"
#include "report/ranking.h"
#include "report/report.h"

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
    const char *key;
    const char *title;
    const char *subject; /* what goes before a row's name in a sentence */
} topics[TOPICS] = {
    [TOPIC_SCORE] = {"score", "The score", ""},
    [TOPIC_CALLS] = {"calls", "Calls by name", "calls of "},
    [TOPIC_FILE_CALLS] = {"file_calls", "Calls by file", "calls on "},
    [TOPIC_FILE_BYTES] = {"file_bytes", "Bytes by file", "bytes of "},
    [TOPIC_WAKEUPS] = {"wakeups", "Wake-ups", NULL},
    [TOPIC_PROFILE] = {"profile", "Shares of the profile", NULL},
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

static const char *status_of(const struct change *change, enum topic topic)
{
    if (topic != TOPIC_SCORE && !change->counts[BEFORE].total)
        return "new";
    if (topic != TOPIC_SCORE && !change->counts[AFTER].total)
        return "vanished";
    return change->weight ? "changed" : "same";
}

static int64_t difference_of(const struct change *change)
{
    return (int64_t)(change->counts[AFTER].total - change->counts[BEFORE].total);
}

static double percent_of(const struct change *change)
{
    return 100 * (double)difference_of(change) / (double)change->counts[BEFORE].total;
}

enum { SECTION, NAME, FIGURES, CHANGE = FIGURES + SIDES, PERCENT, STATUS, OVER, BUSIEST, SHARES };

static const struct column json_columns[] = {
    [SECTION] = {"section", NULL, CELL_TEXT, 0},
    [NAME] = {"name", NULL, CELL_PATH, 0},
    [FIGURES + BEFORE] = {"before", NULL, CELL_COUNT, 0},
    [FIGURES + AFTER] = {"after", NULL, CELL_COUNT, 0},
    [CHANGE] = {"change", NULL, CELL_SIGNED, 0},
    [PERCENT] = {"percent", NULL, CELL_PERCENT, 0},
    [STATUS] = {"status", NULL, CELL_TEXT, 0},
    [OVER] = {"over", NULL, CELL_FLAG, 0},
    [BUSIEST] = {"busiest", NULL, CELL_PATH, 0},
    [SHARES + BEFORE] = {"before_percent", NULL, CELL_PERCENT, 0},
    [SHARES + AFTER] = {"after_percent", NULL, CELL_PERCENT, 0},
};

static bool is_pattern(struct path_row *row)
{
    const struct change *change = path_row_figures(row);

    return change->files > 1 && !path_row_is(change->busiest, 0, row->path, row->path_size);
}

static void add_json_row(struct table *table, enum topic topic, struct path_row *row)
{
    const struct change *change = path_row_figures(row);
    struct cell *cells = table_add_row(table, 0, ROW_DATA);

    cell_set_text(&cells[SECTION], topics[topic].key);
    cell_set_bytes(&cells[NAME], change_name(row)->path, change_name(row)->path_size);
    for (unsigned side = 0; side < SIDES; side++) {
        cell_set_number(&cells[FIGURES + side], change->counts[side].total);
        if (topic == TOPIC_PROFILE)
            cell_set_real(&cells[SHARES + side], change->shares[side]);
    }
    cell_set_number(&cells[CHANGE], (uint64_t)difference_of(change));
    if (change->counts[BEFORE].total)
        cell_set_real(&cells[PERCENT], percent_of(change));
    cell_set_text(&cells[STATUS], status_of(change, topic));
    cell_set_number(&cells[OVER], change->over);
    if (is_pattern(row))
        cell_set_bytes(&cells[BUSIEST], change->busiest->path, change->busiest->path_size);
}

enum { TEXT_CHANGE = SIDES, TEXT_RATIO, TEXT_MARK, TEXT_NAME, TEXT_COLUMNS };

static const struct column text_columns[TEXT_COLUMNS] = {
    [BEFORE] = {NULL, "before", CELL_FORMATTED, 0},
    [AFTER] = {NULL, "after", CELL_FORMATTED, 0},
    [TEXT_CHANGE] = {NULL, "change", CELL_FORMATTED, 0},
    [TEXT_RATIO] = {NULL, "", CELL_FORMATTED, 0},
    [TEXT_MARK] = {NULL, "", CELL_TEXT, 0},
    [TEXT_NAME] = {NULL, "", CELL_PATH, 0},
};

static void set_amount(struct cell *cell, const char *sign, uint64_t amount, bool of_bytes)
{
    SCOPED_BUFFER text = {0};

    buffer_add_text(&text, sign);
    if (of_bytes)
        units_add_bytes(&text, amount);
    else
        buffer_add_unsigned(&text, amount);
    if (amount)
        cell_set_bytes(cell, text.data, text.size);
}

static void set_counts(struct cell *cells, const struct change *change)
{
    uint64_t before = change->counts[BEFORE].total;
    uint64_t after = change->counts[AFTER].total;
    SCOPED_BUFFER ratio = {0};

    set_amount(&cells[BEFORE], "", before, change->counts_bytes);
    set_amount(&cells[AFTER], "", after, change->counts_bytes);
    set_amount(&cells[TEXT_CHANGE], after > before ? "+" : "-",
               MAX(before, after) - MIN(before, after), change->counts_bytes);
    if (before && after / 2 >= before)
        buffer_add_format(&ratio, "x%.*f", after / 100 < before, (double)after / (double)before);
    else if (before && after != before)
        buffer_add_format(&ratio, "%+.1f%%", percent_of(change));
    cell_set_text(&cells[TEXT_RATIO], buffer_text(&ratio));
}

static void set_shares(struct cell *cells, const struct change *change)
{
    SCOPED_BUFFER text = {0};

    for (unsigned side = 0; side < SIDES; side++, text.size = 0) {
        units_add_percent(&text, change->shares[side]);
        if (change->counts[side].total)
            cell_set_bytes(&cells[side], text.data, text.size);
    }
    buffer_add_format(&text, "%+.1f", change->shares[AFTER] - change->shares[BEFORE]);
    cell_set_bytes(&cells[TEXT_CHANGE], text.data, text.size);
    cell_set_text(&cells[TEXT_RATIO], "points");
}

static void add_text_row(struct table *table, enum topic topic, struct path_row *row)
{
    const struct change *change = path_row_figures(row);
    struct cell *cells = table_add_row(table, table->section_count - 1, ROW_DATA);

    (topic == TOPIC_PROFILE ? set_shares : set_counts)(cells, change);
    if (topic != TOPIC_SCORE && (!change->counts[BEFORE].total || !change->counts[AFTER].total)) {
        cell_free(&cells[TEXT_RATIO]);
        cell_set_text(&cells[TEXT_RATIO], status_of(change, topic));
    }
    if (change->over)
        cell_set_text(&cells[TEXT_MARK], "over");
    cell_set_bytes(&cells[TEXT_NAME], change_name(row)->path, change_name(row)->path_size);
}

/* Those that have changed come first. */
static size_t count_changed(const struct path_table *rows, enum topic topic)
{
    size_t count = 0;

    for (; count < rows->count; count++) {
        const struct change *change = path_row_figures(rows->rows[count]);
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
    const struct path_table *rows = &comparison->changes.topics[topic];
    size_t listed =
        options->json || topic == TOPIC_SCORE ? rows->count : count_changed(rows, topic);
    size_t shown = topic == TOPIC_SCORE ? listed : ranking_shown(options, listed);
    size_t left_out = 0;

    table_add_section(table, topics[topic].title, NULL);
    for (size_t i = 0; i < rows->count; i++) {
        if (i < shown || ((const struct change *)path_row_figures(rows->rows[i]))->over)
            (options->json ? add_json_row : add_text_row)(table, topic, rows->rows[i]);
        else
            left_out += i < listed;
    }
    return left_out;
}

static void describe(struct buffer *out, enum topic topic, struct path_row *row)
{
    const struct change *change = path_row_figures(row);

    buffer_add_format(out, "%s%s went from %" PRIu64 " to %" PRIu64, topics[topic].subject,
                      change_name(row)->path, change->counts[BEFORE].total,
                      change->counts[AFTER].total);
    if (is_pattern(row))
        buffer_add_format(out, " (most: %s)", change->busiest->path);
}

/* The file that is responsible, if one stands out. */
static void add_headline(const struct changes *changes, struct sheet *sheet)
{
    for (enum topic topic = TOPIC_FILE_CALLS; topic <= TOPIC_FILE_BYTES; topic++) {
        const struct path_table *rows = &changes->topics[topic];
        SCOPED_BUFFER text = {0};

        if (!rows->count ||
            ((const struct change *)path_row_figures(rows->rows[0]))->weight < LEAST_GROWTH)
            continue;
        describe(&text, topic, rows->rows[0]);
        sheet_add_text(sheet, ITEM_LINE, "Largest change by file: %s.", buffer_text(&text));
        return;
    }
}

static void add_tables(const struct comparison *comparison, struct sheet *sheet)
{
    struct table *table =
        comparison->options->json
            ? sheet_add_table(sheet, "rows", json_columns, ARRAY_LENGTH(json_columns))
            : sheet_add_table(sheet, "rows", text_columns, TEXT_COLUMNS);
    SCOPED_BUFFER same = {0};
    size_t left_out = 0;

    for (enum topic topic = 0; topic < TOPICS; topic++) {
        const struct path_table *rows = &comparison->changes.topics[topic];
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
    add_headline(&comparison->changes, sheet);
    add_tables(comparison, sheet);
    if (model->start->engine == ENGINE_MIXED)
        sheet_add_text(sheet, ITEM_NOTE,
                       "the engines differ, and so does their share of the ticks.");
    if (!comparison->measures[BEFORE].sampled != !comparison->measures[AFTER].sampled)
        sheet_add_text(sheet, ITEM_NOTE, "only one of the recordings has a profile.");
    if (comparison->changes.too_many_files)
        sheet_add_text(sheet, ITEM_NOTE,
                       "files after the first %d are left out, and no file is judged.",
                       PATH_TABLE_MAX_ROWS);
    report_add_gaps(sheet, model);
}

static void compare_judge(void *state, struct buffer *complaints)
{
    static const enum topic order[] = {TOPIC_FILE_CALLS, TOPIC_FILE_BYTES, TOPIC_CALLS,
                                       TOPIC_SCORE};
    const struct comparison *comparison = state;

    for (size_t i = 0; i < ARRAY_LENGTH(order); i++) {
        const struct path_table *rows = &comparison->changes.topics[order[i]];

        for (size_t j = 0, told = 0; j < rows->count && told < MOST_COMPLAINTS; j++) {
            if (!((const struct change *)path_row_figures(rows->rows[j]))->over)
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
    .wants = scoring_wants,
    .create = compare_create,
    .destroy = compare_destroy,
    .observe = compare_observe,
    .fill = compare_fill,
    .judge = compare_judge,
};
