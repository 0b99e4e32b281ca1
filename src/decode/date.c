#include "decode/date.h"

#include <time.h>

enum { DATE_SIZE = 64 };

void date_comment(struct walk *walk, int64_t seconds, uint64_t fraction, unsigned digits)
{
    uint64_t whole = 1;
    struct tm parts;

    for (unsigned i = 0; i < digits; i++)
        whole *= 10;
    if (!walk->out || (!seconds && !fraction) || fraction >= whole ||
        !localtime_r(&(time_t){seconds}, &parts))
        return;
    SCOPED_BUFFER text = {0};

    text.size += strftime(buffer_reserve(&text, DATE_SIZE), DATE_SIZE, "%FT%T", &parts);
    if (fraction) {
        buffer_add_char(&text, '.');
        buffer_add_digits(&text, fraction, 10, digits);
    }
    text.size += strftime(buffer_reserve(&text, DATE_SIZE), DATE_SIZE, "%z", &parts);
    emit_comment(walk->out, buffer_text(&text));
}
