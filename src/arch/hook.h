/* Hooks at the instructions that make system calls, and at the entries and returns of functions:
 * where to patch an object's code, and the trampolines that the patches jump to. Each architecture
 * that has hooks implements this.
 *
 * A call is bracketed, and stays where it is. Code before it jumps to a trampoline, which runs what
 * it displaced and goes through the stub's entry hook; code after it goes through the exit hook in
 * the same way. So a sleeping thread is at its own address, with its own stack.
 *
 * Any subset of the jumps may be in place, once the trampolines and the pads are. A call's hooks
 * touch neither the stack nor the flags, and change only the registers that a system call changes.
 * A function's hooks change nothing but two words below the stack pointer, which are dead there. */
#ifndef ARCH_HOOK_H
#define ARCH_HOOK_H

#include "arch/code.h"
#include "arch/registers.h"
#include "base/buffer.h"
#include "base/vector.h"
#include "sctrace/ring.h"

#include <elf.h>

enum { HOOK_MACHINE = EM_X86_64, PATCH_MAX_SIZE = 12 };

enum patch_role {
    PATCH_PAD,  /* in dead padding: written first, and taken out last */
    PATCH_JUMP, /* in live code */
};

/* No patch crosses a page, since a write that SIGKILL cuts short ends between two pages. */
struct code_patch {
    uint64_t address;
    uint8_t original[PATCH_MAX_SIZE];
    uint8_t replacement[PATCH_MAX_SIZE];
    uint8_t size;
    uint8_t role;
    uint8_t reserved[6]; /* patches are written out, so no byte may be undefined */
};

struct code_patches VECTOR_OF(struct code_patch);

/* For one object, wherever it is loaded. It never changes once made. See symbols/hook_sites.h. */
struct hook_plan;

struct hook_summary {
    size_t sites;           /* calls that get hooks */
    size_t trampoline_size; /* of all the trampolines together */
    size_t patch_count;
    uint64_t digest;          /* tells it from another plan for the same object */
    uint64_t sigreturn;       /* the address after its call of rt_sigreturn, as linked; or 0 */
    bool may_make_bare_calls; /* some other call may be there, which no hook would see */
    bool uses_thread_slot;    /* the object reads or sets the slot register (the GS base) */
};

/* An instruction before which the stub's HOOK_FUNCTION runs. */
struct function_site {
    uint64_t address;
    uint32_t
        resume; /* the offset in the trampolines that the stub goes back to; 0 if it has no hook */
    uint8_t flags;           /* enum site_flag */
    uint8_t lead;            /* an entry's window starts this many bytes earlier */
    bool has_hidden_targets; /* a jump through a table may arrive just before it */
};

struct function_sites VECTOR_OF(struct function_site);

struct hook_request {
    struct code code;
    const struct code_ranges *functions; /* in order; they may lie anywhere */
    /* In the order of addresses, with an entry before a return at the same address. */
    struct function_sites sites;
    struct u64_vector symbols; /* other addresses at which code may be entered */
    bool skips_calls;
    bool has_restartable_sequences;
    /* A thread may be parked at any instruction, where we cannot find it, as Go's scheduler does.
     */
    bool is_preemptible;
};

struct hook_plan *hook_plan_create(void);
/* Whether it may make system calls. False for most code. */
bool hook_may_concern(const struct code *code);
/* In the order of addresses. */
void hook_plan_add(struct hook_plan *plan, const struct hook_request *request);
/* Those of all the requests. */
const struct function_sites *hook_function_sites(const struct hook_plan *plan);
struct hook_summary hook_summarize(const struct hook_plan *plan);
void hook_plan_free(struct hook_plan *plan);

/* A plan, as it is applied in one address space. */
struct hook_layout {
    const struct hook_plan *plan;
    uint64_t bias;        /* added to the addresses at which the object was linked */
    uint64_t trampolines; /* a multiple of 16, within HOOK_REACH of all of the object's segments */
    uint64_t stub[HOOK_KINDS]; /* these may be anywhere */
};

#define HOOK_REACH UINT64_C(0x7ff00000)

/* Appends `trampoline_size` bytes to `trampolines`, and the patches, in the order of their
 * addresses, to `patches`. */
void hook_encode(const struct hook_layout *layout, struct buffer *trampolines,
                 struct code_patches *patches);

/* Given the address after a calling instruction, in the object or in a trampoline: the address
 * after the object's own instruction for that call; or 0 if it has no hooks. */
uint64_t hook_find_site(const struct hook_layout *layout, uint64_t after_call);

/* The site whose hook goes back to the address; or null. */
const struct function_site *hook_find_function_site(const struct hook_layout *layout,
                                                    uint64_t resume);

/* Whether the address is that of an instruction which a patch covers and does not begin with. No
 * thread may be there, or return there, when the jumps go in. */
bool hook_covers(const struct hook_layout *layout, uint64_t address);
/* The copy in the trampolines of such an instruction, or of one that lies between a jump and the
 * return that it is for; or 0. */
uint64_t hook_find_copy(const struct hook_layout *layout, uint64_t address);

enum hook_place {
    HOOK_OUTSIDE, /* in the program's own code, with its own registers */
    HOOK_MOVED,   /* moved there from a trampoline, a pad or a moved call */
    HOOK_STAYS,   /* it is in a trampoline, and the program's matching instruction is covered */
    HOOK_REPEATS, /* moved back to a function's entry, whose hook it has passed */
    HOOK_SKIPS,   /* moved past a function's hook, which it has not reached */
};

/* The words around the stack pointer of a thread that is in a function's trampoline. */
struct hook_spill {
    uint64_t below[2];
    uint64_t return_address;
};

struct hook_departure {
    enum hook_place place;
    const struct function_site *site; /* with HOOK_REPEATS and HOOK_SKIPS */
};

enum hook_leaving {
    LEAVE_HOOKED,    /* it stays rather than miss the hook of a return */
    LEAVE_FOR_FAULT, /* a handler needs to know the instruction */
    LEAVE_UNHOOKED,  /* the jumps are out, so the result is never HOOK_STAYS */
};

/* Gives a thread the matching address and registers in the program's own code. A thread that has
 * run all that comes before a call is put on the calling instruction itself, past the entry hook. A
 * thread that is in a call, or has just made it, is put after that instruction. */
struct hook_departure hook_leave_trampoline(const struct hook_layout *layout,
                                            struct registers *registers,
                                            const struct hook_spill *spill,
                                            enum hook_leaving leaving);

#endif
