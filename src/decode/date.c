#include "decode/date.h"

#include <time.h>

enum { DATE_SIZE = 64 };

static void add_parts(struct buffer *out, const struct tm *parts, bool zone)
{
    char *room = buffer_reserve(out, DATE_SIZE);

    out->size += strftime(room, DATE_SIZE, zone ? "%z" : "%FT%T", parts);
}

void date_add(struct buffer *out, int64_t seconds, uint64_t fraction, unsigned digits)
{
    uint64_t whole = 1;
    struct tm parts;

    for (unsigned i = 0; i < digits; i++)
        whole *= 10;
    if ((!seconds && !fraction) || fraction >= whole || !localtime_r(&(time_t){seconds}, &parts))
        return;
    add_parts(out, &parts, false);
    if (fraction) {
        buffer_add_char(out, '.');
        buffer_add_digits(out, fraction, 10, digits);
    }
    add_parts(out, &parts, true);
}

void date_comment(struct walk *walk, int64_t seconds, uint64_t fraction, unsigned digits)
{
    SCOPED_BUFFER text = {0};

    if (walk->out)
        date_add(&text, seconds, fraction, digits);
    if (text.size)
        emit_comment(walk->out, buffer_text(&text));
}
