/* Frames and stacks as people read them. A limit of frames is 0 for none. */
#ifndef TABLE_STACK_TEXT_H
#define TABLE_STACK_TEXT_H

#include "abi/call.h"
#include "model/stacks.h"

/* Appends it, escaped, in strace's form: "OBJECT(SYMBOL+0x12) [0x1234]", then " at FILE:LINE". */
void frame_add_text(const struct frame *frame, bool with_line, struct buffer *out);
/* Appends its name for a table, unescaped: "SYMBOL", then " (FILE:LINE)" without directories. */
void frame_add_label(const struct frame *frame, bool with_line, struct buffer *out);
/* The same for what stack_caller gave, but "[OBJECT]" if the runtime called for itself. */
void frame_add_caller(const struct frame *frame, bool with_line, struct buffer *out);

size_t stack_shown_depth(const struct stack *stack, size_t limit);
/* What to say after the last frame that is shown; null if that is the outermost. */
const char *stack_ending(const struct stack *stack, size_t limit);

/* What follows the innermost frame in a flame graph: the call that the thread was in, or why it has
 * no frame. Null for code that was simply running. */
const char *sample_leaf(const struct event_sample *sample, char room[CALL_NAME_SIZE]);

#endif
