#include "arch/registers.h"

#include <errno.h>
#include <linux/audit.h>
#include <stddef.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/ucontext.h>

enum {
    CODE_SEGMENT_32 = 0x23,
    CALL_INSTRUCTION_SIZE = 2,
    /* Offsets in i386's signal frames. */
    I386_CONTEXT_IN_FRAME = 8,
    I386_CONTEXT_IN_UCONTEXT = 20,
    I386_EAX_IN_CONTEXT = 44,
};

#define AT(name) offsetof(struct user_regs_struct, name)
static const size_t argument_offsets[ABI_COUNT][CALL_MAX_ARGS] = {
    [ABI_X86_64] = {AT(rdi), AT(rsi), AT(rdx), AT(r10), AT(r8), AT(r9)},
    [ABI_I386] = {AT(rbx), AT(rcx), AT(rdx), AT(rsi), AT(rdi), AT(rbp)},
};

enum abi abi_of_audit_arch(uint32_t audit_arch)
{
    return audit_arch == AUDIT_ARCH_I386 ? ABI_I386 : ABI_X86_64;
}

int32_t abi_call_number(uint32_t audit_arch, uint64_t number)
{
    (void)audit_arch;
    return (int32_t)number;
}

uint64_t abi_argument(enum abi abi, uint64_t value)
{
    return abi == ABI_I386 ? (uint32_t)value : value;
}

int64_t abi_result(enum abi abi, uint64_t value)
{
    if (abi != ABI_I386)
        return (int64_t)value;
    return (uint32_t)value > (uint32_t)-4096 ? (int64_t)(int32_t)value : (int64_t)(uint32_t)value;
}

/* Unlike the register sets, these requests give one layout whatever mode the tracee is in. */
bool registers_get(pid_t tid, struct registers *registers)
{
    return ptrace(PTRACE_GETREGS, tid, NULL, &registers->raw) == 0;
}

bool registers_set(pid_t tid, const struct registers *registers)
{
    return ptrace(PTRACE_SETREGS, tid, NULL, &registers->raw) == 0;
}

enum abi registers_call_abi(pid_t tid, const struct registers *registers)
{
    enum { INT_0X80 = 0x80cd };
    const struct user_regs_struct *raw = &registers->raw;

    if (raw->cs == CODE_SEGMENT_32)
        return ABI_I386;
    /* The syscall instruction leaves these copies, so the code is seldom read. */
    if (raw->rcx == raw->rip && raw->r11 == raw->eflags)
        return ABI_X86_64;
    errno = 0;
    long code = ptrace(PTRACE_PEEKTEXT, tid, raw->rip - CALL_INSTRUCTION_SIZE, NULL);

    return (errno ? raw->rcx != raw->rip : (uint16_t)code == INT_0X80) ? ABI_I386 : ABI_X86_64;
}

bool registers_read_call(const struct registers *registers, struct event_call *call)
{
    call->number = (int32_t)registers->raw.orig_rax;
    call->result = abi_result(call->abi, registers->raw.rax);
    call->instruction = registers->raw.rip;
    call->stack = registers->raw.rsp;
    for (unsigned i = 0; i < CALL_MAX_ARGS; i++)
        call->args[i] = abi_argument(call->abi, registers_argument(registers, call->abi, i));
    return call->number >= 0;
}

bool registers_recall_call(pid_t tid, const struct registers *registers, struct event_call *call)
{
    (void)tid;
    return registers_read_call(registers, call);
}

uint64_t registers_instruction(const struct registers *registers)
{
    return registers->raw.rip;
}

void registers_set_instruction(struct registers *registers, uint64_t address)
{
    registers->raw.rip = address;
}

uint64_t registers_stack(const struct registers *registers)
{
    return registers->raw.rsp;
}

uint64_t registers_argument(const struct registers *registers, enum abi abi, unsigned index)
{
    uint64_t value;

    memcpy(&value, (const char *)&registers->raw + argument_offsets[abi][index], sizeof value);
    return value;
}

void registers_set_argument(struct registers *registers, enum abi abi, unsigned index,
                            uint64_t value)
{
    memcpy((char *)&registers->raw + argument_offsets[abi][index], &value, sizeof value);
}

void registers_set_result(struct registers *registers, int64_t result)
{
    registers->raw.rax = (uint64_t)result;
}

void registers_revise_result(struct registers *registers, const struct event_call *call,
                             int64_t result)
{
    (void)call;
    registers_set_result(registers, result);
}

void registers_skip_call(struct registers *registers, int64_t result)
{
    registers->raw.orig_rax = UINT64_MAX;
    registers_set_result(registers, result);
}

void registers_set_number(struct registers *registers, int32_t number)
{
    registers->raw.orig_rax = (uint32_t)number;
}

void registers_rewind_call(struct registers *registers)
{
    registers->raw.rip -= CALL_INSTRUCTION_SIZE;
    registers_skip_call(registers, (int64_t)registers->raw.orig_rax);
}

uint64_t registers_saved_result_address(const struct registers *registers)
{
    const struct user_regs_struct *raw = &registers->raw;

    if (raw->cs != CODE_SEGMENT_32)
        return raw->rdx + offsetof(ucontext_t, uc_mcontext.gregs[REG_RAX]);
    /* Only a handler with SA_SIGINFO is given a ucontext. */
    if (raw->rcx)
        return raw->rcx + I386_CONTEXT_IN_UCONTEXT + I386_EAX_IN_CONTEXT;
    return raw->rsp + I386_CONTEXT_IN_FRAME + I386_EAX_IN_CONTEXT;
}

/* The kernel has already put EINTR in the signal frame, since it still had the restart code. */
void registers_interrupt_saved_call(pid_t tid, const struct registers *registers,
                                    const struct event_call *call)
{
    (void)tid, (void)registers, (void)call;
}
