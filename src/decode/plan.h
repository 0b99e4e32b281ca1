/* Turns a call's row into a plan, by which code with no decoder at hand can capture all that
 * decode_capture would ask for. Plans are for the 64-bit ABI. */
#ifndef DECODE_PLAN_H
#define DECODE_PLAN_H

#include "abi/call.h"
#include "decode/decode.h"
#include "sctrace/ring.h"

/* Each of these adds to the plan, or makes it one that stops if it cannot. */

/* Narrows the plan to the calls that, in these bits, are or are not what `args` are. Returns
 * whether they equal the value. */
bool plan_depend_on(struct plan *plan, const uint64_t args[CALL_MAX_ARGS], unsigned argument,
                    uint64_t mask, uint64_t value);

void plan_add_step(struct plan *plan, struct plan_step step);

/* For the uses of the call that are like this one. With depth->paths, it also marks the descriptors
 * that must be known, and hands over a result that is one. */
void plan_add_arguments(struct plan *plan, const struct call_row *row,
                        const uint64_t args[CALL_MAX_ARGS], const struct decode_depth *depth);

#endif
