/* --failures: failed calls by path and error, each with its cause. */
#include "abi/names.h"
#include "base/array.h"
#include "report/common/call_table.h"
#include "report/common/ranking.h"
#include "report/common/report.h"
#include "report/diagnose/deaths.h"
#include "report/diagnose/holdings.h"
#include "report/diagnose/searches.h"

#include <inttypes.h>

enum {
    COLUMN_ERRNO,
    COLUMN_CALLS,
    COLUMN_CALL,
    COLUMN_ACTOR,
    COLUMN_PATH = COLUMN_ACTOR + 3,
    COLUMN_CAUSE,
    COLUMN_REMARK,
    COLUMN_COUNT
};

struct failures {
    const struct report_options *options;
    struct column columns[COLUMN_COUNT];
    struct failure_log log;
    struct holdings holdings;
    struct deaths deaths;
    uint64_t good_exits;
    struct buffer leak; /* the words for the first that was behind an EMFILE */
};

/* A row as it is shown. */
struct line {
    struct failure failure;
    const struct search *search; /* that was in vain, if the path is only the name that it sought */
    bool lost_library;           /* likewise */
    bool is_part_of_search;
};

/* What one sheet is made from. */
struct lines {
    const struct failure_log *log;
    struct keyed_table searches;
    struct keyed_table rows;
    struct keyed_table
        directory_lists; /* those that were named: the row of the first to have each */
    uint64_t ended_well; /* the calls that only text folds */
    size_t most_directories;
    bool has_folded;
};

static uint32_t failures_wants(const struct report_options *options)
{
    (void)options;
    return WANT_CALLS | WANT_ARGUMENTS | WANT_PATHS | WANT_DIRECTORIES | WANT_CAUSES;
}

static void *failures_create(const struct report_options *options, struct error *error)
{
    static const struct column columns[COLUMN_COUNT] = {
        [COLUMN_CALLS] = {"calls", "calls", CELL_COUNT, 0},
        [COLUMN_ERRNO] = {"errno", "error", CELL_TEXT, 0},
        [COLUMN_CALL] = {"call", "call", CELL_TEXT, EXPENDABLE(1)},
        [COLUMN_PATH] = {"path", "path", CELL_PATH, 0},
        [COLUMN_CAUSE] = {"cause", NULL, CELL_TEXT, 0},
        [COLUMN_REMARK] = {NULL, "cause", CELL_REMARK, 0},
    };
    struct failures *failures = memory_zeroed(1, sizeof *failures);

    (void)error;
    failures->options = options;
    memcpy(failures->columns, columns, sizeof columns);
    actor_set_columns(options->grouping, &failures->columns[COLUMN_ACTOR]);
    failure_log_init(&failures->log, options);
    failures->holdings.kinds = holdings_can_be_followed(options) ? 1U << HOLDING_DESCRIPTOR : 0;
    return failures;
}

static void failures_destroy(void *state)
{
    struct failures *failures = state;

    failure_log_free(&failures->log);
    deaths_free(&failures->deaths);
    holdings_free(&failures->holdings);
    buffer_free(&failures->leak);
    free(failures);
}

static void failures_observe(void *state, const struct observation *observation)
{
    struct failures *failures = state;
    struct descriptor_leak leak;

    if (observation->event->kind == EVENT_CALL && observation->selected)
        failure_log_add(&failures->log, observation);
    if (observation->event->kind == EVENT_EXIT) {
        const struct event_exit *end = EVENT_AS(event_exit, observation->event);

        failure_log_note_exit(&failures->log, end);
        failures->good_exits +=
            end->head.flags & EXIT_SUPERSEDED || (!end->head.flags && !end->status);
    }
    deaths_observe(&failures->deaths, observation);
    holdings_observe(&failures->holdings, observation);
    if (!failures->leak.size && holdings_explain_failure(&failures->holdings, observation, &leak))
        buffer_add_format(&failures->leak,
                          "%s seems to leak descriptors: at its EMFILE it had opened %" PRIu64
                          " and not closed them, %" PRIu64 " %s %s. --leaks shows the code.",
                          observation->task->process->name, leak.count, leak.site_count,
                          leak.site->path ? "on" : "by", leak.site->path ?: leak.site->call->name);
}

static void add_line(struct keyed_table *lines, struct keyed_row *row, uint64_t calls,
                     struct line kind)
{
    const char *path = kind.lost_library || kind.search ? basename(row->path) : row->path;
    size_t size = row->path_size - (size_t)(path - row->path);
    struct line *line = keyed_row_figures(keyed_table_get(lines, row->tag, path, size));

    kind.failure = *(struct failure *)keyed_row_figures(row);
    kind.failure.calls = calls + line->failure.calls;
    kind.failure.latest_ns = MAX(kind.failure.latest_ns, line->failure.latest_ns);
    kind.failure.was_last |= line->failure.was_last;
    *line = kind;
}

static uint64_t calls_of(struct keyed_row *row)
{
    return ((const struct failure *)keyed_row_figures(row))->calls;
}

/* What a failing program met last comes first, and the latest of those, since a parent often fails
 * only because its child did. A search weighs as one call, however many directories it tries. */
static uint64_t weight_of(struct keyed_row *row)
{
    const struct line *line = keyed_row_figures(row);

    if (line->failure.was_last)
        return UINT64_C(1) << 63 | line->failure.latest_ns;
    return line->search ? MAX(line->failure.calls / line->search->misses.count, 1)
                        : line->failure.calls;
}

static void gather_miss(struct lines *lines, struct keyed_row *row, uint64_t calls, bool folds)
{
    enum miss_kind kind = searches_judge(&lines->searches, lines->log, row);

    if (folds && kind == MISS_ENDED_WELL)
        lines->ended_well += calls;
    else if (folds && kind == MISS_IN_VAIN)
        add_line(&lines->rows, row, calls,
                 (struct line){.search = searches_find(&lines->searches, row)});
    else
        add_line(&lines->rows, row, calls, (struct line){.is_part_of_search = kind != MISS_ALONE});
}

static void gather_lines(struct lines *lines, bool folds)
{
    const struct failure_log *log = lines->log;

    lines->searches = searches_gather(log);
    for (size_t i = 0; i < log->searches.count; i++) {
        const struct library_search *library = keyed_row_figures(log->searches.rows[i]);

        if (!library->misses)
            continue;
        if (folds && searches_judge(&lines->searches, log, library->first) == MISS_ENDED_WELL)
            lines->ended_well += library->misses;
        else
            add_line(&lines->rows, library->first, library->misses,
                     (struct line){.lost_library = library->wandered,
                                   .search = library->wandered
                                                 ? searches_find(&lines->searches, library->first)
                                                 : NULL});
    }
    for (size_t i = 0; i < log->failures.count; i++)
        if (calls_of(log->failures.rows[i]))
            gather_miss(lines, log->failures.rows[i], calls_of(log->failures.rows[i]), folds);
    keyed_table_sort(&lines->rows, folds ? weight_of : calls_of);
}

static void add_row(struct table *table, const struct failure *failure, const char *path,
                    const char *cause, bool obvious)
{
    struct cell *row = table_add_row(table, 0, ROW_DATA);
    char room[PART_NAME_SIZE];

    cell_set_number(&row[COLUMN_CALLS], failure->calls);
    if (failure->error)
        cell_set_text(&row[COLUMN_ERRNO], call_table_errno_name(failure->error, room));
    else
        cell_set_null(&row[COLUMN_ERRNO]);
    if (failure->call)
        cell_set_text(&row[COLUMN_CALL], failure->call);
    actor_set_cells(&failure->actor, &row[COLUMN_ACTOR]);
    cell_set_text(&row[COLUMN_PATH], path);
    cell_set_text(&row[COLUMN_CAUSE], cause);
    if (!obvious)
        cell_set_text(&row[COLUMN_REMARK], cause);
}

/* One PATH serves many searches, and is spelt out once. */
static void add_search_words(struct lines *lines, struct keyed_row *row, struct buffer *out)
{
    const struct line *line = keyed_row_figures(row);
    size_t count = line->search->misses.count;
    SCOPED_BUFFER all = {0};

    search_add_directories(line->search, SIZE_MAX, &all);
    struct keyed_row *list = keyed_table_get(&lines->directory_lists, 0, all.data, all.size);
    struct keyed_row **first = keyed_row_figures(list);

    buffer_add_text(out, line->lost_library ? "this library was not found in " : "not found in ");
    if (*first && list != lines->directory_lists.other && lines->most_directories != SIZE_MAX) {
        buffer_add_format(out, "the same %zu directories as %s", count, (*first)->path);
        return;
    }
    *first = row;
    lines->has_folded |= count > lines->most_directories;
    search_add_directories(line->search, lines->most_directories, out);
}

static void add_line_row(struct table *table, struct lines *lines, struct keyed_row *row)
{
    const struct line *line = keyed_row_figures(row);
    const struct failure *failure = &line->failure;
    const struct cause_words *cause = failure_log_cause(lines->log, failure->error, row->path);
    bool obvious = false;
    SCOPED_BUFFER words = {0};

    if (line->search) {
        add_search_words(lines, row, &words);
    } else if (line->lost_library) {
        buffer_add_text(&words, "this library was sought in several directories, and not found");
    } else if (cause) {
        /* Each directory of a search has some name like the one that was sought. */
        buffer_add(&words, cause->text.data,
                   line->is_part_of_search ? cause->guess_at : cause->text.size);
        obvious = cause->obvious || line->is_part_of_search;
    } else {
        buffer_add_text(&words, errno_description(failure->error) ?: "Unknown error");
        obvious = failure->error == ENOENT;
    }
    add_row(table, failure, row->path, buffer_text(&words), obvious);
}

static void add_folded_rows(struct table *table, struct lines *lines, size_t most)
{
    const struct failure_log *log = lines->log;

    if (log->detours + lines->ended_well && table->row_count < most)
        add_row(table, &(struct failure){.calls = log->detours + lines->ended_well},
                lines->ended_well ? "(searches that ended well)"
                                  : "(searches that found the file elsewhere)",
                "a search path, such as PATH", true);
    if (log->probes && table->row_count < most)
        add_row(table, &(struct failure){.error = ENOENT, .calls = log->probes},
                "(loader and locale probing)", "the usual search for libraries and translations",
                true);
    lines->has_folded |= lines->ended_well != 0;
}

/* The paths behind the rows in parentheses, and behind a library that was not found. */
static void add_tried(struct sheet *sheet, const struct failure_log *log)
{
    static const struct column columns[] = {
        {"errno", "error", CELL_TEXT, 0},
        {"calls", "calls", CELL_COUNT, 0},
        {"call", "call", CELL_TEXT, 0},
        {"path", "tried in those searches", CELL_PATH, 0},
    };
    struct table *table = sheet_add_table(sheet, "tried", columns, ARRAY_LENGTH(columns));
    char room[PART_NAME_SIZE];

    for (size_t i = 0; i < log->failures.count; i++) {
        const struct failure *failure = keyed_row_figures(log->failures.rows[i]);

        if (failure->attempts == failure->calls)
            continue;
        struct cell *row = table_add_row(table, 0, ROW_DATA);

        cell_set_text(&row[0], call_table_errno_name(failure->error, room));
        cell_set_number(&row[1], failure->attempts - failure->calls);
        cell_set_text(&row[2], failure->call);
        cell_set_text(&row[3], log->failures.rows[i]->path);
    }
}

static void add_routine(struct sheet *sheet, const struct failure_log *log)
{
    static const struct column columns[] = {
        {"errno", "routine", CELL_TEXT, 0},
        {"calls", "calls", CELL_COUNT, 0},
    };
    struct table *table = sheet_add_table(sheet, "routine", columns, ARRAY_LENGTH(columns));
    char room[PART_NAME_SIZE];

    table->sideways = true;
    for (int error = 1; error <= ERRNO_MAX; error++) {
        if (!log->routine[error])
            continue;
        struct cell *row = table_add_row(table, 0, ROW_DATA);

        cell_set_text(&row[0], call_table_errno_name(error, room));
        cell_set_number(&row[1], log->routine[error]);
    }
}

static uint64_t time_of(struct keyed_row *row)
{
    return ((const struct failure *)keyed_row_figures(row))->latest_ns;
}

/* What a program met last is often why it stopped, so those get the last third of a list that is
 * cut. */
static void keep_latest(struct keyed_table *lines, size_t shown)
{
    struct keyed_table rest = *lines;
    size_t frequent = shown - (shown + 2) / 3;

    if (shown == lines->count)
        return;
    rest.rows += frequent;
    rest.count -= frequent;
    keyed_table_sort(&rest, time_of);
}

static void failures_fill(void *state, const struct model *model, struct sheet *sheet)
{
    enum { MOST_DIRECTORIES = 16 };
    struct failures *failures = state;
    const struct failure_log *log = &failures->log;
    const struct report_options *options = failures->options;
    struct lines lines = {
        .log = log,
        .rows.figures_size = sizeof(struct line),
        .directory_lists.figures_size = sizeof(struct keyed_row *),
        .most_directories = report_folds(options) ? MOST_DIRECTORIES : SIZE_MAX,
    };

    gather_lines(&lines, report_folds(options));
    size_t shown = ranking_shown(options, lines.rows.count);
    uint64_t others = (log->failures.other ? calls_of(log->failures.other) : 0) +
                      (lines.rows.other ? calls_of(lines.rows.other) : 0);

    report_add_title(
        sheet, model,
        failures->deaths.by_name.count ? "Fatal signals and failed calls" : "Failed calls", false);
    if (shown && failures->good_exits == model->tasks_seen)
        sheet_add_text(sheet, ITEM_LINE, "Every process exited with 0, so these may be harmless.");
    deaths_add_table(&failures->deaths, options, sheet);
    struct table *table = sheet_add_table(sheet, "rows", failures->columns, COLUMN_COUNT);

    keep_latest(&lines.rows, shown);
    for (size_t i = 0; i < shown; i++)
        add_line_row(table, &lines, lines.rows.rows[i]);
    if (others)
        add_row(table, &(struct failure){.calls = others}, "other", "too many paths to tell apart",
                true);
    add_folded_rows(table, &lines, options->rows ?: SIZE_MAX);
    if (log->total == 0)
        sheet_add_text(sheet, ITEM_LINE, "No %scall failed.",
                       options->calls_chosen || options->calls_sifted ? "selected " : "");
    report_add_rows_left_out(sheet, lines.rows.count - shown);
    if (lines.has_folded)
        sheet_add_text(sheet, ITEM_LINE, "(--rows all shows each path that was tried)");
    if (options->json || (options->as_text && options->rows == ROWS_ALL))
        add_tried(sheet, log);
    add_routine(sheet, log);
    sheet_add_number(sheet, "errors", "errors", CELL_COUNT, log->total);
    sheet_add_number(sheet, "probes", NULL, CELL_COUNT, log->probes);
    sheet_add_number(sheet, "elapsed_ns", "elapsed", CELL_DURATION, model->time_ns);
    if (failures->leak.size)
        sheet_add_text(sheet, ITEM_NOTE, "%.*s", (int)failures->leak.size, failures->leak.data);
    if (shown && !(model->start->wants & WANT_CAUSES))
        sheet_add_text(sheet, ITEM_NOTE, "the causes of failures were not recorded.");
    keyed_table_add_note(&log->failures, sheet);
    report_add_gaps(sheet, model);
    searches_free(&lines.searches);
    keyed_table_free(&lines.rows);
    keyed_table_free(&lines.directory_lists);
}

const struct report failures_report = {
    .type = "failures",
    .name = "Failures",
    .option = "--failures",
    .help = "failed calls by path, each with its cause",
    .is_on_page = true,
    .takes = TAKES_FILTERS | TAKES_ROWS | TAKES_GROUPING | TAKES_PATHS,
    .unaffected_by = GAPS_IN_BYTES | GAPS_IN_FUNCTIONS,
    .wants = failures_wants,
    .create = failures_create,
    .destroy = failures_destroy,
    .observe = failures_observe,
    .fill = failures_fill,
};
