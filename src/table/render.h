/* Turns sheets into output. */
#ifndef TABLE_RENDER_H
#define TABLE_RENDER_H

#include "table/sheet.h"

enum { TEXT_WIDTH = 80 };

struct text_style {
    bool color;
    bool terminal; /* only there is a path shortened to fit */
};

#define STYLE_STRONG "\033[1m"
#define STYLE_FAINT "\033[2m"
#define STYLE_FAILURE "\033[31m"
#define STYLE_NOTE "\033[33m"
#define STYLE_PLAIN "\033[0m"

/* One object on one line. */
void render_json(const struct sheet *sheet, struct buffer *out);
void render_text(const struct sheet *sheet, const struct text_style *style, struct buffer *out);
/* A table with no rows gives nothing. */
void render_table(const struct table *table, const struct text_style *style, struct buffer *out);

/* Adds text in one of the styles, or in none if that is null. */
void render_styled(const struct text_style *style, const char *code, const struct buffer *text,
                   struct buffer *out);

#endif
