/* The frames and stacks that a stream has defined so far. Each is kept to the end of the stream and
 * stays where it is, so a report may hold pointers to them and use their ids as keys. */
#ifndef MODEL_STACKS_H
#define MODEL_STACKS_H

#include "base/buffer.h"
#include "base/vector.h"
#include "sctrace/event.h"

#include <stdbool.h>

/* Its texts are untrusted, end with a NUL, and are empty where nothing is known. */
struct frame {
    uint32_t id;
    uint16_t flags; /* enum frame_flag */
    uint32_t line;
    uint64_t offset;
    uint64_t symbol_offset;
    const char *object;
    const char *symbol;
    const char *source;
};

struct stack {
    uint32_t id;
    uint16_t flags; /* enum stack_flag */
    size_t depth;
    const struct frame *frames[]; /* innermost first */
};

/* Zeroed, it is empty and ready. */
struct stacks {
    VECTOR(struct frame *) frames; /* arrays of pointers, by id */
    VECTOR(struct stack *) stacks;
};

/* Each returns false if the event contradicts the stream or itself. */
bool stacks_add_frame(struct stacks *stacks, const struct event_frame *event);
bool stacks_add_stack(struct stacks *stacks, const struct event_stack *event);

/* Each is null if there is none. */
const struct frame *stacks_find_frame(const struct stacks *stacks, uint32_t id);
const struct stack *stacks_find(const struct stacks *stacks, uint32_t id);
const struct stack *stacks_of_call(const struct stacks *stacks, const struct event_call *call);
/* Of a signal or a function's entry, whose fixed part may be followed by a struct chunk_stack. */
const struct stack *stacks_of_trailer(const struct stacks *stacks, const struct event *event,
                                      size_t fixed_size);

/* The code responsible: the innermost frame that is no FRAME_WRAPPER, or else the innermost
 * interpreted one, or else the innermost of all. Null for a stack that is null or empty. */
const struct frame *stack_caller(const struct stack *stack);
/* Likewise, but a named function of interpreted or generated code comes before any native one. */
const struct frame *stack_script_caller(const struct stack *stack);
/* As stack_caller, for a stack that was taken at a function's entry, and leaving that function out.
 */
const struct frame *stack_caller_of_entry(const struct stack *stack);

/* The last component of its object's path. */
const char *frame_object_name(const struct frame *frame);
/* Appends its symbol, or "OBJECT+0xOFFSET" if it has none. Nothing is escaped. */
void frame_add_name(const struct frame *frame, struct buffer *out);
/* Appends a name that is the same for every frame in its function. */
void frame_add_function(const struct frame *frame, struct buffer *out);

void stacks_free(struct stacks *stacks);

#endif
