/* --locks: who waited for which lock, for how long, and behind whom. */
#include "base/array.h"
#include "report/common/ranking.h"
#include "report/common/report.h"
#include "report/locks/lock_detail.h"
#include "report/locks/lock_holds.h"
#include "report/locks/lock_ledger.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LOCKS_IN_DETAIL = 3, IDLE_ROWS_FOR_PEOPLE = 8 };

enum {
    TALLY,
    TOTAL,
    MEAN,
    LONGEST,
    REFUSALS,
    KIND,
    NAME,
    CALLER,
    RELEASER,
    ADDRESS,
    FIRST_PID,
    TIMEOUTS,
    BUCKETS,
    OWNER,
    COLUMNS = OWNER + 3
};

struct locks {
    const struct report_options *options;
    struct lock_ledger ledger;
    struct lock_holds holds;
    struct column columns[COLUMNS];
    struct column idle_columns[COLUMNS];
};

struct filling {
    struct locks *locks;
    struct sheet *sheet;
    struct table *table;
    struct table *callers; /* of JSON */
    size_t left_out;
    size_t details_left;
    bool has_locks;
    bool has_signals;
};

static const struct column lock_columns[COLUMNS] = {
    {"waits", "waits", CELL_COUNT, 0},
    {"total_ns", "total", CELL_DURATION, 0},
    {"mean_ns", "mean", CELL_DURATION, EXPENDABLE(2)},
    {"max_ns", "longest", CELL_DURATION, EXPENDABLE(1)},
    {"refusals", NULL, CELL_COUNT, 0},
    {"kind", "kind", CELL_TEXT, 0},
    {"lock", "lock", CELL_PATH, 0},
    {"caller", NULL, CELL_PATH, 0},
    {"releaser", NULL, CELL_TEXT, 0},
    {"address", NULL, CELL_COUNT, 0},
    {"first_pid", NULL, CELL_COUNT, 0},
    {"timeouts", NULL, CELL_COUNT, 0},
    {"buckets", NULL, CELL_BUCKETS, 0},
    OWNER_COLUMNS,
};

static uint32_t locks_wants(const struct report_options *options)
{
    return WANT_CALLS | WANT_STACKS | WANT_LOCKS | WANT_PATHS |
           (options->lock_holds ? WANT_LOCK_HOLDS : 0);
}

static void *locks_create(const struct report_options *options, struct error *error)
{
    struct locks *locks = memory_zeroed(1, sizeof *locks);

    (void)error;
    locks->options = options;
    lock_ledger_prepare(&locks->ledger, options);
    lock_holds_prepare(&locks->holds, options);
    memcpy(locks->columns, lock_columns, sizeof lock_columns);
    memcpy(locks->idle_columns, lock_columns, sizeof lock_columns);
    locks->idle_columns[TALLY].heading = "idle waits";
    locks->idle_columns[MEAN].heading = locks->idle_columns[LONGEST].heading = NULL;
    locks->idle_columns[NAME].heading = "on";
    locks->idle_columns[CALLER].heading = "in";
    return locks;
}

static void locks_destroy(void *state)
{
    struct locks *locks = state;

    lock_ledger_free(&locks->ledger);
    lock_holds_free(&locks->holds);
    free(locks);
}

static void locks_observe(void *state, const struct observation *observation)
{
    struct locks *locks = state;

    lock_ledger_observe(&locks->ledger, observation);
    if (locks->options->lock_holds)
        lock_holds_observe(&locks->holds, observation);
}

/* Workers that wait for a semaphore that nobody posts are as idle as those that have a condition.
 */
static bool is_contended(const struct lock *lock)
{
    return lock_kind_is_contention(lock->kind) &&
           (lock->kind != LOCK_SEMAPHORE || lock->completions);
}

/* Python and Java wait for a thread's end, or for work, on a semaphore that is posted once. */
static bool may_be_signal(const struct lock *lock)
{
    return lock->kind == LOCK_SEMAPHORE && lock->queue && !lock->queue->is_reused;
}

/* Each of these two gives 0 for a lock of the other list. */
static uint64_t weigh_contended(struct keyed_row *row)
{
    const struct lock *lock = keyed_row_figures(row);
    uint64_t floor = may_be_signal(lock) ? 1 : UINT64_C(1) << 62;

    return is_contended(lock) ? floor + lock->waits.times.sum + lock->refusals : 0;
}

static uint64_t weigh_idle(struct keyed_row *row)
{
    const struct lock *lock = keyed_row_figures(row);

    return is_contended(lock) ? 0 : 1 + lock->waits.times.sum;
}

static size_t count_listed(struct ranking ranking)
{
    size_t count = 0;

    while (count < ranking.count && ranking.items[count].weight)
        count++;
    return count;
}

static void add_lock(struct filling *filling, struct keyed_row *row)
{
    struct lock *lock = keyed_row_figures(row);
    const struct histogram *times = &lock->waits.times;
    struct table *table = filling->table;
    struct cell *cells = table_add_row(table, table->section_count - 1, ROW_DATA);

    cell_set_number(&cells[TALLY], times->count);
    cell_set_number(&cells[TOTAL], times->sum);
    cell_set_number(&cells[MEAN], histogram_mean(times));
    cell_set_number(&cells[LONGEST], times->greatest);
    cell_set_number(&cells[REFUSALS], lock->refusals);
    cell_set_text(&cells[KIND], lock_kind_name(lock->kind));
    cell_set_text(&cells[NAME], row->path);
    lock_detail_set_chief(&cells[CALLER], lock, ROLE_WAITER);
    lock_detail_set_chief(&cells[RELEASER], lock, ROLE_RELEASER);
    if (lock->address)
        cell_set_number(&cells[ADDRESS], lock->address);
    cell_set_number(&cells[FIRST_PID], (uint32_t)lock->pid);
    cell_set_number(&cells[TIMEOUTS], lock->timeouts);
    log2_histogram_set_buckets(&lock->waits, &cells[BUCKETS]);
    owners_name_row(&filling->locks->ledger.owners, owners_of_row(row), &cells[OWNER]);
    filling->has_signals |= may_be_signal(lock);
    filling->has_locks |= !may_be_signal(lock);
    if (lock->refusals)
        filling->locks->columns[REFUSALS].heading = "refused";
    if (filling->callers)
        lock_detail_add_rows(filling->callers, row, table->row_count - 1,
                             filling->locks->options->stacks);
}

static void add_locks(void *context, struct ranking ranking)
{
    struct filling *filling = context;
    const struct locks *locks = filling->locks;
    size_t count = count_listed(ranking);
    size_t shown = ranking_shown(locks->options, count);
    SCOPED_BUFFER room = {0};

    if (filling->table->columns == locks->idle_columns && !locks->options->json &&
        !locks->options->on_page)
        shown = locks->options->rows ? shown : MIN(shown, IDLE_ROWS_FOR_PEOPLE);
    if (count)
        table_add_section(filling->table, owners_title(&locks->ledger.owners, ranking.owner, &room),
                          NULL);
    for (size_t i = 0; i < shown; i++)
        add_lock(filling, ranking.items[i].row);
    filling->left_out += count - shown;
}

static void add_details(void *context, struct ranking ranking)
{
    struct filling *filling = context;
    const struct locks *locks = filling->locks;
    size_t shown = ranking_shown(locks->options, count_listed(ranking));
    SCOPED_BUFFER room = {0};

    for (size_t i = 0; i < shown && filling->details_left; i++, filling->details_left--)
        lock_detail_add_text(filling->sheet, ranking.items[i].row,
                             owners_title(&locks->ledger.owners, ranking.owner, &room),
                             locks->options->stacks);
}

static void locks_fill(void *state, const struct model *model, struct sheet *sheet)
{
    struct locks *locks = state;
    const struct report_options *options = locks->options;
    const struct keyed_table *all = &locks->ledger.locks;
    struct filling contended = {locks, sheet,
                                .details_left = options->rows ? options->rows : LOCKS_IN_DETAIL};
    struct filling idle = {locks, sheet, .table = NULL};

    lock_ledger_settle(&locks->ledger);
    report_add_title(sheet, model, "Locks", true);
    contended.table = sheet_add_table(sheet, "rows", locks->columns, COLUMNS);
    contended.table->has_symbols = true;
    contended.callers = options->json ? lock_detail_add_table(sheet) : NULL;
    ranking_visit(all, weigh_contended, add_locks, &contended);
    if (contended.table->row_count == 0)
        sheet_add_text(sheet, ITEM_LINE,
                       locks->ledger.has_own_parking ? "No wait could be told from an idle one."
                                                     : "No thread waited for a lock.");
    report_add_rows_left_out(sheet, contended.left_out);
    if (!options->json)
        ranking_visit(all, weigh_contended, add_details, &contended);
    if (options->lock_holds)
        lock_holds_add_table(&locks->holds, sheet);
    idle.table = sheet_add_table(sheet, "idle", locks->idle_columns, COLUMNS);
    idle.table->has_symbols = true;
    ranking_visit(all, weigh_idle, add_locks, &idle);
    report_add_rows_left_out(sheet, idle.left_out);
    sheet_add_number(sheet, "elapsed_ns", "elapsed", CELL_DURATION, model->time_ns);
    if (options->lock_holds)
        lock_holds_add_notes(&locks->holds, sheet);
    if (!(model->start->wants & WANT_LOCKS))
        sheet_add_text(sheet, ITEM_NOTE,
                       "names, callers and waits for files are missing; trace with --locks.");
    if (contended.has_locks && contended.has_signals)
        sheet_add_text(sheet, ITEM_NOTE,
                       "semaphores that each waiter used once come last: they may be idle waits.");
    if (locks->ledger.has_own_parking)
        sheet_add_text(sheet, ITEM_NOTE,
                       "the locks of Go and java.util.concurrent are among the idle waits.");
    generated_code_add_note(&locks->ledger.generated, model, sheet);
    if (locks->ledger.has_interpreted_java)
        sheet_add_text(sheet, ITEM_NOTE,
                       "'Interpreter' is any method that the JVM has not compiled yet.");
    if (locks->ledger.brief_waits > locks->ledger.waits / 2)
        sheet_add_text(sheet, ITEM_NOTE,
                       "most waits were so short that tracing is much of their time.");
    if (locks->ledger.crowded_ns > locks->ledger.asleep_ns)
        sheet_add_text(sheet, ITEM_NOTE,
                       "so many threads wanted the GIL that tracing slowed its passing along.");
    if (locks->ledger.unlisted)
        sheet_add_text(sheet, ITEM_NOTE,
                       "there are too many locks: %" PRIu64 " waits are in no row.",
                       locks->ledger.unlisted);
    owners_add_note(&locks->ledger.owners, sheet);
    report_add_gaps(sheet, model);
}

const struct report locks_report = {
    .type = "locks",
    .name = "Locks",
    .tab = 5,
    .takes = TAKES_FILTERS | TAKES_STACKS | TAKES_ROWS | TAKES_GROUPING | TAKES_TIMES | TAKES_PATHS,
    .calls = "=futex,=futex_time64,=flock,=fcntl,=fcntl64",
    .unaffected_by = GAPS_IN_BYTES | GAPS_IN_OPERATIONS,
    .wants = locks_wants,
    .create = locks_create,
    .destroy = locks_destroy,
    .observe = locks_observe,
    .fill = locks_fill,
};
