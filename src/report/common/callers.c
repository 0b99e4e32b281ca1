#include "report/common/callers.h"

#include "base/array.h"
#include "report/common/ranking.h"
#include "report/common/report.h"
#include "table/stack_text.h"

enum { CALLS, ERRORS, BYTES, TIME, NAME, CALLER, PATH, OBJECT, COLUMNS };

struct site {
    const struct frame *frame;
    struct caller_share share;
};

void callers_free(struct callers *callers)
{
    keyed_table_free(&callers->sites);
}

static void add_share(struct keyed_row *row, const struct frame *frame, struct caller_share share)
{
    struct site *site = keyed_row_figures(row);

    site->frame = frame;
    site->share.calls += share.calls;
    site->share.errors += share.errors;
    site->share.bytes += share.bytes;
    site->share.time_ns += share.time_ns;
}

void callers_add_frame(struct callers *callers, const struct frame *frame, const char *subject,
                       size_t subject_size, struct caller_share share)
{
    callers->stackless += frame ? 0 : share.calls;
    callers->sites.figures_size = sizeof(struct site);
    add_share(keyed_table_get(&callers->sites, frame ? frame->id : 0, subject, subject_size), frame,
              share);
}

/* The sites that have one label share a row, whose path is "LABEL\0OBJECT\0SUBJECT" and whose tag
 * is where the subject starts. */
static void merge_sites(const struct callers *callers, struct keyed_table *merged)
{
    SCOPED_BUFFER key = {0};

    for (size_t i = 0; i < callers->sites.count; i++) {
        struct keyed_row *row = callers->sites.rows[i];
        const struct site *site = keyed_row_figures(row);

        key.size = 0;
        if (site->frame)
            frame_add_caller(site->frame, callers->options->stacks == STACKS_LINES, &key);
        else
            buffer_add_text(&key, "unknown");
        buffer_add_format(&key, "%c%s%c", '\0', site->frame ? site->frame->object : "", '\0');
        buffer_add(&key, row->path, row->path_size);
        add_share(keyed_table_get(merged, key.size - row->path_size, key.data, key.size),
                  site->frame, site->share);
    }
}

static uint64_t calls_of(struct keyed_row *row)
{
    return ((const struct site *)keyed_row_figures(row))->share.calls;
}

static uint64_t bytes_of(struct keyed_row *row)
{
    return ((const struct site *)keyed_row_figures(row))->share.bytes;
}

static void add_row(struct table *table, struct keyed_row *row)
{
    const struct site *site = keyed_row_figures(row);
    struct cell *cells = table_add_row(table, 0, ROW_DATA);

    cell_set_number(&cells[CALLS], site->share.calls);
    cell_set_number(&cells[ERRORS], site->share.errors);
    cell_set_number(&cells[BYTES], site->share.bytes);
    cell_set_number(&cells[TIME], site->share.time_ns);
    cell_set_text(&cells[CALLER], row->path);
    cell_set_bytes(&cells[NAME], row->path + row->tag, row->path_size - row->tag);
    cell_set_bytes(&cells[PATH], row->path + row->tag, row->path_size - row->tag);
    cell_set_text(&cells[OBJECT], site->frame ? site->frame->object : "");
}

void callers_add_table(const struct callers *callers, struct sheet *sheet,
                       enum caller_layout layout)
{
    static const struct column columns[][COLUMNS] = {
        [CALLERS_BY_CALL] = {{"calls", "calls", CELL_COUNT, 0},
                             {"errors", "errors", CELL_FAILURES, 0},
                             {NULL, NULL, CELL_BYTES, 0},
                             {"total_ns", "time", CELL_DURATION, 0},
                             {"name", "call", CELL_TEXT, 0},
                             {"caller", "caller", CELL_PATH, 0},
                             {NULL, NULL, CELL_PATH, 0},
                             {"object", NULL, CELL_PATH, 0}},
        [CALLERS_BY_FILE] = {{"calls", "calls", CELL_COUNT, 0},
                             {"errors", NULL, CELL_FAILURES, 0},
                             {"bytes", "bytes", CELL_BYTES, 0},
                             {"total_ns", "time", CELL_DURATION, 0},
                             {NULL, NULL, CELL_TEXT, 0},
                             {"caller", "caller", CELL_PATH, 0},
                             {"path", "file", CELL_PATH, 0},
                             {"object", NULL, CELL_PATH, 0}},
        [CALLERS_BY_FUNCTION] = {[CALLS] = {"calls", "calls", CELL_COUNT, 0},
                                 [NAME] = {"symbol", "function", CELL_PATH, 0},
                                 [CALLER] = {"caller", "caller", CELL_PATH, 0},
                                 [OBJECT] = {"object", NULL, CELL_PATH, 0}},
        [CALLERS_BY_TIMED_FUNCTION] = {[CALLS] = {"calls", "calls", CELL_COUNT, 0},
                                       [TIME] = {"total_ns", "total", CELL_DURATION, 0},
                                       [NAME] = {"symbol", "function", CELL_PATH, 0},
                                       [CALLER] = {"caller", "caller", CELL_PATH, 0},
                                       [OBJECT] = {"object", NULL, CELL_PATH, 0}},
    };
    struct keyed_table merged = {.figures_size = sizeof(struct site)};

    if (!callers->options->stacks)
        return;
    merge_sites(callers, &merged);
    keyed_table_sort(&merged, layout == CALLERS_BY_FILE ? bytes_of : calls_of);
    struct table *table = sheet_add_table(sheet, "callers", columns[layout], COLUMNS);
    size_t shown = ranking_shown(callers->options, merged.count);

    for (size_t i = 0; i < shown; i++)
        add_row(table, merged.rows[i]);
    report_add_rows_left_out(sheet, merged.count - shown);
    /* The execve that starts a command never has one. */
    if (callers->stackless >
        (layout == CALLERS_BY_CALL ? MAX(callers->options->recording_count, 1) : 0))
        sheet_add_text(sheet, ITEM_NOTE, "calls by 'unknown' have no stack%s.",
                       callers->options->recording_count ? "; record with -k to give each one"
                                                         : "");
    if (callers->sites.other || merged.other)
        sheet_add_text(sheet, ITEM_NOTE, "to save memory, later callers are left out.");
    keyed_table_free(&merged);
}
