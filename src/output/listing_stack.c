/* The stack of a call in the listing. */
#include "base/json.h"
#include "decode/color.h"
#include "output/listing_line.h"
#include "table/stack_text.h"

void listing_add_stack_text(const struct listing_line *line)
{
    struct buffer *texts = line->frame_texts;
    const struct stack *stack = line->stack;
    size_t depth = stack_shown_depth(stack, line->options->frame_limit);
    const char *ending = stack_ending(stack, line->options->frame_limit);
    struct buffer *out = line->emitter->out;

    for (size_t i = 0; i < depth; i++) {
        const struct frame *frame = stack->frames[i];
        size_t needed = (frame->id + (size_t)1) * sizeof(struct buffer);

        if (texts->size < needed)
            buffer_add_repeated(texts, 0, needed - texts->size);
        struct buffer *text = (struct buffer *)(void *)texts->data + frame->id;

        if (!text->size)
            frame_add_text(frame, line->options->source_lines, text);
        buffer_add_text(out, "\n > ");
        if (frame->flags & FRAME_WRAPPER)
            color_set(line->emitter, COLOR_QUIET);
        buffer_add(out, text->data, text->size);
        if (frame->flags & FRAME_WRAPPER)
            color_set(line->emitter, COLOR_END);
    }
    if (ending) {
        buffer_add_text(out, "\n > ");
        color_add_text(line->emitter, COLOR_EVENT, ending);
    }
}

void listing_free_frame_texts(struct buffer *texts)
{
    for (size_t i = 0; i < texts->size / sizeof(struct buffer); i++)
        buffer_free((struct buffer *)(void *)texts->data + i);
    buffer_free(texts);
}

static void add_known_text(struct buffer *out, const char *key, const char *text)
{
    if (*text)
        json_bytes(out, key, text, strlen(text));
}

void listing_add_stack_json(const struct listing_line *line)
{
    const struct stack *stack = line->stack;
    size_t depth = stack_shown_depth(stack, line->options->frame_limit);
    struct buffer *out = line->emitter->out;

    json_open_array(out, "stack");
    for (size_t i = 0; i < depth; i++) {
        const struct frame *frame = stack->frames[i];

        json_open_object(out, NULL);
        add_known_text(out, "object", frame->object);
        json_unsigned(out, "offset", frame->offset);
        add_known_text(out, "symbol", frame->symbol);
        if (frame->flags & FRAME_INLINED)
            json_boolean(out, "inlined", true);
        else if (*frame->symbol)
            json_unsigned(out, "symbol_offset", frame->symbol_offset);
        if ((line->options->source_lines || frame->flags & FRAME_INTERPRETED) && *frame->source) {
            add_known_text(out, "file", frame->source);
            json_unsigned(out, "line", frame->line);
        }
        if (frame->flags & FRAME_GUESSED)
            json_boolean(out, "guessed", true);
        if (frame->flags & FRAME_SIGNAL)
            json_boolean(out, "signal", true);
        json_close_object(out);
    }
    json_close_array(out);
    if (depth < stack->depth || stack->flags & STACK_CUT)
        json_boolean(out, "stack_cut", true);
    else if (stack->flags & STACK_BROKEN)
        json_boolean(out, "stack_broken", true);
}
