/* Makes untrusted names safe to show on a terminal. */
#ifndef BASE_ESCAPE_H
#define BASE_ESCAPE_H

#include "base/buffer.h"

enum { ESCAPE_MAX_GROWTH = 4 };

/* The length of the valid UTF-8 sequence that starts the bytes, and its code point; or 0. */
size_t utf8_decode(const void *bytes, size_t size, uint32_t *code_point);

/* Keeps printable UTF-8. Backslashes, controls, invalid bytes and characters that reorder or break
 * a line become C escapes, so that different names never look the same. */
void escape_text(struct buffer *out, const void *bytes, size_t size);

#endif
