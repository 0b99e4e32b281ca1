#include "config.h"

#include "ui/screen.h"

#ifdef HAVE_NCURSESW

#include "base/array.h"
#include "base/escape.h"
#include "table/cell_text.h"

#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <term.h>

enum { ESCAPE_DELAY_MS = 50, DEFAULT_COLOR = -1 };

/* A look's number is also that of its pair of colours. */
static const struct {
    attr_t attributes;
    short color;
} looks[LOOK_COUNT] = {
    [LOOK_PLAIN] = {A_NORMAL, DEFAULT_COLOR},  [LOOK_STRONG] = {A_BOLD, DEFAULT_COLOR},
    [LOOK_FAINT] = {A_DIM, DEFAULT_COLOR},     [LOOK_ACCENT] = {A_NORMAL, COLOR_CYAN},
    [LOOK_FAILURE] = {A_NORMAL, COLOR_RED},    [LOOK_CAUTION] = {A_NORMAL, COLOR_YELLOW},
    [LOOK_BAR] = {A_UNDERLINE, DEFAULT_COLOR}, [LOOK_CHOSEN] = {A_REVERSE, COLOR_CYAN},
};

bool screen_check(int fd, struct buffer *farewell, struct error *error)
{
    static const char *const undoings[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    int status;
    bool can_draw = setupterm(NULL, fd, &status) == OK && tigetstr("cup");

    for (size_t i = 0; can_draw && i < ARRAY_LENGTH(undoings); i++) {
        const char *code = tigetstr(undoings[i]) ?: "";

        /* A dollar sign begins a delay, which is not to be sent. */
        buffer_add(farewell, code, strcspn(code, "$"));
    }
    if (cur_term)
        del_curterm(cur_term);
    return can_draw ||
           error_set(error, "--top cannot draw on a terminal of the type '%s'; use --interval",
                     getenv("TERM") ?: "");
}

static bool begin(struct screen *screen)
{
    FILE *output = fdopen(screen->fd, "w");
    FILE *input = fdopen(screen->fd, "r");

    setlocale(LC_CTYPE, "");
    screen->unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    if (!output || !input || !newterm(NULL, output, input))
        return false;
    cbreak();
    noecho();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    set_escdelay(ESCAPE_DELAY_MS);
    curs_set(0);
    if (screen->color && start_color() == OK && use_default_colors() == OK)
        for (enum look look = 1; look < LOOK_COUNT; look++)
            init_pair((short)look, looks[look].color, DEFAULT_COLOR);
    return true;
}

bool screen_show(struct screen *screen)
{
    if (!screen->has_begun && !begin(screen))
        return false;
    screen->has_begun = screen->is_shown = true;
    screen_reset(screen);
    return true;
}

void screen_hide(struct screen *screen)
{
    if (screen->is_shown)
        endwin();
    screen->is_shown = false;
}

void screen_reset(struct screen *screen)
{
    struct winsize size;

    if (ioctl(screen->fd, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resize_term(size.ws_row, size.ws_col);
    screen->width = (size_t)getmaxx(stdscr);
    screen->height = (size_t)getmaxy(stdscr);
    clearok(stdscr, TRUE);
}

int screen_read_key(void)
{
    static const int keys[][2] = {
        {ERR, PRESS_NONE},
        {KEY_UP, PRESS_UP},
        {KEY_DOWN, PRESS_DOWN},
        {KEY_LEFT, PRESS_LEFT},
        {KEY_RIGHT, PRESS_RIGHT},
        {KEY_PPAGE, PRESS_PAGE_UP},
        {KEY_NPAGE, PRESS_PAGE_DOWN},
        {KEY_HOME, PRESS_HOME},
        {KEY_END, PRESS_END},
        {KEY_BTAB, PRESS_BACK_TAB},
        {KEY_BACKSPACE, PRESS_ERASE},
        {'\177', PRESS_ERASE},
        {'\b', PRESS_ERASE},
        {KEY_ENTER, '\n'},
    };
    int key = getch();

    for (size_t i = 0; i < ARRAY_LENGTH(keys); i++)
        if (keys[i][0] == key)
            return keys[i][1];
    return key < PRESS_UP ? key : PRESS_OTHER;
}

void screen_erase(void)
{
    erase();
}

size_t screen_put(const struct screen *screen, size_t row, size_t column, size_t width,
                  enum look look, const char *text)
{
    size_t end = column + MIN(width, screen->width - MIN(column, screen->width));

    if (row >= screen->height || column >= end)
        return column;
    move((int)row, (int)column);
    attr_set(looks[look].attributes, (short)(screen->color ? look : 0), NULL);
    for (size_t size = strlen(text), length; size; text += length, size -= length) {
        uint32_t code_point;

        length = MAX(utf8_decode(text, size, &code_point), 1);
        bool printable = screen->unicode || !(*text & 0x80);
        size_t needed = printable ? cell_text_width(text, length) : 1;

        if (column + needed > end)
            break;
        addnstr(printable ? text : "?", printable ? (int)length : 1);
        column += needed;
    }
    return column;
}

void screen_flush(void)
{
    refresh();
}

#endif
