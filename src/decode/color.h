/* The colours of the listing, for an emitter of text. */
#ifndef DECODE_COLOR_H
#define DECODE_COLOR_H

#include "decode/emit.h"

#define COLOR_CALL "\033[1m"
#define COLOR_QUIET "\033[2m"
#define COLOR_ERROR "\033[31m"
#define COLOR_STRING "\033[32m"
#define COLOR_EVENT "\033[33m"
#define COLOR_SYMBOL "\033[36m"
#define COLOR_END "\033[m"

static inline void color_set(struct emitter *emitter, const char *color)
{
    if (!emitter->color)
        return;
    buffer_add_text(emitter->out, color);
    emitter->invisible += strlen(color);
}

static inline void color_add_text(struct emitter *emitter, const char *color, const char *text)
{
    color_set(emitter, color);
    buffer_add_text(emitter->out, text);
    color_set(emitter, COLOR_END);
}

#endif
