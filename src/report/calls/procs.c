/* --procs: the process tree, with times and the longest chain. */
#include "abi/names.h"
#include "base/array.h"
#include "base/clock.h"
#include "report/calls/lineage.h"
#include "report/common/keyed_table.h"
#include "report/common/report.h"

#include <inttypes.h>
#include <sys/wait.h>

enum { DEEPEST_INDENT = 10, SIGNAL_STATUS = 128 };

/* A process's place in the tree that is shown. */
#define MOMENT (10 * MILLISECOND)

struct node {
    const struct relative *relative;
    uint64_t wall_ns;
    bool shown;
    bool on_chain;
    uint64_t counts_until; /* if that is not its end; or 0 */
    size_t depth;
    struct node *parent;
    struct node *first_child;
    struct node *next_sibling;
};

struct procs {
    const struct report_options *options;
    struct lineage lineage;
};

struct command_total {
    uint64_t processes;
    uint64_t wall_ns;
    uint64_t cpu_ns;
};

static uint32_t procs_wants(const struct report_options *options)
{
    (void)options;
    return WANT_PROCESSES;
}

static void *procs_create(const struct report_options *options, struct error *error)
{
    struct procs *procs = memory_zeroed(1, sizeof *procs);

    (void)error;
    procs->options = options;
    return procs;
}

static void procs_destroy(void *state)
{
    lineage_free(&((struct procs *)state)->lineage);
    free(state);
}

static void procs_observe(void *state, const struct observation *observation)
{
    lineage_observe(&((struct procs *)state)->lineage, observation);
}

static uint64_t wall_time(const struct relative *relative, const struct model *model)
{
    return MAX(MIN(relative->end_ns, model->time_ns), relative->start_ns) - relative->start_ns;
}

static int compare_wall_times(const void *left, const void *right)
{
    const struct node *first = *(struct node *const *)left;
    const struct node *second = *(struct node *const *)right;

    if (first->wall_ns != second->wall_ns)
        return first->wall_ns > second->wall_ns ? -1 : 1;
    return first < second ? -1 : 1;
}

static void show_longest(struct node *nodes, size_t count, size_t most)
{
    struct node **order = memory_zeroed(count + 1, sizeof(struct node *));

    for (size_t i = 0; i < count; i++)
        order[i] = &nodes[i];
    qsort(order, count, sizeof(struct node *), compare_wall_times);
    for (size_t i = 0; i < most; i++)
        order[i]->shown = true;
    free(order);
}

static uint64_t end_of(const struct node *node)
{
    return node->relative->start_ns + node->wall_ns;
}

static int compare_ends(const void *left, const void *right)
{
    const struct node *first = *(struct node *const *)left;
    const struct node *second = *(struct node *const *)right;

    if (end_of(first) != end_of(second))
        return end_of(first) > end_of(second) ? -1 : 1;
    return first > second ? -1 : 1;
}

/* Walks back from a time: the parent last waited for the child that ended last before then, and
 * before it started that one, for the child that ended last before that. */
static void mark_children(const struct node *parent, uint64_t time, struct node **room)
{
    /* Such a parent has not waited for a child that ended long before it went on. */
    bool is_busy = parent->relative->cpu_ns > parent->wall_ns / 2;
    size_t count = 0;

    for (struct node *child = parent->first_child; child; child = child->next_sibling)
        room[count++] = child;
    qsort(room, count, sizeof(struct node *), compare_ends);
    for (size_t i = 0; i < count; i++) {
        const struct node *latest = room[i];

        if (end_of(latest) > time || (is_busy && time - end_of(latest) > 4 * MOMENT))
            continue;
        /* The stages of a pipeline end together, and the first to end has held up the rest. */
        for (; i + 1 < count && end_of(room[i + 1]) + MOMENT > end_of(room[i]) &&
               end_of(room[i + 1]) > latest->relative->start_ns + 2 * MOMENT;
             i++)
            room[i]->on_chain = true;
        room[i]->on_chain = true;
        time = room[i]->relative->start_ns;
    }
}

static void mark_critical_path(struct node *nodes, size_t count)
{
    struct node **room = memory_zeroed(count + 1, sizeof(struct node *));
    struct node *last = NULL;

    for (struct node *node = nodes; node < nodes + count; node++)
        if (!last || end_of(node) > end_of(last))
            last = node;
    /* If that has outlived its ancestors, each of them counts until it started the next. */
    for (struct node *link = last; link && link->relative; link = link->parent) {
        link->on_chain = true;
        link->parent->counts_until = link->relative->start_ns + 1;
    }
    for (struct node *node = nodes; node < nodes + count; node++)
        if (node->on_chain)
            mark_children(node, node->counts_until ?: end_of(node), room);
    free(room);
}

/* The node after the last process stands above them all. */
static struct node *grow_tree(const struct lineage *lineage, const struct model *model)
{
    struct node *nodes = memory_zeroed(lineage->count + 1, sizeof *nodes);
    struct node *top = &nodes[lineage->count];

    for (const struct relative *each = lineage->all; each; each = each->hh.next)
        nodes[each->index] = (struct node){
            .relative = each,
            .wall_ns = wall_time(each, model),
            .parent = each->parent ? &nodes[each->parent->index] : top,
        };
    for (size_t i = lineage->count; i-- > 0;) {
        nodes[i].next_sibling = nodes[i].parent->first_child;
        nodes[i].parent->first_child = &nodes[i];
    }
    mark_critical_path(nodes, lineage->count);
    return nodes;
}

static struct node *next_in_tree(struct node *node)
{
    if (node->first_child)
        return node->first_child;
    while (node && !node->next_sibling)
        node = node->parent;
    return node ? node->next_sibling : NULL;
}

static void set_status(const struct relative *relative, struct cell *number, struct cell *word)
{
    const char *signal = signal_name(WTERMSIG(relative->status));
    SCOPED_BUFFER text = {0};

    if (!relative->ended) {
        cell_set_null(number);
        buffer_add_text(&text, "running");
    } else if (WIFSIGNALED(relative->status)) {
        cell_set_number(number, SIGNAL_STATUS + (unsigned)WTERMSIG(relative->status));
        buffer_add_text(&text, signal ? signal : "signal");
    } else {
        cell_set_number(number, (unsigned)WEXITSTATUS(relative->status));
        buffer_add_unsigned(&text, number->number);
    }
    cell_set_bytes(word, text.data, text.size);
}

/* The program's directory would crowd out its arguments, so only JSON has it. */
static void set_command(const struct lineage *lineage, const struct node *node, struct cell *argv,
                        struct cell *line)
{
    const struct relative *relative = node->relative;
    SCOPED_BUFFER words = {0};
    SCOPED_BUFFER text = {0};

    if (relative->words_size)
        buffer_add(&words, lineage->words.data + relative->words_at, relative->words_size);
    else
        buffer_add_text(&words, relative->name);
    const char *program = buffer_text(&words);

    if (program[0] == '/' && !strchr(program, ' '))
        program = basename(program);
    buffer_add_repeated(&text, ' ', 2 * MIN(node->depth, DEEPEST_INDENT));
    buffer_add_text(&text, relative->forked_only ? "(fork) " : "");
    buffer_add(&text, program, words.size - (size_t)(program - words.data));
    while (text.size && text.data[text.size - 1] == '\0')
        text.size--;
    cell_set_bytes(argv, words.data, words.size);
    cell_set_bytes(line, text.data, text.size);
}

static void add_tree(const struct procs *procs, const struct model *model, struct sheet *sheet)
{
    static const struct column columns[] = {
        {"pid", "pid", CELL_COUNT, COLUMN_IS_ID},
        {"ppid", NULL, CELL_COUNT, 0},
        {"argv", NULL, CELL_WORDS, 0},
        {"start_ns", "start", CELL_DURATION, 0},
        {"wall_ns", "wall", CELL_DURATION, 0},
        {"cpu_ns", "CPU", CELL_DURATION, 0},
        {"status", NULL, CELL_COUNT, 0},
        {"ending", "status", CELL_TEXT, 0},
        {"longest_chain", "*", CELL_FLAG, 0},
        {NULL, "command", CELL_WORDS, 0},
        {"argv_cut", NULL, CELL_FLAG, 0},
    };
    const struct lineage *lineage = &procs->lineage;
    struct table *table = sheet_add_table(sheet, "rows", columns, ARRAY_LENGTH(columns));
    struct node *nodes = grow_tree(lineage, model);
    size_t shown = MIN(lineage->count, procs->options->rows ?: SIZE_MAX);
    bool marked = false;

    show_longest(nodes, lineage->count, shown);
    for (struct node *node = &nodes[lineage->count]; (node = next_in_tree(node));) {
        node->depth = node->parent->depth + node->parent->shown;
        if (!node->shown)
            continue;
        struct cell *row = table_add_row(table, 0, ROW_DATA);

        cell_set_number(&row[0], (uint32_t)node->relative->pid);
        cell_set_number(&row[1], (uint32_t)node->relative->parent_pid);
        set_command(lineage, node, &row[2], &row[9]);
        cell_set_number(&row[3], node->relative->start_ns);
        cell_set_number(&row[4], node->wall_ns);
        cell_set_number(&row[5], node->relative->cpu_ns);
        set_status(node->relative, &row[6], &row[7]);
        cell_set_number(&row[8], node->on_chain);
        marked |= node->on_chain;
        cell_set_number(&row[10], node->relative->words_cut);
    }
    if (marked)
        sheet_add_text(sheet, ITEM_LINE,
                       "* The critical path: the chain that decided when the run ended.");
    report_add_rows_left_out(sheet, lineage->count - shown);
    free(nodes);
}

static uint64_t cpu_of_command(struct keyed_row *row)
{
    return ((const struct command_total *)keyed_row_figures(row))->cpu_ns;
}

static void add_commands(const struct procs *procs, const struct model *model, struct sheet *sheet)
{
    static const struct column columns[] = {
        {"command", "command", CELL_TEXT, 0},
        {"processes", "processes", CELL_COUNT, 0},
        {"wall_ns", "wall", CELL_DURATION, 0},
        {"cpu_ns", "CPU", CELL_DURATION, 0},
    };
    struct table *table = sheet_add_table(sheet, "commands", columns, ARRAY_LENGTH(columns));
    struct keyed_table totals = {.figures_size = sizeof(struct command_total)};

    for (const struct relative *each = procs->lineage.all; each; each = each->hh.next) {
        struct command_total *total =
            keyed_row_figures(keyed_table_get(&totals, 0, each->name, strlen(each->name)));

        total->processes++;
        total->wall_ns += wall_time(each, model);
        total->cpu_ns += each->cpu_ns;
    }
    size_t shown = MIN(totals.count, procs->options->rows ?: SIZE_MAX);

    keyed_table_sort(&totals, cpu_of_command);
    for (size_t i = 0; i < shown; i++) {
        const struct command_total *total = keyed_row_figures(totals.rows[i]);
        struct cell *row = table_add_row(table, 0, ROW_DATA);

        cell_set_text(&row[0], totals.rows[i]->path);
        cell_set_number(&row[1], total->processes);
        cell_set_number(&row[2], total->wall_ns);
        cell_set_number(&row[3], total->cpu_ns);
    }
    report_add_rows_left_out(sheet, totals.count - shown);
    keyed_table_free(&totals);
}

static void procs_fill(void *state, const struct model *model, struct sheet *sheet)
{
    const struct procs *procs = state;
    const struct lineage *lineage = &procs->lineage;
    bool by_command = procs->options->grouping == GROUP_COMMAND;
    uint64_t cpu_ns = 0;

    report_add_title(sheet, model, "Processes", true);
    if (!by_command || procs->options->json)
        add_tree(procs, model, sheet);
    if (by_command)
        add_commands(procs, model, sheet);
    for (const struct relative *each = lineage->all; each; each = each->hh.next)
        cpu_ns += each->cpu_ns;
    sheet_add_number(sheet, "processes", "processes", CELL_COUNT, lineage->count);
    sheet_add_number(sheet, "elapsed_ns", "elapsed", CELL_DURATION, model->time_ns);
    sheet_add_number(sheet, "cpu_ns", "CPU", CELL_DURATION, cpu_ns);
    if (!(model->start->wants & WANT_PROCESSES))
        sheet_add_text(sheet, ITEM_NOTE, "command lines and CPU times were not recorded.");
    if (model->start->engine == ENGINE_PTRACE && !report_calls_were_spared(model))
        sheet_add_text(sheet, ITEM_NOTE,
                       "these times include tracing, which stopped the program at every call.");
    if (lineage->uncounted)
        sheet_add_text(sheet, ITEM_NOTE, "%" PRIu64 " processes after the first %d are left out.",
                       lineage->uncounted, LINEAGE_MAX_PROCESSES);
    if (lineage->words_lost)
        sheet_add_text(sheet, ITEM_NOTE, "to save memory, later commands have only their names.");
    report_add_gaps(sheet, model);
}

/* A row is a process, or the sum of those of one command. */
static unsigned procs_ignores(const struct report_options *options)
{
    return options->grouping == GROUP_THREAD ? TAKES_GROUPING : 0;
}

const struct report procs_report = {
    .type = "procs",
    .name = "Processes",
    .option = "--procs",
    .help = "the process tree, with times and the critical path",
    .is_on_page = true,
    .takes = TAKES_ROWS | TAKES_GROUPING | TAKES_TIMES,
    /* The kernel tells a tracer of each birth, exec and end unasked. */
    .calls = "none",
    .ignores = procs_ignores,
    .unaffected_by = GAPS_BESIDE_CALLS,
    .wants = procs_wants,
    .create = procs_create,
    .destroy = procs_destroy,
    .observe = procs_observe,
    .fill = procs_fill,
};
