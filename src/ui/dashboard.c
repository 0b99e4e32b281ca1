#include "ui/dashboard.h"

#include "base/array.h"

#include <ctype.h>

enum { ESCAPE = '\033', ERASE_LINE = 'U' - '@' };

const char *dashboard_tab_name(const struct dashboard *dashboard, size_t index)
{
    return index == dashboard->tab_count ? "Output" : dashboard->tabs[index].flat->name;
}

static struct lapse lapse_between(uint64_t before, uint64_t now, bool final)
{
    return (struct lapse){final ? now : now - before, final};
}

void dashboard_update(struct dashboard *dashboard, const void *snapshot)
{
    const char *at = snapshot;
    struct headline now = snapshot_read_headline(&at);
    struct lapse lapse = lapse_between(dashboard->headline.time_ns, now.time_ns, now.final);
    struct flat_sheet *flats[REPORT_COUNT];

    trend_advance(&dashboard->calls, now.calls, lapse);
    trend_advance(&dashboard->errors, now.errors, lapse);
    trend_advance(
        &dashboard->cpu, now.cpu_ns,
        lapse_between(dashboard->headline.cpu_known_at_ns, now.cpu_known_at_ns, now.final));
    dashboard->headline = now;
    for (size_t i = 0; i < now.sheet_count; i++)
        flats[i] = snapshot_read_sheet(&at);
    dashboard->tab_count = 0;
    for (size_t rank = 1; rank <= REPORT_COUNT; rank++)
        for (size_t i = 0; i < now.sheet_count; i++)
            if ((flats[i]->tab ?: REPORT_COUNT) == rank)
                tab_update(&dashboard->tabs[dashboard->tab_count++], flats[i], lapse);
}

static void edit_filter(struct dashboard *dashboard, int key)
{
    size_t length = strlen(dashboard->filter);

    if (key == PRESS_ERASE) {
        while (length && ((unsigned char)dashboard->filter[--length] & 0xc0) == 0x80)
            continue;
    } else if (key == ESCAPE || key == ERASE_LINE) {
        length = 0;
    } else if (key >= ' ' && key < PRESS_UP && length < FILTER_SIZE - 1) {
        dashboard->filter[length++] = (char)key;
    }
    dashboard->filter[length] = '\0';
    dashboard->is_typing = key != ESCAPE && key != '\n';
}

/* Drawing brings a position past the end back. */
static void scroll_by(struct dashboard *dashboard, long rows)
{
    bool from_end = dashboard_shows_output(dashboard);
    size_t *scroll =
        from_end ? &dashboard->output_scroll : &dashboard->tabs[dashboard->current].scroll;

    *scroll = (size_t)MAX((long)*scroll + (from_end ? -rows : rows), 0);
}

static void take_movement(struct dashboard *dashboard, int key)
{
    const long far = 1 << 20;
    const long page = (long)dashboard->page_rows;
    const long moves[][2] = {
        {PRESS_UP, -1},     {'k', -1},        {PRESS_DOWN, 1},        {'j', 1},
        {PRESS_HOME, -far}, {PRESS_END, far}, {PRESS_PAGE_UP, -page}, {PRESS_PAGE_DOWN, page}};
    size_t count = dashboard->tab_count + 1;

    for (size_t i = 0; i < ARRAY_LENGTH(moves); i++)
        if (moves[i][0] == key)
            scroll_by(dashboard, moves[i][1]);
    if (key == '\t' || key == PRESS_RIGHT)
        dashboard->current = (dashboard->current + 1) % count;
    else if (key == PRESS_BACK_TAB || key == PRESS_LEFT)
        dashboard->current = (dashboard->current + count - 1) % count;
    else if (key >= '1' && key <= '9' && (size_t)(key - '1') < count)
        dashboard->current = (size_t)(key - '1');
}

static void take_sorting(struct tab *tab, int key)
{
    if (key == 'r')
        tab->reversed = !tab->reversed;
    else
        tab_move_sorting(tab, key == '<' || key == 'S' ? -1 : 1);
    tab->scroll = 0;
}

static void take_command(struct dashboard *dashboard, int key)
{
    switch (key) {
    case '/':
        dashboard->is_typing = true;
        break;
    case ESCAPE:
        dashboard->filter[0] = '\0';
        break;
    case ' ':
    case 'p':
        dashboard->is_paused = !dashboard->is_paused && !dashboard->headline.final;
        break;
    case 'f':
        dashboard->is_hurried = !dashboard->is_hurried && dashboard->target == TARGET_RECORDING;
        break;
    case '?':
    case 'h':
        dashboard->shows_help = true;
        break;
    case 's':
    case 'S':
    case '<':
    case '>':
    case 'r':
        if (!dashboard_shows_output(dashboard))
            take_sorting(&dashboard->tabs[dashboard->current], key);
        break;
    default:
        take_movement(dashboard, key);
    }
}

bool dashboard_take_key(struct dashboard *dashboard, int key)
{
    if (dashboard->shows_help)
        dashboard->shows_help = false;
    else if (dashboard->is_typing)
        edit_filter(dashboard, key);
    else if (key == 'q')
        return false;
    else
        take_command(dashboard, key);
    return true;
}
