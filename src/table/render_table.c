/* Lays a table out as aligned text, TEXT_WIDTH columns wide if its figures allow. */
#include "base/array.h"
#include "base/escape.h"
#include "base/memory.h"
#include "table/cell_text.h"
#include "table/render.h"

#include <stdlib.h>

enum { WIDEST_GAP = 3, USUAL_GAP = 2, NARROWEST_GAP = 1, NARROWEST_FLEXIBLE = 24 };
enum { REMARK_INDENT = 4 };

struct layout {
    const struct table *table;
    const struct text_style *style;
    size_t *widths; /* 0 for a column that is not shown */
    size_t gap;
    struct buffer text; /* of one cell */
    size_t spaces;      /* owed before the next text, so that no line ends with any */
    struct buffer *out;
};

static bool is_flexible(const struct layout *layout, size_t column)
{
    enum cell_type type = layout->table->columns[column].type;

    return type == CELL_PARTS || type == CELL_WORDS ||
           (type == CELL_PATH && layout->style->terminal);
}

static bool is_symbol(const struct layout *layout, enum cell_type type, const struct cell *cell)
{
    return layout->table->has_symbols && type == CELL_PATH && cell->state == CELL_HOLDS_DATA &&
           cell->data->size && cell->data->data[0] != '/';
}

/* Leaves the cell in layout->text, and returns its style. Zeros recede, so that figures stand out.
 */
static const char *format_cell(struct layout *layout, enum cell_type type, const struct cell *cell,
                               size_t width)
{
    layout->text.size = 0;
    if (cell_type_is_figure(type) &&
        (cell->state == CELL_UNSET || (type != CELL_PERCENT && !cell->number))) {
        buffer_add_char(&layout->text, '-');
        return STYLE_FAINT;
    }
    if (is_symbol(layout, type, cell)) {
        SCOPED_BUFFER brief = {0};

        cell_text_add_brief(&brief, cell->data->data, cell->data->size);
        cell_text_add(&layout->text, type, &(struct cell){CELL_HOLDS_DATA, .data = &brief}, width);
        return NULL;
    }
    cell_text_add(&layout->text, type, cell, width);
    return type == CELL_FAILURES ? STYLE_FAILURE : NULL;
}

static size_t text_width(const struct layout *layout)
{
    return cell_text_width(layout->text.data, layout->text.size);
}

static void put_text(struct layout *layout, const char *code, size_t width, bool to_right)
{
    size_t padding = width - MIN(width, text_width(layout));

    layout->spaces += to_right ? padding : 0;
    if (layout->text.size) {
        buffer_add_repeated(layout->out, ' ', layout->spaces);
        render_styled(layout->style, code, &layout->text, layout->out);
        layout->spaces = 0;
    }
    layout->spaces += (to_right ? 0 : padding) + layout->gap;
}

static void put_heading(struct layout *layout, const char *heading, size_t width, bool to_right)
{
    layout->text.size = 0;
    escape_text(&layout->text, heading, strlen(heading));
    put_text(layout, STYLE_STRONG, width, to_right);
}

static void end_line(struct layout *layout)
{
    buffer_add_char(layout->out, '\n');
    layout->spaces = 0;
}

static const char *heading_of(const struct table *table, size_t section, size_t column)
{
    const char *own = table->sections[section].heading;

    return column == 0 && own ? own : table->columns[column].heading;
}

static void measure(struct layout *layout)
{
    const struct table *table = layout->table;

    for (size_t j = 0; j < table->column_count; j++) {
        if (table->columns[j].type == CELL_REMARK)
            continue;
        for (size_t i = 0; table->columns[j].heading && i < table->row_count; i++) {
            const struct row *row = table->rows[i];

            format_cell(layout, table->columns[j].type, &row->cells[j], SIZE_MAX);
            size_t width = MAX(text_width(layout), strlen(heading_of(table, row->section, j)));

            layout->widths[j] = MAX(layout->widths[j], width);
        }
    }
}

static size_t excess_width(const struct layout *layout)
{
    size_t total = 0;

    for (size_t j = 0; j < layout->table->column_count; j++)
        if (layout->widths[j])
            total += layout->widths[j] + (total ? layout->gap : 0);
    return total > TEXT_WIDTH ? total - TEXT_WIDTH : 0;
}

static bool drop_column(struct layout *layout)
{
    const struct column *columns = layout->table->columns;
    size_t *victim = NULL;
    unsigned highest = 0;

    for (size_t j = 0; j < layout->table->column_count; j++) {
        if (layout->widths[j] && column_rank(&columns[j]) > highest) {
            highest = column_rank(&columns[j]);
            victim = &layout->widths[j];
        }
    }
    if (victim)
        *victim = 0;
    return victim;
}

/* Gives up space, then the middle of paths, and only then figures. */
static void fit(struct layout *layout)
{
    const struct table *table = layout->table;

    if (excess_width(layout))
        layout->gap = USUAL_GAP;
    for (size_t j = 0; j < table->column_count; j++) {
        if (table->columns[j].type != CELL_PATH && !is_flexible(layout, j))
            continue;
        size_t *width = &layout->widths[j];

        /* A path that is kept whole overflows its own line, and costs the others nothing. */
        if (*width > NARROWEST_FLEXIBLE)
            *width -= MIN(excess_width(layout), *width - NARROWEST_FLEXIBLE);
    }
    if (excess_width(layout))
        layout->gap = NARROWEST_GAP;
    while (excess_width(layout) && drop_column(layout)) {
    }
}

static void put_headings(struct layout *layout, size_t section)
{
    const struct table *table = layout->table;

    if (table->sections[section].title) {
        put_heading(layout, table->sections[section].title, 0, false);
        end_line(layout);
    }
    for (size_t j = 0; j < table->column_count; j++)
        if (layout->widths[j])
            put_heading(layout, heading_of(table, section, j), layout->widths[j],
                        cell_type_is_figure(table->columns[j].type));
    end_line(layout);
}

/* Lines break at spaces only, so a word that is too long overflows. */
static void put_remark(struct layout *layout, const struct cell *cell)
{
    size_t used = 0;

    format_cell(layout, CELL_REMARK, cell, SIZE_MAX);
    for (const char *word = buffer_text(&layout->text); *word;) {
        size_t size = strcspn(word, " ");
        size_t width = cell_text_width(word, size);

        if (used && used + 1 + width > TEXT_WIDTH) {
            end_line(layout);
            used = 0;
        }
        buffer_add_repeated(layout->out, ' ', used ? 1 : REMARK_INDENT);
        buffer_add(layout->out, word, size);
        used += (used ? 1 : REMARK_INDENT) + width;
        word += size + (word[size] == ' ');
    }
    if (used)
        end_line(layout);
}

static void put_row(struct layout *layout, const struct row *row)
{
    for (size_t j = 0; j < layout->table->column_count; j++) {
        enum cell_type type = layout->table->columns[j].type;
        size_t width = layout->widths[j];

        if (!width)
            continue;
        bool yields = is_flexible(layout, j) || is_symbol(layout, type, &row->cells[j]);
        const char *code = format_cell(layout, type, &row->cells[j], yields ? width : SIZE_MAX);

        put_text(layout, row->kind != ROW_DATA ? STYLE_FAINT : code, width,
                 cell_type_is_figure(type));
    }
    end_line(layout);
    for (size_t j = 0; j < layout->table->column_count; j++)
        if (layout->table->columns[j].type == CELL_REMARK && layout->table->columns[j].heading)
            put_remark(layout, &row->cells[j]);
}

/* The pointers are into the table's array of rows, so they also tell the order of adding. */
static int compare_places(const void *left, const void *right)
{
    struct row *const *first = *(struct row *const *const *)left;
    struct row *const *second = *(struct row *const *const *)right;

    if ((*first)->section != (*second)->section)
        return (*first)->section < (*second)->section ? -1 : 1;
    return (first > second) - (first < second);
}

static void put_upright(struct layout *layout)
{
    const struct table *table = layout->table;
    struct row ***places = memory_zeroed(table->row_count, sizeof *places);

    layout->widths = memory_zeroed(table->column_count, sizeof *layout->widths);
    measure(layout);
    fit(layout);
    for (size_t i = 0; i < table->row_count; i++)
        places[i] = &table->rows[i];
    qsort(places, table->row_count, sizeof *places, compare_places);
    for (size_t i = 0; i < table->row_count; i++) {
        const struct row *row = *places[i];

        if (i == 0 || row->section != (*places[i - 1])->section) {
            if (i)
                end_line(layout);
            put_headings(layout, row->section);
        }
        put_row(layout, row);
    }
    free(places);
}

/* The first column heads the others, and the widths are of the headings and then of each row. */
static void put_sideways(struct layout *layout)
{
    const struct table *table = layout->table;
    size_t *widths = layout->widths = memory_zeroed(table->row_count + 1, sizeof *widths);
    size_t total = 0;

    for (size_t j = 0; j < table->column_count; j++) {
        widths[0] = MAX(widths[0], strlen(table->columns[j].heading));
        for (size_t i = 0; i < table->row_count; i++) {
            format_cell(layout, table->columns[j].type, &table->rows[i]->cells[j], SIZE_MAX);
            widths[i + 1] = MAX(widths[i + 1], text_width(layout));
        }
    }
    for (size_t i = 0; i <= table->row_count; i++)
        total += widths[i];
    while (layout->gap > NARROWEST_GAP && total + table->row_count * layout->gap > TEXT_WIDTH)
        layout->gap--;
    for (size_t j = 0; j < table->column_count; j++) {
        layout->text.size = 0;
        buffer_add_text(&layout->text, table->columns[j].heading);
        put_text(layout, j ? NULL : STYLE_STRONG, widths[0], false);
        for (size_t i = 0; i < table->row_count; i++) {
            const char *code =
                format_cell(layout, table->columns[j].type, &table->rows[i]->cells[j], SIZE_MAX);

            put_text(layout, j ? code : STYLE_STRONG, widths[i + 1], true);
        }
        end_line(layout);
    }
}

void render_table(const struct table *table, const struct text_style *style, struct buffer *out)
{
    struct layout layout = {.table = table, .style = style, .gap = WIDEST_GAP, .out = out};

    if (table->row_count == 0)
        return;
    if (table->sideways)
        put_sideways(&layout);
    else
        put_upright(&layout);
    free(layout.widths);
    buffer_free(&layout.text);
}
