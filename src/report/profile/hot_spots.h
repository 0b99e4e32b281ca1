/* Sums samples by function, by caller, by source line and by object, for each owner. */
#ifndef REPORT_PROFILE_HOT_SPOTS_H
#define REPORT_PROFILE_HOT_SPOTS_H

#include "report/profile/call_tree.h"
#include "table/script_names.h"

/* All the frames that share a name and an object. Its texts are untrusted. */
struct function {
    const char *symbol;
    const char *object; /* the last component of the path */
    const char *path;
    const struct script_names *scripts; /* of the whole profile; they name its file for people */
};

enum spot_state { SPOT_RUNNING, SPOT_QUEUED, SPOT_ASLEEP };

/* What sets a row apart, besides its owner, which is its tag. Each table uses only some fields. */
struct spot_key {
    const struct function *function;
    const struct function *caller;
    const char *source; /* the same pointer for the same file */
    uint32_t line;
    int32_t number; /* of the call that it was in, or -1 */
    uint32_t abi;
    uint32_t state; /* enum spot_state */
};

struct spot {
    struct spot_key key;
    uint64_t weight;
    uint64_t self;  /* in the graph, the part of the weight that was not in a callee */
    uint64_t count; /* of samples */
    uint64_t last_sample;
};

enum spot_table { SPOTS_SELF, SPOTS_OBJECTS, SPOTS_GRAPH, SPOTS_CALLERS, SPOTS_LINES, SPOTS_COUNT };

struct hot_spots {
    const struct report_options *options;
    struct keyed_table tables[SPOTS_COUNT];
    struct call_tree tree;
    struct keyed_table functions;
    struct keyed_table sources;
    struct script_names scripts;
    struct buffer by_frame; /* pointers to functions */
    uint64_t samples_seen;
    uint64_t weight;
    uint64_t count;
    uint64_t chosen_weight; /* of the samples that --object and --symbol let through */
    uint64_t kernel_weight;
    uint64_t off_cpu_weight;
    uint64_t broken_weight; /* whose stacks are not whole */
};

void hot_spots_init(struct hot_spots *spots, const struct report_options *options);
void hot_spots_free(struct hot_spots *spots);
void hot_spots_add(struct hot_spots *spots, uint32_t owner, const struct event_sample *sample,
                   const struct stack *stack);

/* For a narrow column. */
void hot_spots_add_name(struct buffer *out, const struct function *function);
/* Null if there is none. */
const struct spot *hot_spots_find(const struct hot_spots *spots, enum spot_table table,
                                  uint32_t owner, struct spot_key key);
bool hot_spots_overflowed(const struct hot_spots *spots);

#endif
