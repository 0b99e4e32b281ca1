#include "ui/grid.h"

#include "base/array.h"
#include "table/cell_text.h"

enum { GAP = 2, SHORTEST_SPARKLINE = 10, LONGEST_SPARKLINE = 30 };
enum { NARROWEST_PATH = 26, NARROWEST_TEXT = 16 };

static bool is_figure(const struct field *field)
{
    return field->kind != FIELD_SPARKLINE && cell_type_is_figure(field->type);
}

/* A figure's column does not move as the figure changes. */
static size_t usual_width(const struct field *field)
{
    if (field->kind == FIELD_SPARKLINE)
        return SHORTEST_SPARKLINE;
    if (field->type == CELL_BYTES)
        return strlen("1.00MiB");
    return MAX(strlen(field->heading), is_figure(field) ? strlen("1.00ms") : 0);
}

static void measure(struct tab *tab)
{
    SCOPED_BUFFER text = {0};

    for (struct field *field = tab->fields; field < tab->fields + tab->field_count; field++) {
        field->width = MAX(usual_width(field), strlen(field->heading));
        for (size_t i = 0; field->kind != FIELD_SPARKLINE && i < tab->shown_count; i++) {
            text.size = 0;
            tab_add_text(field, tab->shown[i], SIZE_MAX, &text);
            field->width = MAX(field->width, cell_text_width(text.data, text.size));
        }
    }
}

static size_t least_width(const struct field *field)
{
    if (is_figure(field) || field->kind == FIELD_SPARKLINE)
        return field->width;
    return MIN(field->width, field->type == CELL_PATH ? NARROWEST_PATH : NARROWEST_TEXT);
}

/* With a space at each edge of the screen. */
static size_t total_width(const struct tab *tab, bool at_least)
{
    size_t total = 0;

    for (const struct field *field = tab->fields; field < tab->fields + tab->field_count; field++)
        if (field->width)
            total += GAP + (at_least ? least_width(field) : field->width);
    return total;
}

/* What the report can spare goes first, then figures from the right, then the sparkline. */
static unsigned dispensability(const struct tab *tab, const struct field *field)
{
    if (!field->width || field == tab_sorting_field(tab))
        return 0;
    if (field->kind != FIELD_CELL)
        return field->kind == FIELD_SPARKLINE ? 2 : 1;
    if (tab->flat->identifies[field->column] || field->type == CELL_TEXT)
        return 0;
    if (field->type == CELL_PERCENT)
        return 4 + column_rank(&tab->flat->columns[field->column]);
    return 3 + column_rank(&tab->flat->columns[field->column]);
}

static bool drop_field(struct tab *tab)
{
    struct field *victim = NULL;
    unsigned highest = 1;

    for (struct field *field = tab->fields; field < tab->fields + tab->field_count; field++) {
        if (dispensability(tab, field) >= highest) {
            highest = dispensability(tab, field);
            victim = field;
        }
    }
    if (victim)
        victim->width = 0;
    return victim;
}

static void fit(struct tab *tab, size_t width)
{
    while (total_width(tab, true) > width && drop_field(tab))
        continue;
    for (size_t i = tab->field_count; i-- > 0;) {
        struct field *field = &tab->fields[i];
        size_t excess = total_width(tab, false) - MIN(total_width(tab, false), width);

        field->width -= MIN(excess, field->width - least_width(field));
    }
    size_t spare = width - MIN(total_width(tab, false), width);

    for (struct field *field = tab->fields; field < tab->fields + tab->field_count; field++)
        if (field->kind == FIELD_SPARKLINE && field->width)
            field->width = MIN(field->width + spare, LONGEST_SPARKLINE);
}

/* Half a figure would be a wrong one, so one that does not fit is left out, and any other cut is
 * marked. */
static void put_field(const struct screen *screen, size_t row, size_t column,
                      const struct field *field, enum look look, const char *text)
{
    static const char dots[] = "...";
    size_t width = cell_text_width(text, strlen(text));

    if (is_figure(field)) {
        if (column + field->width <= screen->width)
            screen_put(screen, row, column + field->width - width, width, look, text);
    } else if (width <= field->width) {
        screen_put(screen, row, column, width, look, text);
    } else {
        size_t kept = field->width - strlen(dots);

        if (field->type == CELL_PARTS)
            kept = MIN(kept, strcspn(text, " "));
        column = screen_put(screen, row, column, kept, look, text);
        screen_put(screen, row, column, strlen(dots), look, dots);
    }
}

static enum look look_of(const struct field *field, const char *text)
{
    if (field->kind == FIELD_SPARKLINE)
        return LOOK_ACCENT;
    if (is_figure(field) && strcmp(text, "-") == 0)
        return LOOK_FAINT;
    if (field->kind == FIELD_RATE)
        return LOOK_STRONG;
    return field->type == CELL_FAILURES ? LOOK_FAILURE : LOOK_PLAIN;
}

static void draw_column(const struct tab *tab, const struct screen *screen,
                        const struct field *field, size_t top, size_t column, size_t rows)
{
    SCOPED_BUFFER text = {0};

    put_field(screen, top, column, field, field == tab_sorting_field(tab) ? LOOK_CHOSEN : LOOK_BAR,
              field->heading);
    for (size_t i = 0; i < rows && tab->scroll + i < tab->shown_count; i++) {
        const struct entry *entry = tab->shown[tab->scroll + i];

        text.size = 0;
        if (field->kind == FIELD_SPARKLINE)
            trend_add_sparkline(&entry->trends[field->measure], field->width, screen->unicode,
                                &text);
        else
            tab_add_text(field, entry, field->width, &text);
        const char *shown = buffer_text(&text);

        put_field(screen, top + 1 + i, column, field, look_of(field, shown), shown);
    }
}

void grid_draw(struct tab *tab, const struct screen *screen, size_t top, size_t rows)
{
    SCOPED_BUFFER rule = {0};
    size_t column = 1;

    measure(tab);
    fit(tab, screen->width);
    tab->scroll = MIN(tab->scroll, tab->shown_count - MIN(tab->shown_count, rows));
    buffer_add_repeated(&rule, ' ', screen->width);
    screen_put(screen, top, 0, SIZE_MAX, LOOK_BAR, buffer_text(&rule));
    for (const struct field *field = tab->fields; field < tab->fields + tab->field_count; field++) {
        if (!field->width)
            continue;
        draw_column(tab, screen, field, top, column, rows);
        column += field->width + GAP;
    }
}
