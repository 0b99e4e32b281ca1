#include "output/excerpt_state.h"

#include "base/array.h"
#include "event/event.h"

enum { BLOCK_SIZE = 64 << 10 };

struct excerpt *excerpt_create(uint64_t limit)
{
    struct excerpt *excerpt = memory_zeroed(1, sizeof *excerpt);

    excerpt->limit = limit;
    return excerpt;
}

static void remove_survivor(struct excerpt *excerpt, struct survivor *survivor)
{
    HASH_DEL(excerpt->survivors, survivor);
    buffer_free(&survivor->command);
    free(survivor);
}

static void remove_oldest_block(struct excerpt *excerpt)
{
    struct block *block = excerpt->oldest;

    excerpt->oldest = block->next;
    if (block == excerpt->newest)
        excerpt->newest = NULL;
    free(block);
}

void excerpt_free(struct excerpt *excerpt)
{
    HASH_RELEASE(excerpt->standing, free);
    while (excerpt->oldest)
        remove_oldest_block(excerpt);
    while (excerpt->survivors)
        remove_survivor(excerpt, excerpt->survivors);
    for (size_t kind = 0; kind < DEFINITION_KINDS; kind++)
        vector_free(&excerpt->places[kind]);
    buffer_free(&excerpt->start);
    buffer_free(&excerpt->definitions);
    free(excerpt);
}

static void add_survivor(struct excerpt *excerpt, const struct event_task *birth)
{
    struct survivor *survivor = memory_zeroed(1, sizeof *survivor);
    const struct survivor *creator = excerpt_find_survivor(excerpt, birth->creator);

    survivor->task = *birth;
    survivor->sampled_ns = birth->head.time_ns;
    if (creator)
        buffer_add(&survivor->command, creator->command.data, creator->command.size);
    HASH_ADD(hh, excerpt->survivors, task.head.task, sizeof birth->head.task, survivor);
}

static void change_survivor(struct excerpt *excerpt, struct survivor *survivor,
                            const struct event *event)
{
    switch (event->kind) {
    case EVENT_NAME:
        memcpy(survivor->task.name, EVENT_AS(event_name, event)->name, EVENT_NAME_SIZE);
        break;
    case EVENT_EXEC:
        memcpy(survivor->task.name, EVENT_AS(event_exec, event)->name, EVENT_NAME_SIZE);
        survivor->task.tid = survivor->task.pid;
        survivor->command.size = 0;
        break;
    case EVENT_COMMAND:
        survivor->command.size = 0;
        buffer_add(&survivor->command, event, event->size);
        break;
    case EVENT_SCHEDULE:
        survivor->sampled_ns = event->time_ns;
        break;
    case EVENT_EXIT:
        remove_survivor(excerpt, survivor);
        break;
    default:
        break;
    }
}

/* Keeps of a dropped event what the later ones depend on. */
static void remember(struct excerpt *excerpt, const struct event *event)
{
    excerpt->dropped++;
    excerpt->dropped_until_ns = MAX(excerpt->dropped_until_ns, event->time_ns);
    if (event->kind == EVENT_CLOCK) {
        excerpt->dropped_clock_ns = event->time_ns;
    } else if (event->kind == EVENT_TASK) {
        add_survivor(excerpt, EVENT_AS(event_task, event));
    } else if (event->kind != EVENT_CALL) {
        struct survivor *survivor = excerpt_find_survivor(excerpt, event->task);

        if (survivor)
            change_survivor(excerpt, survivor, event);
    }
}

static void drop_oldest(struct excerpt *excerpt)
{
    struct block *block = excerpt->oldest;
    const struct event *event = event_at(block->events, block->first);

    remember(excerpt, event);
    excerpt->size -= event->size;
    block->first += event->size;
    if (block->first == block->size)
        remove_oldest_block(excerpt);
}

static void keep(struct excerpt *excerpt, const struct event *event)
{
    struct block *block = excerpt->newest;

    if (!block || block->capacity - block->size < event->size) {
        size_t capacity = MAX(event->size, BLOCK_SIZE);

        block = memory_resize(NULL, 1, sizeof *block + capacity);
        *block = (struct block){.capacity = capacity};
        *(excerpt->newest ? &excerpt->newest->next : &excerpt->oldest) = block;
        excerpt->newest = block;
    }
    memcpy((char *)block->events + block->size, event, event->size);
    block->size += event->size;
    excerpt->size += event->size;
    while (excerpt->oldest && excerpt->size > excerpt->limit)
        drop_oldest(excerpt);
}

static void keep_standing(struct excerpt *excerpt, const struct event *event)
{
    struct standing *standing = memory_zeroed(1, sizeof *standing + event->size);
    struct event *copy = memcpy(standing->event, event, event->size);
    struct standing *twin;

    copy->time_ns = 0;
    HASH_FIND(hh, excerpt->standing, copy, event->size, twin);
    if (twin)
        free(standing);
    else
        HASH_ADD_KEYPTR(hh, excerpt->standing, copy, event->size, standing);
}

void excerpt_add(struct excerpt *excerpt, const struct event *event)
{
    enum definition kind;

    excerpt->latest_ns = MAX(excerpt->latest_ns, event->time_ns);
    if (event->kind == EVENT_START) {
        buffer_add(&excerpt->start, event, event->size);
    } else if (event->kind == EVENT_END) {
        excerpt->ended = true;
    } else if (references_is_standing(event)) {
        keep_standing(excerpt, event);
    } else if (references_defines(event, &kind)) {
        vector_add(&excerpt->places[kind], excerpt->definitions.size);
        buffer_add(&excerpt->definitions, event, event->size);
    } else {
        keep(excerpt, event);
    }
}
