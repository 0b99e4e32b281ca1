/* The making of a plan: hook_plan.c and function_plan.c choose what to displace, trampoline.c
 * writes the code, and hook_layout.c applies it in an address space. */
#ifndef ARCH_X86_64_TRAMPOLINE_H
#define ARCH_X86_64_TRAMPOLINE_H

#include "arch/hook.h"
#include "arch/x86_64/survey.h"
#include "base/vector.h"

enum { JUMP = 0xe9 };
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

enum fixup_kind { FIXUP_DISTANCE, FIXUP_LOW_HALF, FIXUP_NEGATED_LOW_HALF, FIXUP_ADDRESS };

/* A field of the trampolines that depends on where the object and they are. */
struct fixup {
    uint64_t address; /* as linked */
    uint32_t offset;
    uint32_t instruction_end;
    enum fixup_kind kind;
};

/* An instruction of the trampolines, and the program's place that matches it. */
struct landmark {
    uint32_t offset;
    uint32_t site; /* from 1: the site that it is at, or the entry that it has passed; or 0 */
    bool is_covered : 1;
    bool
        precedes_return : 1; /* in its window, so that the program's own code would miss the hook */
    bool has_lowered_rcx : 1;
    bool has_spilled_rcx : 1;
    bool has_spilled_r11 : 1;
    bool has_pushed : 1; /* the return address of the call at `address` */
    bool has_passed_hook : 1;
    int32_t stack_growth; /* since `fallback` */
    uint64_t address;
    uint64_t fallback; /* an earlier place that does as well; or 0 */
};

struct jump {
    struct code_patch patch;
    uint64_t origin;     /* of the jump that leads to a pad */
    uint32_t offsets[2]; /* of the trampolines that its first and its last bytes lead to; or 0 */
};

struct landmarks VECTOR_OF(struct landmark);
struct brackets VECTOR_OF(struct bracket);

struct hook_plan {
    struct hook_summary summary;
    /* The addresses of the stub's hooks, and then the trampolines; but for what depends on the
     * layout. */
    struct buffer code;
    VECTOR(struct fixup) fixups;
    struct landmarks landmarks; /* in order */
    VECTOR(struct jump) jumps;
    struct brackets brackets; /* in order */
    struct u64_vector covered;
    struct function_sites function_sites;
};

/* Whether a trampoline can run the instruction in its stead. */
bool trampoline_can_displace(const uint8_t *bytes, const struct instruction *instruction);

/* Each puts in the hooks of the plan's function sites that its windows have. */
void trampoline_add_bracket(struct hook_plan *plan, const struct survey *survey,
                            const struct bracket *bracket);
void trampoline_add_window(struct hook_plan *plan, const struct survey *survey,
                           const struct window *window);
void trampoline_sum_up(struct hook_plan *plan);

#endif
