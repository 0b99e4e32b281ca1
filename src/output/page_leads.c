#include "output/page_leads.h"

#include "base/array.h"
#include "base/json.h"
#include "base/memory.h"
#include "output/page_rows.h"
#include "output/page_sheet.h"
#include "output/page_text.h"

#include <signal.h>

/* The script passes over some rows, such as a wait for the child that it has just named. */
enum { ROWS_OF_A_LEAD = 4 };

/* A column is named by its key, or else by its heading. */
static const struct rule {
    const char *kind;
    const char *sheet;
    const char *weight;  /* a column; null for the report's own order */
    const char *heading; /* of the only sections to look in; or null */
} rules[] = {
    {"lock", "locks", NULL, NULL},           {"file", "io", "time", NULL},
    {"peer", "net", "wait_ns", NULL},        {"stall", "stalls", "duration_ns", NULL},
    {"sampled", "profile", "percent", NULL}, {"timed", "funcs", "self_ns", NULL},
    {"counted", "funcs", "calls", NULL},     {"wait", "summary", "total_ns", "waiting"},
    {"work", "summary", "total_ns", "work"}, {"frequent", "summary", "calls", NULL},
    {"disk", "latency", "total_ns", NULL},
};

static const char *name_of(const struct column *column)
{
    return column->key ?: column->heading;
}

static size_t find_column(const struct table *table, const char *name)
{
    size_t i = 0;

    while (i < table->column_count && strcmp(name_of(&table->columns[i]) ?: "", name) != 0)
        i++;
    return i;
}

static void open_lead(const char *kind, const struct sheet *sheet, struct buffer *out)
{
    json_open_object(out, NULL);
    json_text(out, "kind", kind);
    json_text(out, "section", sheet->type);
}

static void add_row(const struct table *table, const struct row *row, struct buffer *out)
{
    const char *owner = table->sections[row->section].title ?: "";

    json_open_object(out, NULL);
    json_text(out, "part", table->sections[row->section].heading ?: "");
    page_text_add(out, "owner", owner, strlen(owner));
    for (size_t i = 0; i < table->column_count; i++)
        if (name_of(&table->columns[i]) && row->cells[i].state != CELL_UNSET)
            page_sheet_add_cell(out, name_of(&table->columns[i]), table->columns[i].type,
                                &row->cells[i]);
    json_close_object(out);
}

static void add_heaviest(const struct rule *rule, const struct sheet *sheet,
                         const struct table *table, struct buffer *out)
{
    size_t column = rule->weight ? find_column(table, rule->weight) : 0;
    const struct row *best[ROWS_OF_A_LEAD + 1];
    size_t count = 0;

    for (size_t i = 0; column < table->column_count && i < table->row_count; i++) {
        const struct row *row = table->rows[i];
        size_t at = count;

        if (row->kind != ROW_DATA ||
            (rule->heading &&
             strcmp(table->sections[row->section].heading ?: "", rule->heading) != 0))
            continue;
        for (; at && rule->weight &&
               page_rows_value(table, row, column) > page_rows_value(table, best[at - 1], column);
             at--)
            best[at] = best[at - 1];
        best[at] = row;
        count = MIN(count + 1, ROWS_OF_A_LEAD);
    }
    open_lead(rule->kind, sheet, out);
    json_open_array(out, "rows");
    for (size_t i = 0; i < count; i++)
        add_row(table, best[i], out);
    json_close_array(out);
    json_close_object(out);
}

/* A row of --procs. */
struct step {
    const struct row *row;
    const char *program;
    struct step *parent;
    struct step *latest_child; /* on the critical path */
    double pid, start, end, cpu;
    double own; /* the time for which the path is this process, and none of its children */
    bool got_sigpipe;
    bool on_path;
};

static double value_of(const struct table *table, const struct row *row, const char *name)
{
    size_t column = find_column(table, name);

    return column < table->column_count ? page_rows_value(table, row, column) : 0;
}

/* Steps overlap only as the stages of a pipeline. The busiest has held up the rest. If none is
 * busy, it is the writer, unless the reader left first. Ends that are close tell nothing, since a
 * process closes its pipe before it exits. */
static bool holds_up(const struct step *reader, const struct step *writer)
{
    enum { PARTS = 10 };
    double part = (reader->end - reader->start) / PARTS;

    if (MAX(reader->cpu, writer->cpu) > part)
        return reader->cpu > writer->cpu;
    return writer->got_sigpipe || reader->end + part < writer->end;
}

static void join_path(struct step *step)
{
    struct step *parent = step->parent;
    struct step *rival = parent->latest_child;

    if (rival && step->start < rival->end && !holds_up(step, rival)) {
        step->on_path = false;
        return;
    }
    if (rival && step->start < rival->end) {
        rival->on_path = false;
        parent->own += rival->end - rival->start;
    }
    parent->latest_child = step;
    parent->own -= step->end - step->start;
}

/* The rows are a tree, each after its parent. */
static void read_steps(const struct table *table, size_t argv, struct step *steps)
{
    for (size_t i = 0; i < table->row_count; i++) {
        const struct row *row = table->rows[i];
        struct step *step = &steps[i];
        double parent = value_of(table, row, "ppid");

        *step = (struct step){.row = row,
                              .program = basename(row->cells[argv].data->data ?: ""),
                              .parent = i ? step - 1 : NULL,
                              .pid = value_of(table, row, "pid"),
                              .start = value_of(table, row, "start_ns"),
                              .cpu = value_of(table, row, "cpu_ns"),
                              .own = value_of(table, row, "wall_ns"),
                              .got_sigpipe = value_of(table, row, "status") == 128 + SIGPIPE,
                              .on_path = value_of(table, row, "longest_chain") > 0};
        step->end = step->start + step->own;
        while (step->parent && step->parent->pid != parent)
            step->parent = step->parent->parent;
        if (step->parent && step->on_path)
            join_path(step);
    }
    for (struct step *step = steps; step < steps + table->row_count; step++)
        step->on_path &= !step->parent || step->parent->on_path;
}

static int compare_programs(const void *left, const void *right)
{
    const struct step *first = *(const struct step *const *)left;
    const struct step *second = *(const struct step *const *)right;

    return strcmp(first->program, second->program)
               ?: (first->own < second->own) - (first->own > second->own)
               ?: (first > second) - (first < second);
}

/* A build is slow for one long step, or for many short ones of one program. */
static void add_child(const struct sheet *sheet, const struct table *table, struct buffer *out)
{
    size_t argv = find_column(table, "argv");
    SCOPED VECTOR(const struct step *) path = {0};
    struct program {
        const struct step *longest;
        double own;
        size_t count;
    } best = {0}, sum = {0};

    if (argv == table->column_count)
        return;
    struct step *steps = memory_zeroed(table->row_count, sizeof *steps);

    read_steps(table, argv, steps);
    for (size_t i = 0; i < table->row_count; i++)
        if (steps[i].parent && steps[i].on_path && steps[i].own > 0)
            vector_add(&path, &steps[i]);
    vector_sort(&path, compare_programs);
    FOR_EACH (each, &path) {
        if (!sum.longest || strcmp(sum.longest->program, (*each)->program) != 0)
            sum = (struct program){.longest = *each};
        sum.own += (*each)->own;
        sum.count++;
        best = sum.own > best.own ? sum : best;
    }
    if (best.longest) {
        open_lead("child", sheet, out);
        page_text_add(out, "program", best.longest->program, strlen(best.longest->program));
        json_real(out, "own", best.longest->own);
        json_real(out, "together", best.own);
        json_unsigned(out, "count", best.count);
        json_open_array(out, "rows");
        add_row(table, best.longest->row, out);
        add_row(table, best.longest->parent->row, out);
        json_close_array(out);
        json_close_object(out);
    }
    free(steps);
}

void page_leads_add(const struct sheet *sheet, struct buffer *out)
{
    for (size_t i = 0; i < sheet->item_count; i++) {
        const struct table *table = sheet->items[i].table;

        if (!table || !table->row_count || strcmp(table->key ?: "", "rows") != 0)
            continue;
        if (strcmp(sheet->type, "procs") == 0)
            add_child(sheet, table, out);
        for (const struct rule *rule = rules; rule < rules + ARRAY_LENGTH(rules); rule++)
            if (strcmp(sheet->type, rule->sheet) == 0)
                add_heaviest(rule, sheet, table, out);
    }
}
