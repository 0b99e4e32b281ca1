#include "report/diagnose/searches.h"

#include "base/array.h"

/* A shorter search may be for a setting that was expected in the first place. */
enum { LONG_SEARCH = 3 };

static bool is_plain_miss(const struct failure_log *log, struct keyed_row *row)
{
    const struct failure *failure = keyed_row_figures(row);
    const struct cause_words *cause = failure_log_cause(log, ENOENT, row->path);

    return failure->error == ENOENT && strchr(row->path, '/') && *basename(row->path) &&
           (!cause || cause->is_absence);
}

static struct keyed_row *find_by_name(const struct keyed_table *table, uint64_t tag,
                                      const char *path)
{
    return keyed_table_find(table, tag, basename(path), strlen(basename(path)));
}

struct keyed_table searches_gather(const struct failure_log *log)
{
    struct keyed_table searches = {.figures_size = sizeof(struct search)};

    for (size_t i = 0; i < log->failures.count; i++) {
        struct keyed_row *miss = log->failures.rows[i];
        const char *name = basename(miss->path);

        if (!is_plain_miss(log, miss) || !find_by_name(&log->sought, 0, name))
            continue;
        struct keyed_row *row = keyed_table_get(&searches, miss->tag, name, strlen(name));

        if (row != searches.other)
            vector_add(&((struct search *)keyed_row_figures(row))->misses, miss);
    }
    return searches;
}

void searches_free(struct keyed_table *searches)
{
    for (size_t i = 0; i < searches->count; i++)
        vector_free(&((struct search *)keyed_row_figures(searches->rows[i]))->misses);
    keyed_table_free(searches);
}

const struct search *searches_find(const struct keyed_table *searches, struct keyed_row *miss)
{
    struct keyed_row *row = find_by_name(searches, miss->tag, miss->path);

    return row ? keyed_row_figures(row) : NULL;
}

enum miss_kind searches_judge(const struct keyed_table *searches, const struct failure_log *log,
                              struct keyed_row *miss)
{
    const struct search *search = searches_find(searches, miss);

    if (!search || !is_plain_miss(log, miss))
        return MISS_ALONE;
    const struct sought_name *sought = keyed_row_figures(find_by_name(&log->sought, 0, miss->path));
    struct keyed_row *present = keyed_table_find(&log->present, 0, miss->path, miss->path_size);
    uint64_t missed_ns = ((const struct failure *)keyed_row_figures(miss))->latest_ns;

    if (present && *(const uint64_t *)keyed_row_figures(present) >= missed_ns)
        return MISS_ENDED_WELL;
    if (!sought->found_ns && failure_log_other_form_ns(log, miss->path) > missed_ns)
        return MISS_ENDED_WELL;
    if (!sought->found_ns)
        return search->misses.count > 1 ? MISS_IN_VAIN : MISS_ALONE;
    return sought->found_ns >= missed_ns &&
                   (sought->is_built_with || search->misses.count >= LONG_SEARCH)
               ? MISS_ENDED_WELL
               : MISS_ALONE;
}

void search_add_directories(const struct search *search, size_t most, struct buffer *out)
{
    size_t count = search->misses.count;

    for (size_t i = 0; i < MIN(count, most); i++) {
        const char *path = search->misses.items[i]->path;

        buffer_add_format(out, "%s%.*s", i ? ", " : "", (int)MAX(basename(path) - path - 1, 1),
                          path);
    }
    if (count > most)
        buffer_add_format(out, " and %zu more", count - most);
}
