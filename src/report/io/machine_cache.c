/* --all-cpus --cache: the hits and misses of the machine's page cache, and its size. */
#include "base/array.h"
#include "base/units.h"
#include "event/event.h"
#include "report/common/report.h"

struct machine_cache {
    const struct report_options *options;
    struct event_pages sum;
    bool has_reading; /* a replay's interval may be too short to hold one */
};

enum { TIME, READ, HITS, MISSES, RATIO, DISK, DIRTIED, SIZE, COLUMNS };

static const struct column columns[COLUMNS] = {
    [TIME] = {"elapsed_ns", "time", CELL_DURATION, 0},
    [READ] = {"read_bytes", "read", CELL_BYTES, 0},
    [HITS] = {"hit_bytes", "hits", CELL_BYTES, 0},
    [MISSES] = {"missed_bytes", "misses", CELL_BYTES, 0},
    [RATIO] = {"hit_percent", "ratio", CELL_PERCENT, 0},
    [DISK] = {"disk_bytes", "disk", CELL_BYTES, 0},
    [DIRTIED] = {"dirtied_bytes", "dirtied", CELL_BYTES, 0},
    [SIZE] = {"cached_bytes", "cached", CELL_BYTES, 0},
};

static uint32_t machine_cache_wants(const struct report_options *options)
{
    (void)options;
    return WANT_PAGES;
}

static void *machine_cache_create(const struct report_options *options, struct error *error)
{
    struct machine_cache *cache = memory_zeroed(1, sizeof *cache);

    (void)error;
    cache->options = options;
    return cache;
}

static void machine_cache_observe(void *state, const struct observation *observation)
{
    struct machine_cache *cache = state;
    struct event_pages *sum = &cache->sum;
    const struct event_pages *event = EVENT_AS(event_pages, observation->event);

    if (observation->event->kind != EVENT_PAGES)
        return;
    cache->has_reading = true;
    sum->head.flags |= event->head.flags;
    sum->hit_bytes += event->hit_bytes;
    sum->missed_bytes += event->missed_bytes;
    sum->disk_bytes += event->disk_bytes;
    sum->dirtied_bytes += event->dirtied_bytes;
    sum->cached_bytes = event->cached_bytes;
}

static void set_cells(struct cell *cells, const struct machine_cache *cache, uint64_t time_ns)
{
    const struct event_pages *sum = &cache->sum;
    uint64_t read_bytes = sum->hit_bytes + sum->missed_bytes;

    cell_set_number(&cells[TIME], time_ns);
    if (!cache->has_reading)
        return;
    cell_set_number(&cells[READ], read_bytes);
    cell_set_number(&cells[HITS], sum->hit_bytes);
    cell_set_number(&cells[MISSES], sum->missed_bytes);
    if (read_bytes)
        cell_set_real(&cells[RATIO], 100 * (double)sum->hit_bytes / (double)read_bytes);
    cell_set_number(&cells[DISK], sum->disk_bytes);
    cell_set_number(&cells[DIRTIED], sum->dirtied_bytes);
    cell_set_number(&cells[SIZE], sum->cached_bytes);
}

/* A table's columns would change their widths from one line to the next. Null cells give the
 * heading. */
static void add_line(struct sheet *sheet, const struct cell *cells)
{
    SCOPED_BUFFER line = {0};

    for (size_t i = 0; i < COLUMNS; i++) {
        SCOPED_BUFFER text = {0};

        if (!cells || cells[i].state == CELL_UNSET)
            buffer_add_text(&text, cells ? "-" : columns[i].heading);
        else if (i == RATIO)
            units_add_percent(&text, cells[i].real);
        else
            (i == TIME ? units_add_duration : units_add_bytes)(&text, cells[i].number);
        buffer_add_format(&line, "%*s", i == TIME ? 6 : 9, buffer_text(&text));
    }
    sheet_add_text(sheet, ITEM_LINE, "%s", buffer_text(&line));
}

/* The totals are where the per-process report has them. */
static void add_facts(struct sheet *sheet, const struct cell *cells)
{
    for (size_t i = READ; i < COLUMNS; i++) {
        if (cells[i].state == CELL_UNSET)
            continue;
        if (i == RATIO)
            sheet_add_real(sheet, columns[i].key, NULL, columns[i].type, cells[i].real);
        else
            sheet_add_number(sheet, columns[i].key, NULL, columns[i].type, cells[i].number);
    }
}

static void machine_cache_fill(void *state, const struct model *model, struct sheet *sheet)
{
    const struct machine_cache *cache = state;
    const bool *chosen = cache->options->chosen;
    bool is_alone = !chosen[REPORT_SUMMARY] && !chosen[REPORT_LATENCY] && !chosen[REPORT_FUNCS] &&
                    !chosen[REPORT_PROFILE] && !chosen[REPORT_COUNTERS];
    struct cell line[COLUMNS] = {0};

    if (sheet->is_interval && !cache->options->json) {
        set_cells(line, cache, sheet->start_ns + model->time_ns);
        if (!sheet->start_ns || !is_alone)
            add_line(sheet, NULL);
        add_line(sheet, line);
        report_add_gaps(sheet, model);
        return;
    }
    report_add_title(sheet, model, "Page cache use", false);
    struct cell *cells =
        table_add_row(sheet_add_table(sheet, "rows", columns, COLUMNS), 0, ROW_DATA);

    set_cells(cells, cache, model->time_ns);
    add_facts(sheet, cells);
    if (cache->options->json)
        report_add_elapsed(sheet, model);
    sheet_add_text(sheet, ITEM_NOTE, "%s",
                   cache->sum.head.flags & PAGES_FROM_FTRACE
                       ? "this kernel has no tracepoint for hits. They are a thread's calls of "
                         "folio_mark_accessed from read, less the pages that it added to the "
                         "cache. Mapped files are left out."
                       : "hits are the pages of a file that were read or mapped, as the filemap "
                         "tracepoints tell, less those that were added to the cache for it.");
    sheet_add_text(sheet, ITEM_NOTE,
                   "bytes from the disk include reading ahead, and file systems' own blocks.");
    report_add_gaps(sheet, model);
}

const struct report machine_cache_report = {
    .type = "cache",
    .name = "Cache",
    .calls = "none",
    .unaffected_by = GAPS_IN_MACHINE_CALLS,
    .is_by_interval = report_is_of_machine,
    .is_a_line = true,
    .wants = machine_cache_wants,
    .create = machine_cache_create,
    .destroy = free,
    .observe = machine_cache_observe,
    .fill = machine_cache_fill,
};
