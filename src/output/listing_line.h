/* What the two forms of the listing share. Each adds one line, without its newline. */
#ifndef OUTPUT_LISTING_LINE_H
#define OUTPUT_LISTING_LINE_H

#include "decode/walk.h"
#include "event/event.h"
#include "output/listing.h"

/* Working out the time of day is slow, and the answer holds for a second. */
struct wall_clock {
    uint64_t second;
    char text[sizeof "00:00:00"];
};

#define LISTING_UNFINISHED " <unfinished ...>"

/* In a file, a call that blocks is written in two parts, as strace writes it. */
enum line_part {
    PART_WHOLE,
    PART_OPEN,       /* the start, with nothing after it */
    PART_UNFINISHED, /* the start, on a line of its own */
    PART_REST,       /* of the line that is open */
    PART_RESUMED,    /* the rest, on a line of its own */
};

/* Where the first part ends. */
struct line_split {
    unsigned arguments;
    bool has_all_arguments;
};

struct listing_line {
    const struct listing_options *options;
    const struct event *event;
    const struct model *model;
    const struct task *task;
    struct emitter *emitter;
    struct wall_clock *clock;
    struct walk *walk;          /* of a call, ready to start on its arguments */
    const struct stack *stack;  /* to show; or null */
    struct buffer *frame_texts; /* a struct buffer for each frame id, so that each is made once */
    uint64_t time_ns;           /* for a call, when it began */
    uint64_t relative_ns;       /* since the previous line */
    enum line_part part;
    struct line_split split; /* of a second part */
    struct decode_depth depth;
    void *context;    /* from listing_set_form */
    uint32_t nesting; /* how many listed functions the task is in */
    bool dumps;       /* the data that the call moved */
};

static inline struct line_split listing_split_of(const struct walk *walk)
{
    return (struct line_split){walk->settled_count, !walk->awaits_exit};
}

void listing_add_text(const struct listing_line *line);
void listing_add_json(const struct listing_line *line);

/* The members that tell how a call or a task ended. */
void listing_add_result_json(struct buffer *out, struct walk *walk);
void listing_add_exit_json(struct buffer *out, const struct event_exit *end);

/* For EVENT_FUNCTION: what follows the prefix; its type and its own members in JSON. */
void listing_add_function_text(const struct listing_line *line);
const char *listing_function_type(const struct event *event);
void listing_add_function_json(const struct listing_line *line);

/* If durations are shown. */
void listing_add_duration(const struct listing_line *line, uint64_t duration_ns);
void listing_add_prefix(const struct listing_line *line);
/* What follows the whole seconds of a time. */
void listing_add_fraction(struct buffer *out, uint64_t nanoseconds, enum precision precision);
/* The first adds lines, each after a newline; the second adds members. */
void listing_add_dump_text(const struct listing_line *line);
void listing_add_dump_json(const struct listing_line *line);
/* Likewise. */
void listing_add_stack_text(const struct listing_line *line);
void listing_add_stack_json(const struct listing_line *line);
void listing_free_frame_texts(struct buffer *texts);

/* Where the task was, or 0. */
static inline uint64_t listing_instruction(const struct listing_line *line)
{
    if (line->walk)
        return line->walk->call->instruction;
    return line->event->kind == EVENT_SIGNAL ? EVENT_AS(event_signal, line->event)->instruction : 0;
}

void listing_add_operation_text(const struct listing_line *line);
void listing_add_operation_json(const struct listing_line *line);
void listing_add_error(struct emitter *emitter, int64_t result);
void listing_add_error_json(struct buffer *out, const struct event_call *call);

#endif
