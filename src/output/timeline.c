#include "output/timeline.h"

#include "abi/names.h"
#include "base/array.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/vector.h"
#include "output/call_theme.h"
#include "output/listing_line.h"
#include "output/page_text.h"

#include <stdlib.h>

enum { LINE_SIZE = 160, LINES_BUDGET = 1200 << 10, COMMANDS_BUDGET = 400 << 10 };

struct stretch {
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t calls;
    uint64_t errors;
    uint64_t longest_ns;
    uint64_t theme_ns[THEME_COUNT];
    char line[LINE_SIZE];
};

struct stretches VECTOR_OF(struct stretch);

struct mark {
    uint64_t time_ns;
    int signal;
};

struct lane {
    uint64_t task;
    size_t index;
    struct lane *leader; /* the first of its process, which has the command line */
    char *command;       /* or null */
    bool forked_only;
    int32_t tid;
    int32_t pid;
    char name[EVENT_NAME_SIZE];
    uint64_t start_ns;
    uint64_t end_ns;
    struct stretches stretches;
    VECTOR(struct mark) marks;
    UT_hash_handle hh;
};

struct timeline {
    struct listing *listing;
    struct writer lines; /* never written: each line is taken out again */
    struct lane *lanes;
    struct lane *recent;
    uint64_t grain_ns; /* no merged stretch is longer */
    size_t stretches;
    uint64_t signals;
    uint64_t lost_lanes;
};

/* Clips the line, which also keeps the writer from ever having enough to write. */
static void add_line(const struct listing_line *line)
{
    struct buffer *out = line->emitter->out;

    listing_add_text(line);
    page_text_restore_characters(out);
    page_text_clip(out, LINE_SIZE - 1);
}

struct timeline *timeline_create(const struct listing_options *options)
{
    struct timeline *timeline = memory_zeroed(1, sizeof *timeline);
    struct listing_options own = {
        .verbose = options->verbose,
        .string_limit = MIN(options->string_limit, LINE_SIZE),
        .detail = options->detail,
        .style = options->style,
        .result_column = 1,
        .separately = true,
        .paths = true,
    };

    timeline->lines.fd = -1;
    timeline->listing = listing_create(&own, &timeline->lines);
    listing_set_form(timeline->listing, add_line, NULL);
    return timeline;
}

static void free_lane(struct lane *lane)
{
    vector_free(&lane->stretches);
    vector_free(&lane->marks);
    free(lane->command);
    free(lane);
}

void timeline_free(struct timeline *timeline)
{
    HASH_RELEASE(timeline->lanes, free_lane);
    listing_free(timeline->listing);
    buffer_free(&timeline->lines.pending);
    free(timeline);
}

static struct stretch *stretches_of(const struct lane *lane, size_t *count)
{
    *count = lane->stretches.count;
    return lane->stretches.items;
}

static bool can_reach(const struct timeline *timeline, const struct stretch *stretch,
                      uint64_t end_ns)
{
    return MAX(end_ns, stretch->end_ns) - stretch->start_ns < timeline->grain_ns;
}

static void absorb(struct stretch *into, const struct stretch *next)
{
    into->end_ns = MAX(into->end_ns, next->end_ns);
    into->calls += next->calls;
    into->errors += next->errors;
    for (size_t i = 0; i < THEME_COUNT; i++)
        into->theme_ns[i] += next->theme_ns[i];
    if (next->longest_ns > into->longest_ns) {
        into->longest_ns = next->longest_ns;
        memcpy(into->line, next->line, LINE_SIZE);
    }
}

static void coarsen_lane(struct timeline *timeline, struct lane *lane)
{
    size_t count;
    const struct stretch *stretches = stretches_of(lane, &count);
    struct stretches merged = {0};

    for (size_t i = 0; i < count;) {
        struct stretch whole = stretches[i++];

        for (; i < count && can_reach(timeline, &whole, stretches[i].end_ns); i++) {
            absorb(&whole, &stretches[i]);
            timeline->stretches--;
        }
        vector_add(&merged, whole);
    }
    vector_free(&lane->stretches);
    lane->stretches = merged;
}

/* This ends, since at the greatest grain a lane has next to one stretch. */
static void coarsen(struct timeline *timeline)
{
    while (timeline->stretches > TIMELINE_MAX_STRETCHES * 3 / 4 && timeline->grain_ns < NEVER) {
        uint64_t grain = timeline->grain_ns;

        timeline->grain_ns = grain > NEVER / 2 ? NEVER : MAX(2 * grain, MICROSECOND);
        for (struct lane *lane = timeline->lanes; lane; lane = lane->hh.next)
            coarsen_lane(timeline, lane);
    }
}

static void add_call(struct timeline *timeline, struct lane *lane, const struct event_call *call,
                     const struct model *model, const struct task *task)
{
    size_t count;
    struct stretch *stretches = stretches_of(lane, &count);

    if (!count || !can_reach(timeline, &stretches[count - 1], call->head.time_ns)) {
        vector_add(&lane->stretches, (struct stretch){.start_ns = event_call_start(call)});
        stretches = stretches_of(lane, &count);
        timeline->stretches++;
    }
    struct stretch *stretch = &stretches[count - 1];
    struct buffer *line = &timeline->lines.pending;

    stretch->end_ns = MAX(stretch->end_ns, call->head.time_ns);
    stretch->errors += event_call_errno(call) != 0;
    stretch->theme_ns[call_theme_of(call_of_event(call))] += call->duration_ns;
    if (stretch->calls++ == 0 || call->duration_ns > stretch->longest_ns) {
        stretch->longest_ns = call->duration_ns;
        listing_show(timeline->listing, &call->head, model, task);
        memcpy(stretch->line, line->data, line->size);
        stretch->line[line->size - 1] = '\0';
        line->size = 0;
    }
    if (timeline->stretches > TIMELINE_MAX_STRETCHES)
        coarsen(timeline);
}

static struct lane *find_lane(const struct timeline *timeline, uint64_t task)
{
    struct lane *lane = timeline->recent;

    if (!lane || lane->task != task)
        HASH_FIND(hh, timeline->lanes, &task, sizeof task, lane);
    return lane;
}

static void open_lane(struct timeline *timeline, const struct event_task *birth)
{
    if (HASH_COUNT(timeline->lanes) == TIMELINE_MAX_LANES) {
        timeline->lost_lanes++;
        return;
    }
    struct lane *lane = memory_zeroed(1, sizeof *lane);
    const struct lane *creator = find_lane(timeline, birth->creator);
    const char *inherited = creator ? creator->leader->command : NULL;

    *lane = (struct lane){.task = birth->head.task,
                          .index = HASH_COUNT(timeline->lanes),
                          .leader = find_lane(timeline, birth->process) ?: lane,
                          .start_ns = birth->head.time_ns,
                          .end_ns = NEVER};
    lane->forked_only = lane->leader == lane && inherited;
    if (lane->forked_only)
        lane->command = memory_copy_text(inherited, strlen(inherited));
    HASH_ADD(hh, timeline->lanes, task, sizeof lane->task, lane);
}

static void set_command(struct lane *leader, const struct event *event)
{
    free(leader->command);
    leader->forked_only = false;
    leader->command = event->kind == EVENT_COMMAND
                          ? page_text_of_command(EVENT_AS(event_command, event), true)
                          : NULL;
}

void timeline_add(struct timeline *timeline, const struct event *event, const struct model *model,
                  const struct task *task)
{
    if (event->kind == EVENT_TASK && !find_lane(timeline, event->task))
        open_lane(timeline, EVENT_AS(event_task, event));
    struct lane *lane = timeline->recent = task ? find_lane(timeline, event->task) : NULL;

    if (!lane)
        return;
    if (event->kind == EVENT_CALL) {
        add_call(timeline, lane, EVENT_AS(event_call, event), model, task);
        return;
    }
    lane->tid = task->tid;
    lane->pid = task->process->pid;
    memcpy(lane->name, task->name, sizeof lane->name);
    if (event->kind == EVENT_SIGNAL && ++timeline->signals <= TIMELINE_MAX_SIGNALS) {
        struct mark mark = {event->time_ns, EVENT_AS(event_signal, event)->number};

        vector_add(&lane->marks, mark);
    } else if (event->kind == EVENT_EXEC || event->kind == EVENT_COMMAND) {
        set_command(lane->leader, event);
    } else if (event->kind == EVENT_EXIT) {
        lane->end_ns = event->time_ns;
        listing_skip(timeline->listing, event);
    }
}

static void add_stretch(const struct stretch *stretch, size_t line_size, struct buffer *out)
{
    SCOPED_BUFFER line = {0};
    uint64_t busy_ns = 0;
    size_t theme = THEME_OTHER;

    for (size_t i = 0; i < THEME_COUNT; i++) {
        busy_ns += stretch->theme_ns[i];
        theme = stretch->theme_ns[i] > stretch->theme_ns[theme] ? i : theme;
    }
    const uint64_t figures[] = {
        stretch->start_ns,
        stretch->end_ns - stretch->start_ns,
        theme,
        stretch->calls,
        stretch->errors,
        busy_ns,
        stretch->longest_ns,
    };

    json_open_array(out, NULL);
    for (size_t i = 0; i < ARRAY_LENGTH(figures); i++)
        json_unsigned(out, NULL, figures[i]);
    buffer_add_text(&line, stretch->line);
    page_text_clip(&line, line_size);
    json_text(out, NULL, buffer_text(&line));
    json_close_array(out);
}

static void add_command(const struct timeline *timeline, const struct lane *lane,
                        struct buffer *out)
{
    SCOPED_BUFFER text = {0};

    buffer_add_format(&text, "%s%s", lane->forked_only ? "(fork) " : "", lane->command);
    page_text_clip(&text, COMMANDS_BUDGET / MAX(HASH_COUNT(timeline->lanes), 1));
    json_text(out, "command", buffer_text(&text));
}

static void add_lane(const struct timeline *timeline, const struct lane *lane, uint64_t now,
                     struct buffer *out)
{
    size_t line_size = LINES_BUDGET / MAX(timeline->stretches, 1);
    const struct mark *marks = lane->marks.items;
    size_t count;
    const struct stretch *stretches = stretches_of(lane, &count);

    json_open_object(out, NULL);
    json_signed(out, "pid", lane->pid);
    json_signed(out, "tid", lane->tid);
    page_text_add(out, "name", lane->name, strlen(lane->name));
    json_unsigned(out, "leader", lane->leader->index);
    if (lane->command)
        add_command(timeline, lane, out);
    json_unsigned(out, "start", lane->start_ns);
    json_unsigned(out, "end", MIN(lane->end_ns, now));
    json_open_array(out, "stretches");
    for (size_t i = 0; i < count; i++)
        add_stretch(&stretches[i], line_size, out);
    json_close_array(out);
    json_open_array(out, "signals");
    for (size_t i = 0; i < lane->marks.count; i++) {
        json_open_array(out, NULL);
        json_unsigned(out, NULL, marks[i].time_ns);
        json_text(out, NULL, signal_name(marks[i].signal) ?: "signal");
        json_close_array(out);
    }
    json_close_array(out);
    json_close_object(out);
}

void timeline_add_json(const struct timeline *timeline, const struct model *model,
                       struct buffer *out)
{
    json_open_object(out, "timeline");
    json_open_array(out, "themes");
    for (enum call_theme theme = 0; theme < THEME_COUNT; theme++)
        json_text(out, NULL, call_theme_name(theme));
    json_close_array(out);
    json_unsigned(out, "grain", timeline->grain_ns);
    json_unsigned(out, "lostLanes", timeline->lost_lanes);
    json_unsigned(out, "lostSignals",
                  timeline->signals - MIN(timeline->signals, TIMELINE_MAX_SIGNALS));
    json_open_array(out, "lanes");
    for (const struct lane *lane = timeline->lanes; lane; lane = lane->hh.next)
        add_lane(timeline, lane, model->time_ns, out);
    json_close_array(out);
    json_close_object(out);
}
