/* A stopped thread, as far as hooks concern it. Each architecture that has hooks implements this.
 */
#ifndef ARCH_HOOK_THREAD_H
#define ARCH_HOOK_THREAD_H

#include "arch/frame.h"
#include "base/vector.h"
#include "sctrace/ring.h"

enum { HOOK_CALL_SIZE = 2 };

/* Null if the stub can run on this machine; or why not. */
const char *hook_obstacle(void);

bool hook_suits_program(const struct registers *registers);
/* Whether the program single-steps itself with the trap flag. */
bool hook_is_stepping(const struct registers *registers);

/* The register by which hooks find their thread's slot. */
uint64_t hook_slot(const struct registers *registers);
void hook_set_slot(struct registers *registers, uint64_t address);
/* Whether the call reads or sets that register, or makes trampolines impossible. */
bool hook_is_barred_by_arch_prctl(int option);

enum stub_place {
    STUB_OUTSIDE,
    STUB_IN_ENTRY,
    STUB_IN_EXIT,
    STUB_IN_FUNCTION,    /* and it has recorded nothing yet */
    STUB_AFTER_FUNCTION, /* its record is in the ring */
};

/* Gives a thread that is in the stub the registers with which it would leave it. `head` is its
 * slot's. */
enum stub_place hook_leave_stub(const struct stub_labels *labels, const struct stub_frame *frame,
                                uint64_t head, struct registers *registers);
/* Whether it is at the syscall-enter-stop of a call that the stub itself makes. */
bool hook_enters_own_call(const struct registers *registers);

/* The registers that a hook has recorded with a stack. */
struct frame_registers hook_recorded_frame(const uint64_t args[CALL_MAX_ARGS],
                                           const struct ring_stack *recorded, uint64_t instruction,
                                           uint64_t stack);
/* A function's first arguments, at its entry. */
void hook_read_arguments(const struct registers *registers, uint64_t values[FUNCTION_ARGUMENTS]);

int64_t hook_result(const struct registers *registers);
/* Whether the thread is at a syscall-stop, or on its way out of a call. */
bool hook_is_in_call(const struct registers *registers);
/* Makes the registers those of a thread on its way out of a call that ends at the address. */
void hook_put_in_call(struct registers *registers, int32_t number, uint64_t after_call);
/* For a thread that is in a call: as if that had been made by another instruction. */
void hook_move_call(struct registers *registers, uint64_t after_call);
/* At the SIGSYS of Syscall User Dispatch: rewinds the thread to the calling instruction. */
void hook_repeat_caught_call(struct registers *registers);

/* For timing the stub: makes a call with no arguments `count` times in the calling thread, with
 * that slot and between those two hooks, or with no hooks if they are 0. */
void hook_rehearse(uint64_t slot, uint64_t enter, uint64_t leave, long number, int count);

/* What rt_sigreturn would go back to. */
struct signal_frame {
    uint64_t instruction;
    uint64_t stack;
    uint64_t mask;
};

struct signal_frames VECTOR_OF(struct signal_frame);

/* Looks for a handler's frame in a copy of the stack at `address`, from `*offset` on, and moves
 * `*offset` past the frame. The handler may long have returned. */
bool hook_next_signal_frame(const uint8_t *stack, size_t size, uint64_t address, size_t *offset,
                            struct signal_frame *frame);

#endif
