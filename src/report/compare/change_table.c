#include "report/compare/change_table.h"

#include "base/array.h"
#include "base/units.h"

static const char *const topic_keys[TOPICS] = {
    [TOPIC_SCORE] = "score",           [TOPIC_CALLS] = "calls",
    [TOPIC_FILE_CALLS] = "file_calls", [TOPIC_FILE_BYTES] = "file_bytes",
    [TOPIC_WAKEUPS] = "wakeups",       [TOPIC_PROFILE] = "profile",
};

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

static void add_json_row(struct table *table, enum topic topic, struct keyed_row *row)
{
    const struct change *change = keyed_row_figures(row);
    struct cell *cells = table_add_row(table, 0, ROW_DATA);

    cell_set_text(&cells[SECTION], topic_keys[topic]);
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
    if (change_is_pattern(row))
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

static void set_amount(struct cell *cell, const char *sign, uint64_t amount,
                       void (*add)(struct buffer *out, uint64_t amount))
{
    SCOPED_BUFFER text = {0};

    buffer_add_text(&text, sign);
    add(&text, amount);
    if (amount)
        cell_set_bytes(cell, text.data, text.size);
}

static void set_counts(struct cell *cells, const struct change *change, enum topic topic)
{
    void (*add)(struct buffer *, uint64_t) = topic_is_time(topic)   ? units_add_duration
                                             : change->counts_bytes ? units_add_bytes
                                                                    : buffer_add_unsigned;
    uint64_t before = change->counts[BEFORE].total;
    uint64_t after = change->counts[AFTER].total;
    SCOPED_BUFFER ratio = {0};

    set_amount(&cells[BEFORE], "", before, add);
    set_amount(&cells[AFTER], "", after, add);
    set_amount(&cells[TEXT_CHANGE], after > before ? "+" : "-",
               MAX(before, after) - MIN(before, after), add);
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

static void set_texts(struct cell *cells, enum topic topic, struct keyed_row *row)
{
    const struct change *change = keyed_row_figures(row);

    if (topic == TOPIC_PROFILE)
        set_shares(cells, change);
    else
        set_counts(cells, change, topic);
    if (topic != TOPIC_SCORE && (!change->counts[BEFORE].total || !change->counts[AFTER].total)) {
        cell_free(&cells[TEXT_RATIO]);
        cell_set_text(&cells[TEXT_RATIO], status_of(change, topic));
    }
    if (change->over)
        cell_set_text(&cells[TEXT_MARK], "over");
    cell_set_bytes(&cells[TEXT_NAME], change_name(row)->path, change_name(row)->path_size);
}

/* The page has the same texts, each after the number by which it sorts. */
enum { PAGE_NAME, PAGE_FIGURES, PAGE_MARK = PAGE_FIGURES + 2 * TEXT_MARK, PAGE_COLUMNS };

#define SORTED(key, heading)            \
    {NULL, NULL, CELL_RATE, 0},         \
    {                                   \
        key, heading, CELL_FORMATTED, 0 \
    }

static const struct column page_columns[PAGE_COLUMNS] = {
    {"name", "name", CELL_PATH, 0}, SORTED("before", "before"),
    SORTED("after", "after"),       SORTED("change", "change"),
    SORTED("ratio", "by"),          {"verdict", "verdict", CELL_TEXT, 0},
};

static void set_page_cells(struct cell *cells, enum topic topic, struct keyed_row *row)
{
    const struct change *change = keyed_row_figures(row);
    struct cell texts[TEXT_COLUMNS] = {0};
    double numbers[TEXT_MARK];

    set_texts(texts, topic, row);
    for (unsigned side = 0; side < SIDES; side++)
        numbers[side] =
            topic == TOPIC_PROFILE ? change->shares[side] : (double)change->counts[side].total;
    numbers[TEXT_CHANGE] = numbers[AFTER] - numbers[BEFORE];
    numbers[TEXT_RATIO] = change->counts[BEFORE].total  ? numbers[AFTER] / numbers[BEFORE]
                          : change->counts[AFTER].total ? (double)UINT64_MAX
                                                        : 1;
    for (size_t i = 0; i < TEXT_MARK; i++) {
        cell_set_real(&cells[PAGE_FIGURES + 2 * i], numbers[i]);
        cells[PAGE_FIGURES + 2 * i + 1] = texts[i];
    }
    cells[PAGE_NAME] = texts[TEXT_NAME];
    cells[PAGE_MARK] = texts[TEXT_MARK];
    if (change->worse && !change->over)
        cell_set_text(&cells[PAGE_MARK], "worse");
}

struct table *change_table_add(struct sheet *sheet, const struct report_options *options)
{
    if (options->on_page)
        return sheet_add_table(sheet, "rows", page_columns, PAGE_COLUMNS);
    return options->json ? sheet_add_table(sheet, "rows", json_columns, ARRAY_LENGTH(json_columns))
                         : sheet_add_table(sheet, "rows", text_columns, TEXT_COLUMNS);
}

void change_table_add_row(struct table *table, enum topic topic, struct keyed_row *row)
{
    if (table->columns == json_columns)
        add_json_row(table, topic, row);
    else
        (table->columns == page_columns ? set_page_cells : set_texts)(
            table_add_row(table, table->section_count - 1, ROW_DATA), topic, row);
}
