/* Text for the page, which shows it as the terminal would, and only so much of it. */
#ifndef OUTPUT_PAGE_TEXT_H
#define OUTPUT_PAGE_TEXT_H

#include "base/buffer.h"
#include "sctrace/event.h"

#include <stdbool.h>

enum { PAGE_TEXT_LIMIT = 600 };

/* Cuts the middle out of UTF-8 that is longer than `limit` bytes, which are at least 16. */
void page_text_clip(struct buffer *text, size_t limit);

/* Untrusted bytes, escaped and clipped, as a JSON string. */
void page_text_add(struct buffer *out, const char *key, const void *bytes, size_t size);

/* A command line, escaped and clipped, with quotes where a shell would need them. A `brief` one
 * leaves out the program's directory. The caller frees it. */
char *page_text_of_command(const struct event_command *command, bool brief);

/* Puts back the printable characters that a line of the listing has in octal. */
void page_text_restore_characters(struct buffer *line);

#endif
