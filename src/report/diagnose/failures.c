/* --failures: failed calls by path and error, each with its cause. */
#include "abi/names.h"
#include "base/array.h"
#include "report/common/call_table.h"
#include "report/common/ranking.h"
#include "report/common/report.h"
#include "report/diagnose/failure_log.h"
#include "report/diagnose/holdings.h"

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
    struct buffer leak; /* the words for the first that was behind an EMFILE */
};

/* A row as it is shown. */
struct line {
    struct failure failure;
    bool lost_library; /* the path is its name */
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
    holdings_observe(&failures->holdings, observation);
    if (!failures->leak.size && holdings_explain_failure(&failures->holdings, observation, &leak))
        buffer_add_format(&failures->leak,
                          "%s seems to leak descriptors: at its EMFILE it had opened %" PRIu64
                          " and not closed them, %" PRIu64 " %s %s. --leaks shows the code.",
                          observation->task->process->name, leak.count, leak.site_count,
                          leak.site->path ? "on" : "by", leak.site->path ?: leak.site->call->name);
}

static void add_line(struct keyed_table *lines, struct keyed_row *row, uint64_t calls,
                     bool lost_library)
{
    const char *path = lost_library ? basename(row->path) : row->path;
    size_t size = row->path_size - (size_t)(path - row->path);
    struct line *line = keyed_row_figures(keyed_table_get(lines, row->tag, path, size));

    uint64_t latest_ns = line->failure.latest_ns;

    calls += line->failure.calls;
    *line = (struct line){*(struct failure *)keyed_row_figures(row), lost_library};
    line->failure.calls = calls;
    line->failure.latest_ns = MAX(line->failure.latest_ns, latest_ns);
}

static uint64_t calls_of(struct keyed_row *row)
{
    return ((const struct failure *)keyed_row_figures(row))->calls;
}

static struct keyed_table gather_lines(const struct failure_log *log)
{
    struct keyed_table lines = {.figures_size = sizeof(struct line)};

    for (size_t i = 0; i < log->searches.count; i++) {
        const struct library_search *search = keyed_row_figures(log->searches.rows[i]);

        if (search->misses)
            add_line(&lines, search->first, search->misses, search->wandered);
    }
    for (size_t i = 0; i < log->failures.count; i++)
        if (calls_of(log->failures.rows[i]))
            add_line(&lines, log->failures.rows[i], calls_of(log->failures.rows[i]), false);
    keyed_table_sort(&lines, calls_of);
    return lines;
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

static void add_line_row(struct table *table, const struct failure_log *log, struct keyed_row *row)
{
    const struct line *line = keyed_row_figures(row);
    const struct failure *failure = &line->failure;
    const struct cause_words *cause = failure_log_cause(log, failure->error, row->path);

    if (line->lost_library)
        add_row(table, failure, row->path,
                "this library was sought in several directories, and not found", false);
    else if (cause)
        add_row(table, failure, row->path, cause->text.data, cause->obvious);
    else
        add_row(table, failure, row->path, errno_description(failure->error) ?: "Unknown error",
                failure->error == ENOENT);
}

static void add_folded_rows(struct table *table, const struct failure_log *log, size_t most)
{
    if (log->detours && table->row_count < most)
        add_row(table, &(struct failure){.calls = log->detours},
                "(searches that found the file elsewhere)", "a search path, such as PATH", true);
    if (log->probes && table->row_count < most)
        add_row(table, &(struct failure){.error = ENOENT, .calls = log->probes},
                "(loader and locale probing)", "the usual search for libraries and translations",
                true);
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
    const struct failures *failures = state;
    const struct failure_log *log = &failures->log;
    const struct report_options *options = failures->options;
    struct keyed_table lines = gather_lines(log);
    size_t shown = ranking_shown(options, lines.count);
    uint64_t others = (log->failures.other ? calls_of(log->failures.other) : 0) +
                      (lines.other ? calls_of(lines.other) : 0);

    report_add_title(sheet, model, "Failed calls", false);
    struct table *table = sheet_add_table(sheet, "rows", failures->columns, COLUMN_COUNT);

    keep_latest(&lines, shown);
    for (size_t i = 0; i < shown; i++)
        add_line_row(table, log, lines.rows[i]);
    if (others)
        add_row(table, &(struct failure){.calls = others}, "other", "too many paths to tell apart",
                true);
    add_folded_rows(table, log, options->rows ?: SIZE_MAX);
    if (log->total == 0)
        sheet_add_text(sheet, ITEM_LINE, "No call failed.");
    report_add_rows_left_out(sheet, lines.count - shown);
    add_routine(sheet, log);
    sheet_add_number(sheet, "errors", "errors", CELL_COUNT, log->total);
    sheet_add_number(sheet, "probes", NULL, CELL_COUNT, log->probes);
    sheet_add_number(sheet, "elapsed_ns", "elapsed", CELL_DURATION, model->time_ns);
    if (failures->leak.size)
        sheet_add_text(sheet, ITEM_NOTE, "%.*s", (int)failures->leak.size, failures->leak.data);
    if (!(model->start->wants & WANT_CAUSES))
        sheet_add_text(sheet, ITEM_NOTE, "the causes of failures were not recorded.");
    keyed_table_add_note(&log->failures, sheet);
    report_add_gaps(sheet, model);
    keyed_table_free(&lines);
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
