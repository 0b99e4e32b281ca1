#include "report/locks/lock_detail.h"

#include "base/array.h"
#include "base/units.h"
#include "table/cell_text.h"

#include <inttypes.h>

enum { CALLERS_FOR_PEOPLE = 5 };

enum { TIME, SHARE, TALLY, CALLER, STACK, LOCK, ROW, ROLE, COLUMNS };

#define CALLER_COLUMNS(heading)                                             \
    {                                                                       \
        {NULL, "time", CELL_DURATION, 0}, {NULL, "share", CELL_PERCENT, 0}, \
            {NULL, "waits", CELL_COUNT, 0}, {NULL, heading, CELL_PATH, 0},  \
            {NULL, "", CELL_REMARK, 0},                                     \
    }

static const struct column text_columns[LOCK_ROLES][LOCK] = {
    [ROLE_WAITER] = CALLER_COLUMNS("waiting in"),
    [ROLE_RELEASER] = CALLER_COLUMNS("released by"),
};

static const struct column json_columns[COLUMNS] = {
    {"total_ns", NULL, CELL_DURATION, 0}, {"percent", NULL, CELL_PERCENT, 0},
    {"waits", NULL, CELL_COUNT, 0},       {"caller", NULL, CELL_TEXT, 0},
    {"stack", NULL, CELL_WORDS, 0},       {"lock", NULL, CELL_TEXT, 0},
    {"row", NULL, CELL_COUNT, 0},         {"role", NULL, CELL_TEXT, 0},
};

static void set_caller(struct cell *cell, const struct frame *caller, bool is_chief)
{
    SCOPED_BUFFER name = {0};

    if (!caller) {
        cell_set_null(cell);
        return;
    }
    frame_add_name(caller, &name);
    if (caller->line && !(is_chief && caller->flags & FRAME_INTERPRETED))
        buffer_add_format(&name, " (%s:%" PRIu32 ")", basename(caller->source), caller->line);
    cell_set_bytes(cell, name.data, name.size);
}

void lock_detail_set_chief(struct cell *cell, struct lock *lock, enum lock_role role)
{
    size_t count;
    const struct lock_share *shares = lock_rank_shares(lock, role, &count);

    set_caller(cell, count ? shares->caller : NULL, true);
}

/* JSON gets every frame; people get those that led to the caller. */
static void set_stack(struct cell *cell, const struct lock_share *share, bool json)
{
    SCOPED_BUFFER text = {0};
    SCOPED_BUFFER name = {0};
    bool begun = json;

    for (size_t i = 0; i < share->stack->depth; i++) {
        const struct frame *frame = share->stack->frames[i];

        if (begun && (json || !(frame->flags & FRAME_WRAPPER))) {
            buffer_add_text(&text, json ? "" : text.size ? " < " : "from ");
            name.size = 0;
            frame_add_name(frame, &name);
            if (json)
                buffer_add(&text, buffer_text(&name), name.size + 1);
            else
                cell_text_add_brief(&text, name.data, name.size);
        }
        begun |= frame == locking_caller(share->stack);
    }
    cell_set_bytes(cell, text.data, text.size);
}

static struct cell *add_share(struct table *table, const struct lock *lock,
                              const struct lock_share *share)
{
    struct cell *cells = table_add_row(table, 0, ROW_DATA);

    cell_set_number(&cells[TIME], share->time_ns);
    cell_set_real(&cells[SHARE],
                  100 * (double)share->time_ns / (double)MAX(lock->waits.times.sum, 1));
    cell_set_number(&cells[TALLY], share->waits);
    set_caller(&cells[CALLER], share->caller, false);
    return cells;
}

static void add_title(struct sheet *sheet, struct keyed_row *row, const char *owner)
{
    const struct lock *lock = keyed_row_figures(row);
    const struct histogram *times = &lock->waits.times;
    SCOPED_BUFFER title = {0};

    cell_text_add_brief(&title, row->path, strlen(row->path));
    if (owner)
        buffer_add_format(&title, " in %s", owner);
    if (times->count > 1) {
        buffer_add_text(&title, ": p50 ");
        units_add_duration(&title, histogram_percentile(times, 50));
        buffer_add_text(&title, ", p99 ");
        units_add_duration(&title, histogram_percentile(times, 99));
    }
    if (lock->timeouts)
        buffer_add_format(&title, ", %" PRIu64 " timed out", lock->timeouts);
    sheet_add_text(sheet, ITEM_TITLE, "%s", buffer_text(&title));
}

void lock_detail_add_text(struct sheet *sheet, struct keyed_row *row, const char *owner,
                          bool with_stacks)
{
    struct lock *lock = keyed_row_figures(row);

    add_title(sheet, row, owner);
    for (enum lock_role role = 0; role < LOCK_ROLES; role++) {
        struct table *table = sheet_add_table(sheet, "callers", text_columns[role], LOCK);
        size_t count;
        const struct lock_share *shares = lock_rank_shares(lock, role, &count);

        table->has_symbols = true;
        for (size_t i = 0; i < MIN(count, CALLERS_FOR_PEOPLE); i++) {
            struct cell *cells = add_share(table, lock, &shares[i]);

            if (!shares[i].caller)
                cell_set_text(&cells[CALLER], "(not seen)");
            else if (with_stacks)
                set_stack(&cells[STACK], &shares[i], false);
        }
    }
    if (lock->waits.times.count > 1) {
        struct table *table = log2_histogram_add_table(sheet, LOG2_OF_WAITS);

        table_add_section(table, NULL, NULL);
        log2_histogram_add_bars(&lock->waits, NULL, table);
    }
}

struct table *lock_detail_add_table(struct sheet *sheet)
{
    return sheet_add_table(sheet, "callers", json_columns, COLUMNS);
}

void lock_detail_add_rows(struct table *table, struct keyed_row *row, size_t index,
                          bool with_stacks)
{
    struct lock *lock = keyed_row_figures(row);

    for (enum lock_role role = 0; role < LOCK_ROLES; role++) {
        size_t count;
        const struct lock_share *shares = lock_rank_shares(lock, role, &count);

        for (size_t i = 0; i < count; i++) {
            struct cell *cells = add_share(table, lock, &shares[i]);

            if (with_stacks && shares[i].stack)
                set_stack(&cells[STACK], &shares[i], true);
            cell_set_text(&cells[LOCK], row->path);
            cell_set_number(&cells[ROW], index);
            cell_set_text(&cells[ROLE], role == ROLE_WAITER ? "waiter" : "releaser");
        }
    }
}
