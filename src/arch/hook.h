/* Hooks at the instructions that make system calls: where to patch an object's code, and the
 * trampolines that the patches jump to. Each architecture that has hooks implements this.
 *
 * A call is bracketed, and stays where it is. Code before it jumps to a trampoline, which runs what
 * it displaced and goes through the stub's entry hook; code after it goes through the exit hook in
 * the same way. So a sleeping thread is at its own address, with its own stack.
 *
 * Any subset of the jumps may be in place, once the trampolines and the pads are. Trampolines never
 * touch the stack or the flags, and change only the registers that a system call changes. */
#ifndef ARCH_HOOK_H
#define ARCH_HOOK_H

#include "arch/code.h"
#include "arch/registers.h"
#include "base/buffer.h"
#include "base/vector.h"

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
};

struct code_patches VECTOR_OF(struct code_patch);

/* For one object, wherever it is loaded. It never changes once made. See symbols/syscall_sites.h.
 */
struct hook_plan;

struct hook_summary {
    size_t sites;             /* that get hooks */
    size_t trampoline_size;   /* of all of them together */
    uint64_t sigreturn;       /* the address after its call of rt_sigreturn, as linked; or 0 */
    bool may_make_bare_calls; /* some other call may be there, which no hook would see */
    bool uses_thread_slot;    /* the object reads or sets the slot register (the GS base) */
};

struct hook_plan *hook_plan_create(void);
/* False for most code, which then need not be added. */
bool hook_may_concern(const struct code *code);
/* In the order of addresses. The functions are in order, and may lie anywhere. */
void hook_plan_add(struct hook_plan *plan, const struct code *code,
                   const struct code_range *functions, size_t count);
struct hook_summary hook_summarize(const struct hook_plan *plan);
void hook_plan_free(struct hook_plan *plan);

/* A plan, as it is applied in one address space. */
struct hook_layout {
    const struct hook_plan *plan;
    uint64_t bias;        /* added to the addresses at which the object was linked */
    uint64_t trampolines; /* a multiple of 16, within HOOK_REACH of all of the object's segments */
    uint64_t stub_enter;  /* these two may be anywhere */
    uint64_t stub_leave;
};

#define HOOK_REACH UINT64_C(0x7ff00000)

/* Appends `trampoline_size` bytes to `trampolines`, and the patches, in the order of their
 * addresses, to `patches`. */
void hook_encode(const struct hook_layout *layout, struct buffer *trampolines,
                 struct code_patches *patches);

/* Given the address after a calling instruction, in the object or in a trampoline: the address
 * after the object's own instruction for that call; or 0 if it has no hooks. */
uint64_t hook_find_site(const struct hook_layout *layout, uint64_t after_call);

/* Whether the address is that of an instruction which a patch covers and does not begin with. No
 * thread may be there, or return there, when the jumps go in. */
bool hook_covers(const struct hook_layout *layout, uint64_t address);

enum hook_place {
    HOOK_OUTSIDE, /* in the program's own code, with its own registers */
    HOOK_MOVED,   /* moved there from a trampoline, a pad or a moved call */
    HOOK_STAYS,   /* it is in a trampoline, and the program's matching instruction is covered */
};

/* Gives a thread the matching address and registers in the program's own code. A thread that has
 * run all that comes before a call is put on the calling instruction itself, past the entry hook. A
 * thread that is in a call, or has just made it, is put after that instruction. With `unhooked` the
 * jumps are out, so the result is never HOOK_STAYS. */
enum hook_place hook_leave_trampoline(const struct hook_layout *layout, struct registers *registers,
                                      bool unhooked);

#endif
