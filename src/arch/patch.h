/* The instructions that lead from a call site to the stub, and the way back out of the stub.
 *
 * The site's two bytes become a short jump to a pad in dead padding, and the pad jumps to a
 * trampoline. So one whole instruction replaces another, and any jump into the area stays right. */
#ifndef ARCH_PATCH_H
#define ARCH_PATCH_H

#include "arch/registers.h"
#include "sctrace/ring.h"

enum {
    SITE_SIZE = 2,
    PAD_SIZE = 5,
    PAD_REACH = 128, /* of a short jump, from its end */
    TRAMPOLINE_SIZE = 40,
    TRAMPOLINE_CALL = 13, /* the offset of its own call, which stops */
};

#define TRAMPOLINE_REACH (UINT64_C(0x7ff00000))

extern const uint8_t patch_call_instruction[SITE_SIZE];

/* Whether this processor and kernel let the stub find its thread's slot. */
bool patch_is_supported(void);
/* What to put at the label window_key. */
uint32_t patch_window_key(uint64_t window);

/* The size is SITE_SIZE or PAD_SIZE. */
void patch_encode_jump(uint8_t *out, size_t size, uint64_t address, uint64_t target);
/* With no padding near, the site's two bytes can begin a long jump whose last three are the
 * program's own next bytes, unchanged. Returns the place for a trampoline that this reaches, or 0.
 */
uint64_t patch_overlapping_target(uint64_t site, const uint8_t bytes[PAD_SIZE]);
void patch_encode_trampoline(uint8_t out[TRAMPOLINE_SIZE], uint64_t trampoline, uint64_t site,
                             uint64_t stub_entry);

uint64_t patch_thread_slot(const struct registers *registers);
void patch_set_thread_slot(struct registers *registers, uint64_t slot);

/* As if the thread had yet to make the call whose number is in its register. */
void patch_move_before_call(struct registers *registers, uint64_t site);
/* As if the call that it is in, or has just made, had been made at the site. */
void patch_move_after_call(struct registers *registers, uint64_t site);
/* At entry: makes this call in place of the program's. */
void patch_replace_call(struct registers *registers, int32_t number,
                        const uint64_t args[CALL_MAX_ARGS]);
/* Given the registers at a call's entry: the thread will make that call once more. */
void patch_repeat_call(struct registers *registers);

enum stub_place {
    STUB_ON_THE_WAY_IN, /* the registers are the program's, but the site is not in the frame yet */
    STUB_BEFORE_CALL,
    STUB_AFTER_CALL,
};

/* Gives a thread at this offset in the stub the program's registers again. On the way in it is left
 * at its trampoline's call, and otherwise before or after the call at its site. */
enum stub_place patch_leave_stub(struct registers *registers, uint64_t offset,
                                 const struct stub_labels *labels, const struct stub_frame *frame);

#endif
