#include "report/profile/call_tree.h"

#include "base/array.h"
#include "report/profile/hot_spots.h"

enum { DEEPEST = 512, USUAL_ROWS = 40, LONGEST_CHAIN = 5, CHAIN_END = 2, OBJECT_WIDTH = 20 };

struct branch {
    const struct function *function; /* null for a root */
    uint64_t weight;
    uint64_t self;
    uint32_t owner;
    uint32_t order;
    uint32_t depth;
    VECTOR(struct branch *) callees;
};

struct branch_key {
    const struct branch *caller;
    const struct function *function;
};

enum { TOTAL, SELF, FUNCTION, OBJECT, COLUMNS };

struct drawing {
    struct table *table; /* null while the rows are only counted */
    size_t section;
    uint64_t whole;
    uint64_t least; /* the weight that a branch needs; 0 folds nothing */
    size_t rows;
    bool has_folded;
    struct buffer margin;
};

static struct branch *add_weight(struct call_tree *tree, uint32_t owner, struct branch *caller,
                                 const struct function *function, uint64_t weight)
{
    struct branch_key key = {caller, function};

    tree->branches.figures_size = sizeof(struct branch);
    struct keyed_row *row = keyed_table_get(&tree->branches, owner, (const char *)&key, sizeof key);
    struct branch *branch = keyed_row_figures(row);

    if (row == tree->branches.other)
        return NULL;
    if (!branch->depth) {
        *branch = (struct branch){.function = function,
                                  .owner = owner,
                                  .order = row->order,
                                  .depth = caller ? caller->depth + 1 : 1};
        if (caller)
            vector_add(&caller->callees, branch);
    }
    branch->weight += weight;
    return branch;
}

struct branch *call_tree_enter(struct call_tree *tree, uint32_t owner, uint64_t weight)
{
    return add_weight(tree, owner, NULL, NULL, weight);
}

struct branch *call_tree_descend(struct call_tree *tree, struct branch *caller,
                                 const struct function *function, uint64_t weight)
{
    if (!caller || caller->function == function)
        return caller;
    return caller->depth < DEEPEST ? add_weight(tree, caller->owner, caller, function, weight)
                                   : NULL;
}

void call_tree_end(struct branch *innermost, uint64_t weight)
{
    if (innermost)
        innermost->self += weight;
}

void call_tree_free(struct call_tree *tree)
{
    for (size_t i = 0; i < tree->branches.count; i++)
        vector_free(&((struct branch *)keyed_row_figures(tree->branches.rows[i]))->callees);
    keyed_table_free(&tree->branches);
}

static int compare_branches(const void *left, const void *right)
{
    const struct branch *first = *(struct branch *const *)left;
    const struct branch *second = *(struct branch *const *)right;

    if (first->weight != second->weight)
        return first->weight > second->weight ? -1 : 1;
    return (first->order > second->order) - (first->order < second->order);
}

static double percent_of(const struct drawing *drawing, uint64_t weight)
{
    return 100 * (double)weight / (double)MAX(drawing->whole, 1);
}

/* Null while the rows are only counted. */
static struct cell *add_row(struct drawing *drawing, const char *twig, const char *text,
                            enum row_kind kind)
{
    SCOPED_BUFFER label = {0};

    drawing->rows++;
    if (!drawing->table)
        return NULL;
    struct cell *cells = table_add_row(drawing->table, drawing->section, kind);

    buffer_add_format(&label, "%s%s%s", buffer_text(&drawing->margin), twig, text);
    cell_set_text(&cells[FUNCTION], buffer_text(&label));
    cell_set_null(&cells[TOTAL]);
    cell_set_null(&cells[SELF]);
    return cells;
}

static void add_branch_row(struct drawing *drawing, const char *twig, const struct branch *branch)
{
    SCOPED_BUFFER name = {0};

    hot_spots_add_name(&name, branch->function);
    struct cell *cells = add_row(drawing, twig, buffer_text(&name), ROW_DATA);

    if (!cells)
        return;
    cell_set_real(&cells[TOTAL], percent_of(drawing, branch->weight));
    if (branch->self)
        cell_set_real(&cells[SELF], percent_of(drawing, branch->self));
    const char *object = script_names_find(branch->function->scripts, branch->function->path);

    /* The tree needs the room more. */
    name.size = 0;
    buffer_add_format(&name, "%.*s%s", OBJECT_WIDTH, object,
                      strlen(object) > OBJECT_WIDTH ? "..." : "");
    cell_set_text(&cells[OBJECT], buffer_text(&name));
}

static void add_fold(struct drawing *drawing, const char *twig, size_t count, const char *what,
                     uint64_t weight)
{
    SCOPED_BUFFER text = {0};

    buffer_add_format(&text, "(%zu %s)", count, what);
    struct cell *cells = add_row(drawing, twig, buffer_text(&text), ROW_DETAIL);

    if (cells && weight)
        cell_set_real(&cells[TOTAL], percent_of(drawing, weight));
    drawing->has_folded = true;
}

/* Whether nearly all of its weight goes on to one callee. */
static bool passes_on(const struct drawing *drawing, const struct branch *branch)
{
    return branch->callees.count && branch->callees.items[0]->weight >= drawing->least &&
           branch->weight - branch->callees.items[0]->weight < drawing->least;
}

/* Leaves out the middle of a long chain that starts here. Returns the branch to go on with. */
static const struct branch *skip_chain(struct drawing *drawing, const struct branch *branch)
{
    size_t length = 1;

    for (const struct branch *each = branch; passes_on(drawing, each);
         each = each->callees.items[0])
        length++;
    if (length < LONGEST_CHAIN)
        return branch;
    add_fold(drawing, "", length - CHAIN_END, "frames", 0);
    for (; length > CHAIN_END; length--)
        branch = branch->callees.items[0];
    return branch;
}

/* NOLINTBEGIN(misc-no-recursion): the tree is no deeper than DEEPEST. */
static void draw_callees(struct drawing *drawing, const struct branch *caller)
{
    size_t margin = drawing->margin.size;
    size_t count = caller->callees.count;
    size_t shown = 0;
    uint64_t rest = 0;

    FOR_EACH (each, &caller->callees) {
        shown += (*each)->weight >= drawing->least;
        rest += (*each)->weight < drawing->least ? (*each)->weight : 0;
    }
    bool sums_rest = shown && rest && rest >= drawing->least;

    drawing->has_folded |= shown < count;
    if (shown == 1 && !sums_rest) {
        const struct branch *next = caller->callees.items[0];

        next = caller->function ? skip_chain(drawing, next) : next;
        add_branch_row(drawing, "", next);
        draw_callees(drawing, next);
        return;
    }
    for (size_t i = 0; i < shown; i++) {
        bool is_last = i + 1 == shown && !sums_rest;

        add_branch_row(drawing, is_last ? "`-" : "|-", caller->callees.items[i]);
        buffer_add_text(&drawing->margin, is_last ? "  " : "| ");
        draw_callees(drawing, caller->callees.items[i]);
        drawing->margin.size = margin;
    }
    if (sums_rest)
        add_fold(drawing, "`-", count - shown, "more", rest);
}
/* NOLINTEND(misc-no-recursion) */

static void draw(struct drawing *drawing, const struct branch *forest, const struct owners *owners)
{
    drawing->rows = 0;
    drawing->has_folded = false;
    FOR_EACH (root, &forest->callees) {
        SCOPED_BUFFER title = {0};

        if (drawing->table)
            drawing->section = table_add_section(
                drawing->table, owners_title(owners, (*root)->owner, &title), NULL);
        draw_callees(drawing, *root);
    }
}

void call_tree_add_table(const struct call_tree *tree, const struct owners *owners, uint64_t whole,
                         const struct report_options *options, struct sheet *sheet)
{
    static const unsigned least_percents[] = {1, 2, 3, 5, 7, 10, 15, 20, 30};
    static const struct column columns[COLUMNS] = {
        [TOTAL] = {NULL, "total", CELL_PERCENT, 0},
        [SELF] = {NULL, "self", CELL_PERCENT, 0},
        [FUNCTION] = {NULL, "function, and what it calls", CELL_WORDS, 0},
        [OBJECT] = {NULL, "object", CELL_WORDS, EXPENDABLE(1)},
    };
    struct drawing drawing = {.whole = whole};
    struct branch forest = {0};
    unsigned percent = 0;

    for (size_t i = 0; i < tree->branches.count; i++) {
        struct branch *branch = keyed_row_figures(tree->branches.rows[i]);

        vector_sort(&branch->callees, compare_branches);
        if (!branch->function)
            vector_add(&forest.callees, branch);
    }
    vector_sort(&forest.callees, compare_branches);
    for (size_t i = 0; report_folds(options) && i < ARRAY_LENGTH(least_percents); i++) {
        percent = least_percents[i];
        drawing.least = whole / 100 * percent + (whole % 100 * percent + 99) / 100;
        draw(&drawing, &forest, owners);
        if (drawing.rows <= (options->rows ?: USUAL_ROWS))
            break;
    }
    drawing.table = sheet_add_table(sheet, "tree", columns, COLUMNS);
    draw(&drawing, &forest, owners);
    if (drawing.has_folded)
        sheet_add_text(sheet, ITEM_LINE,
                       "(branches under %u%% and long chains are folded; --rows all shows them)",
                       percent);
    if (tree->branches.other)
        sheet_add_text(sheet, ITEM_NOTE, "to save memory, the tree lacks its later branches.");
    vector_free(&forest.callees);
    buffer_free(&drawing.margin);
}
