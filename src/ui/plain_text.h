/* What a program wrote for a terminal, as lines that are safe to draw. */
#ifndef UI_PLAIN_TEXT_H
#define UI_PLAIN_TEXT_H

#include "base/buffer.h"

/* Adds the lines that contain the filter, each with its newline. Control sequences are dropped, a
 * carriage return starts its line again, tabs become spaces and the rest is escaped. */
void plain_text_add(struct buffer *out, const struct buffer *written, const char *filter);

#endif
