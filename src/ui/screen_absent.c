/* Stands in for screen.c in a build without ncursesw. Nothing gets past the check. */
#include "config.h"

#include "ui/screen.h"

#ifndef HAVE_NCURSESW

#pragma GCC diagnostic ignored "-Wunused-parameter"

bool screen_check(int fd, struct buffer *farewell, struct error *error)
{
    return error_set(error,
                     "--top is left out of this build, which lacked ncursesw; use --interval");
}

bool screen_show(struct screen *screen)
{
    return false;
}

void screen_hide(struct screen *screen)
{
}

void screen_reset(struct screen *screen)
{
}

int screen_read_key(void)
{
    return PRESS_NONE;
}

void screen_erase(void)
{
}

size_t screen_put(const struct screen *screen, size_t row, size_t column, size_t width,
                  enum look look, const char *text)
{
    return column;
}

void screen_flush(void)
{
}

#endif
