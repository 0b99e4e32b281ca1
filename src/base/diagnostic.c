#include "base/diagnostic.h"

#include "base/escape.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

bool error_set(struct error *error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    return false;
}

void notice(const char *format, ...)
{
    static const char prefix[] = "sctrace: ";
    char text[DIAGNOSTIC_SIZE];
    /* Room for the worst case, since this must work when memory has run out. */
    char room[sizeof prefix + ESCAPE_MAX_GROWTH * sizeof text];
    struct buffer line = {.data = room, .capacity = sizeof room};
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    buffer_add_text(&line, prefix);
    escape_text(&line, text, strlen(text));
    buffer_add_char(&line, '\n');
    (void)TEMP_FAILURE_RETRY(write(STDERR_FILENO, line.data, line.size));
}
