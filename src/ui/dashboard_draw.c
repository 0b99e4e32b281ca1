/* The screen from top to bottom: the run, its rates, the tabs, one tab's rows, notes, keys. */
#include "ui/dashboard.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/escape.h"
#include "base/units.h"
#include "event/start.h"
#include "ui/grid.h"
#include "ui/plain_text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { RUN_ROW, RATES_ROW, TABS_ROW, BODY_ROW };
enum { MOST_NOTES = 3, LONGEST_TEXT = 512, WIDEST_PROGRAM = 24 };

/* Where the next text goes. */
struct pen {
    const struct screen *screen;
    size_t row;
    size_t column;
};

__attribute__((format(printf, 3, 4))) static void put(struct pen *pen, enum look look,
                                                      const char *format, ...)
{
    char text[LONGEST_TEXT];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    pen->column = screen_put(pen->screen, pen->row, pen->column, SIZE_MAX, look, text);
}

static void put_at_right(struct pen *pen, enum look look, const char *text)
{
    if (pen->column + strlen(text) + 2 <= pen->screen->width)
        screen_put(pen->screen, pen->row, pen->screen->width - strlen(text) - 1, SIZE_MAX, look,
                   text);
}

static const char *state_of(const struct dashboard *dashboard)
{
    if (dashboard->is_paused)
        return "paused";
    if (dashboard->headline.final)
        return dashboard->ending;
    if (dashboard->target == TARGET_RECORDING)
        return dashboard->is_hurried ? "playing fast" : "playing";
    return "";
}

static void draw_run(const struct dashboard *dashboard, const struct screen *screen)
{
    const struct headline *run = &dashboard->headline;
    uint64_t seconds = run->time_ns / SECOND;
    struct pen pen = {screen, RUN_ROW, 1};
    SCOPED_BUFFER text = {0};

    escape_text(&text, run->program, strlen(run->program));
    pen.column = screen_put(screen, RUN_ROW, 1, WIDEST_PROGRAM, LOOK_STRONG, buffer_text(&text));
    text.size = 0;
    if (run->final)
        units_add_duration(&text, run->time_ns);
    else
        buffer_add_format(&text, "%" PRIu64 ":%02" PRIu64, seconds / 60, seconds % 60);
    put(&pen, LOOK_PLAIN, "  %s", buffer_text(&text));
    if (*state_of(dashboard))
        put(&pen, LOOK_CAUTION, "  %s", state_of(dashboard));
    if (run->final)
        put(&pen, LOOK_PLAIN, "; rates are means");
    else
        put(&pen, LOOK_PLAIN, "  %u process%s, %u thread%s", run->processes,
            run->processes == 1 ? "" : "es", run->threads, run->threads == 1 ? "" : "s");
    text.size = 0;
    buffer_add_format(&text, "wall time, %s engine", engine_name(run->engine));
    put_at_right(&pen, LOOK_FAINT, buffer_text(&text));
}

static void draw_rates(const struct dashboard *dashboard, const struct screen *screen)
{
    static const char *const labels[] = {"calls/s", "errors/s", "CPU"};
    const struct trend *const trends[] = {&dashboard->calls, &dashboard->errors, &dashboard->cpu};
    const size_t width_of_text = 47;
    size_t width = MIN((screen->width - MIN(screen->width, width_of_text)) / 3, TREND_LENGTH);
    struct pen pen = {screen, RATES_ROW, 0};

    for (size_t i = 0; i < ARRAY_LENGTH(trends); i++) {
        SCOPED_BUFFER text = {0};

        if (dashboard->headline.lacks_calls && trends[i] != &dashboard->cpu)
            continue;
        if (!trends[i]->is_known)
            buffer_add_char(&text, '?');
        else if (trends[i] == &dashboard->cpu)
            buffer_add_format(&text, "%.0f%%", 100 * trends[i]->rate / (double)SECOND);
        else
            trend_add_rate(trends[i]->rate, &text);
        put(&pen, LOOK_FAINT, "%s%s ", i ? "   " : " ", labels[i]);
        put(&pen, LOOK_STRONG, "%-6s", buffer_text(&text));
        text.size = 0;
        trend_add_sparkline(trends[i], width, screen->unicode, &text);
        put(&pen, trends[i] == &dashboard->errors ? LOOK_FAILURE : LOOK_ACCENT, "%s",
            buffer_text(&text));
    }
}

static void draw_tabs(const struct dashboard *dashboard, const struct screen *screen)
{
    struct pen pen = {screen, TABS_ROW, 0};
    size_t first = dashboard->current + 1;

    /* As many of those before the current one as fit. */
    for (size_t used = 0; first > 0; first--) {
        used += strlen(" 10  ") + strlen(dashboard_tab_name(dashboard, first - 1));
        if (used > screen->width && first <= dashboard->current)
            break;
    }
    for (size_t i = first; i <= dashboard->tab_count; i++) {
        bool has_news =
            i == dashboard->tab_count && dashboard->output_size > dashboard->output_seen;
        enum look look = has_news ? LOOK_CAUTION : LOOK_PLAIN;

        put(&pen, i == dashboard->current ? LOOK_CHOSEN : LOOK_FAINT, " %zu ", i + 1);
        put(&pen, i == dashboard->current ? LOOK_CHOSEN : look, "%s%s",
            dashboard_tab_name(dashboard, i), has_news ? "*" : " ");
    }
}

static size_t count_lines(const struct buffer *text)
{
    size_t count = 0;

    for (size_t i = 0; i < text->size; i++)
        count += text->data[i] == '\n';
    return count;
}

static void draw_lines(struct pen pen, const struct buffer *text, size_t first, size_t count,
                       enum look look, const char *prefix)
{
    for (size_t at = 0, line = 0, size; at < text->size && line < first + count; line++) {
        size = (size_t)((char *)memchr(text->data + at, '\n', text->size - at) - text->data) - at;
        if (line >= first)
            put(&(struct pen){pen.screen, pen.row++, 1}, look, "%s%.*s", prefix, (int)size,
                text->data + at);
        at += size + 1;
    }
}

static void draw_output(struct dashboard *dashboard, const struct screen *screen, size_t rows)
{
    SCOPED_BUFFER text = {0};
    struct pen pen = {screen, BODY_ROW, 1};

    plain_text_add(&text, &dashboard->output, dashboard->filter);
    size_t hidden = count_lines(&text) - MIN(count_lines(&text), rows);

    dashboard->page_rows = rows;
    dashboard->output_scroll = MIN(dashboard->output_scroll, hidden);
    draw_lines(pen, &text, hidden - dashboard->output_scroll, rows, LOOK_PLAIN, "");
    if (dashboard->output.size == 0)
        put(&pen, LOOK_FAINT, "Nothing has been written to the terminal.");
}

static void draw_report(struct dashboard *dashboard, const struct screen *screen, size_t rows)
{
    struct tab *tab = &dashboard->tabs[dashboard->current];
    const struct flat_sheet *flat = tab->flat;
    size_t notes = MIN(MIN(count_lines(&flat->notes), MOST_NOTES), rows / 4);
    struct pen pen = {screen, BODY_ROW + (tab->field_count != 0), 1};

    dashboard->page_rows = rows - notes - 1;
    tab_arrange(tab, dashboard->filter);
    if (tab->field_count)
        grid_draw(tab, screen, BODY_ROW, dashboard->page_rows);
    if (flat->table->row_count == 0)
        draw_lines(pen, &flat->lines, 0, dashboard->page_rows, LOOK_PLAIN, "");
    else if (tab->shown_count == 0)
        put(&pen, LOOK_FAINT, "No row matches the filter.");
    draw_lines((struct pen){screen, BODY_ROW + rows - notes, 1}, &flat->notes, 0, notes, LOOK_FAINT,
               "Note: ");
}

static void draw_help(const struct screen *screen, size_t rows)
{
    static const char *const lines[][2] = {
        {"1-9, Tab, Left, Right", "choose a tab"},
        {"Up, Down, PgUp, PgDn", "scroll; Home and End go to the ends"},
        {"s or >, S or <", "sort by the next column, or the one before"},
        {"r", "reverse the order"},
        {"/", "keep the rows with this text; Esc clears it"},
        {"Space or p", "pause the view; the program runs on"},
        {"f", "play a recording as fast as it can be read"},
        {"Ctrl-L", "draw the screen again"},
        {"Ctrl-C, Ctrl-Z", "interrupt or suspend a launched command"},
        {"q", "detach; the program runs on"},
        {"", ""},
        {"calls/s", "a rate over the last interval; ? if not known"},
        {"trend", "the latest rates, scaled to the row's highest"},
        {"other figures", "totals since the start; a call counts at its end"},
        {"Output", "held back, and written out when the view closes"},
    };

    for (size_t i = 0; i < ARRAY_LENGTH(lines) && i + 1 < rows; i++) {
        struct pen pen = {screen, BODY_ROW + 1 + i, 3};

        put(&pen, LOOK_ACCENT, "%-24s", lines[i][0]);
        put(&pen, LOOK_PLAIN, "%s", lines[i][1]);
    }
}

static void put_key(struct pen *pen, const char *key, const char *meaning)
{
    put(pen, LOOK_ACCENT, " %s", key);
    put(pen, LOOK_FAINT, " %s ", meaning);
}

static void put_position(const struct dashboard *dashboard, struct pen *pen)
{
    const struct tab *tab = &dashboard->tabs[dashboard->current];
    SCOPED_BUFFER text = {0};

    if (tab->shown_count == 0)
        return;
    buffer_add_format(&text, "%zu-%zu of %zu%s", tab->scroll + 1,
                      MIN(tab->scroll + dashboard->page_rows, tab->shown_count), tab->shown_count,
                      tab->flat->is_cut ? "+" : "");
    put_at_right(pen, LOOK_FAINT, buffer_text(&text));
}

static void draw_keys(const struct dashboard *dashboard, const struct screen *screen)
{
    struct pen pen = {screen, screen->height - 1, 0};
    bool is_live = dashboard->target != TARGET_RECORDING && !dashboard->headline.final;
    SCOPED_BUFFER filter = {0};

    escape_text(&filter, dashboard->filter, strlen(dashboard->filter));
    if (dashboard->shows_help) {
        put_key(&pen, "Any key", "goes back");
        return;
    }
    if (dashboard->is_typing || filter.size)
        put(&pen, LOOK_CAUTION, " /%s%s ", buffer_text(&filter), dashboard->is_typing ? "_" : "");
    if (dashboard->is_typing) {
        put_key(&pen, "Enter", "keep");
        put_key(&pen, "Esc", "clear");
    } else {
        put_key(&pen, "q", is_live ? "detach" : "quit");
        put_key(&pen, "?", "help");
        put_key(&pen, "s", "sort");
        put_key(&pen, filter.size ? "Esc" : "/", filter.size ? "clear" : "filter");
        if (!dashboard->headline.final)
            put_key(&pen, "Space", dashboard->is_paused ? "resume" : "pause");
        if (!dashboard->headline.final && !is_live)
            put_key(&pen, "f", "fast");
    }
    if (!dashboard_shows_output(dashboard))
        put_position(dashboard, &pen);
}

void dashboard_draw(struct dashboard *dashboard, const struct screen *screen)
{
    const size_t least_height = BODY_ROW + 3;

    screen_erase();
    if (dashboard_shows_output(dashboard))
        dashboard->output_seen = dashboard->output_size;
    draw_run(dashboard, screen);
    draw_rates(dashboard, screen);
    if (screen->height >= least_height) {
        size_t rows = screen->height - BODY_ROW - 1;

        draw_tabs(dashboard, screen);
        if (dashboard->shows_help)
            draw_help(screen, rows);
        else if (dashboard_shows_output(dashboard))
            draw_output(dashboard, screen, rows);
        else
            draw_report(dashboard, screen, rows);
        draw_keys(dashboard, screen);
    }
    screen_flush();
}
