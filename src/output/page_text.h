/* Text for the page, which shows it as the terminal would, and only so much of it. */
#ifndef OUTPUT_PAGE_TEXT_H
#define OUTPUT_PAGE_TEXT_H

#include "base/buffer.h"

enum { PAGE_TEXT_LIMIT = 600 };

/* Cuts the middle out of UTF-8 that is longer than `limit` bytes, which are at least 16. */
void page_text_clip(struct buffer *text, size_t limit);

/* Untrusted bytes, escaped and clipped, as a JSON string. */
void page_text_add(struct buffer *out, const char *key, const void *bytes, size_t size);

#endif
