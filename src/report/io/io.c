/* --io: calls, bytes and time by file, socket and pipe. */
#include "base/array.h"
#include "base/clock.h"
#include "event/event.h"
#include "model/awaited.h"
#include "model/operation.h"
#include "model/peers.h"
#include "model/traffic.h"
#include "report/common/callers.h"
#include "report/common/ranking.h"
#include "report/common/report.h"

#include <stdlib.h>

enum { RECENT_FILES = 64, LONGEST_ENDPOINTS = 255 };

enum use { USE_READ, USE_WRITE, USE_SYNC, USE_MAP, USES };

enum io_order { BY_BYTES, BY_TIME, BY_CALLS, BY_ERRORS, IO_ORDERS };

struct usage {
    uint64_t calls; /* that succeeded */
    uint64_t bytes;
    uint64_t time_ns; /* of those that failed too */
};

struct io_file {
    struct usage uses[USES];
    uint64_t errors;
    char *endpoints; /* of a socket: the fullest that were seen, since a peer comes and goes */
    size_t endpoints_size;
    enum file_kind kind;
    enum io_order order; /* the report's, for weighing it */
};

struct io {
    enum io_order order;
    const struct report_options *options;
    struct owners owners;
    struct keyed_table files;
    struct callers callers;
    struct keyed_row *recent[RECENT_FILES]; /* by descriptor */
    struct buffer group;
    uint64_t calls;
    uint64_t fast_calls;
    uint64_t unmeasured_calls;
    bool saw_socket;
};

struct filling {
    const struct io *io;
    struct table *table;
    uint64_t elapsed_ns;
};

static uint32_t io_wants(const struct report_options *options)
{
    return WANT_CALLS | WANT_TRAFFIC | WANT_FILE_KINDS | WANT_PATHS | WANT_ENDPOINTS |
           callers_wants(options);
}

static void *io_create(const struct report_options *options, struct error *error)
{
    static const char *const keys[IO_ORDERS] = {"bytes", "time", "calls", "errors"};
    enum io_order order = BY_BYTES;

    while (options->sort && order < IO_ORDERS && strcasecmp(options->sort, keys[order]) != 0)
        order++;
    /* Any other key is the summary's. */
    if (order == IO_ORDERS && !options->chosen[REPORT_SUMMARY]) {
        error_set(error, "cannot sort --io by '%s'; the keys are bytes, time, calls and errors",
                  options->sort);
        return NULL;
    }
    struct io *io = memory_zeroed(1, sizeof *io);

    io->order = order % IO_ORDERS;
    io->options = io->callers.options = options;
    io->owners.grouping = options->grouping;
    io->files.figures_size = sizeof(struct io_file);
    return io;
}

static void io_destroy(void *state)
{
    struct io *io = state;

    for (size_t i = 0; i < io->files.count; i++)
        free(((struct io_file *)keyed_row_figures(io->files.rows[i]))->endpoints);
    keyed_table_free(&io->files);
    owners_free(&io->owners);
    callers_free(&io->callers);
    buffer_free(&io->group);
    free(io);
}

static struct io_file *find_file(struct io *io, uint32_t owner, int fd, struct file_facts facts)
{
    struct keyed_row **recent = &io->recent[(unsigned)fd % RECENT_FILES];

    if (!io->options->json && peers_name_group(&facts, &io->group)) {
        facts.path = facts.endpoints = io->group.data;
        facts.path_size = facts.endpoints_size = io->group.size;
    }
    if (!*recent || !keyed_row_is(*recent, owners_tag(owner, 0), facts.path, facts.path_size))
        *recent = keyed_table_get(&io->files, owners_tag(owner, 0), facts.path, facts.path_size);
    struct io_file *file = keyed_row_figures(*recent);

    if (*recent == io->files.other)
        return file;
    file->kind = facts.kind;
    if (facts.kind != FILE_SOCKET)
        return file;
    io->saw_socket = true;
    if (MIN(facts.endpoints_size, LONGEST_ENDPOINTS) > file->endpoints_size) {
        free(file->endpoints);
        file->endpoints_size = MIN(facts.endpoints_size, LONGEST_ENDPOINTS);
        file->endpoints = memory_copy_text(facts.endpoints, file->endpoints_size);
    }
    return file;
}

/* For the file that was just found. */
static void add_caller(struct io *io, const struct stack *stack, int fd, struct caller_share share)
{
    struct keyed_row *row = io->recent[(unsigned)fd % RECENT_FILES];
    const struct io_file *file = keyed_row_figures(row);

    callers_add(&io->callers, stack, file->endpoints ?: row->path,
                file->endpoints ? file->endpoints_size : row->path_size, share);
}

static void add_share(struct io *io, const struct observation *observation,
                      const struct transfer *end, enum use use, struct caller_share share)
{
    struct io_file *file = find_file(io, owners_find(&io->owners, observation->task), end->fd,
                                     report_file_of(EVENT_AS(event_call, observation->event), end));
    struct usage *usage = &file->uses[use];

    file->order = io->order;
    usage->calls += share.calls;
    usage->bytes += share.bytes;
    usage->time_ns += share.time_ns;
    file->errors += share.errors;
    if (io->options->stacks && observation->event->kind == EVENT_CALL)
        add_caller(io, observation->stack, end->fd, share);
}

static void add_ends(struct io *io, const struct observation *observation,
                     const struct traffic *traffic, bool syncs, bool counts)
{
    const struct event_call *call = EVENT_AS(event_call, observation->event);

    for (const struct transfer *end = traffic->ends; end < traffic->ends + traffic->count; end++)
        add_share(io, observation, end,
                  syncs          ? USE_SYNC
                  : end->outward ? USE_WRITE
                                 : USE_READ,
                  (struct caller_share){counts, event_call_errno(call) != 0, end->bytes,
                                        call->duration_ns / traffic->count});
}

static void add_operation(struct io *io, const struct observation *observation)
{
    const struct event_call *operation = EVENT_AS(event_call, observation->event);
    struct evidence evidence = evidence_of_call(operation);
    struct traffic traffic;

    if (operation->subcall == INTERFACE_MAPPING)
        add_share(io, observation, &(struct transfer){0}, USE_MAP,
                  (struct caller_share){1, 0, (uint64_t)operation->result, 0});
    operation_measure(operation, &evidence, &traffic);
    add_ends(io, observation, &traffic, operation_traits(operation) & OPERATION_SYNCS,
             operation->result >= 0);
}

static void add_call(struct io *io, const struct observation *observation)
{
    const struct event_call *call = EVENT_AS(event_call, observation->event);
    const struct call_row *row = observation->row;
    struct evidence evidence = evidence_of_call(call);
    struct traffic traffic;

    traffic_measure(call, row, &evidence, &traffic);
    bool counts = traffic.count || (event_call_succeeded(call) && traffic_syncs(row));

    if (!traffic.count)
        traffic_find_ends(call, row, &traffic);
    if (!traffic.count && !awaited_file(call, row, &evidence, traffic.ends))
        return;
    traffic.count = MAX(traffic.count, 1);
    add_ends(io, observation, &traffic, traffic_syncs(row), counts);
    io->calls++;
    io->fast_calls += (call->head.flags & CALL_FAST) != 0;
    io->unmeasured_calls += traffic.incomplete;
}

static void io_observe(void *state, const struct observation *observation)
{
    const struct event *event = observation->event;

    if (event->kind == EVENT_OPERATION && observation->selected)
        add_operation(state, observation);
    else if (event->kind == EVENT_CALL && observation->selected && observation->row &&
             event_call_errno(EVENT_AS(event_call, event)) != EBADF)
        add_call(state, observation);
}

static void name_file(struct cell *cell, struct keyed_row *row)
{
    const struct io_file *file = keyed_row_figures(row);

    if (file->endpoints)
        cell_set_bytes(cell, file->endpoints, file->endpoints_size);
    else
        cell_set_bytes(cell, row->path, row->path_size);
}

static uint64_t per_second(uint64_t bytes, uint64_t elapsed_ns)
{
    double rate = elapsed_ns ? (double)bytes * (double)SECOND / (double)elapsed_ns : 0;

    return (uint64_t)MIN(rate, 1e18);
}

static uint64_t weigh_usage(enum io_order order, struct usage usage, uint64_t errors)
{
    const uint64_t weights[IO_ORDERS] = {usage.bytes, usage.time_ns, usage.calls, errors};

    return MIN(weights[order], INT64_MAX / USES);
}

static uint64_t weigh_file(struct keyed_row *row)
{
    const struct io_file *file = keyed_row_figures(row);
    uint64_t weight = 0;

    for (enum use use = 0; use < USES; use++)
        weight += weigh_usage(file->order, file->uses[use], file->errors);
    return weight;
}

static const char *kind_name(enum file_kind kind)
{
    static const char *const names[] = {
        [FILE_SOCKET] = "socket",       [FILE_REGULAR] = "file",
        [FILE_DIRECTORY] = "directory", [FILE_PIPE] = "pipe",
        [FILE_BLOCK_DEVICE] = "device", [FILE_CHARACTER_DEVICE] = "device",
    };

    return (size_t)kind < ARRAY_LENGTH(names) && names[kind] ? names[kind] : "other";
}

/* A program gets one row for each file. */
static const struct column file_columns[] = {
    {"path", NULL, CELL_PATH, 0},
    {"kind", NULL, CELL_TEXT, 0},
    {"reads", NULL, CELL_COUNT, 0},
    {"writes", NULL, CELL_COUNT, 0},
    {"read_bytes", NULL, CELL_BYTES, 0},
    {"written_bytes", NULL, CELL_BYTES, 0},
    {"syncs", NULL, CELL_COUNT, 0},
    {"total_ns", NULL, CELL_DURATION, 0},
    {"read_ns", NULL, CELL_DURATION, 0},
    {"write_ns", NULL, CELL_DURATION, 0},
    {"sync_ns", NULL, CELL_DURATION, 0},
    {"errors", NULL, CELL_FAILURES, 0},
    {"bytes_per_second", NULL, CELL_BYTES, 0},
    {"mapped_bytes", NULL, CELL_BYTES, 0},
    OWNER_COLUMNS,
};

static void add_files(void *context, struct ranking ranking)
{
    const struct filling *filling = context;

    for (size_t i = 0; i < ranking_shown(filling->io->options, ranking.count); i++) {
        const struct io_file *file = keyed_row_figures(ranking.items[i].row);
        const struct usage *uses = file->uses;
        const uint64_t figures[] = {
            uses[USE_READ].calls,
            uses[USE_WRITE].calls,
            uses[USE_READ].bytes,
            uses[USE_WRITE].bytes,
            uses[USE_SYNC].calls,
            uses[USE_READ].time_ns + uses[USE_WRITE].time_ns + uses[USE_SYNC].time_ns,
            uses[USE_READ].time_ns,
            uses[USE_WRITE].time_ns,
            uses[USE_SYNC].time_ns,
            file->errors,
            per_second(uses[USE_READ].bytes + uses[USE_WRITE].bytes, filling->elapsed_ns),
            uses[USE_MAP].bytes,
        };
        struct cell *cell = table_add_row(filling->table, 0, ROW_DATA);

        name_file(cell++, ranking.items[i].row);
        cell_set_text(cell++, kind_name(file->kind));
        for (size_t j = 0; j < ARRAY_LENGTH(figures); j++)
            cell_set_number(cell++, figures[j]);
        owners_name_row(&filling->io->owners, ranking.owner, cell);
    }
}

/* A person gets a list for each use, which leaves half of the line to the path. */
enum { CALLS, BYTES, MEAN, TIME, RATE, PATH, COLUMNS };

static const struct column use_columns[COLUMNS] = {
    [CALLS] = {NULL, "calls", CELL_COUNT, 0},
    [BYTES] = {NULL, "bytes", CELL_BYTES, 0},
    [MEAN] = {NULL, "mean", CELL_BYTES, 0},
    [TIME] = {NULL, "time", CELL_DURATION, 0},
    [RATE] = {NULL, "bytes/s", CELL_BYTES, COLUMN_IS_RATE},
    [PATH] = {NULL, "file", CELL_PATH, 0},
};

static struct usage sum_uses(const struct ranked *items, size_t count, enum use use)
{
    struct usage sum = {0};

    for (size_t i = 0; i < count; i++) {
        const struct io_file *file = keyed_row_figures(items[i].row);

        sum.calls += file->uses[use].calls;
        sum.bytes += file->uses[use].bytes;
        sum.time_ns += file->uses[use].time_ns;
    }
    return sum;
}

/* Returns the cell for its name. */
static struct cell *add_usage(const struct filling *filling, enum row_kind kind, struct usage usage)
{
    struct cell *row = table_add_row(filling->table, filling->table->section_count - 1, kind);

    cell_set_number(&row[CALLS], usage.calls);
    cell_set_number(&row[BYTES], usage.bytes);
    cell_set_number(&row[MEAN], usage.calls ? usage.bytes / usage.calls : 0);
    cell_set_number(&row[TIME], usage.time_ns);
    cell_set_number(&row[RATE], per_second(usage.bytes, filling->elapsed_ns));
    return &row[PATH];
}

/* Puts the files that had this use first, and returns how many they are. */
static size_t rank_by_use(struct ranking ranking, enum use use)
{
    size_t count = 0;

    for (struct ranked *item = ranking.items; item < ranking.items + ranking.count; item++) {
        const struct io_file *file = keyed_row_figures(item->row);
        struct usage usage = file->uses[use];
        bool used = usage.calls || usage.time_ns;

        item->weight =
            used *
            (1 + weigh_usage(use == USE_SYNC && file->order == BY_BYTES ? BY_TIME : file->order,
                             usage, file->errors));
        count += used;
    }
    ranking_sort(ranking);
    return count;
}

static void add_uses(void *context, struct ranking ranking)
{
    static const char *const headings[USES] = {"reads", "writes", "syncs", "mapped"};
    const struct filling *filling = context;
    const struct ranked *items = ranking.items;
    SCOPED_BUFFER room = {0};
    const char *title = owners_title(&filling->io->owners, ranking.owner, &room);

    for (enum use use = 0; use < USES; use++) {
        size_t count = rank_by_use(ranking, use);
        size_t shown = ranking_shown(filling->io->options, count);

        if (count == 0)
            continue;
        table_add_section(filling->table, title, headings[use]);
        title = NULL;
        for (size_t i = 0; i < shown; i++)
            name_file(add_usage(filling, ROW_DATA, sum_uses(items + i, 1, use)), items[i].row);
        if (shown < count)
            ranking_name_rest(
                add_usage(filling, ROW_TOTAL, sum_uses(items + shown, count - shown, use)),
                count - shown);
        if (count > 1)
            cell_set_text(add_usage(filling, ROW_TOTAL, sum_uses(items, count, use)), "total");
    }
}

static void io_fill(void *state, const struct model *model, struct sheet *sheet)
{
    const struct io *io = state;
    struct filling filling = {io, NULL, model->time_ns};
    bool json = io->options->json;

    report_add_title(sheet, model, "I/O", true);
    filling.table = json ? sheet_add_table(sheet, "rows", file_columns, ARRAY_LENGTH(file_columns))
                         : sheet_add_table(sheet, "rows", use_columns, COLUMNS);
    ranking_visit(&io->files, weigh_file, json ? add_files : add_uses, &filling);
    callers_add_table(&io->callers, sheet, CALLERS_BY_FILE);
    if (io->files.count == 0)
        sheet_add_text(sheet, ITEM_LINE, "Nothing was read or written.");
    sheet_add_number(sheet, "elapsed_ns", "elapsed", CELL_DURATION, model->time_ns);
    report_add_tracing_cost(sheet, model, io->calls, io->fast_calls);
    if (io->saw_socket && !(model->start->wants & WANT_ENDPOINTS))
        sheet_add_text(sheet, ITEM_NOTE,
                       "the peers of sockets were not recorded; record with --io to have them.");
    if (io->unmeasured_calls)
        sheet_add_text(sheet, ITEM_NOTE, "the lengths of some messages could not be read.");
    keyed_table_add_note(&io->files, sheet);
    owners_add_note(&io->owners, sheet);
    report_add_gaps(sheet, model);
}

const struct report io_report = {
    .type = "io",
    .name = "Files",
    .option = "--io",
    .help = "bytes and time by file, socket and pipe",
    .tab = 2,
    .is_on_page = true,
    .takes = TAKES_FILTERS | TAKES_STACKS | TAKES_SORT | TAKES_ROWS | TAKES_GROUPING | TAKES_TIMES |
             TAKES_PATHS,
    .calls = "%io,poll,select",
    .unaffected_by = GAPS_IN_FUNCTIONS,
    .wants = io_wants,
    .create = io_create,
    .destroy = io_destroy,
    .observe = io_observe,
    .fill = io_fill,
};
