/* What the planning of calls and that of functions share: the code, and the room in its padding. */
#ifndef ARCH_X86_64_PLANNER_H
#define ARCH_X86_64_PLANNER_H

#include "arch/x86_64/trampoline.h"

struct planner {
    const struct hook_request *request;
    struct survey survey;
    struct brackets brackets;      /* in order */
    VECTOR(struct window) windows; /* of functions alone */
    uint64_t sigreturn;            /* the address of its calling instruction; or 0 */
    uint64_t taken_until;          /* earlier brackets end here */
    uint64_t next_site;
    uint64_t latest_start; /* for the window before the call */
};

bool planner_is_within_page(uint64_t address, size_t size);
bool planner_can_displace(const struct planner *planner, uint64_t address,
                          struct instruction *instruction);

/* Gives the window a pad within a short jump's reach. */
bool planner_take_pad(struct planner *planner, struct window *window);
/* The dead padding that begins where the range ends, if the two together have that size; or null.
 */
struct code_range *planner_find_padding(const struct planner *planner, struct code_range range,
                                        size_t size);
bool planner_take_padding(struct planner *planner, struct code_range range, size_t size);

/* After the brackets: chooses windows for the function sites that lie in none of theirs. */
void planner_add_functions(struct planner *planner);

#endif
