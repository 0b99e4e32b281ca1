/* A stopped tracee's registers, as far as they concern system calls. Each host architecture
 * implements this in a folder of its own. */
#ifndef ARCH_REGISTERS_H
#define ARCH_REGISTERS_H

#include "arch/host.h"

#include <stdbool.h>
#include <sys/types.h>
#include <sys/user.h>

struct registers {
    struct user_regs_struct raw;
#ifdef __aarch64__
    int32_t number; /* of the call, which the kernel keeps apart */
    bool narrow;    /* a 32-bit program's, widened */
#endif
};

enum abi abi_of_audit_arch(uint32_t audit_arch);
int32_t abi_call_number(uint32_t audit_arch, uint64_t number);
/* A register's value as an event holds it. */
uint64_t abi_argument(enum abi abi, uint64_t value);
int64_t abi_result(enum abi abi, uint64_t value);

bool registers_get(pid_t tid, struct registers *registers);
bool registers_set(pid_t tid, const struct registers *registers);

/* Of the call that the tracee is entering or has just left, for when the kernel does not say. */
enum abi registers_call_abi(pid_t tid, const struct registers *registers);
/* At a call's stop: fills in the call, in the ABI that `call` has already. Returns false if its
 * number is none. */
bool registers_read_call(const struct registers *registers, struct event_call *call);
/* Likewise at a signal-delivery-stop or a PTRACE_EVENT_STOP, for the call that the tracee is on its
 * way out of. Returns false if it did not come from a call. With HOST_RESULT_IN_ARGUMENT, a call
 * that has a result has lost its first argument. */
bool registers_recall_call(pid_t tid, const struct registers *registers, struct event_call *call);
uint64_t registers_instruction(const struct registers *registers);
void registers_set_instruction(struct registers *registers, uint64_t address);
uint64_t registers_stack(const struct registers *registers);
uint64_t registers_argument(const struct registers *registers, enum abi abi, unsigned index);
void registers_set_argument(struct registers *registers, enum abi abi, unsigned index,
                            uint64_t value);
void registers_set_result(struct registers *registers, int64_t result);
/* At the call's exit or at a signal or trap that follows it. A restart code restarts the call. */
void registers_revise_result(struct registers *registers, const struct event_call *call,
                             int64_t result);
/* At entry: the kernel will not make the call, and the program will get this result. */
void registers_skip_call(struct registers *registers, int64_t result);
/* At entry: the kernel will make this call instead. */
void registers_set_number(struct registers *registers, int32_t number);
/* At entry: the kernel will not make the call now, and the program will come to it again. */
void registers_rewind_call(struct registers *registers);

/* At the first instruction of a signal handler: where its frame holds the low 32 bits of the result
 * that the interrupted code will see. */
uint64_t registers_saved_result_address(const struct registers *registers);
/* Also at a handler's first instruction: makes a call that we meant to restart give EINTR. */
void registers_interrupt_saved_call(pid_t tid, const struct registers *registers,
                                    const struct event_call *call);

#endif
