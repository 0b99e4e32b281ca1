/* The terminal, through ncursesw. Nothing else in sctrace uses that library. */
#ifndef UI_SCREEN_H
#define UI_SCREEN_H

#include "base/buffer.h"
#include "base/diagnostic.h"

enum look {
    LOOK_PLAIN,
    LOOK_STRONG,
    LOOK_FAINT,
    LOOK_ACCENT,
    LOOK_FAILURE,
    LOOK_CAUTION,
    LOOK_BAR,
    LOOK_CHOSEN,
    LOOK_COUNT
};

/* Any other key is its byte. */
enum {
    PRESS_NONE = -1,
    PRESS_UP = 256,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_HOME,
    PRESS_END,
    PRESS_BACK_TAB,
    PRESS_ERASE,
    PRESS_OTHER,
};

struct screen {
    int fd; /* of the terminal; this and the next are for the caller to set, and the rest to zero */
    bool color;
    bool unicode;
    bool is_shown;
    bool has_begun;
    size_t width;
    size_t height;
};

/* Whether this build can draw on that terminal, which is left untouched. If so, `farewell` gets the
 * bytes that undo screen_show. */
bool screen_check(int fd, struct buffer *farewell, struct error *error);

bool screen_show(struct screen *screen);
void screen_hide(struct screen *screen);
/* Takes the terminal's size, and has everything drawn anew. */
void screen_reset(struct screen *screen);
/* Does not wait. */
int screen_read_key(void);

void screen_erase(void);
/* Puts escaped text, as far as it fits in `width` and on the screen. Returns the next column. */
size_t screen_put(const struct screen *screen, size_t row, size_t column, size_t width,
                  enum look look, const char *text);
void screen_flush(void);

#endif
