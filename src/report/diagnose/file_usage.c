#include "report/diagnose/file_usage.h"

#include "base/array.h"
#include "base/clock.h"

enum {
    STATS_OF_EACH = 50,
    STATS_IN_ALL = 1000,
    SYNCS_A_SECOND = 20,
    SYNCED_SIZE = 64 << 10,
    TIMEOUTS = 10,
    IDLE_SHARE = 5, /* under a fifth of its time on a CPU */
};

#define BIT(rule) (1U << (rule))

static bool meets(const struct file_use *use, enum rule rule)
{
    const struct symptom *symptom = &use->symptoms[rule];

    switch (rule) {
    case RULE_SYNC_STORM:
        return symptom->count >= 100 && use->written / symptom->count < SYNCED_SIZE &&
               symptom_span(symptom) / symptom->count <= SECOND / SYNCS_A_SECOND;
    case RULE_FILE_POLLING:
        return symptom->count >= 20 && symptom_span(symptom) >= SECOND;
    case RULE_BUSY_RETRY:
        return symptom->count >= 100;
    case RULE_REOPEN:
        return symptom->count >= 200;
    case RULE_MISSING_PATH:
        return symptom->count >= 500;
    case RULE_REPEATED_STAT:
        return symptom->count >= STATS_OF_EACH;
    default:
        return symptom->count >= TINY_COUNT && !use->is_exempt;
    }
}

static unsigned rules_met(const struct file_use *use)
{
    unsigned met = 0;

    for (enum rule rule = 0; rule < RULE_DESCRIPTOR_LEAK; rule++)
        met |= meets(use, rule) ? BIT(rule) : 0;
    return met;
}

/* The rules whose symptoms on the same file follow from this one's. */
static unsigned explained_by(const struct file_use *use, enum rule rule)
{
    bool few_reads = use->symptoms[RULE_TINY_READS].count <= 4 * use->uses / 5;

    if (rule == RULE_FILE_POLLING)
        return BIT(RULE_REOPEN) | BIT(RULE_MISSING_PATH) | BIT(RULE_REPEATED_STAT) |
               (few_reads ? BIT(RULE_TINY_READS) : 0);
    if (rule == RULE_REOPEN)
        return BIT(RULE_REPEATED_STAT) | (few_reads ? BIT(RULE_TINY_READS) : 0);
    return 0;
}

/* Returns the rules that it has added, and repeated-stat, which is left to the caller. */
static unsigned judge_file(const struct file_usage *usage, struct keyed_row *file,
                           struct finding_list *list)
{
    const struct file_use *use = keyed_row_figures(file);
    unsigned met = rules_met(use);

    for (enum rule rule = 0; rule < RULE_DESCRIPTOR_LEAK; rule++) {
        if (!(met & BIT(rule)) || rule == RULE_REPEATED_STAT)
            continue;
        struct symptom symptom = use->symptoms[rule];
        unsigned also = met & explained_by(use, rule);

        if (rule == RULE_SYNC_STORM) {
            symptom.amount = use->written;
            also = met & ~BIT(rule);
        }
        met &= ~also;
        finding_list_add(list, rule, &usage->actor, file->path, &symptom,
                         also & ~BIT(RULE_REPEATED_STAT));
    }
    return met;
}

void file_usage_judge_file(const struct file_usage *usage, struct keyed_row *file,
                           struct finding_list *list)
{
    judge_file(usage, file, list);
}

/* A database's journal and log are named after it, and it syncs their directory too. */
static size_t stem_size(const struct keyed_row *file)
{
    static const char *const endings[] = {"-journal", "-wal", "-shm"};
    const char *dash = strrchr(file->path, '-');

    for (size_t i = 0; dash && i < ARRAY_LENGTH(endings); i++)
        if (strcmp(dash, endings[i]) == 0)
            return (size_t)(dash - file->path);
    return file->path_size;
}

struct storm {
    struct symptom syncs;
    unsigned also;
};

/* Each storm is under its stem, and under its directory if no other is. */
static void find_storms(const struct file_usage *usage, struct keyed_table *storms,
                        struct keyed_table *directories)
{
    for (size_t i = 0; i < usage->files.count; i++) {
        struct keyed_row *file = usage->files.rows[i];
        const struct file_use *use = keyed_row_figures(file);
        const char *slash = strrchr(file->path, '/');

        if (use->is_directory || !meets(use, RULE_SYNC_STORM))
            continue;
        struct keyed_row *storm = keyed_table_get(storms, 0, file->path, stem_size(file));

        if (slash)
            *(struct keyed_row **)keyed_row_figures(keyed_table_get(
                directories, 0, file->path, MAX((size_t)(slash - file->path), 1))) = storm;
    }
}

static bool join_storm(struct keyed_row *file, const struct keyed_table *storms,
                       const struct keyed_table *directories)
{
    const struct file_use *use = keyed_row_figures(file);
    struct keyed_row *row = keyed_table_find(storms, 0, file->path, stem_size(file));
    struct keyed_row *directory = keyed_table_find(directories, 0, file->path, file->path_size);

    if (!row && !directory)
        return false;
    struct storm *storm =
        keyed_row_figures(row ?: *(struct keyed_row **)keyed_row_figures(directory));

    symptom_merge(&storm->syncs, &use->symptoms[RULE_SYNC_STORM]);
    storm->syncs.amount += use->written;
    storm->also |= rules_met(use) & ~(BIT(RULE_SYNC_STORM) | BIT(RULE_REPEATED_STAT));
    return true;
}

void file_usage_judge(const struct file_usage *usage, uint64_t cpu_ns, uint64_t life_ns,
                      struct finding_list *list)
{
    struct keyed_table storms = {.figures_size = sizeof(struct storm)};
    struct keyed_table directories = {.figures_size = sizeof(struct keyed_row *)};
    struct symptom stats = {0};
    const char *most_statted = NULL;
    uint64_t most_stats = 0;
    uint64_t explained_waits = 0;

    find_storms(usage, &storms, &directories);
    for (size_t i = 0; i < usage->files.count; i++) {
        struct keyed_row *file = usage->files.rows[i];
        const struct symptom *own = ((const struct file_use *)keyed_row_figures(file))->symptoms;
        unsigned met = join_storm(file, &storms, &directories) ? 0 : judge_file(usage, file, list);

        explained_waits += (met & BIT(RULE_FILE_POLLING) ? own[RULE_FILE_POLLING].count : 0) +
                           (met & BIT(RULE_BUSY_RETRY) ? own[RULE_BUSY_RETRY].count : 0);
        if (!(met & BIT(RULE_REPEATED_STAT)))
            continue;
        symptom_merge(&stats, &own[RULE_REPEATED_STAT]);
        stats.amount++;
        if (own[RULE_REPEATED_STAT].count > most_stats) {
            most_stats = own[RULE_REPEATED_STAT].count;
            most_statted = file->path;
        }
    }
    for (size_t i = 0; i < storms.count; i++) {
        const struct storm *storm = keyed_row_figures(storms.rows[i]);

        finding_list_add(list, RULE_SYNC_STORM, &usage->actor, storms.rows[i]->path, &storm->syncs,
                         storm->also);
    }
    if (most_statted && stats.count >= STATS_IN_ALL)
        finding_list_add(list, RULE_REPEATED_STAT, &usage->actor, most_statted, &stats, 0);
    if (usage->timeouts.count >= TIMEOUTS && symptom_span(&usage->timeouts) >= 2 * SECOND &&
        cpu_ns < life_ns / IDLE_SHARE && explained_waits < usage->timeouts.count / 2)
        finding_list_add(list, RULE_TIMER_POLLING, &usage->actor, "", &usage->timeouts, 0);
    keyed_table_free(&storms);
    keyed_table_free(&directories);
}
