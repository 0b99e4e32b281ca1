/* The listing in strace's syntax. */
#include "output/listing_line.h"

#include "abi/names.h"
#include "base/array.h"
#include "base/clock.h"
#include "decode/color.h"
#include "event/event.h"

#include <sys/wait.h>

enum { RESULT_COLUMN = 40, DEEPEST_INDENT = 40 };

void listing_add_error(struct emitter *emitter, int64_t result)
{
    struct buffer *out = emitter->out;
    bool restart = result_is_restart(result);
    int number = (int)-result;

    color_set(emitter, restart ? COLOR_EVENT : COLOR_ERROR);
    buffer_add_text(out, restart ? "? " : "-1 ");
    if (errno_name(number)) {
        buffer_add_text(out, errno_name(number));
        buffer_add_text(out, " (");
        buffer_add_text(out, errno_description(number));
    } else {
        buffer_add_text(out, "(errno ");
        buffer_add_signed(out, number);
    }
    buffer_add_char(out, ')');
    color_set(emitter, COLOR_END);
}

void listing_add_duration(const struct listing_line *line, uint64_t duration_ns)
{
    struct buffer *out = line->emitter->out;

    if (!line->options->durations)
        return;
    color_set(line->emitter, COLOR_QUIET);
    buffer_add_text(out, " <");
    buffer_add_unsigned(out, duration_ns / SECOND);
    listing_add_fraction(out, duration_ns, line->options->durations);
    buffer_add_char(out, '>');
    color_set(line->emitter, COLOR_END);
}

static void add_result(const struct listing_line *line, const struct event_call *call)
{
    struct buffer *out = line->emitter->out;

    if (call->head.flags & CALL_UNFINISHED) {
        buffer_add_text(out, call->head.flags & CALL_RELEASED ? "? <detached>" : "?");
        return;
    }
    if (result_is_error(call->result))
        listing_add_error(line->emitter, call->result);
    else
        walk_result(line->walk);
    if (call->head.flags & CALL_POKED)
        color_add_text(line->emitter, COLOR_EVENT,
                       call->head.flags & CALL_INJECTED ? " (INJECTED: args, retval)"
                                                        : " (INJECTED: args)");
    else if (call->head.flags & CALL_INJECTED)
        color_add_text(line->emitter, COLOR_EVENT, " (INJECTED)");
    if (call->head.flags & CALL_DELAYED)
        color_add_text(line->emitter, COLOR_EVENT, " (DELAYED)");
    listing_add_duration(line, call->duration_ns);
}

static size_t visible_size(const struct emitter *emitter)
{
    return emitter->out->size - emitter->invisible;
}

/* The offset at which the second part begins, just after the arguments have been written. */
static size_t find_split(const struct listing_line *line, struct line_split split, size_t first)
{
    const struct buffer *out = line->emitter->out;
    const struct walk *walk = line->walk;
    size_t bracket = out->size - 1;

    if (split.has_all_arguments || split.arguments >= walk->argument_count)
        return bracket;
    size_t end = split.arguments ? walk->argument_ends[split.arguments - 1] : first;

    return end < bracket && out->data[end] == ',' ? end + strlen(", ") : MIN(end, bracket);
}

static void replace_text(struct emitter *emitter, size_t from, size_t to, const struct buffer *text)
{
    struct buffer *out = emitter->out;
    SCOPED_BUFFER rest = {0};
    bool in_color = false;

    for (size_t i = from; i < to; i++) {
        in_color |= out->data[i] == '\033';
        emitter->invisible -= in_color;
        in_color &= out->data[i] != 'm';
    }
    buffer_add(&rest, out->data + to, out->size - to);
    out->size = from;
    buffer_add(out, text->data, text->size);
    buffer_add(out, rest.data, rest.size);
}

static void add_call(const struct listing_line *line, size_t line_offset, size_t start)
{
    struct emitter *emitter = line->emitter;
    const struct event_call *call = line->walk->call;
    char room[CALL_NAME_SIZE];
    const char *name = line->walk->row ? line->walk->row->name : call_name(call, room);
    size_t name_offset = emitter->out->size;

    color_add_text(emitter, COLOR_CALL, name);
    size_t first = emitter->out->size + strlen("(");

    walk_arguments(line->walk);
    if (call->head.kind == EVENT_BLOCKED) {
        if (line->part != PART_WHOLE)
            emitter->out->size = find_split(line, listing_split_of(line->walk), first);
        if (line->part != PART_OPEN)
            color_add_text(emitter, COLOR_EVENT,
                           line->part == PART_WHOLE ? " (sleeping...)" : LISTING_UNFINISHED);
        return;
    }
    size_t split = line->part == PART_WHOLE ? 0 : find_split(line, line->split, first);

    if (line->part == PART_RESUMED) {
        SCOPED_BUFFER mark = {0};

        buffer_add_format(&mark, "<... %s resumed>", name);
        replace_text(emitter, name_offset, split, &mark);
    }
    size_t column = visible_size(emitter) - start;
    size_t wanted = line->options->result_column ? line->options->result_column : RESULT_COLUMN;

    buffer_add_repeated(emitter->out, ' ', column < wanted ? wanted - column : 1);
    buffer_add_text(emitter->out, "= ");
    add_result(line, call);
    if (line->part == PART_REST)
        replace_text(emitter, line_offset, split, &(struct buffer){0});
    if (line->dumps)
        listing_add_dump_text(line);
}

static void add_signal_name(struct buffer *out, int number)
{
    if (signal_name(number))
        buffer_add_text(out, signal_name(number));
    else
        buffer_add_signed(out, number);
}

static void add_signal(const struct listing_line *line, const struct event_signal *signal)
{
    struct emitter *emitter = line->emitter;

    color_set(emitter, COLOR_EVENT);
    buffer_add_text(emitter->out, "--- ");
    add_signal_name(emitter->out, signal->number);
    color_set(emitter, COLOR_END);
    buffer_add_char(emitter->out, ' ');
    decode_signal_info(signal, &line->depth, emitter);
    color_add_text(emitter, COLOR_EVENT, " ---");
}

static void add_stop(struct buffer *out, const struct event_stop *stop)
{
    buffer_add_text(out, "--- stopped by ");
    add_signal_name(out, stop->signal);
    buffer_add_text(out, " ---");
}

static void add_exit(struct buffer *out, const struct event_exit *end)
{
    if (end->head.flags & EXIT_SUPERSEDED) {
        buffer_add_text(out, "+++ superseded by execve in pid ");
        buffer_add_signed(out, end->status);
    } else if (WIFSIGNALED(end->status)) {
        buffer_add_text(out, "+++ killed by ");
        add_signal_name(out, WTERMSIG(end->status));
        if (WCOREDUMP(end->status))
            buffer_add_text(out, " (core dumped)");
    } else {
        buffer_add_text(out, "+++ exited with ");
        buffer_add_signed(out, WEXITSTATUS(end->status));
    }
    buffer_add_text(out, " +++");
}

void listing_add_text(const struct listing_line *line)
{
    struct emitter *emitter = line->emitter;
    size_t offset = emitter->out->size;
    size_t start = visible_size(emitter);

    listing_add_prefix(line);
    buffer_add_repeated(emitter->out, ' ', 2 * (size_t)MIN(line->nesting, DEEPEST_INDENT));
    if (line->event->kind == EVENT_FUNCTION) {
        listing_add_function_text(line);
    } else if (line->event->kind == EVENT_OPERATION) {
        listing_add_operation_text(line);
    } else if (line->walk) {
        add_call(line, offset, start);
    } else if (line->event->kind == EVENT_SIGNAL) {
        add_signal(line, EVENT_AS(event_signal, line->event));
    } else {
        color_set(emitter, COLOR_EVENT);
        if (line->event->kind == EVENT_STOP)
            add_stop(emitter->out, EVENT_AS(event_stop, line->event));
        else
            add_exit(emitter->out, EVENT_AS(event_exit, line->event));
        color_set(emitter, COLOR_END);
    }
    if (line->stack)
        listing_add_stack_text(line);
}
