/* Entries to functions and returns from them, as truss -u shows them. */
#include "output/listing_line.h"

#include "base/escape.h"
#include "base/json.h"
#include "decode/color.h"

static const struct frame *frame_of(const struct listing_line *line)
{
    return stacks_find_frame(&line->model->stacks, EVENT_AS(event_function, line->event)->frame);
}

static void add_value(struct buffer *out, uint64_t value)
{
    buffer_add_text(out, value ? "0x" : "");
    buffer_add_digits(out, value, 16, 1);
}

static void add_name(struct emitter *emitter, const struct frame *frame)
{
    const char *object = frame_object_name(frame);
    const char *suffix = strstr(object, ".so");

    escape_text(emitter->out, object, suffix ? (size_t)(suffix - object) : strlen(object));
    buffer_add_char(emitter->out, ':');
    color_set(emitter, COLOR_CALL);
    escape_text(emitter->out, frame->symbol, strlen(frame->symbol));
    color_set(emitter, COLOR_END);
}

void listing_add_function_text(const struct listing_line *line)
{
    const struct event_function *event = EVENT_AS(event_function, line->event);
    struct buffer *out = line->emitter->out;

    buffer_add_text(out, function_event_is_entry(line->event) ? "-> " : "<- ");
    add_name(line->emitter, frame_of(line));
    buffer_add_char(out, '(');
    for (size_t i = 0; function_event_is_entry(line->event) && i < FUNCTION_ARGUMENTS; i++) {
        buffer_add_text(out, i ? ", " : "");
        add_value(out, event->values[i]);
    }
    buffer_add_char(out, ')');
    if (event->head.flags & FUNCTION_RETURNED) {
        buffer_add_text(out, " = ");
        add_value(out, event->values[0]);
        listing_add_duration(line, event->duration_ns);
    } else if (!function_event_is_entry(line->event)) {
        buffer_add_text(out, event->head.flags & FUNCTION_UNDONE ? " = ? <put off by a signal>"
                                                                 : " = ? <unwound>");
    }
}

const char *listing_function_type(const struct event *event)
{
    return function_event_is_entry(event) ? "entry" : "return";
}

void listing_add_function_json(const struct listing_line *line)
{
    const struct event_function *event = EVENT_AS(event_function, line->event);
    const struct frame *frame = frame_of(line);
    struct buffer *out = line->emitter->out;

    json_bytes(out, "symbol", frame->symbol, strlen(frame->symbol));
    json_bytes(out, "object", frame_object_name(frame), strlen(frame_object_name(frame)));
    json_unsigned(out, "depth", event->depth);
    if (function_event_is_entry(line->event)) {
        json_open_array(out, "args");
        for (size_t i = 0; i < FUNCTION_ARGUMENTS; i++)
            json_signed(out, NULL, (int64_t)event->values[i]);
        json_close_array(out);
    } else if (event->head.flags & FUNCTION_RETURNED) {
        json_signed(out, "ret", (int64_t)event->values[0]);
        json_unsigned(out, "duration_ns", event->duration_ns);
    } else {
        json_null(out, "ret");
        json_boolean(out, event->head.flags & FUNCTION_UNDONE ? "put_off" : "unwound", true);
    }
}
