#include "report/diagnose/finding.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/units.h"
#include "table/stack_text.h"

#include <inttypes.h>

enum {
    COLUMN_RULE,
    COLUMN_CALLS,
    COLUMN_ACTOR,
    COLUMN_PATH = COLUMN_ACTOR + 3,
    COLUMN_SPAN,
    COLUMN_BYTES,
    COLUMN_FIGURES,
    COLUMN_CALLER,
    COLUMN_CALLER_WORDS,
    COLUMN_ADVICE,
};

struct finding {
    enum rule rule;
    unsigned also;
    struct actor actor;
    struct symptom symptom;
};

static const struct {
    const char *name;
    const char *calls;
    unsigned weight; /* roughly what one such call costs, beside a small read */
    const char *advice;
} rules[RULE_COUNT] = {
    [RULE_SYNC_STORM] = {"sync-storm", "syncs", 1000,
                         "Sync once for a batch of writes; in a database, use a transaction."},
    [RULE_FILE_POLLING] = {"file-polling", "identical probes", 30,
                           "Wait for the change with inotify."},
    [RULE_BUSY_RETRY] = {"busy-retry", "EAGAINs in a row", 2,
                         "Wait with poll or epoll until the descriptor is ready."},
    [RULE_REOPEN] = {"reopen", "opens of an unchanged file", 8,
                     "Keep the file open, or keep what was read from it."},
    [RULE_MISSING_PATH] = {"missing-path", "lookups of a missing path", 3,
                           "Remember that it is missing, or create it."},
    [RULE_REPEATED_STAT] = {"repeated-stat", "stats that saw no change", 3,
                            "Keep the answer, and use inotify if it may change."},
    [RULE_TINY_READS] = {"tiny-reads", "reads", 1, "Read through a buffer of 4 KiB or more."},
    [RULE_TINY_WRITES] = {"tiny-writes", "writes", 2, "Write through a buffer of 4 KiB or more."},
    [RULE_TIMER_POLLING] = {"timer-polling", "timeouts", 20,
                            "Wait for the event itself, or lengthen the timeout; see --wakeups."},
    [RULE_DESCRIPTOR_LEAK] =
        {"descriptor-leak", "descriptors", 100000,
         "Close each when done with it; --leaks shows the code that opens them."},
    [RULE_STALL] = {"stall", "stalls", 50000,
                    "Move slow work off the loop; --stalls shows the code."},
    [RULE_SPIN] = {"spin", "yields or empty waits in a row", 2,
                   "Block until there is work: give the wait a timeout, or use a condition."},
};

void symptom_merge(struct symptom *into, const struct symptom *from)
{
    if (from->count == 0)
        return;
    into->first_ns = into->count ? MIN(into->first_ns, from->first_ns) : from->first_ns;
    into->last_ns = MAX(into->last_ns, from->last_ns);
    into->count += from->count;
    caller_vote_add(&into->caller, from->caller.frame, from->caller.lead);
    into->amount += from->amount;
}

uint64_t symptom_span(const struct symptom *symptom)
{
    return MAX(symptom->last_ns, symptom->first_ns) - symptom->first_ns;
}

void finding_list_init(struct finding_list *list, enum grouping grouping)
{
    *list = (struct finding_list){
        .found.figures_size = sizeof(struct finding),
        .columns[COLUMN_RULE] = {"rule", "finding", CELL_TEXT, 0},
        .columns[COLUMN_CALLS] = {"count", "calls", CELL_COUNT, 0},
        .columns[COLUMN_PATH] = {"path", "where", CELL_PATH, 0},
        .columns[COLUMN_SPAN] = {"span_ns", NULL, CELL_DURATION, 0},
        .columns[COLUMN_BYTES] = {"bytes", NULL, CELL_BYTES, 0},
        .columns[COLUMN_FIGURES] = {"figures", "figures", CELL_REMARK, 0},
        .columns[COLUMN_CALLER] = {"caller", NULL, CELL_TEXT, 0},
        .columns[COLUMN_CALLER_WORDS] = {NULL, "caller", CELL_REMARK, 0},
        .columns[COLUMN_ADVICE] = {"advice", "advice", CELL_REMARK, 0},
    };
    actor_set_columns(grouping, &list->columns[COLUMN_ACTOR]);
}

void finding_list_free(struct finding_list *list)
{
    keyed_table_free(&list->found);
}

void finding_list_add(struct finding_list *list, enum rule rule, const struct actor *actor,
                      const char *path, const struct symptom *symptom, unsigned also)
{
    struct finding *finding = keyed_row_figures(keyed_table_get(
        &list->found, (uint64_t)rule << ACTOR_KEY_BITS | actor->key, path, strlen(path)));

    finding->rule = rule;
    finding->also |= also;
    finding->actor = *actor;
    symptom_merge(&finding->symptom, symptom);
}

static bool has_leak(const struct finding_list *list, const struct actor *actor, const char *path)
{
    return keyed_table_find(&list->found,
                            (uint64_t)RULE_DESCRIPTOR_LEAK << ACTOR_KEY_BITS | actor->key, path,
                            strlen(path));
}

void finding_list_merge(struct finding_list *into, const struct finding_list *from)
{
    for (size_t i = 0; i < from->found.count; i++) {
        const struct finding *finding = keyed_row_figures(from->found.rows[i]);

        if (finding->rule == RULE_REOPEN &&
            has_leak(into, &finding->actor, from->found.rows[i]->path))
            continue;
        finding_list_add(into, finding->rule, &finding->actor, from->found.rows[i]->path,
                         &finding->symptom, finding->also);
    }
}

static uint64_t cost_of(struct keyed_row *row)
{
    const struct finding *finding = keyed_row_figures(row);

    return finding->symptom.count * rules[finding->rule].weight;
}

static bool counts_bytes(enum rule rule)
{
    return rule == RULE_TINY_READS || rule == RULE_TINY_WRITES || rule == RULE_SYNC_STORM;
}

static void add_figures(struct buffer *out, const struct finding *finding)
{
    const struct symptom *symptom = &finding->symptom;
    const char *joint = "; it also explains ";

    if (finding->rule == RULE_DESCRIPTOR_LEAK) {
        buffer_add_format(out,
                          "%" PRIu64 " of the %" PRIu64
                          " descriptors that it had opened and not closed when it got EMFILE.",
                          symptom->count, symptom->amount);
        return;
    }
    if (finding->rule == RULE_STALL) {
        buffer_add_text(out, "Its event loop was held up for ");
        units_add_duration(out, symptom->amount);
        buffer_add_text(out, " in all.");
        return;
    }
    buffer_add_format(out, "%" PRIu64 " %s in ", symptom->count, rules[finding->rule].calls);
    units_add_duration(out, symptom_span(symptom));
    if (counts_bytes(finding->rule)) {
        buffer_add_text(out, finding->rule == RULE_SYNC_STORM ? ", each after " : ", each of ");
        units_add_bytes(out, symptom->amount / symptom->count);
    } else if (finding->rule == RULE_FILE_POLLING) {
        buffer_add_text(out, ", with sleeps between");
    } else if (finding->rule == RULE_REPEATED_STAT && symptom->amount > 1) {
        buffer_add_format(out, ", on %" PRIu64 " paths such as this", symptom->amount);
    } else if (finding->rule == RULE_TIMER_POLLING) {
        buffer_add_text(out, ", with little work between");
    }
    for (enum rule rule = 0; rule < RULE_COUNT; rule++) {
        if (finding->also & 1U << rule) {
            buffer_add_format(out, "%s%s", joint, rules[rule].name);
            joint = ", ";
        }
    }
    buffer_add_char(out, '.');
}

static void name_caller(struct cell *row, const struct symptom *symptom, enum stack_level stacks)
{
    SCOPED_BUFFER name = {0};
    SCOPED_BUFFER words = {0};

    if (!stacks || !symptom->caller.frame)
        return;
    frame_add_caller(symptom->caller.frame, stacks == STACKS_LINES, &name);
    buffer_add_format(&words, "%s by %s.",
                      symptom->caller.lead == symptom->count ? "Made" : "Made, among others,",
                      buffer_text(&name));
    cell_set_text(&row[COLUMN_CALLER], name.data);
    cell_set_text(&row[COLUMN_CALLER_WORDS], buffer_text(&words));
}

void finding_list_add_table(struct finding_list *list, struct sheet *sheet, const char *key,
                            size_t rows, enum stack_level stacks)
{
    struct table *table = sheet_add_table(sheet, key, list->columns, FINDING_COLUMNS);

    keyed_table_sort(&list->found, cost_of);
    for (size_t i = 0; i < MIN(rows, list->found.count); i++) {
        const struct finding *finding = keyed_row_figures(list->found.rows[i]);
        struct cell *row = table_add_row(table, 0, ROW_DATA);
        SCOPED_BUFFER figures = {0};

        add_figures(&figures, finding);
        cell_set_text(&row[COLUMN_RULE], rules[finding->rule].name);
        cell_set_number(&row[COLUMN_CALLS], finding->symptom.count);
        actor_set_cells(&finding->actor, &row[COLUMN_ACTOR]);
        cell_set_text(&row[COLUMN_PATH], list->found.rows[i]->path);
        cell_set_number(&row[COLUMN_SPAN], symptom_span(&finding->symptom));
        if (counts_bytes(finding->rule))
            cell_set_number(&row[COLUMN_BYTES], finding->symptom.amount);
        cell_set_bytes(&row[COLUMN_FIGURES], figures.data, figures.size);
        name_caller(row, &finding->symptom, stacks);
        cell_set_text(&row[COLUMN_ADVICE], rules[finding->rule].advice);
    }
}
