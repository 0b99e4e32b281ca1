#include "output/listing_ids.h"

#include "base/array.h"
#include "base/hash.h"
#include "event/event.h"

enum { DEEPEST_NAMESPACE = 32 }; /* the kernel's MAX_PID_NS_LEVEL */

struct known_id {
    struct inner_id inner;
    int32_t outer; /* 0 while it is not in the table */
    UT_hash_handle hh;
};

struct inner_task {
    uint64_t serial;
    const struct listing_ids *owner;
    size_t depth;
    UT_hash_handle hh;
    struct known_id ids[];
};

static void forget_id(struct listing_ids *ids, struct known_id *id)
{
    if (id && id->outer) {
        HASH_DEL(ids->ids, id);
        id->outer = 0;
    }
}

static void free_task(struct listing_ids *ids, struct inner_task *task)
{
    for (size_t i = 0; task && i < task->depth; i++)
        forget_id(ids, &task->ids[i]);
    free(task);
}

void listing_ids_free(struct listing_ids *ids)
{
    HASH_CLEAR(hh, ids->ids);
    HASH_RELEASE(ids->tasks, free);
    for (size_t i = 0; i < LISTING_ENDED_TASKS; i++)
        free(ids->ended[i]);
}

static struct known_id *find_id(const struct listing_ids *ids, struct inner_id inner)
{
    struct known_id *found;

    HASH_FIND(hh, ids->ids, &inner, sizeof inner, found);
    return found;
}

static struct inner_task *find_task(const struct listing_ids *ids, uint64_t serial)
{
    struct inner_task *task;

    HASH_FIND(hh, ids->tasks, &serial, sizeof serial, task);
    return task;
}

static void add_task(struct listing_ids *ids, const struct event_task *event)
{
    const struct inner_id *inner = (const void *)(event + 1);
    size_t depth = MIN((event->head.size - sizeof *event) / sizeof *inner, DEEPEST_NAMESPACE);
    struct inner_task *task = memory_zeroed(1, sizeof *task + depth * sizeof *task->ids);

    task->serial = event->head.task;
    task->owner = ids;
    task->depth = depth;
    HASH_ADD(hh, ids->tasks, serial, sizeof task->serial, task);
    for (size_t i = 0; i < depth; i++) {
        struct known_id *id = &task->ids[i];

        id->inner = inner[i];
        if (!id->inner.namespace || !event->tid)
            continue;
        forget_id(ids, find_id(ids, id->inner));
        id->outer = event->tid;
        HASH_ADD(hh, ids->ids, inner, sizeof id->inner, id);
    }
}

void listing_ids_observe(struct listing_ids *ids, const struct event *event)
{
    if (event->kind == EVENT_TASK && event->size > sizeof(struct event_task))
        add_task(ids, EVENT_AS(event_task, event));
    struct inner_task *ended = event->kind == EVENT_EXIT ? find_task(ids, event->task) : NULL;

    if (ended) {
        struct inner_task **slot = &ids->ended[ids->next_ended++ % LISTING_ENDED_TASKS];

        HASH_DEL(ids->tasks, ended);
        free_task(ids, *slot);
        *slot = ended;
    }
}

static int32_t find_outer_id(const void *viewer, int32_t id)
{
    const struct inner_task *task = viewer;
    const struct known_id *known =
        find_id(task->owner, (struct inner_id){task->ids[task->depth - 1].inner.namespace, id});

    return known ? known->outer : 0;
}

void listing_ids_lend(struct listing_ids *ids, uint64_t task, struct decode_depth *depth)
{
    depth->viewer = find_task(ids, task);
    depth->find_outer_id = depth->viewer ? find_outer_id : NULL;
}
