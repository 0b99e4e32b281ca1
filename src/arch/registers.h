/* A stopped tracee's registers, as far as they concern system calls. Each host architecture
 * implements this in a folder of its own. */
#ifndef ARCH_REGISTERS_H
#define ARCH_REGISTERS_H

#include "sctrace/event.h"

#include <stdbool.h>
#include <sys/types.h>
#include <sys/user.h>

#define ABI_NATIVE ABI_X86_64

/* What lies less far below the stack pointer may be in use. */
enum { STACK_RED_ZONE = 128 };

struct registers {
    struct user_regs_struct raw;
};

enum abi abi_of_audit_arch(uint32_t audit_arch);
/* A register's value as an event holds it. */
uint64_t abi_argument(enum abi abi, uint64_t value);
int64_t abi_result(enum abi abi, uint64_t value);

bool registers_get(pid_t tid, struct registers *registers);
bool registers_set(pid_t tid, const struct registers *registers);

/* Fills in the call that the tracee is on its way out of, in the ABI that `call` has already.
 * Returns false if it did not come from a call. */
bool registers_read_call(const struct registers *registers, struct event_call *call);
uint64_t registers_instruction(const struct registers *registers);
uint64_t registers_stack(const struct registers *registers);
uint64_t registers_argument(const struct registers *registers, enum abi abi, unsigned index);
void registers_set_argument(struct registers *registers, enum abi abi, unsigned index,
                            uint64_t value);
void registers_set_result(struct registers *registers, int64_t result);
/* At entry: the kernel will not make the call, and the program will get this result. */
void registers_skip_call(struct registers *registers, int64_t result);
/* At entry: the kernel will make this call instead. */
void registers_set_number(struct registers *registers, int32_t number);
/* At entry: the kernel will not make the call now, and the program will come to it again. */
void registers_rewind_call(struct registers *registers);

/* At the first instruction of a signal handler: where its frame holds the low 32 bits of the result
 * that the interrupted code will see. */
uint64_t registers_saved_result_address(const struct registers *registers);

#endif
