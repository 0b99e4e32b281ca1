#include "base/escape.h"
#include "table/cell_text.h"
#include "table/render.h"

void render_styled(const struct text_style *style, const char *code, const struct buffer *text,
                   struct buffer *out)
{
    if (style->color && code)
        buffer_add_text(out, code);
    buffer_add(out, text->data, text->size);
    if (style->color && code)
        buffer_add_text(out, STYLE_PLAIN);
}

static bool has_headings(const struct table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].heading)
            return true;
    return false;
}

static bool is_shown(const struct item *item)
{
    if (item->kind == ITEM_FACT)
        return item->column.heading;
    return item->kind != ITEM_TABLE || (item->table->row_count && has_headings(item->table));
}

static void add_line(const struct item *item, const struct text_style *style, struct buffer *out)
{
    SCOPED_BUFFER text = {0};
    const char *code = item->kind == ITEM_TITLE ? STYLE_STRONG : NULL;

    if (item->kind == ITEM_NOTE) {
        buffer_add_text(&text, "Note: ");
        code = STYLE_NOTE;
    }
    if (item->kind == ITEM_CODE)
        buffer_add(&text, item->value.data->data, item->value.data->size);
    else
        escape_text(&text, item->value.data->data, item->value.data->size);
    render_styled(style, code, &text, out);
    buffer_add_char(out, '\n');
}

/* `used` is the width of the facts on the line before, which this one joins if it fits. */
static void add_fact(const struct item *item, size_t *used, struct buffer *out)
{
    static const char gap[] = "   ";
    SCOPED_BUFFER text = {0};

    buffer_add_format(&text, "%s ", item->column.heading);
    cell_text_add(&text, item->column.type, &item->value, SIZE_MAX);
    size_t width = cell_text_width(text.data, text.size);

    if (*used && *used + strlen(gap) + width <= TEXT_WIDTH) {
        out->size--;
        buffer_add_text(out, gap);
        width += *used + strlen(gap);
    }
    buffer_add(out, text.data, text.size);
    buffer_add_char(out, '\n');
    *used = width;
}

/* A table stands alone, a title keeps its facts close, and other items keep with their like. */
static bool starts_paragraph(const struct item *previous, const struct item *item)
{
    if (!previous || (previous->kind == ITEM_TITLE && item->kind == ITEM_FACT))
        return false;
    if (item->kind == ITEM_CODE || (previous->kind == ITEM_CODE && item->kind == ITEM_LINE))
        return false;
    return item->kind == ITEM_TABLE || item->kind != previous->kind;
}

void render_text(const struct sheet *sheet, const struct text_style *style, struct buffer *out)
{
    const struct item *previous = NULL;
    size_t used = 0;

    for (size_t i = 0; i < sheet->item_count; i++) {
        const struct item *item = &sheet->items[i];

        if (!is_shown(item))
            continue;
        if (starts_paragraph(previous, item)) {
            buffer_add_char(out, '\n');
            used = 0;
        }
        if (item->kind == ITEM_TABLE)
            render_table(item->table, style, out);
        else if (item->kind == ITEM_FACT)
            add_fact(item, &used, out);
        else
            add_line(item, style, out);
        previous = item;
    }
}
