/* The program's bytes as the inside of a C string, in strace's manner. */
#ifndef DECODE_QUOTE_H
#define DECODE_QUOTE_H

#include "base/buffer.h"
#include "decode/style.h"

/* Between angle brackets, those are escaped too. */
void quote_add(struct buffer *out, const void *text, size_t size, enum hex_style style,
               bool in_angles);

/* What chunk_file holds of a socket. The name of a Unix socket stands in it between quotes. */
void quote_add_endpoints(struct buffer *out, const char *text, size_t size, enum hex_style style);

#endif
