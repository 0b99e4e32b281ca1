#include "ui/board.h"

#include "base/array.h"

#include <ctype.h>

enum { ESCAPE = '\033', ERASE_LINE = 'U' - '@' };

const char *board_tab_name(const struct board *board, size_t index)
{
    return index == board->tab_count ? "Output" : board->tabs[index].leaf->name;
}

static struct lapse lapse_between(uint64_t before, uint64_t now, bool final)
{
    return (struct lapse){final ? now : now - before, final};
}

void board_update(struct board *board, const void *snapshot)
{
    const char *at = snapshot;
    struct headline now = snapshot_read_headline(&at);
    struct lapse lapse = lapse_between(board->headline.time_ns, now.time_ns, now.final);
    struct leaf *leaves[REPORT_COUNT];

    trend_advance(&board->calls, now.calls, lapse);
    trend_advance(&board->errors, now.errors, lapse);
    trend_advance(&board->cpu, now.cpu_ns,
                  lapse_between(board->headline.cpu_known_at_ns, now.cpu_known_at_ns, now.final));
    board->headline = now;
    for (size_t i = 0; i < now.leaves; i++)
        leaves[i] = snapshot_read_leaf(&at);
    board->tab_count = 0;
    for (size_t rank = 1; rank <= REPORT_COUNT; rank++)
        for (size_t i = 0; i < now.leaves; i++)
            if ((leaves[i]->tab ?: REPORT_COUNT) == rank)
                tab_update(&board->tabs[board->tab_count++], leaves[i], lapse);
}

static void edit_filter(struct board *board, int key)
{
    size_t length = strlen(board->filter);

    if (key == PRESS_ERASE) {
        while (length && ((unsigned char)board->filter[--length] & 0xc0) == 0x80)
            continue;
    } else if (key == ESCAPE || key == ERASE_LINE) {
        length = 0;
    } else if (key >= ' ' && key < PRESS_UP && length < FILTER_SIZE - 1) {
        board->filter[length++] = (char)key;
    }
    board->filter[length] = '\0';
    board->is_typing = key != ESCAPE && key != '\n';
}

/* Drawing brings a position past the end back. */
static void scroll_by(struct board *board, long rows)
{
    bool from_end = board_shows_output(board);
    size_t *scroll = from_end ? &board->output_scroll : &board->tabs[board->current].scroll;

    *scroll = (size_t)MAX((long)*scroll + (from_end ? -rows : rows), 0);
}

static void take_movement(struct board *board, int key)
{
    const long far = 1 << 20;
    const long page = (long)board->page_rows;
    const long moves[][2] = {
        {PRESS_UP, -1},     {'k', -1},        {PRESS_DOWN, 1},        {'j', 1},
        {PRESS_HOME, -far}, {PRESS_END, far}, {PRESS_PAGE_UP, -page}, {PRESS_PAGE_DOWN, page}};
    size_t count = board->tab_count + 1;

    for (size_t i = 0; i < ARRAY_LENGTH(moves); i++)
        if (moves[i][0] == key)
            scroll_by(board, moves[i][1]);
    if (key == '\t' || key == PRESS_RIGHT)
        board->current = (board->current + 1) % count;
    else if (key == PRESS_BACK_TAB || key == PRESS_LEFT)
        board->current = (board->current + count - 1) % count;
    else if (key >= '1' && key <= '9' && (size_t)(key - '1') < count)
        board->current = (size_t)(key - '1');
}

static void take_sorting(struct tab *tab, int key)
{
    if (key == 'r')
        tab->reversed = !tab->reversed;
    else
        tab_move_sorting(tab, key == '<' || key == 'S' ? -1 : 1);
    tab->scroll = 0;
}

static void take_command(struct board *board, int key)
{
    switch (key) {
    case '/':
        board->is_typing = true;
        break;
    case ESCAPE:
        board->filter[0] = '\0';
        break;
    case ' ':
    case 'p':
        board->is_paused = !board->is_paused && !board->headline.final;
        break;
    case 'f':
        board->is_hurried = !board->is_hurried && board->target == TARGET_RECORDING;
        break;
    case '?':
    case 'h':
        board->shows_help = true;
        break;
    case 's':
    case 'S':
    case '<':
    case '>':
    case 'r':
        if (!board_shows_output(board))
            take_sorting(&board->tabs[board->current], key);
        break;
    default:
        take_movement(board, key);
    }
}

bool board_take_key(struct board *board, int key)
{
    if (board->shows_help)
        board->shows_help = false;
    else if (board->is_typing)
        edit_filter(board, key);
    else if (key == 'q')
        return false;
    else
        take_command(board, key);
    return true;
}
