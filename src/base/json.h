/* Writes JSON into a buffer. Each value takes its key, which is null inside an array and at the
 * top level. Keys are the program's own text, and are not escaped. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include "base/buffer.h"

#include <stdbool.h>

void json_open_object(struct buffer *out, const char *key);
void json_close_object(struct buffer *out);
void json_open_array(struct buffer *out, const char *key);
void json_close_array(struct buffer *out);

void json_null(struct buffer *out, const char *key);
void json_boolean(struct buffer *out, const char *key, bool value);
void json_signed(struct buffer *out, const char *key, int64_t value);
void json_unsigned(struct buffer *out, const char *key, uint64_t value);
void json_real(struct buffer *out, const char *key, double value);
void json_text(struct buffer *out, const char *key, const char *text);

/* Untrusted bytes, as a string. Those that are not UTF-8 show as U+FFFD, and then a second member,
 * KEY_hex, holds them all exactly. In an array the two become {"text":...,"text_hex":...}. */
void json_bytes(struct buffer *out, const char *key, const void *bytes, size_t size);

#endif
