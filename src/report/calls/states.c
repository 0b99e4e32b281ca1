/* --states: where each thread's wall time went. */
#include "base/array.h"
#include "event/event.h"
#include "model/awaited.h"
#include "model/peers.h"
#include "report/calls/time_attribution.h"
#include "report/common/ranking.h"
#include "report/common/report.h"

#include <linux/major.h>
#include <stdlib.h>

enum state {
    STATE_RUNNING,
    STATE_QUEUED,
    STATE_HELD,
    STATE_OTHER_SLEEP, /* its row's path is the name of a call, or empty */
    STATE_READING,     /* this and the rest have a file */
    STATE_WRITING,
    STATE_READ_SLEEP,
    STATE_WRITE_SLEEP,
    STATES
};

/* A row's detail is its state, and above that 1 + its descriptor. */
enum { STATE_BITS = 3, DESCRIPTOR_LIMIT = (1 << 29) - 1, BAR_WIDTH = 10 };

/* A person is not shown the rows below this. */
#define LEAST_PERCENT 0.1

struct thread {
    uint64_t serial;
    uint64_t sampled_at;
    struct time_attribution attribution;
    UT_hash_handle hh;
};

struct states {
    const struct report_options *options;
    struct owners owners;
    struct keyed_table times;   /* of nanoseconds */
    struct keyed_table general; /* the same with no path, which can never be full */
    struct thread *threads;
    uint64_t held_ns; /* these two are of all threads */
    uint64_t running_ns;
    bool apportioned;
};

struct filling {
    const struct states *states;
    struct table *table;
};

static uint32_t states_wants(const struct report_options *options)
{
    (void)options;
    return WANT_ALL_CALLS | WANT_TRAFFIC | WANT_FILE_KINDS | WANT_PATHS | WANT_ENDPOINTS |
           WANT_SCHEDULE;
}

static void *states_create(const struct report_options *options, struct error *error)
{
    struct states *states = memory_zeroed(1, sizeof *states);

    (void)error;
    states->options = options;
    states->owners.grouping = options->grouping == GROUP_NONE ? GROUP_THREAD : options->grouping;
    states->times.figures_size = states->general.figures_size = sizeof(uint64_t);
    return states;
}

static void forget_thread(struct states *states, struct thread *thread)
{
    HASH_DEL(states->threads, thread);
    attribution_free(&thread->attribution);
    free(thread);
}

static void states_destroy(void *state)
{
    struct states *states = state;

    while (states->threads)
        forget_thread(states, states->threads);
    keyed_table_free(&states->times);
    keyed_table_free(&states->general);
    owners_free(&states->owners);
    free(states);
}

static uint64_t *general_time(struct states *states, uint32_t owner, enum state state)
{
    return keyed_row_figures(keyed_table_get(&states->general, owners_tag(owner, state), "", 0));
}

/* The table's own "other" would mix threads and states. */
static uint64_t *find_time(struct states *states, uint32_t owner, enum state state, int fd,
                           const char *path, size_t size)
{
    uint32_t place = fd >= 0 && fd < DESCRIPTOR_LIMIT ? (uint32_t)fd + 1 : 0;
    struct keyed_row *row =
        keyed_table_get(&states->times, owners_tag(owner, place << STATE_BITS | state), path, size);

    return row == states->times.other ? general_time(states, owner, state) : keyed_row_figures(row);
}

static enum sleepiness sleepiness_of(const struct file_facts *file)
{
    bool is_memory = file->kind == FILE_CHARACTER_DEVICE && file->device_major == MEM_MAJOR;

    return is_memory || file->kind == FILE_REGULAR || file->kind == FILE_BLOCK_DEVICE
               ? SLEEPS_SELDOM
               : SLEEPS_FOR_A_PEER;
}

static void add_transfer(struct states *states, struct time_attribution *attribution,
                         uint32_t owner, const struct event_call *call, const struct transfer *end,
                         uint64_t duration)
{
    struct evidence evidence = evidence_of_call(call);
    struct file_facts file;
    SCOPED_BUFFER group = {0};

    report_find_file(&evidence, end->fd, &file);
    if (!states->options->json && peers_name_group(&file, &group)) {
        file.endpoints = group.data;
        file.endpoints_size = group.size;
    }
    const char *name = file.endpoints_size ? file.endpoints : file.path;
    size_t size = file.endpoints_size ? file.endpoints_size : file.path_size;
    struct account account = {
        find_time(states, owner, end->outward ? STATE_WRITING : STATE_READING, end->fd, name, size),
        find_time(states, owner, end->outward ? STATE_WRITE_SLEEP : STATE_READ_SLEEP, end->fd, name,
                  size),
    };

    attribution_add(attribution, account, sleepiness_of(&file), duration);
}

static void add_call(struct states *states, struct thread *thread, uint32_t owner,
                     const struct event_call *call)
{
    const struct call_row *row = call_of_event(call);
    uint64_t end = MAX(call->head.time_ns, thread->sampled_at);
    uint64_t duration = MIN(call->duration_ns, end - thread->sampled_at);
    struct evidence evidence = evidence_of_call(call);
    struct traffic traffic;

    states->apportioned |= (call->head.flags & CALL_FAST) != 0;
    traffic_find_ends(call, row, &traffic);
    if (row && awaited_file(call, row, &evidence, traffic.ends))
        traffic.count = 1;
    for (unsigned i = 0; i < traffic.count; i++)
        add_transfer(states, &thread->attribution, owner, call, &traffic.ends[i],
                     duration / traffic.count);
    if (traffic.count || !row)
        return;
    struct account account = {
        NULL, find_time(states, owner, STATE_OTHER_SLEEP, -1, row->name, strlen(row->name))};

    attribution_add(&thread->attribution, account,
                    row->traits & WAITS ? SLEEPS_ON_PURPOSE : SLEEPS_SELDOM, duration);
}

static void add_sample(struct states *states, struct thread *thread, uint32_t owner,
                       struct event_schedule sample)
{
    states->held_ns += sample.held_ns;
    states->running_ns += sample.running_ns;
    attribution_settle(&thread->attribution, &sample);
    thread->sampled_at = sample.head.time_ns;
    *general_time(states, owner, STATE_RUNNING) += sample.running_ns;
    *general_time(states, owner, STATE_QUEUED) += sample.queued_ns;
    *general_time(states, owner, STATE_HELD) += sample.held_ns;
    *general_time(states, owner, STATE_OTHER_SLEEP) += sample.asleep_ns;
}

static void states_observe(void *state, const struct observation *observation)
{
    struct states *states = state;
    const struct event *event = observation->event;
    struct thread *thread;

    if (!observation->task)
        return;
    uint32_t owner = owners_find(&states->owners, observation->task);

    HASH_FIND(hh, states->threads, &event->task, sizeof event->task, thread);
    if (!thread) {
        thread = memory_zeroed(1, sizeof *thread);
        thread->serial = event->task;
        HASH_ADD(hh, states->threads, serial, sizeof thread->serial, thread);
    }
    if (event->kind == EVENT_CALL || event->kind == EVENT_PENDING)
        add_call(states, thread, owner, EVENT_AS(event_call, event));
    else if (event->kind == EVENT_SCHEDULE)
        add_sample(states, thread, owner, *EVENT_AS(event_schedule, event));
    else if (event->kind == EVENT_EXIT)
        forget_thread(states, thread);
}

enum { STATE, PERCENT, TIME, BAR, SHOWN_FD, PLACE, FD, PATH, CALL, OWNER };

static const struct column columns[] = {
    [STATE] = {"state", "state", CELL_TEXT, 0},
    [PERCENT] = {"percent", "share", CELL_PERCENT, 0},
    [TIME] = {"total_ns", "time", CELL_DURATION, 0},
    [BAR] = {NULL, "", CELL_TEXT, EXPENDABLE(1)},
    [SHOWN_FD] = {NULL, "fd", CELL_TEXT, 0},
    [PLACE] = {NULL, "file or call", CELL_PATH, 0},
    [FD] = {"fd", NULL, CELL_COUNT, 0},
    [PATH] = {"path", NULL, CELL_PATH, 0},
    [CALL] = {"call", NULL, CELL_TEXT, 0},
    [OWNER] = OWNER_COLUMNS,
};

static uint64_t weigh_time(struct keyed_row *row)
{
    return *(const uint64_t *)keyed_row_figures(row);
}

static struct cell *add_time(struct table *table, enum row_kind kind, uint64_t time, uint64_t total)
{
    struct cell *cells = table_add_row(table, table->section_count - 1, kind);

    cell_set_real(&cells[PERCENT], 100 * (double)time / (double)total);
    cell_set_number(&cells[TIME], time);
    return cells;
}

static void describe(struct cell *cells, const struct keyed_row *row)
{
    static const char *const names[STATES] = {
        "running", "waiting for CPU", "stopped by tracer", "other sleep",
        "reading", "writing",         "asleep on read",    "asleep on write",
    };
    enum state state = row->tag % STATES;
    uint32_t place = (uint32_t)row->tag >> STATE_BITS;
    SCOPED_BUFFER number = {0};

    cell_set_text(&cells[STATE], names[state]);
    cells[FD].state = cells[PATH].state = CELL_HOLDS_NULL;
    if (place) {
        buffer_add_unsigned(&number, place - 1);
        cell_set_text(&cells[SHOWN_FD], buffer_text(&number));
        cell_set_number(&cells[FD], place - 1);
    }
    if (row->path_size) {
        cell_set_bytes(&cells[PLACE], row->path, row->path_size);
        cell_set_bytes(&cells[state < STATE_READING ? CALL : PATH], row->path, row->path_size);
    } else if (state >= STATE_READING) {
        cell_set_text(&cells[PLACE], "other");
        cell_set_text(&cells[PATH], "other");
    }
}

static void add_states(void *context, struct ranking ranking)
{
    const struct filling *filling = context;
    const struct states *states = filling->states;
    const struct ranked *items = ranking.items;
    uint64_t total = 0;
    size_t count = 0;
    size_t shown = 0;
    SCOPED_BUFFER room = {0};

    while (count < ranking.count && items[count].weight)
        total += items[count++].weight;
    if (total == 0)
        return;
    uint64_t rest = total;

    table_add_section(filling->table, owners_title(&states->owners, ranking.owner, &room), NULL);
    for (; shown < ranking_shown(states->options, count); shown++) {
        double share = (double)items[shown].weight / (double)total;

        if (100 * share < LEAST_PERCENT && !states->options->json && !states->options->rows &&
            shown + 1 < count)
            break;
        struct cell *cells = add_time(filling->table, ROW_DATA, items[shown].weight, total);

        describe(cells, items[shown].row);
        report_set_bar(&cells[BAR], share, BAR_WIDTH);
        owners_name_row(&states->owners, ranking.owner, &cells[OWNER]);
        rest -= items[shown].weight;
    }
    if (shown < count)
        ranking_name_rest(&add_time(filling->table, ROW_TOTAL, rest, total)[STATE], count - shown);
    cell_set_text(&add_time(filling->table, ROW_TOTAL, total, total)[STATE], "total");
}

static void states_fill(void *state, const struct model *model, struct sheet *sheet)
{
    const struct states *states = state;
    struct keyed_table both = {.count = states->general.count + states->times.count};
    struct filling filling = {.states = states};

    both.rows = memory_zeroed(both.count + 1, sizeof(struct keyed_row *));
    for (size_t i = 0; i < both.count; i++)
        both.rows[i] = i < states->general.count ? states->general.rows[i]
                                                 : states->times.rows[i - states->general.count];
    report_add_title(sheet, model, "Thread states", true);
    filling.table = sheet_add_table(sheet, "rows", columns, ARRAY_LENGTH(columns));
    ranking_visit(&both, weigh_time, add_states, &filling);
    free(both.rows);
    if (filling.table->row_count == 0)
        sheet_add_text(sheet, ITEM_NOTE,
                       "no thread could be measured: /proc/PID/schedstat gave no times.");
    if (filling.table->row_count && states->apportioned)
        sheet_add_text(sheet, ITEM_NOTE,
                       "running and sleeping are measured; their split among calls is estimated.");
    if (states->held_ns > states->running_ns / 4 && states->held_ns > model->time_ns / 20)
        sheet_add_text(sheet, ITEM_NOTE,
                       "tracing is a large part of these times: each stop also takes CPU time.");
    keyed_table_add_note(&states->times, sheet);
    owners_add_note(&states->owners, sheet);
    report_add_gaps(sheet, model);
}

const struct report states_report = {
    .type = "states",
    .name = "States",
    .option = "--states",
    .help = "where each thread's time went: running, waiting, asleep",
    .takes = TAKES_ROWS | TAKES_GROUPING | TAKES_TIMES | TAKES_PATHS,
    .unaffected_by = GAPS_BESIDE_CALLS,
    .wants = states_wants,
    .create = states_create,
    .destroy = states_destroy,
    .observe = states_observe,
    .fill = states_fill,
};
