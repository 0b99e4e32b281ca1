/* --latency: for each call, how many took how long, by powers of two. */
#include "base/array.h"
#include "base/units.h"
#include "event/event.h"
#include "model/operation.h"
#include "report/common/log2_histogram.h"
#include "report/common/ranking.h"
#include "report/common/report.h"

#include <inttypes.h>
#include <stdlib.h>

/* A row's figures are the whole run's histogram and, only with --interval, that of this one. */
enum { WHOLE_RUN, LATELY };

struct latency {
    const struct report_options *options;
    struct owners owners;
    struct keyed_table histograms; /* by the call's name */
    struct keyed_row *recent[CALL_COUNT];
    uint64_t calls;
    uint64_t fast_calls;
    uint64_t partial_calls;
    bool has_operations;
};

struct filling {
    const struct latency *latency;
    struct sheet *sheet;
    struct table *table; /* of JSON */
};

static const unsigned percentiles[] = {50, 90, 99};

static uint32_t latency_wants(const struct report_options *options)
{
    (void)options;
    /* That brings the operations of io_submit and io_uring. */
    return WANT_CALLS | WANT_TRAFFIC;
}

static void *latency_create(const struct report_options *options, struct error *error)
{
    struct latency *latency = memory_zeroed(1, sizeof *latency);

    (void)error;
    latency->options = options;
    latency->owners.grouping = options->grouping;
    latency->histograms.figures_size =
        (options->at_intervals ? 2 : 1) * sizeof(struct log2_histogram);
    return latency;
}

static void empty(struct keyed_table *histograms, size_t which)
{
    for (size_t i = 0; i < histograms->count + (histograms->other != NULL); i++) {
        struct log2_histogram *pair =
            keyed_row_figures(i < histograms->count ? histograms->rows[i] : histograms->other);

        histogram_free(&pair[which].times);
        pair[which] = (struct log2_histogram){0};
    }
}

static void add_time(const struct latency *latency, struct log2_histogram *pair, uint64_t time_ns)
{
    log2_histogram_add(&pair[WHOLE_RUN], time_ns);
    if (latency->options->at_intervals)
        log2_histogram_add(&pair[LATELY], time_ns);
}

static void latency_destroy(void *state)
{
    struct latency *latency = state;

    empty(&latency->histograms, WHOLE_RUN);
    if (latency->options->at_intervals)
        empty(&latency->histograms, LATELY);
    keyed_table_free(&latency->histograms);
    owners_free(&latency->owners);
    free(latency);
}

static struct log2_histogram *find_histogram(struct latency *latency,
                                             const struct observation *observation)
{
    uint64_t tag = owners_tag(owners_find(&latency->owners, observation->task), 0);
    struct keyed_row *row = observation->row ? latency->recent[observation->row->id] : NULL;

    if (!row || row->tag != tag) {
        char room[CALL_NAME_SIZE];
        const char *name = call_name(EVENT_AS(event_call, observation->event), room);

        row = keyed_table_get(&latency->histograms, tag, name, strlen(name));
        if (observation->row)
            latency->recent[observation->row->id] = row;
    }
    return keyed_row_figures(row);
}

static void add_operation(struct latency *latency, const struct observation *observation)
{
    const struct event_call *operation = EVENT_AS(event_call, observation->event);
    uint64_t tag = owners_tag(owners_find(&latency->owners, observation->task), 0);
    SCOPED_BUFFER name = {0};

    if (!operation_was_submitted(operation) ||
        !(operation_traits(operation) & (OPERATION_READS | OPERATION_WRITES | OPERATION_SYNCS)))
        return;
    if (operation->head.flags & CALL_UNFINISHED) {
        latency->partial_calls++;
        return;
    }
    operation_add_name(&name, operation);
    add_time(latency,
             keyed_row_figures(keyed_table_get(&latency->histograms, tag, name.data, name.size)),
             operation->duration_ns);
    latency->has_operations = true;
}

static void latency_observe(void *state, const struct observation *observation)
{
    struct latency *latency = state;
    const struct event_call *call = EVENT_AS(event_call, observation->event);

    if (observation->event->kind == EVENT_OPERATION && observation->selected)
        add_operation(latency, observation);
    if (observation->event->kind != EVENT_CALL || !observation->selected)
        return;
    if (call->head.flags & (CALL_UNFINISHED | CALL_AT_ATTACH)) {
        latency->partial_calls += !observation->row || !(observation->row->traits & NEVER_RETURNS);
        return;
    }
    add_time(latency, find_histogram(latency, observation), call->duration_ns);
    latency->calls++;
    latency->fast_calls += (call->head.flags & CALL_FAST) != 0;
}

static uint64_t weigh_histogram(struct keyed_row *row)
{
    return ((const struct log2_histogram *)keyed_row_figures(row))->times.sum;
}

static const struct column call_columns[] = {
    {"name", NULL, CELL_TEXT, 0},
    {"buckets", NULL, CELL_BUCKETS, 0},
    {"calls", NULL, CELL_COUNT, 0},
    {"total_ns", NULL, CELL_DURATION, 0},
    {"p50_ns", NULL, CELL_DURATION, 0},
    {"p90_ns", NULL, CELL_DURATION, 0},
    {"p99_ns", NULL, CELL_DURATION, 0},
    {"max_ns", NULL, CELL_DURATION, 0},
    {"interval_calls", NULL, CELL_COUNT, 0},
    {"interval_buckets", NULL, CELL_BUCKETS, 0},
    {"interval_total_ns", NULL, CELL_DURATION, 0},
    OWNER_COLUMNS,
};

static void add_calls(void *context, struct ranking ranking)
{
    const struct filling *filling = context;

    for (size_t i = 0; i < ranking_shown(filling->latency->options, ranking.count); i++) {
        const struct log2_histogram *histogram = keyed_row_figures(ranking.items[i].row);
        struct cell *cell = table_add_row(filling->table, 0, ROW_DATA);

        cell_set_text(cell++, ranking.items[i].row->path);
        log2_histogram_set_buckets(histogram, cell++);
        cell_set_number(cell++, histogram->times.count);
        cell_set_number(cell++, histogram->times.sum);
        for (size_t j = 0; j < ARRAY_LENGTH(percentiles); j++)
            cell_set_number(cell++, histogram_percentile(&histogram->times, percentiles[j]));
        cell_set_number(cell++, histogram->times.greatest);
        if (filling->latency->options->at_intervals) {
            cell_set_number(&cell[0], histogram[LATELY].times.count);
            log2_histogram_set_buckets(&histogram[LATELY], &cell[1]);
            cell_set_number(&cell[2], histogram[LATELY].times.sum);
        }
        owners_name_row(&filling->latency->owners, ranking.owner, &cell[3]);
    }
}

static void add_section(struct table *table, struct keyed_row *row)
{
    const struct histogram *times = &((const struct log2_histogram *)keyed_row_figures(row))->times;
    SCOPED_BUFFER title = {0};

    buffer_add_format(&title, "%s: %" PRIu64 " call%s", row->path, times->count,
                      times->count == 1 ? "" : "s");
    for (size_t i = 0; times->count > 1 && i < ARRAY_LENGTH(percentiles); i++) {
        buffer_add_format(&title, ", p%u ", percentiles[i]);
        units_add_duration(&title, histogram_percentile(times, percentiles[i]));
    }
    buffer_add_text(&title, times->count > 1 ? ", max " : ", ");
    units_add_duration(&title, times->greatest);
    table_add_section(table, buffer_text(&title), NULL);
}

static void add_histograms(void *context, struct ranking ranking)
{
    const struct filling *filling = context;
    const struct latency *latency = filling->latency;
    struct sheet *sheet = filling->sheet;
    size_t shown = ranking_shown(latency->options, ranking.count);
    bool has_interval = latency->options->at_intervals;
    SCOPED_BUFFER room = {0};
    const char *title = owners_title(&latency->owners, ranking.owner, &room);

    if (title)
        sheet_add_text(sheet, ITEM_TITLE, "%s", title);
    struct table *table =
        log2_histogram_add_table(sheet, has_interval ? LOG2_OF_CALLS_AND_LATELY : LOG2_OF_CALLS);

    for (size_t i = 0; i < shown; i++) {
        const struct log2_histogram *pair = keyed_row_figures(ranking.items[i].row);

        add_section(table, ranking.items[i].row);
        log2_histogram_add_bars(&pair[WHOLE_RUN], has_interval ? &pair[LATELY] : NULL, table);
    }
    if (shown < ranking.count)
        sheet_add_text(sheet, ITEM_LINE, "(%zu more)", ranking.count - shown);
}

static void latency_fill(void *state, const struct model *model, struct sheet *sheet)
{
    struct latency *latency = state;
    struct filling filling = {latency, sheet, NULL};
    bool json = latency->options->json;

    report_add_title(sheet, model, "Latency", true);
    if (json)
        filling.table = sheet_add_table(sheet, "rows", call_columns, ARRAY_LENGTH(call_columns));
    ranking_visit(&latency->histograms, weigh_histogram, json ? add_calls : add_histograms,
                  &filling);
    if (latency->histograms.count == 0)
        sheet_add_text(sheet, ITEM_LINE, "No call was timed.");
    else
        sheet_add_text(sheet, ITEM_NOTE,
                       "this is the latency that the program saw, not the device's.");
    if (latency->has_operations)
        sheet_add_text(sheet, ITEM_NOTE,
                       "a queued operation is timed until its completion was found, which can take "
                       "twice as long.");
    report_add_tracing_cost(sheet, model, latency->calls, latency->fast_calls);
    if (latency->partial_calls)
        sheet_add_text(sheet, ITEM_NOTE,
                       "calls whose start or end was not seen are left out: %" PRIu64 ".",
                       latency->partial_calls);
    keyed_table_add_note(&latency->histograms, sheet);
    owners_add_note(&latency->owners, sheet);
    report_add_gaps(sheet, model);
    if (latency->options->at_intervals)
        empty(&latency->histograms, LATELY);
}

extern const struct report disks_report;

const struct report latency_report = {
    .type = "latency",
    .name = "Latency",
    .option = "--latency",
    .help = "histograms of the time of I/O calls, or of those of -t",
    .is_on_page = true,
    .takes = TAKES_FILTERS | TAKES_ROWS | TAKES_GROUPING | TAKES_TIMES,
    .calls = "%io",
    .calls_are_default = true,
    .on_machine = &disks_report,
    .wants = latency_wants,
    .create = latency_create,
    .destroy = latency_destroy,
    .observe = latency_observe,
    .fill = latency_fill,
};
