/* --cache: how much of what was read came from the page cache, and how much of it was dirtied. */
#include "base/array.h"
#include "event/event.h"
#include "model/operation.h"
#include "report/common/ranking.h"
#include "report/common/report.h"

#include <inttypes.h>
#include <stdlib.h>

struct cached_file {
    uint64_t read_bytes;
    uint64_t disk_bytes; /* with what was read ahead */
    uint64_t written_bytes;
    uint64_t dirtied_bytes;
};

struct cache {
    const struct report_options *options;
    struct owners owners;
    struct keyed_table files;
    uint64_t unmeasured_calls;
    uint64_t unmeasured_bytes; /* of queues and mapped files */
};

struct figures {
    struct cached_file file;
    uint64_t missed_bytes;
};

/* A row's figures. */
struct history {
    struct cached_file now;
    struct cached_file before; /* as this interval began */
};

struct filling {
    const struct cache *cache;
    struct table *table;
    struct figures total;
    struct figures lately;
};

enum {
    READ,
    HITS,
    MISSES,
    RATIO,
    DISK,
    DIRTIED,
    PATH,
    WRITTEN,
    NEW_READ,
    NEW_MISSES,
    NEW_DIRTIED,
    OWNER
};

static const struct column columns[] = {
    [READ] = {"read_bytes", "read", CELL_BYTES, 0},
    [HITS] = {"hit_bytes", "hits", CELL_BYTES, 0},
    [MISSES] = {"missed_bytes", "misses", CELL_BYTES, 0},
    [RATIO] = {"hit_percent", "ratio", CELL_PERCENT, 0},
    [DISK] = {"disk_bytes", "disk", CELL_BYTES, 0},
    [DIRTIED] = {"dirtied_bytes", "dirtied", CELL_BYTES, 0},
    [PATH] = {"path", "file", CELL_PATH, 0},
    [WRITTEN] = {"written_bytes", NULL, CELL_BYTES, 0},
    [NEW_READ] = {"interval_read_bytes", NULL, CELL_BYTES, 0},
    [NEW_MISSES] = {"interval_missed_bytes", NULL, CELL_BYTES, 0},
    [NEW_DIRTIED] = {"interval_dirtied_bytes", NULL, CELL_BYTES, 0},
    [OWNER] = OWNER_COLUMNS,
};

static uint32_t cache_wants(const struct report_options *options)
{
    (void)options;
    return WANT_CALLS | WANT_TRAFFIC | WANT_FILE_KINDS | WANT_PATHS | WANT_DISK;
}

static void *cache_create(const struct report_options *options, struct error *error)
{
    struct cache *cache = memory_zeroed(1, sizeof *cache);

    (void)error;
    cache->options = options;
    cache->owners.grouping = options->grouping;
    cache->files.figures_size = sizeof(struct history);
    return cache;
}

static void cache_destroy(void *state)
{
    struct cache *cache = state;

    keyed_table_free(&cache->files);
    owners_free(&cache->owners);
    free(cache);
}

/* The kernel does their reading at other times and in other threads, and keeps no count by file. */
static void add_operation(struct cache *cache, const struct event_call *operation)
{
    struct evidence evidence = evidence_of_call(operation);
    struct traffic traffic;

    if (operation->subcall == INTERFACE_MAPPING)
        cache->unmeasured_bytes += (uint64_t)operation->result;
    operation_measure(operation, &evidence, &traffic);
    for (const struct transfer *end = traffic.ends; end < traffic.ends + traffic.count; end++) {
        struct file_facts facts = report_file_of(operation, end);

        cache->unmeasured_bytes += traffic_is_cached(&facts) ? end->bytes : 0;
    }
}

static void cache_observe(void *state, const struct observation *observation)
{
    struct cache *cache = state;
    const struct event_call *call = EVENT_AS(event_call, observation->event);

    if (observation->event->kind == EVENT_OPERATION && observation->selected)
        add_operation(cache, call);
    if (observation->event->kind != EVENT_CALL || !observation->selected)
        return;
    struct evidence evidence = evidence_of_call(call);
    const struct chunk_disk *disk = (const void *)evidence_chunk(&evidence, CHUNK_DISK);
    struct traffic traffic;

    traffic_measure(call, observation->row, &evidence, &traffic);
    for (const struct transfer *end = traffic.ends; end < traffic.ends + traffic.count; end++) {
        struct file_facts facts;

        report_find_file(&evidence, end->fd, &facts);
        if (!traffic_is_cached(&facts))
            continue;
        if (!disk) {
            cache->unmeasured_calls++;
            return;
        }
        uint64_t tag = owners_tag(owners_find(&cache->owners, observation->task), 0);
        struct cached_file *file =
            keyed_row_figures(keyed_table_get(&cache->files, tag, facts.path, facts.path_size));

        if (end->outward) {
            file->written_bytes += end->bytes;
            file->dirtied_bytes += disk->dirtied_bytes;
        } else {
            file->read_bytes += end->bytes;
            file->disk_bytes += disk->read_bytes;
        }
    }
}

/* A read that fetches more than it returns has read ahead, and the reads that use those bytes fetch
 * nothing. So misses are told by file, and not by call. */
static void add_up(struct figures *sum, const struct ranked *items, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct cached_file *file = keyed_row_figures(items[i].row);

        sum->file.read_bytes += file->read_bytes;
        sum->file.disk_bytes += file->disk_bytes;
        sum->file.written_bytes += file->written_bytes;
        sum->file.dirtied_bytes += file->dirtied_bytes;
        sum->missed_bytes += MIN(file->disk_bytes, file->read_bytes);
    }
}

/* Ends the file's interval. */
static struct figures take_interval(struct history *history)
{
    struct cached_file now = history->now;
    struct cached_file before = history->before;
    uint64_t read_bytes = now.read_bytes - before.read_bytes;

    history->before = now;
    return (struct figures){
        {.read_bytes = read_bytes, .dirtied_bytes = now.dirtied_bytes - before.dirtied_bytes},
        MIN(read_bytes,
            MIN(now.disk_bytes, now.read_bytes) - MIN(before.disk_bytes, before.read_bytes))};
}

/* The row is null for a file that is not shown. */
static void add_interval(struct filling *filling, struct keyed_row *file, struct cell *row)
{
    struct figures lately = take_interval(keyed_row_figures(file));

    filling->lately.file.read_bytes += lately.file.read_bytes;
    filling->lately.file.dirtied_bytes += lately.file.dirtied_bytes;
    filling->lately.missed_bytes += lately.missed_bytes;
    if (!row || !filling->cache->options->at_intervals)
        return;
    cell_set_number(&row[NEW_READ], lately.file.read_bytes);
    cell_set_number(&row[NEW_MISSES], lately.missed_bytes);
    cell_set_number(&row[NEW_DIRTIED], lately.file.dirtied_bytes);
}

static void add_interval_totals(struct sheet *sheet, const struct figures *lately)
{
    uint64_t read_bytes = lately->file.read_bytes;
    uint64_t hits = read_bytes - lately->missed_bytes;

    sheet_add_number(sheet, "interval_read_bytes", "in this interval: read", CELL_BYTES,
                     read_bytes);
    sheet_add_number(sheet, "interval_hit_bytes", NULL, CELL_BYTES, hits);
    sheet_add_number(sheet, "interval_missed_bytes", "misses", CELL_BYTES, lately->missed_bytes);
    if (read_bytes)
        sheet_add_real(sheet, "interval_hit_percent", "ratio", CELL_PERCENT,
                       100 * (double)hits / (double)read_bytes);
    sheet_add_number(sheet, "interval_dirtied_bytes", "dirtied", CELL_BYTES,
                     lately->file.dirtied_bytes);
}

static struct cell *add_row(struct table *table, enum row_kind kind, const struct ranked *items,
                            size_t count)
{
    struct cell *row = table_add_row(table, table->section_count - 1, kind);
    struct figures sum = {0};

    add_up(&sum, items, count);
    uint64_t hits = sum.file.read_bytes - sum.missed_bytes;

    cell_set_number(&row[READ], sum.file.read_bytes);
    cell_set_number(&row[HITS], hits);
    cell_set_number(&row[MISSES], sum.missed_bytes);
    if (sum.file.read_bytes)
        cell_set_real(&row[RATIO], 100 * (double)hits / (double)sum.file.read_bytes);
    cell_set_number(&row[DISK], sum.file.disk_bytes);
    cell_set_number(&row[DIRTIED], sum.file.dirtied_bytes);
    cell_set_number(&row[WRITTEN], sum.file.written_bytes);
    return row;
}

/* What came from the disk goes before any amount of the rest. */
static uint64_t weigh_file(struct keyed_row *row)
{
    const uint64_t ceiling = UINT64_C(1) << 44;
    const struct cached_file *file = keyed_row_figures(row);

    return file->disk_bytes ? ceiling + file->disk_bytes
                            : MIN(file->read_bytes + file->dirtied_bytes, ceiling);
}

static void add_files(void *context, struct ranking ranking)
{
    struct filling *filling = context;
    struct table *table = filling->table;
    const struct ranked *items = ranking.items;
    size_t shown = ranking_shown(filling->cache->options, ranking.count);
    size_t rest = ranking.count - shown;
    SCOPED_BUFFER room = {0};

    table_add_section(table, owners_title(&filling->cache->owners, ranking.owner, &room), NULL);
    for (size_t i = 0; i < shown; i++) {
        struct cell *row = add_row(table, ROW_DATA, items + i, 1);

        cell_set_bytes(&row[PATH], items[i].row->path, items[i].row->path_size);
        owners_name_row(&filling->cache->owners, ranking.owner, &row[OWNER]);
        add_interval(filling, items[i].row, row);
    }
    for (size_t i = shown; i < ranking.count; i++)
        add_interval(filling, items[i].row, NULL);
    if (rest)
        ranking_name_rest(&add_row(table, ROW_TOTAL, items + shown, rest)[PATH], rest);
    if (ranking.count > 1)
        cell_set_text(&add_row(table, ROW_TOTAL, items, ranking.count)[PATH], "total");
    add_up(&filling->total, items, ranking.count);
}

static void cache_fill(void *state, const struct model *model, struct sheet *sheet)
{
    const struct cache *cache = state;
    struct filling filling = {.cache = cache};
    const struct figures *total = &filling.total;

    report_add_title(sheet, model, "Page cache use", false);
    filling.table = sheet_add_table(sheet, "rows", columns, ARRAY_LENGTH(columns));
    ranking_visit(&cache->files, weigh_file, add_files, &filling);
    if (cache->files.count == 0 && cache->unmeasured_calls == 0 && cache->unmeasured_bytes == 0)
        sheet_add_text(sheet, ITEM_LINE, "No file was read or written.");
    sheet_add_number(sheet, "read_bytes", NULL, CELL_BYTES, total->file.read_bytes);
    sheet_add_number(sheet, "hit_bytes", NULL, CELL_BYTES,
                     total->file.read_bytes - total->missed_bytes);
    sheet_add_number(sheet, "missed_bytes", NULL, CELL_BYTES, total->missed_bytes);
    sheet_add_number(sheet, "disk_bytes", NULL, CELL_BYTES, total->file.disk_bytes);
    sheet_add_number(sheet, "dirtied_bytes", NULL, CELL_BYTES, total->file.dirtied_bytes);
    sheet_add_number(sheet, "unmeasured_bytes", NULL, CELL_BYTES, cache->unmeasured_bytes);
    if (cache->options->at_intervals)
        add_interval_totals(sheet, &filling.lately);
    sheet_add_text(sheet, ITEM_NOTE, "bytes from the disk include what the kernel read ahead.");
    if (cache->unmeasured_bytes)
        sheet_add_text(sheet, ITEM_NOTE,
                       "%" PRIu64 " bytes of mapped files, io_submit or io_uring are left out: the "
                       "kernel does not say which came from the disk.",
                       cache->unmeasured_bytes);
    if (cache->unmeasured_calls)
        sheet_add_text(sheet, ITEM_NOTE,
                       "calls that /proc/PID/io could not measure are left out: %" PRIu64 ".",
                       cache->unmeasured_calls);
    keyed_table_add_note(&cache->files, sheet);
    owners_add_note(&cache->owners, sheet);
    report_add_gaps(sheet, model);
}

extern const struct report machine_cache_report;

const struct report cache_report = {
    .type = "cache",
    .name = "Cache",
    .option = "--cache",
    .help = "page-cache hits and misses, by file",
    .takes = TAKES_FILTERS | TAKES_ROWS | TAKES_GROUPING | TAKES_PATHS,
    .calls = "%io",
    .on_machine = &machine_cache_report,
    .wants = cache_wants,
    .create = cache_create,
    .destroy = cache_destroy,
    .observe = cache_observe,
    .fill = cache_fill,
};
