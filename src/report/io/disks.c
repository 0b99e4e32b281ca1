/* --all-cpus --latency: how long each block device took over its requests, and how long they
 * queued. */
#include "base/array.h"
#include "event/event.h"
#include "event/request.h"
#include "report/common/log2_histogram.h"
#include "report/common/ranking.h"
#include "report/common/report.h"

struct requests {
    struct log2_histogram service;
    struct histogram queue;
    uint64_t bytes;
    uint64_t errors;
};

struct disks {
    const struct report_options *options;
    struct owners owners;
    struct keyed_table rows; /* by the device's name; the tag has the owner and the operation */
};

struct filling {
    const struct disks *disks;
    struct table *table;
    size_t left_out;
};

enum {
    NAME,
    OPERATION,
    REQUESTS,
    ERRORS,
    BYTES,
    TOTAL,
    P50,
    P90,
    P99,
    LONGEST,
    QUEUE_TOTAL,
    QUEUE_P50,
    QUEUE_P99,
    BUCKETS,
    OWNER
};

static const struct column columns[] = {
    [NAME] = {"name", "device", CELL_TEXT, 0},
    [OPERATION] = {"operation", "op", CELL_TEXT, 0},
    [REQUESTS] = {"calls", "requests", CELL_COUNT, 0},
    [ERRORS] = {"errors", "errors", CELL_FAILURES, EXPENDABLE(1)},
    [BYTES] = {"bytes", "bytes", CELL_BYTES, EXPENDABLE(2)},
    [TOTAL] = {"total_ns", NULL, CELL_DURATION, 0},
    [P50] = {"p50_ns", "p50", CELL_DURATION, 0},
    [P90] = {"p90_ns", NULL, CELL_DURATION, 0},
    [P99] = {"p99_ns", "p99", CELL_DURATION, 0},
    [LONGEST] = {"max_ns", "max", CELL_DURATION, EXPENDABLE(3)},
    [QUEUE_TOTAL] = {"queue_total_ns", NULL, CELL_DURATION, 0},
    [QUEUE_P50] = {"queue_p50_ns", "queue p50", CELL_DURATION, 0},
    [QUEUE_P99] = {"queue_p99_ns", "p99", CELL_DURATION, 0},
    [BUCKETS] = {"buckets", NULL, CELL_BUCKETS, 0},
    [OWNER] = OWNER_COLUMNS,
};

static const char *operation_of(const struct keyed_row *row)
{
    return disk_operation_name((uint32_t)row->tag);
}

static uint32_t disks_wants(const struct report_options *options)
{
    (void)options;
    return WANT_REQUESTS;
}

static void *disks_create(const struct report_options *options, struct error *error)
{
    struct disks *disks = memory_zeroed(1, sizeof *disks);

    (void)error;
    disks->options = options;
    disks->owners.grouping = options->grouping;
    disks->rows.figures_size = sizeof(struct requests);
    return disks;
}

static void free_row(struct keyed_row *row)
{
    histogram_free(&((struct requests *)keyed_row_figures(row))->service.times);
    histogram_free(&((struct requests *)keyed_row_figures(row))->queue);
}

static void disks_destroy(void *state)
{
    struct disks *disks = state;

    keyed_table_release(&disks->rows, free_row);
    owners_free(&disks->owners);
    free(disks);
}

static void disks_observe(void *state, const struct observation *observation)
{
    struct disks *disks = state;
    const struct event_request *event = EVENT_AS(event_request, observation->event);

    if (observation->event->kind != EVENT_REQUEST)
        return;
    struct requests *requests = keyed_row_figures(keyed_table_get(
        &disks->rows, owners_tag(owners_find(&disks->owners, observation->task), event->operation),
        event->device, strnlen(event->device, sizeof event->device)));

    log2_histogram_add(&requests->service, event->duration_ns);
    histogram_add(&requests->queue, event->queued_ns);
    requests->bytes += event->bytes;
    requests->errors += event->error != 0;
}

static uint64_t weigh(struct keyed_row *row)
{
    const struct requests *requests = keyed_row_figures(row);

    return requests->service.times.sum + requests->queue.sum;
}

static void set_cells(struct cell *cells, struct keyed_row *row)
{
    const struct requests *requests = keyed_row_figures(row);
    const struct histogram *times = &requests->service.times;

    cell_set_text(&cells[NAME], row->path);
    cell_set_text(&cells[OPERATION], operation_of(row));
    cell_set_number(&cells[REQUESTS], times->count);
    cell_set_number(&cells[ERRORS], requests->errors);
    cell_set_number(&cells[BYTES], requests->bytes);
    cell_set_number(&cells[TOTAL], times->sum);
    cell_set_number(&cells[P50], histogram_percentile(times, 50));
    cell_set_number(&cells[P90], histogram_percentile(times, 90));
    cell_set_number(&cells[P99], histogram_percentile(times, 99));
    cell_set_number(&cells[LONGEST], times->greatest);
    cell_set_number(&cells[QUEUE_TOTAL], requests->queue.sum);
    cell_set_number(&cells[QUEUE_P50], histogram_percentile(&requests->queue, 50));
    cell_set_number(&cells[QUEUE_P99], histogram_percentile(&requests->queue, 99));
    log2_histogram_set_buckets(&requests->service, &cells[BUCKETS]);
}

static void add_rows(void *context, struct ranking ranking)
{
    struct filling *filling = context;
    const struct owners *owners = &filling->disks->owners;
    size_t shown = ranking_shown(filling->disks->options, ranking.count);
    SCOPED_BUFFER room = {0};
    size_t section =
        table_add_section(filling->table, owners_title(owners, ranking.owner, &room), NULL);

    for (size_t i = 0; i < shown; i++) {
        struct cell *cells = table_add_row(filling->table, section, ROW_DATA);

        set_cells(cells, ranking.items[i].row);
        owners_name_row(owners, ranking.owner, &cells[OWNER]);
    }
    filling->left_out += ranking.count - shown;
}

static void add_histograms(void *context, struct ranking ranking)
{
    const struct filling *filling = context;
    SCOPED_BUFFER room = {0};
    const char *owner = owners_title(&filling->disks->owners, ranking.owner, &room);

    for (size_t i = 0; i < ranking_shown(filling->disks->options, ranking.count); i++) {
        struct keyed_row *row = ranking.items[i].row;
        SCOPED_BUFFER title = {0};

        buffer_add_format(&title, "%s%s%s %s", owner ?: "", owner ? ": " : "", row->path,
                          operation_of(row));
        table_add_section(filling->table, buffer_text(&title), NULL);
        log2_histogram_add_bars(&((struct requests *)keyed_row_figures(row))->service, NULL,
                                filling->table);
    }
}

static void disks_fill(void *state, const struct model *model, struct sheet *sheet)
{
    const struct disks *disks = state;
    struct filling filling = {.disks = disks};

    report_add_title(sheet, model, "Disk latency", false);
    filling.table = sheet_add_table(sheet, "rows", columns, ARRAY_LENGTH(columns));
    ranking_visit(&disks->rows, weigh, add_rows, &filling);
    report_add_rows_left_out(sheet, filling.left_out);
    if (!disks->rows.count) {
        sheet_add_text(sheet, ITEM_LINE, "No device completed a request.");
    } else if (!disks->options->json) {
        filling.table = log2_histogram_add_table(sheet, LOG2_OF_REQUESTS);
        ranking_visit(&disks->rows, weigh, add_histograms, &filling);
    }
    report_add_elapsed(sheet, model);
    owners_add_note(&disks->owners, sheet);
    report_add_gaps(sheet, model);
}

const struct report disks_report = {
    .type = "latency",
    .name = "Disks",
    .takes = TAKES_ROWS | TAKES_GROUPING | TAKES_TIMES,
    .calls = "none",
    .unaffected_by = GAPS_IN_MACHINE_CALLS,
    .is_by_interval = report_is_of_machine,
    .wants = disks_wants,
    .create = disks_create,
    .destroy = disks_destroy,
    .observe = disks_observe,
    .fill = disks_fill,
};
