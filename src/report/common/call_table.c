#include "report/common/call_table.h"

#include "abi/names.h"
#include "base/array.h"

#include <stdio.h>

enum {
    NAME,
    CALLS,
    ERRORS,
    TOTAL,
    SHARE,
    MEAN,
    LEAST,
    P50,
    P99,
    GREATEST,
    ERRNOS,
    KIND,
    TID,
    PID,
    COMMAND,
    FAST_CALLS, /* these two are left out if no call was fast */
    FAST_SHARE,
    COLUMNS
};

static const struct column columns[COLUMNS] = {
    [NAME] = {"name", "call", CELL_TEXT, 0},
    [CALLS] = {"calls", "calls", CELL_COUNT, 0},
    [ERRORS] = {"errors", "errors", CELL_FAILURES, 0},
    [TOTAL] = {"total_ns", "time", CELL_DURATION, 0},
    [SHARE] = {"percent", "share", CELL_PERCENT, EXPENDABLE(2)},
    [MEAN] = {"mean_ns", "mean", CELL_DURATION, EXPENDABLE(3)},
    [LEAST] = {"min_ns", NULL, CELL_DURATION, 0},
    [P50] = {"p50_ns", "p50", CELL_DURATION, 0},
    [P99] = {"p99_ns", "p99", CELL_DURATION, EXPENDABLE(1)},
    [GREATEST] = {"max_ns", "max", CELL_DURATION, 0},
    [ERRNOS] = {"errnos", NULL, CELL_PARTS, 0},
    [KIND] = {"kind", NULL, CELL_TEXT, 0},
    [TID] = {"tid", NULL, CELL_COUNT, 0},
    [PID] = {"pid", NULL, CELL_COUNT, 0},
    [COMMAND] = {"command", NULL, CELL_TEXT, 0},
    [FAST_CALLS] = {"fast_calls", NULL, CELL_COUNT, 0},
    [FAST_SHARE] = {NULL, "fast", CELL_PERCENT, 0},
};

/* Work, or waiting, within one group. */
struct part {
    size_t section;
    struct tally total;
    struct tally unshown;
    size_t rows;
    size_t unshown_rows;
    const struct tally *last_unshown;
};

struct entry {
    const struct tally *tally;
    uint64_t weight;
    bool last; /* after all that are not */
};

bool call_order_parse(const char *key, enum call_order *order, struct error *error)
{
    /* Ours come first, then the spellings of strace. */
    static const char *const keys[] = {
        [ORDER_TOTAL] =
            " time total share time-total total-time time-percent wall-total total-wall ",
        [ORDER_MEAN] = " mean avg-time time-avg wall-avg avg-wall ",
        [ORDER_MIN] = " min min-time time-min shortest wall-min min-wall ",
        [ORDER_P50] = " p50 median ",
        [ORDER_P99] = " p99 ",
        [ORDER_MAX] = " max max-time time-max longest wall-max max-wall ",
        [ORDER_CALLS] = " calls count ",
        [ORDER_ERRORS] = " errors error ",
        [ORDER_NAME] = " name syscall syscall-name ",
        [ORDER_FIRST_USE] = " none nothing ",
    };
    SCOPED_BUFFER word = {0};

    *order = ORDER_WORK_FIRST;
    if (!key)
        return true;
    buffer_add_format(&word, " %s ", key);
    for (char *mark = buffer_text(&word); (mark = strchr(mark, '_'));)
        *mark = '-';
    for (*order = ORDER_TOTAL; *order < ARRAY_LENGTH(keys); ++*order)
        if (!strchr(key, ' ') && strcasestr(keys[*order], word.data))
            return true;
    return error_set(error,
                     "cannot sort by '%s'; the keys are time, mean, min, p50, p99, max, calls, "
                     "errors, name and none",
                     key);
}

static uint64_t weight_of(const struct tally *tally, enum call_order order)
{
    switch (order) {
    case ORDER_WORK_FIRST:
    case ORDER_TOTAL:
        return tally->times.sum;
    case ORDER_MEAN:
        return histogram_mean(&tally->times);
    case ORDER_MIN:
        return tally->times.least;
    case ORDER_P50:
        return histogram_percentile(&tally->times, 50);
    case ORDER_P99:
        return histogram_percentile(&tally->times, 99);
    case ORDER_MAX:
        return tally->times.greatest;
    case ORDER_CALLS:
        return tally->calls;
    case ORDER_ERRORS:
        return tally->errors;
    default:
        return 0;
    }
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *first = left;
    const struct entry *second = right;
    char rooms[2][CALL_NAME_SIZE];

    if (first->last != second->last)
        return first->last ? 1 : -1;
    if (first->weight != second->weight)
        return first->weight > second->weight ? -1 : 1;
    return strcmp(tally_name(first->tally, rooms[0]), tally_name(second->tally, rooms[1]));
}

static struct entry *sort_tallies(const struct tallies *tallies, enum call_order order)
{
    struct entry *entries = memory_zeroed(tallies->count, sizeof *entries);

    for (size_t i = 0; i < tallies->count; i++) {
        const struct tally *tally = &tallies->items[i];

        entries[i] = (struct entry){tally, weight_of(tally, order),
                                    order == ORDER_WORK_FIRST && tally_waits(tally)};
    }
    if (order != ORDER_FIRST_USE)
        qsort(entries, tallies->count, sizeof *entries, compare_entries);
    return entries;
}

const char *call_table_errno_name(int number, char room[PART_NAME_SIZE])
{
    if (errno_name(number))
        return errno_name(number);
    snprintf(room, PART_NAME_SIZE, "%d", number);
    return room;
}

static struct cell *add_row(struct table *table, const struct part *part, enum row_kind kind,
                            const char *name, const struct tally *tally)
{
    struct cell *row = table_add_row(table, part->section, kind);
    const struct histogram *times = &tally->times;
    char room[PART_NAME_SIZE];

    cell_set_text(&row[NAME], name);
    cell_set_number(&row[CALLS], tally->calls);
    cell_set_number(&row[ERRORS], tally->errors);
    cell_set_number(&row[TOTAL], times->sum);
    if (times->sum && part->total.times.sum)
        cell_set_real(&row[SHARE], 100 * (double)times->sum / (double)part->total.times.sum);
    cell_set_number(&row[MEAN], histogram_mean(times));
    cell_set_number(&row[LEAST], times->least);
    cell_set_number(&row[P50], histogram_percentile(times, 50));
    cell_set_number(&row[P99], histogram_percentile(times, 99));
    cell_set_number(&row[GREATEST], times->greatest);
    if (table->column_count > FAST_CALLS)
        cell_set_number(&row[FAST_CALLS], tally->fast_calls);
    if (table->column_count > FAST_SHARE && tally->fast_calls)
        cell_set_real(&row[FAST_SHARE], 100 * (double)tally->fast_calls / (double)tally->calls);
    cell_set_parts(&row[ERRNOS]);
    for (size_t i = 0; i < tally->errno_count; i++)
        cell_add_part(&row[ERRNOS], call_table_errno_name(tally->errnos[i].number, room),
                      tally->errnos[i].count);
    return row;
}

static void close_part(struct table *table, struct part *part)
{
    char name[CALL_NAME_SIZE];

    snprintf(name, sizeof name, "(%zu more)", part->unshown_rows);
    if (part->unshown_rows > 1)
        add_row(table, part, ROW_TOTAL, name, &part->unshown);
    else if (part->unshown_rows) /* its own name takes no more room */
        add_row(table, part, ROW_TOTAL, tally_name(part->last_unshown, name), &part->unshown);
    if (part->rows + (part->unshown_rows > 0) > 1)
        add_row(table, part, ROW_TOTAL, "total", &part->total);
    tally_free(&part->total);
    tally_free(&part->unshown);
}

static void name_group(struct cell *row, const struct groups *groups, const struct group *group)
{
    if (group != &groups->rest)
        actor_set_owner_cells(&group->actor, &row[TID]);
}

static const char *title_of(const struct groups *groups, const struct group *group,
                            struct buffer *title)
{
    return actor_title(group == &groups->rest ? NULL : &group->actor, groups->grouping, title);
}

static void add_group(struct table *table, const struct groups *groups, const struct group *group,
                      enum call_order order, size_t rows)
{
    static const char *const kinds[] = {"work", "waiting"};
    const struct tallies *tallies = &group->tallies;
    struct entry *entries = sort_tallies(tallies, order);
    struct part parts[ARRAY_LENGTH(kinds)] = {0};
    SCOPED_BUFFER text = {0};
    const char *title = title_of(groups, group, &text);
    char room[CALL_NAME_SIZE];

    for (size_t i = 0; i < tallies->count; i++)
        tally_merge(&parts[tally_waits(&tallies->items[i])].total, &tallies->items[i]);
    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++) {
        if (parts[i].total.calls) {
            parts[i].section = table_add_section(table, title, kinds[i]);
            title = NULL;
        }
    }
    for (size_t i = 0; i < tallies->count; i++) {
        const struct tally *tally = entries[i].tally;
        struct part *part = &parts[tally_waits(tally)];

        if (rows && part->rows == rows) {
            tally_merge(&part->unshown, tally);
            part->unshown_rows++;
            part->last_unshown = tally;
            continue;
        }
        struct cell *row = add_row(table, part, ROW_DATA, tally_name(tally, room), tally);

        cell_set_text(&row[KIND], kinds[tally_waits(tally)]);
        name_group(row, groups, group);
        part->rows++;
    }
    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++)
        close_part(table, &parts[i]);
    free(entries);
}

struct table *call_table_add(struct sheet *sheet, struct groups *groups, enum call_order order,
                             size_t rows, bool any_fast)
{
    struct table *table = sheet_add_table(sheet, "rows", columns, any_fast ? COLUMNS : FAST_CALLS);

    groups_sort(groups);
    for (const struct group *group = groups->named; group; group = group->hh.next)
        add_group(table, groups, group, order, rows);
    add_group(table, groups, &groups->rest, order, rows);
    return table;
}
