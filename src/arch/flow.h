/* Follows the flow of an object's code, to find where functions are entered and left. The code is
 * untrusted. Each architecture that has hooks implements this. */
#ifndef ARCH_FLOW_H
#define ARCH_FLOW_H

#include "arch/hook.h"

/* Zeroed but for its first two members, it is ready. */
struct flow {
    const struct code *code;
    const struct code_ranges *functions; /* in order */
    uint8_t *visited;                    /* a bit for each byte of the code */
    struct function_sites returns;
    struct u64_vector words; /* such as the GOT's, through which the code jumps away */
};

void flow_free(struct flow *flow);

/* The instruction that runs once in each call of the function: past a landing mark, or past Go's
 * check of its stack, which is repeated when the stack has moved. Only the latter has a `lead`. */
struct function_site flow_find_entry(const struct flow *flow, uint64_t function);

/* Adds the returns and words that the function comes to, itself or by tail calls. None is added
 * twice. */
void flow_find_returns(struct flow *flow, uint64_t function);

/* Appends the functions among which an IFUNC's resolver chooses. */
void flow_find_choices(const struct flow *flow, uint64_t resolver, struct u64_vector *choices);

#endif
