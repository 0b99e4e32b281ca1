#include "report/compare/changes.h"

#include "base/array.h"
#include "base/clock.h"
#include "report/compare/file_names.h"

enum { NOTABLE_PERCENT = 10 };

static struct change *find_change(struct keyed_table *topic, const char *name, size_t size)
{
    return keyed_row_figures(keyed_table_get(topic, 0, name, size));
}

static void add_score(struct keyed_table *topic, const struct measures *measures, unsigned side,
                      enum formula formula)
{
    for (enum score_key key = 0; key < (formula == FORMULA_TUNED ? SCORE_KEYS : SCORE_TOTAL + 1);
         key++) {
        const char *name = score_key_names[key];
        struct change *change = find_change(topic, name, strlen(name));

        change->counts[side] = measures->parts[key];
        change->counts[side].total = scoring_figure(&measures->scoring, key, formula);
        change->counts_bytes = score_key_counts_bytes(key);
    }
}

static void add_calls(struct keyed_table *topics, const struct measures *measures, unsigned side,
                      bool with_times)
{
    for (size_t id = 0; id <= CALL_COUNT; id++) {
        const char *name = id < CALL_COUNT ? call_by_id((enum call_id)id)->name : "syscall_other";

        if (measures->calls[id].total)
            find_change(&topics[TOPIC_CALLS], name, strlen(name))->counts[side] =
                measures->calls[id];
        if (with_times && measures->times[id])
            find_change(&topics[TOPIC_CALL_TIME], name, strlen(name))->counts[side].total =
                measures->times[id];
    }
}

static void add_counts(struct keyed_table *topic, const struct keyed_table *counts, unsigned side)
{
    for (size_t i = 0; i < counts->count; i++)
        count_merge(
            &find_change(topic, counts->rows[i]->path, counts->rows[i]->path_size)->counts[side],
            keyed_row_figures(counts->rows[i]));
}

static void add_file(struct keyed_table *topic, const struct run_file *file,
                     const struct count *count, bool counts_bytes)
{
    if (!count->total)
        return;
    struct change *change = find_change(topic, file->pattern.data, file->pattern.size);

    count_merge(&change->counts[file->run], count);
    change->counts_bytes = counts_bytes;
    change->files++;
    if (count->total >= change->busiest_total) {
        change->busiest = file->row;
        change->busiest_total = count->total;
    }
}

static bool is_temporary(void *context, unsigned run, const char *path, size_t size)
{
    struct keyed_row *row =
        keyed_table_find(&((struct measures *)context)[run].files, 0, path, size);

    return row && ((const struct file_measures *)keyed_row_figures(row))->made_private;
}

static void add_files(struct changes *changes, struct measures measures[SIDES], bool with_times)
{
    size_t count = measures[BEFORE].files.count + measures[AFTER].files.count;
    struct run_file *files = memory_zeroed(count + 1, sizeof *files);
    struct run_file *file = files;

    for (unsigned side = 0; side < SIDES; side++)
        for (size_t i = 0; i < measures[side].files.count; i++)
            *file++ = (struct run_file){.row = measures[side].files.rows[i], .run = side};
    file_names_generalise(files, count, is_temporary, measures);
    for (file = files; file < files + count; file++) {
        const struct file_measures *figures = keyed_row_figures(file->row);

        add_file(&changes->topics[TOPIC_FILE_CALLS], file, &figures->calls, false);
        add_file(&changes->topics[TOPIC_FILE_BYTES], file, &figures->bytes, true);
        if (with_times)
            add_file(&changes->topics[TOPIC_FILE_TIME], file,
                     &(struct count){.total = figures->time_ns}, false);
        buffer_free(&file->pattern);
    }
    free(files);
    changes->too_many_files = measures[BEFORE].files.other || measures[AFTER].files.other ||
                              changes->topics[TOPIC_FILE_CALLS].other ||
                              changes->topics[TOPIC_FILE_BYTES].other;
}

/* The benefit of every doubt goes to the later run. */
static bool has_grown(const struct change *change, double percent)
{
    uint64_t before = change->counts[BEFORE].untimed;
    uint64_t growth = MAX(change->counts[AFTER].steady, before) - before;

    return growth >= (change->counts_bytes ? LEAST_GROWTH_IN_BYTES : LEAST_GROWTH) &&
           100 * (double)growth >= percent * (double)before;
}

/* Work that has only moved to a file of another name has not grown. */
static bool new_outweigh_vanished(const struct keyed_table *topic, double percent)
{
    struct change sum = {0};

    for (size_t i = 0; i < topic->count; i++) {
        const struct change *change = keyed_row_figures(topic->rows[i]);

        sum.counts_bytes = change->counts_bytes;
        for (unsigned side = 0; side < SIDES; side++)
            if (!change->counts[!side].total)
                count_merge(&sum.counts[side], &change->counts[side]);
    }
    return has_grown(&sum, percent);
}

static void judge(struct keyed_table *topic, bool of_files, double percent)
{
    bool judges_new = !of_files || new_outweigh_vanished(topic, percent);

    for (size_t i = 0; i < topic->count; i++) {
        struct change *change = keyed_row_figures(topic->rows[i]);

        change->over = (judges_new || change->counts[BEFORE].total) && has_grown(change, percent);
    }
}

static void weigh(struct change *change, enum topic topic, const struct measures measures[SIDES])
{
    enum { PRECISION = 1000000 };
    uint64_t larger = MAX(change->counts[BEFORE].total, change->counts[AFTER].total);
    uint64_t difference = larger - MIN(change->counts[BEFORE].total, change->counts[AFTER].total);

    change->weight = difference;
    /* The parts of the score have different units, and one tick more than none is no news. */
    if (topic == TOPIC_SCORE && difference)
        change->weight =
            1 + (uint64_t)(PRECISION * (double)difference / ((double)larger + LEAST_GROWTH));
    if (topic != TOPIC_PROFILE)
        return;
    double *shares = change->shares;

    for (unsigned side = 0; side < SIDES; side++)
        shares[side] = MIN(100, 100 * (double)change->counts[side].total /
                                    (double)MAX(measures[side].sampled, 1));
    change->weight = (uint64_t)(PRECISION * (MAX(shares[BEFORE], shares[AFTER]) -
                                             MIN(shares[BEFORE], shares[AFTER])));
}

/* Times, wake-ups and shares move with the machine's load, so only a large growth is news. */
static bool is_worse(const struct change *change, enum topic topic, const struct scoring *later)
{
    enum { NOTABLE_POINTS = 5, NOTABLE_PART = 20 };
    uint64_t before = change->counts[BEFORE].total;
    uint64_t growth = MAX(change->counts[AFTER].total, before) - before;
    uint64_t least_time = MAX((later->last_ns - later->first_ns) / NOTABLE_PART, 10 * MILLISECOND);

    if (topic == TOPIC_PROFILE)
        return growth && change->shares[AFTER] - change->shares[BEFORE] >= NOTABLE_POINTS;
    if (topic == TOPIC_WAKEUPS || topic_is_time(topic))
        return growth >= MAX(before / 2, topic == TOPIC_WAKEUPS ? LEAST_GROWTH : least_time);
    return has_grown(change, NOTABLE_PERCENT);
}

static void mark_worse(struct keyed_table *rows, enum topic topic, const struct scoring *later)
{
    bool counts_new = (topic != TOPIC_FILE_CALLS && topic != TOPIC_FILE_BYTES) ||
                      new_outweigh_vanished(rows, NOTABLE_PERCENT);

    for (size_t i = 0; i < rows->count; i++) {
        struct change *change = keyed_row_figures(rows->rows[i]);

        change->worse =
            (counts_new || change->counts[BEFORE].total) && is_worse(change, topic, later);
    }
}

static uint64_t weight_of(struct keyed_row *row)
{
    return ((const struct change *)keyed_row_figures(row))->weight;
}

void changes_find(struct changes *changes, struct measures measures[SIDES],
                  const struct report_options *options)
{
    struct keyed_table *topics = changes->topics;

    for (enum topic topic = 0; topic < TOPICS; topic++)
        topics[topic] = (struct keyed_table){.figures_size = sizeof(struct change)};
    for (unsigned side = 0; side < SIDES; side++) {
        if (options->has_every_call)
            add_score(&topics[TOPIC_SCORE], &measures[side], side, options->formula);
        add_calls(topics, &measures[side], side, options->on_page);
        add_counts(&topics[TOPIC_WAKEUPS], &measures[side].wakeups, side);
        if (measures[BEFORE].sampled && measures[AFTER].sampled)
            add_counts(&topics[TOPIC_PROFILE], &measures[side].symbols, side);
    }
    add_files(changes, measures, options->on_page);
    for (enum topic topic = 0; topic < TOPICS; topic++) {
        bool of_files = topic == TOPIC_FILE_CALLS || topic == TOPIC_FILE_BYTES;

        if (options->fails_over && !(of_files && changes->too_many_files))
            judge(&topics[topic], of_files, options->fail_over_percent);
        for (size_t i = 0; i < topics[topic].count; i++)
            weigh(keyed_row_figures(topics[topic].rows[i]), topic, measures);
        mark_worse(&topics[topic], topic, &measures[AFTER].scoring);
        keyed_table_sort(&topics[topic], weight_of);
    }
}

void changes_free(struct changes *changes)
{
    for (enum topic topic = 0; topic < TOPICS; topic++)
        keyed_table_free(&changes->topics[topic]);
}

const struct keyed_row *change_name(struct keyed_row *row)
{
    const struct change *change = keyed_row_figures(row);

    return change->files == 1 ? change->busiest : row;
}

bool change_is_pattern(struct keyed_row *row)
{
    const struct change *change = keyed_row_figures(row);

    return change->files > 1 && !keyed_row_is(change->busiest, 0, row->path, row->path_size);
}
