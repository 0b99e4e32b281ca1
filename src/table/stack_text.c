#include "table/stack_text.h"

#include "base/escape.h"

#include <inttypes.h>

static void add_escaped(struct buffer *out, const char *text)
{
    escape_text(out, text, strlen(text));
}

void frame_add_text(const struct frame *frame, bool with_line, struct buffer *out)
{
    add_escaped(out, *frame->object ? frame->object : "[anonymous]");
    if (frame->flags & FRAME_INTERPRETED) {
        buffer_add_format(out, ":%" PRIu32 "(", frame->line);
        add_escaped(out, frame->symbol);
        buffer_add_char(out, ')');
        return;
    }
    buffer_add_char(out, '(');
    add_escaped(out, frame->symbol);
    if (!(frame->flags & FRAME_INLINED) && (*frame->symbol || *frame->object))
        buffer_add_format(out, "+0x%" PRIx64,
                          *frame->symbol ? frame->symbol_offset : frame->offset);
    buffer_add_format(out, ") [0x%" PRIx64 "]", frame->offset);
    if (with_line && *frame->source) {
        buffer_add_text(out, " at ");
        add_escaped(out, frame->source);
        buffer_add_format(out, ":%" PRIu32, frame->line);
    }
    if (frame->flags & FRAME_INLINED)
        buffer_add_text(out, " (inlined)");
    if (frame->flags & FRAME_GUESSED)
        buffer_add_text(out, " (guessed)");
    if (frame->flags & FRAME_SIGNAL)
        buffer_add_text(out, " <signal handler called>");
}

void frame_add_label(const struct frame *frame, bool with_line, struct buffer *out)
{
    const char *slash = strrchr(frame->source, '/');

    frame_add_name(frame, out);
    if (frame->flags & FRAME_GUESSED)
        buffer_add_char(out, '?');
    if (with_line && *frame->source)
        buffer_add_format(out, " (%s:%" PRIu32 ")", slash ? slash + 1 : frame->source, frame->line);
}

/* V8 names a function "JS:" and a mark of its tier, then its name, if any, and where it is. */
static bool add_javascript_name(const char *symbol, struct buffer *out)
{
    if (strncmp(symbol, "JS:", strlen("JS:")) != 0 || !strchr(symbol, ' '))
        return false;
    const char *name = symbol + strlen("JS:") + strspn(symbol + strlen("JS:"), "~^+*");

    if (*name == ' ')
        buffer_add_text(out, basename(name + 1));
    else
        buffer_add(out, name, strcspn(name, " "));
    return true;
}

void frame_add_caller(const struct frame *frame, bool with_line, struct buffer *out)
{
    if ((frame->flags & (FRAME_WRAPPER | FRAME_INTERPRETED)) == FRAME_WRAPPER)
        buffer_add_format(out, "[%s]", frame_object_name(frame));
    else if (*frame->object || with_line || !add_javascript_name(frame->symbol, out))
        frame_add_label(frame, with_line, out);
}

size_t stack_shown_depth(const struct stack *stack, size_t limit)
{
    return limit && limit < stack->depth ? limit : stack->depth;
}

const char *stack_ending(const struct stack *stack, size_t limit)
{
    if (stack->flags & STACK_CUT || stack_shown_depth(stack, limit) < stack->depth)
        return "too many stack frames";
    return stack->flags & STACK_BROKEN ? "the rest of the stack cannot be followed" : NULL;
}

const char *sample_leaf(const struct event_sample *sample, char room[CALL_NAME_SIZE])
{
    uint16_t flags = sample->head.flags;

    if (flags & SAMPLE_IN_CALL)
        return call_name(&(struct event_call){.number = sample->number, .abi = sample->abi}, room);
    if (flags & SAMPLE_OFF_CPU)
        return flags & SAMPLE_QUEUED ? "[waiting for a CPU]" : "[blocked or stopped]";
    return flags & SAMPLE_KERNEL && !sample->stack ? "[kernel]" : NULL;
}
