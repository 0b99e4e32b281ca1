#include "report/locks/lock_holds.h"

#include "base/array.h"
#include "event/event.h"
#include "model/locking.h"
#include "report/common/ranking.h"
#include "report/common/report.h"

#include <inttypes.h>

enum { MOST_LOCKS = 16384, MOST_HOLDERS = 64, FEWEST_STOPS_TO_NOTE = 100 };

enum {
    ACQUIRED,
    FREE,
    HELD,
    MEAN,
    LONGEST,
    KIND,
    NAME,
    HOLDER,
    ADDRESS,
    CONTENDED,
    FAILED,
    HOLDS,
    OWNER
};

struct holder {
    const struct frame *caller;
    uint64_t time_ns;
};

/* The figures of a row, whose path is the lock's name, a NUL, and what else tells locks apart. */
struct held_lock {
    enum hold_kind kind;
    uint64_t address;
    uint64_t acquisitions;
    uint64_t uncontended;
    uint64_t contended;
    uint64_t failures;
    uint64_t holds;
    uint64_t held_ns;
    uint64_t longest_ns;
    VECTOR(struct holder) holders;
};

/* A mutex has one holder in its process. The other kinds may have one in each thread. */
struct hold_key {
    uint64_t scope;
    uint64_t address;
    uint64_t kind;
};

struct open_hold {
    struct hold_key key;
    struct held_lock *lock;
    const struct frame *caller;
    uint64_t task;
    uint64_t since;
    uint64_t depth;
    UT_hash_handle hh;
};

struct filling {
    const struct lock_holds *holds;
    struct table *table;
    size_t left_out;
};

static const struct column columns[] = {
    {"acquisitions", "acquired", CELL_COUNT, 0},
    {"uncontended", "at once", CELL_COUNT, 0},
    {"held_ns", "held", CELL_DURATION, 0},
    {"mean_ns", "mean", CELL_DURATION, EXPENDABLE(2)},
    {"max_ns", "longest", CELL_DURATION, EXPENDABLE(1)},
    {"kind", "kind", CELL_TEXT, EXPENDABLE(3)},
    {"lock", "lock", CELL_PATH, 0},
    {"holder", "most by", CELL_PATH, 0},
    {"address", NULL, CELL_COUNT, 0},
    {"contended", NULL, CELL_COUNT, 0},
    {"failures", NULL, CELL_COUNT, 0},
    {"holds", NULL, CELL_COUNT, 0},
    OWNER_COLUMNS,
};

void lock_holds_prepare(struct lock_holds *holds, const struct report_options *options)
{
    holds->options = options;
    holds->owners.grouping = options->grouping;
    holds->locks.figures_size = sizeof(struct held_lock);
}

static void drop(struct lock_holds *holds, struct open_hold *open)
{
    HASH_DEL(holds->open, open); // NOLINT(clang-analyzer-unix.Malloc)
    free(open);
}

void lock_holds_free(struct lock_holds *holds)
{
    while (holds->open)
        drop(holds, holds->open); // NOLINT(clang-analyzer-unix.Malloc)
    for (size_t i = 0; i < holds->locks.count; i++)
        vector_free(&((struct held_lock *)keyed_row_figures(holds->locks.rows[i]))->holders);
    keyed_table_free(&holds->locks);
    owners_free(&holds->owners);
    buffer_free(&holds->key);
}

static struct held_lock *find_lock(struct lock_holds *holds, const struct observation *observation)
{
    const struct event_hold *event = EVENT_AS(event_hold, observation->event);
    const struct frame *place = stacks_find_frame(&observation->model->stacks, event->frame);
    uint64_t identity[] = {observation->task->process->serial, event->address};
    uint64_t tag = owners_tag(owners_find(&holds->owners, observation->task), event->kind);
    struct buffer *key = &holds->key;

    key->size = 0;
    buffer_add_text(key, place ? place->symbol : "");
    if (!key->size)
        buffer_add_format(key, "%#" PRIx64, event->address);
    else if (place && place->symbol_offset)
        buffer_add_format(key, "+%#" PRIx64, place->symbol_offset);
    buffer_add_char(key, '\0');
    buffer_add(key, identity, sizeof identity);
    struct keyed_row *row = holds->locks.count < MOST_LOCKS
                                ? keyed_table_get(&holds->locks, tag, key->data, key->size)
                                : keyed_table_find(&holds->locks, tag, key->data, key->size);

    return row && row != holds->locks.other ? keyed_row_figures(row) : NULL;
}

static bool is_same_function(const struct frame *one, const struct frame *other)
{
    return one == other ||
           (one && other && *one->symbol && strcmp(one->symbol, other->symbol) == 0);
}

static void credit(struct held_lock *lock, const struct frame *caller, uint64_t time_ns)
{
    struct holder *holders = lock->holders.items;
    size_t count = lock->holders.count;

    for (size_t i = 0; i < count; i++) {
        if (is_same_function(holders[i].caller, caller)) {
            holders[i].time_ns += time_ns;
            return;
        }
    }
    if (count < MOST_HOLDERS)
        vector_add(&lock->holders, (struct holder){caller, time_ns});
}

static void release(struct lock_holds *holds, struct open_hold *open, uint64_t now)
{
    if (!open || --open->depth)
        return;
    uint64_t time_ns = now - MIN(open->since, now);

    open->lock->holds++;
    open->lock->held_ns += time_ns;
    open->lock->longest_ns = MAX(open->lock->longest_ns, time_ns);
    credit(open->lock, open->caller, time_ns);
    drop(holds, open);
}

static void acquire(struct lock_holds *holds, const struct observation *observation,
                    const struct hold_key *key, struct open_hold *open)
{
    const struct event_hold *event = EVENT_AS(event_hold, observation->event);
    struct held_lock *lock = find_lock(holds, observation);

    holds->unlisted += !lock;
    if (!lock)
        return;
    lock->kind = event->kind;
    lock->address = event->address;
    if (event->head.flags & HOLD_FAILED) {
        lock->failures++;
        return;
    }
    lock->acquisitions++;
    lock->contended += (event->head.flags & HOLD_CONTENDED) != 0;
    lock->uncontended += !(event->head.flags & (HOLD_CONTENDED | HOLD_RESUMED));
    /* A semaphore that is taken twice over is a count of something, and not a lock. */
    if (open && open->task == observation->task->serial && event->kind != HOLD_SEMAPHORE) {
        open->depth++;
        return;
    }
    if (!open) {
        open = memory_zeroed(1, sizeof *open);
        open->key = *key;
        HASH_ADD(hh, holds->open, key, sizeof open->key, open);
    }
    open->lock = lock;
    open->caller = stack_caller(stacks_find(&observation->model->stacks, event->stack));
    open->task = observation->task->serial;
    open->since = event->head.time_ns;
    open->depth = 1;
}

static void forget_task(struct lock_holds *holds, uint64_t task)
{
    struct open_hold *open;
    struct open_hold *next;

    HASH_ITER (hh, holds->open, open, next) {
        if (open->task == task)
            drop(holds, open);
    }
}

void lock_holds_observe(struct lock_holds *holds, const struct observation *observation)
{
    const struct task *task = observation->task;

    if (observation->event->kind == EVENT_EXIT || observation->event->kind == EVENT_EXEC)
        forget_task(holds, task->serial);
    if (observation->event->kind != EVENT_HOLD)
        return;
    const struct event_hold *event = EVENT_AS(event_hold, observation->event);
    struct hold_key key = {event->kind == HOLD_MUTEX ? task->process->serial : task->serial,
                           event->address, event->kind};
    struct open_hold *open;

    HASH_FIND(hh, holds->open, &key, sizeof key, open);
    holds->stops += !(event->head.flags & HOLD_FAST);
    holds->events++;
    if (event->head.flags & HOLD_RELEASED)
        release(holds, open, event->head.time_ns);
    else
        acquire(holds, observation, &key, open);
}

static uint64_t weigh(struct keyed_row *row)
{
    const struct held_lock *lock = keyed_row_figures(row);

    return lock->held_ns + lock->acquisitions;
}

static void set_holder(struct cell *cell, const struct held_lock *lock)
{
    const struct holder *chief = NULL;
    SCOPED_BUFFER name = {0};

    FOR_EACH (each, &lock->holders)
        if (!chief || each->time_ns > chief->time_ns)
            chief = each;
    if (!chief || !chief->caller) {
        cell_set_null(cell);
        return;
    }
    frame_add_name(chief->caller, &name);
    cell_set_text(cell, buffer_text(&name));
}

static void add_row(const struct filling *filling, struct keyed_row *row)
{
    static const enum lock_kind kinds[HOLD_KINDS] = {
        [HOLD_MUTEX] = LOCK_MUTEX, [HOLD_RWLOCK] = LOCK_RWLOCK, [HOLD_SEMAPHORE] = LOCK_SEMAPHORE};
    const struct held_lock *lock = keyed_row_figures(row);
    struct cell *cells = table_add_row(filling->table, filling->table->section_count - 1, ROW_DATA);

    cell_set_number(&cells[ACQUIRED], lock->acquisitions);
    cell_set_number(&cells[FREE], lock->uncontended);
    cell_set_number(&cells[HELD], lock->held_ns);
    cell_set_number(&cells[MEAN], lock->held_ns / MAX(lock->holds, 1));
    cell_set_number(&cells[LONGEST], lock->longest_ns);
    cell_set_text(&cells[KIND], lock_kind_name(kinds[lock->kind]));
    cell_set_text(&cells[NAME], row->path);
    set_holder(&cells[HOLDER], lock);
    cell_set_number(&cells[ADDRESS], lock->address);
    cell_set_number(&cells[CONTENDED], lock->contended);
    cell_set_number(&cells[FAILED], lock->failures);
    cell_set_number(&cells[HOLDS], lock->holds);
    owners_name_row(&filling->holds->owners, owners_of_row(row), &cells[OWNER]);
}

static void add_rows(void *context, struct ranking ranking)
{
    struct filling *filling = context;
    size_t shown = ranking_shown(filling->holds->options, ranking.count);
    SCOPED_BUFFER room = {0};

    table_add_section(filling->table, owners_title(&filling->holds->owners, ranking.owner, &room),
                      NULL);
    for (size_t i = 0; i < shown; i++)
        add_row(filling, ranking.items[i].row);
    filling->left_out += ranking.count - shown;
}

void lock_holds_add_table(struct lock_holds *holds, struct sheet *sheet)
{
    struct filling filling = {holds,
                              sheet_add_table(sheet, "holds", columns, ARRAY_LENGTH(columns)), 0};

    filling.table->has_symbols = true;
    ranking_visit(&holds->locks, weigh, add_rows, &filling);
    if (!holds->locks.count)
        sheet_add_text(sheet, ITEM_LINE, "No lock of the C library was acquired.");
    report_add_rows_left_out(sheet, filling.left_out);
}

void lock_holds_add_notes(const struct lock_holds *holds, struct sheet *sheet)
{
    sheet_add_number(sheet, "hold_stops", NULL, CELL_COUNT, holds->stops);
    /* A thread stops a few times while its stack is being learnt. */
    if (holds->stops > MAX(holds->events / 10, FEWEST_STOPS_TO_NOTE))
        sheet_add_text(sheet, ITEM_NOTE,
                       "taking the holders' stacks stopped the program %" PRIu64 " times, for tens "
                       "of microseconds each, so there is more waiting than plain --locks would "
                       "show.",
                       holds->stops);
    if (holds->unlisted)
        sheet_add_text(sheet, ITEM_NOTE,
                       "there are too many locks: %" PRIu64 " acquisitions are in no row.",
                       holds->unlisted);
}
