/* Makes a stream of its own out of the events that an excerpt has kept. */
#include "output/excerpt_state.h"

#include "base/array.h"
#include "event/event.h"
#include "event/start.h"

struct writing {
    const struct excerpt *excerpt;
    struct recorder *recorder;
    uint64_t origin_ns;
    uint64_t now_ns;
    bool clock_passed;
    uint32_t *new_ids[DEFINITION_KINDS]; /* 1 + the id, or 0 until it has been written */
    uint32_t counts[DEFINITION_KINDS];
    struct buffer copy;
};

static size_t count_places(const struct excerpt *excerpt, enum definition kind)
{
    return excerpt->places[kind].count;
}

static void *copy_event(struct buffer *room, const void *event)
{
    room->size = 0;
    buffer_add(room, event, ((const struct event *)event)->size);
    return room->data;
}

/* Writes a definition just before the first event that names it. A standing one keeps its id. */
static bool define(void *context, enum definition kind, uint32_t *id)
{
    struct writing *writing = context;
    const struct excerpt *excerpt = writing->excerpt;
    size_t place = *id - references_first_id(kind);

    if (place >= count_places(excerpt, kind))
        return true;
    uint32_t *new_id = &writing->new_ids[kind][place];

    if (!*new_id) {
        SCOPED_BUFFER room = {0};
        size_t offset = (excerpt->places[kind].items)[place];
        struct event *definition = copy_event(&room, event_at(excerpt->definitions.data, offset));

        references_rewrite(definition, define, writing);
        *new_id = references_first_id(kind) + ++writing->counts[kind];
        *references_own_id(definition) = *new_id - 1;
        definition->time_ns = writing->now_ns;
        recorder_add(writing->recorder, definition);
    }
    *id = *new_id - 1;
    return true;
}

/* The fast engine's calls may come a little out of order. */
static uint64_t find_origin(const struct excerpt *excerpt)
{
    uint64_t origin = excerpt->dropped_until_ns;

    for (const struct block *block = excerpt->oldest; block; block = block->next)
        for (size_t at = block->first; at < block->size; at += event_at(block->events, at)->size)
            origin = MIN(origin, event_at(block->events, at)->time_ns);
    return origin;
}

static void write_gap(const struct writing *writing, enum gap gap)
{
    struct event_gap event = {.head = {.size = sizeof event, .kind = EVENT_GAP}, .gap = gap};

    recorder_add(writing->recorder, &event.head);
}

static void write_start(struct writing *writing)
{
    const struct excerpt *excerpt = writing->excerpt;
    struct buffer *room = &writing->copy;

    copy_event(room, excerpt->start.data);
    if (excerpt->dropped || !excerpt->ended)
        start_add_property(room, PROPERTY_EXCERPT, excerpt->dropped ? "last" : "first");
    struct event_start *start = (void *)event_seal(room, 0);

    start->epoch_ns += writing->origin_ns;
    recorder_add(writing->recorder, &start->head);
    if (excerpt->dropped)
        write_gap(writing, GAP_EARLIER_EVENTS);
    if (!excerpt->ended)
        write_gap(writing, GAP_LATER_EVENTS);
}

static void write_standing(struct writing *writing)
{
    for (const struct standing *each = writing->excerpt->standing; each; each = each->hh.next) {
        struct event *event = copy_event(&writing->copy, each->event);

        references_rewrite(event, define, writing);
        recorder_add(writing->recorder, event);
    }
}

static void write_survivor(struct writing *writing, const struct survivor *survivor)
{
    struct event_task task = survivor->task;

    task.head.size = sizeof task;
    task.head.flags |= TASK_PREEXISTING;
    task.head.time_ns = task.creator = 0;
    recorder_add(writing->recorder, &task.head);
    if (!survivor->command.size || task.tid != task.pid)
        return;
    struct event *command = copy_event(&writing->copy, survivor->command.data);

    command->task = task.head.task;
    command->time_ns = 0;
    recorder_add(writing->recorder, command);
}

/* What accrues is sampled at each EVENT_CLOCK, so the first samples reach back too far. */
static void prorate(const struct writing *writing, struct event *event)
{
    const struct survivor *survivor = excerpt_find_survivor(writing->excerpt, event->task);
    uint64_t since = writing->excerpt->dropped_clock_ns;
    uint64_t *amounts;
    size_t count = references_amounts(event, &amounts);

    if (event->task && !survivor)
        return;
    if (survivor && event->kind == EVENT_SCHEDULE)
        since = survivor->sampled_ns;
    else if (survivor && survivor->task.tid == survivor->task.pid)
        since = MAX(since, survivor->task.head.time_ns);
    for (size_t i = 0; i < count && since < writing->origin_ns; i++)
        amounts[i] = (uint64_t)((double)amounts[i] * (double)(event->time_ns - writing->origin_ns) /
                                (double)(event->time_ns - since));
}

static void write_kept(struct writing *writing, const struct event *kept)
{
    struct event *event = copy_event(&writing->copy, kept);

    writing->clock_passed |= event->kind == EVENT_CLOCK;
    if (!writing->clock_passed && !event_holds_call(event))
        prorate(writing, event);
    writing->now_ns = event->time_ns -= writing->origin_ns;
    if (event_holds_call(event) && EVENT_AS(event_call, event)->duration_ns > event->time_ns) {
        ((struct event_call *)(void *)event)->duration_ns = event->time_ns;
        event->flags |= CALL_AT_ATTACH;
    }
    references_rewrite(event, define, writing);
    recorder_add(writing->recorder, event);
}

void excerpt_write(const struct excerpt *excerpt, struct recorder *recorder)
{
    struct writing writing = {excerpt, recorder, .origin_ns = find_origin(excerpt)};
    struct event end = {sizeof end, EVENT_END, .time_ns = excerpt->latest_ns - writing.origin_ns};

    for (enum definition kind = 0; kind < DEFINITION_KINDS; kind++)
        writing.new_ids[kind] = memory_zeroed(count_places(excerpt, kind) + 1, sizeof(uint32_t));
    write_start(&writing);
    write_standing(&writing);
    for (const struct survivor *each = excerpt->survivors; each; each = each->hh.next)
        write_survivor(&writing, each);
    for (const struct block *block = excerpt->oldest; block; block = block->next)
        for (size_t at = block->first; at < block->size; at += event_at(block->events, at)->size)
            write_kept(&writing, event_at(block->events, at));
    recorder_add(recorder, &end);
    for (enum definition kind = 0; kind < DEFINITION_KINDS; kind++)
        free(writing.new_ids[kind]);
    buffer_free(&writing.copy);
}
