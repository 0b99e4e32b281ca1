#include "model/stacks.h"

#include "base/memory.h"
#include "event/evidence.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Copies one text with a NUL, and moves both cursors past it. */
static const char *take_text(char **to, const char **from, size_t size)
{
    char *text = memcpy(*to, *from, size);

    *to += size + 1;
    *from += size;
    return text;
}

bool stacks_add_frame(struct stacks *stacks, const struct event_frame *event)
{
    enum { TEXTS = 3 };
    size_t size = (size_t)event->object_size + event->symbol_size + event->source_size;

    if (event->id != stacks->frames.count + 1 || size > event->head.size - sizeof *event)
        return false;
    struct frame *frame = memory_zeroed(1, sizeof *frame + size + TEXTS);
    char *to = (char *)(frame + 1);
    const char *from = event->text;

    frame->id = event->id;
    frame->flags = event->head.flags;
    frame->line = event->line;
    frame->offset = event->offset;
    frame->symbol_offset = event->symbol_offset;
    frame->object = take_text(&to, &from, event->object_size);
    frame->symbol = take_text(&to, &from, event->symbol_size);
    frame->source = take_text(&to, &from, event->source_size);
    vector_add(&stacks->frames, frame);
    return true;
}

bool stacks_add_stack(struct stacks *stacks, const struct event_stack *event)
{
    if (event->id != stacks->stacks.count + 1 ||
        event->depth > (event->head.size - sizeof *event) / sizeof *event->frames)
        return false;
    struct stack *stack = memory_zeroed(1, sizeof *stack + event->depth * sizeof(void *));

    stack->id = event->id;
    stack->flags = event->head.flags;
    stack->depth = event->depth;
    for (size_t i = 0; i < stack->depth; i++) {
        stack->frames[i] = stacks_find_frame(stacks, event->frames[i]);
        if (!stack->frames[i]) {
            free(stack);
            return false;
        }
    }
    vector_add(&stacks->stacks, stack);
    return true;
}

const struct frame *stacks_find_frame(const struct stacks *stacks, uint32_t id)
{
    return (size_t)id - 1 < stacks->frames.count ? stacks->frames.items[id - 1] : NULL;
}

const struct stack *stacks_find(const struct stacks *stacks, uint32_t id)
{
    return (size_t)id - 1 < stacks->stacks.count ? stacks->stacks.items[id - 1] : NULL;
}

const struct stack *stacks_of_call(const struct stacks *stacks, const struct event_call *call)
{
    if (!stacks->stacks.count)
        return NULL;
    struct evidence evidence = evidence_of_call(call);
    const struct chunk *chunk = evidence_chunk(&evidence, CHUNK_STACK);

    if (!chunk || chunk->size < sizeof(struct chunk_stack))
        return NULL;
    return stacks_find(stacks, ((const struct chunk_stack *)(const void *)chunk)->stack);
}

const struct stack *stacks_of_trailer(const struct stacks *stacks, const struct event *event,
                                      size_t fixed_size)
{
    const struct chunk_stack *chunk = (const void *)((const char *)event + fixed_size);

    return event->size >= fixed_size + sizeof *chunk && chunk->head.kind == CHUNK_STACK
               ? stacks_find(stacks, chunk->stack)
               : NULL;
}

const struct frame *stack_caller(const struct stack *stack)
{
    if (!stack || !stack->depth)
        return NULL;
    for (size_t i = 0; i < stack->depth; i++)
        if (!(stack->frames[i]->flags & FRAME_WRAPPER))
            return stack->frames[i];
    for (size_t i = 0; i < stack->depth; i++)
        if (stack->frames[i]->flags & FRAME_INTERPRETED)
            return stack->frames[i];
    return stack->frames[0];
}

const struct frame *stack_script_caller(const struct stack *stack)
{
    for (size_t i = 0; stack && i < stack->depth; i++) {
        const struct frame *frame = stack->frames[i];
        bool is_generated = !*frame->object && *frame->symbol;

        if (is_generated ||
            (frame->flags & (FRAME_INTERPRETED | FRAME_WRAPPER)) == FRAME_INTERPRETED)
            return frame;
    }
    return stack_caller(stack);
}

const struct frame *stack_caller_of_entry(const struct stack *stack)
{
    size_t first = 0;

    while (stack && first < stack->depth && stack->frames[first++]->flags & FRAME_INLINED)
        continue;
    if (!stack || first == stack->depth)
        return NULL;
    for (size_t i = first; i < stack->depth; i++)
        if (!(stack->frames[i]->flags & FRAME_WRAPPER))
            return stack->frames[i];
    return stack->frames[first];
}

const char *frame_object_name(const struct frame *frame)
{
    const char *slash = strrchr(frame->object, '/');

    return slash ? slash + 1 : frame->object;
}

void frame_add_name(const struct frame *frame, struct buffer *out)
{
    if (*frame->symbol)
        buffer_add_text(out, frame->symbol);
    else
        buffer_add_format(out, "%s%s%#" PRIx64, frame_object_name(frame), *frame->object ? "+" : "",
                          frame->offset);
}

void frame_add_function(const struct frame *frame, struct buffer *out)
{
    if (frame->flags & FRAME_BOUNDED)
        buffer_add_format(out, "%s+%#" PRIx64, frame_object_name(frame),
                          frame->offset - frame->symbol_offset);
    else
        buffer_add_text(out, *frame->symbol ? frame->symbol : "(no symbol)");
}

void stacks_free(struct stacks *stacks)
{
    FOR_EACH (each, &stacks->frames)
        free(*each);
    vector_free(&stacks->frames);
    FOR_EACH (each, &stacks->stacks)
        free(*each);
    vector_free(&stacks->stacks);
}
