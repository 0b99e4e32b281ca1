/* The page's flame graphs: of samples, and of calls and of functions by number and by time. Zeroed,
 * it is ready. If it compares, each frame has a weight for each of the stream's two runs. */
#ifndef OUTPUT_FLAMES_H
#define OUTPUT_FLAMES_H

#include "model/model.h"
#include "table/stack_weights.h"

enum flame {
    FLAME_SAMPLES,
    FLAME_FUNCTIONS,
    FLAME_FUNCTION_TIME,
    FLAME_CALLS,
    FLAME_TIME,
    FLAME_COUNT
};

enum { FLAME_SIDES = 2 };

struct flame_side {
    struct stack_weights weights[FLAME_COUNT];
    uint64_t with_stacks[FLAME_COUNT];
    uint64_t without_stacks[FLAME_COUNT];
    uint64_t first_process;
    char program[EVENT_NAME_SIZE]; /* the name of that */
};

struct flames {
    struct flame_side sides[FLAME_SIDES];
    bool compares;
    const char *programs; /* the names of both, if they differ */
    bool counts_events;   /* samples are not of time */
};

/* Takes any event that the filters pass, once the model has applied it. */
void flames_add(struct flames *flames, const struct event *event, const struct model *model,
                const struct task *task);
/* Adds the member "flames", which page/data.d.ts describes. Its size is bounded. */
void flames_add_json(const struct flames *flames, const struct model *model, struct buffer *out);
void flames_free(struct flames *flames);

#endif
