/* The tasks of a trace, as its events have described them so far. It changes only by applying
 * events, so a replay sees what the live run saw. It holds no task that has ended. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "base/hash.h"
#include "model/fatal_signal.h"
#include "model/function_stack.h"
#include "sctrace/event.h"

#include <stdbool.h>

struct process {
    uint64_t serial;
    int32_t pid;
    int32_t inner_pid; /* as it knows itself in a pid namespace below ours, or 0 */
    int32_t parent_pid;
    char name[EVENT_NAME_SIZE];   /* of its leader; always ends with a NUL */
    char title[EVENT_TITLE_SIZE]; /* likewise; empty unless it has set one */
    unsigned tasks;
    struct signal_origin last_signal;
    UT_hash_handle hh;
};

struct task {
    uint64_t serial;
    int32_t tid;
    char name[EVENT_NAME_SIZE]; /* always ends with a NUL */
    struct process *process;
    struct function_stack functions;
    UT_hash_handle hh;
};

/* A zeroed model is empty and ready. */
struct model {
    struct event_start *start; /* a copy; null before the first event */
    struct task *tasks;
    struct process *processes;
    struct stacks stacks;
    struct task *recent; /* the task of the last event that had one */
    struct function_visit visit;
    uint64_t tasks_seen;
    uint64_t time_ns; /* of the latest event */
    uint64_t user_ticks;
    uint64_t kernel_ticks;
    struct event_cpu overhead; /* which those leave out */
    uint64_t mapped_bytes;
    uint64_t disk_bytes[2]; /* read and written, by processes whose rings are not followed */
    uint64_t lost_records;
    uint32_t gaps; /* a bit for each enum gap */
    bool recent_has_ended;
};

/* Applies an event, and gives its task, or null if its kind has none. That task stays valid until
 * the next event, even if this one ended it. Returns false if the event contradicts the stream. */
bool model_apply(struct model *model, const struct event *event, const struct task **task);

/* The name of the live task with that id, or null. It looks at every task. */
const char *model_name_of_task(const struct model *model, int32_t tid);

void model_free(struct model *model);

static inline bool model_is_of_machine(const struct model *model)
{
    return model->start->head.flags & START_MACHINE;
}

/* Whether the events are only what --keep-last kept of a run. */
static inline bool model_is_partial(const struct model *model)
{
    return model->gaps & (1U << GAP_EARLIER_EVENTS | 1U << GAP_LATER_EVENTS);
}

#endif
