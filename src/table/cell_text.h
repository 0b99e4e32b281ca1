/* A cell as people read it, for any renderer that lays out characters. */
#ifndef TABLE_CELL_TEXT_H
#define TABLE_CELL_TEXT_H

#include "table/table.h"

/* Untrusted text is escaped. A path or a list of parts is shortened to `width` columns, as far as
 * it can be; a figure or a name never is. */
void cell_text_add(struct buffer *out, enum cell_type type, const struct cell *cell, size_t width);

enum { BRIEF_SYMBOL_SIZE = 44 };

/* Appends a name, unescaped, in BRIEF_SYMBOL_SIZE bytes at most. One that is too long loses its
 * templates' arguments, and then its middle. A path is left whole. */
void cell_text_add_brief(struct buffer *out, const char *name, size_t size);

/* The columns of a terminal that escaped text takes, whatever the locale. */
size_t cell_text_width(const char *text, size_t size);

#endif
