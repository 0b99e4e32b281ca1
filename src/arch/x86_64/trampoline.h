/* The making of a plan: hook_plan.c chooses what to displace, and trampoline.c writes the code. */
#ifndef ARCH_X86_64_TRAMPOLINE_H
#define ARCH_X86_64_TRAMPOLINE_H

#include "arch/hook.h"
#include "arch/x86_64/survey.h"
#include "base/vector.h"

enum { SHORT_JUMP_SIZE = 2, JUMP_SIZE = 5, SHIFTED_SIZE = 2 * JUMP_SIZE + SITE_SIZE };

/* Whole instructions that a trampoline runs in their stead. A jump replaces the first bytes. */
struct window {
    struct code_range range; /* empty if there is none */
    uint64_t pad;            /* 0, or where a short jump leads to the long one */
};

enum bracket_form {
    FORM_IN_PLACE,
    /* With no room after the call, the entry's window holds a jump, a copy of the calling
     * instruction and another jump. The original stays, for a thread that sleeps in it. */
    FORM_SHIFTED,
    /* The last resort: the trampoline makes the call, where no unwinder knows its way. The entry's
     * window ends before the calling instruction, and its jump may cover that. */
    FORM_MOVED,
};

struct bracket {
    uint64_t site;
    enum bracket_form form;
    struct window entry;
    struct window exit;
};

struct landmarks VECTOR_OF(struct landmark);
struct brackets VECTOR_OF(struct bracket);

struct hook_plan {
    struct hook_summary summary;
    struct buffer code;          /* the trampolines, but for what depends on the layout */
    VECTOR(struct fixup) fixups; /* see trampoline.c for these three */
    struct landmarks landmarks;  /* in order */
    VECTOR(struct jump) jumps;
    struct brackets brackets; /* in order */
    struct u64_vector covered;
};

/* Whether a trampoline can run the instruction in its stead. */
bool trampoline_can_displace(const uint8_t *bytes, const struct instruction *instruction);
void trampoline_add(struct hook_plan *plan, const struct survey *survey,
                    const struct bracket *bracket);

#endif
