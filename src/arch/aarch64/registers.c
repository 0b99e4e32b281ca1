#include "arch/registers.h"

#include "event/event.h"

#include <elf.h>
#include <errno.h>
#include <linux/audit.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>

enum {
    NO_CALL = -1,
    NUMBER_REGISTER = 8,
    CALL_INSTRUCTION_SIZE = 4,
    /* The registers of a 32-bit program. */
    ARM_STACK = 13,
    ARM_INSTRUCTION = 15,
    ARM_STATE = 16,
    ARM_REGISTER_COUNT = 18,
    ARM_STATE_THUMB = 0x20,
};

/* The start of what the kernel puts on the stack for a handler. */
struct signal_frame {
    siginfo_t info;
    ucontext_t context;
};

#define SAVED_RESULT offsetof(struct signal_frame, context.uc_mcontext.regs)
#define SAVED_INSTRUCTION offsetof(struct signal_frame, context.uc_mcontext.pc)

enum abi abi_of_audit_arch(uint32_t audit_arch)
{
    (void)audit_arch;
    return ABI_AARCH64;
}

int32_t abi_call_number(uint32_t audit_arch, uint64_t number)
{
    return (int32_t)number | (audit_arch == AUDIT_ARCH_ARM ? FOREIGN_CALL_BIT : 0);
}

uint64_t abi_argument(enum abi abi, uint64_t value)
{
    (void)abi;
    return value;
}

int64_t abi_result(enum abi abi, uint64_t value)
{
    (void)abi;
    return (int64_t)value;
}

static bool put_set(pid_t tid, long set, const void *bytes, size_t size)
{
    return ptrace(PTRACE_SETREGSET, tid, set, &(struct iovec){(void *)bytes, size}) == 0;
}

static void widen(struct user_regs_struct *raw)
{
    uint32_t words[ARM_REGISTER_COUNT];

    memcpy(words, raw, sizeof words);
    *raw = (struct user_regs_struct){
        .sp = words[ARM_STACK], .pc = words[ARM_INSTRUCTION], .pstate = words[ARM_STATE]};
    for (size_t i = 0; i < ARM_REGISTER_COUNT; i++)
        raw->regs[i] = words[i];
}

/* At a call's stop x7 holds the direction, and the kernel puts the program's value back itself. */
bool registers_get(pid_t tid, struct registers *registers)
{
    struct iovec general = {&registers->raw, sizeof registers->raw};
    struct iovec number = {&registers->number, sizeof registers->number};

    if (ptrace(PTRACE_GETREGSET, tid, (long)NT_PRSTATUS, &general) != 0 ||
        ptrace(PTRACE_GETREGSET, tid, (long)NT_ARM_SYSTEM_CALL, &number) != 0)
        return false;
    registers->narrow = general.iov_len < sizeof registers->raw;
    if (registers->narrow)
        widen(&registers->raw);
    return true;
}

bool registers_set(pid_t tid, const struct registers *registers)
{
    uint32_t words[ARM_REGISTER_COUNT];

    if (!put_set(tid, NT_ARM_SYSTEM_CALL, &registers->number, sizeof registers->number))
        return false;
    if (!registers->narrow)
        return put_set(tid, NT_PRSTATUS, &registers->raw, sizeof registers->raw);
    for (size_t i = 0; i < ARM_REGISTER_COUNT; i++)
        words[i] = (uint32_t)registers->raw.regs[i];
    words[ARM_INSTRUCTION] = (uint32_t)registers->raw.pc;
    return put_set(tid, NT_PRSTATUS, words, sizeof words);
}

enum abi registers_call_abi(pid_t tid, const struct registers *registers)
{
    (void)tid, (void)registers;
    return ABI_AARCH64;
}

bool registers_read_call(const struct registers *registers, struct event_call *call)
{
    const struct user_regs_struct *raw = &registers->raw;

    call->number = registers->number | (registers->narrow ? FOREIGN_CALL_BIT : 0);
    call->result = registers->narrow ? (int32_t)raw->regs[0] : (int64_t)raw->regs[0];
    call->instruction = raw->pc;
    call->stack = raw->sp;
    for (unsigned i = 0; i < CALL_MAX_ARGS; i++)
        call->args[i] = raw->regs[i];
    return call->number >= 0;
}

static bool peek(pid_t tid, uint64_t address, uint64_t *word)
{
    errno = 0;
    *word = (uint64_t)ptrace(PTRACE_PEEKDATA, tid, address, NULL);
    return errno == 0;
}

/* From an aligned word, so as not to reach into the next page. */
static bool is_call_instruction(pid_t tid, uint64_t address)
{
    static const uint32_t svc_0 = 0xd4000001;
    uint64_t word;

    return peek(tid, address & ~UINT64_C(7), &word) && (uint32_t)(word >> address % 8 * 8) == svc_0;
}

/* Before it lets a tracer see a signal, the kernel forgets the call's number, and moves a thread
 * whose call may be restarted back in front of it. A thread that was just about to make the call
 * looks the same, and may be treated the same. */
bool registers_recall_call(pid_t tid, const struct registers *registers, struct event_call *call)
{
    registers_read_call(registers, call);
    call->number = (int32_t)registers->raw.regs[NUMBER_REGISTER];
    if (registers->narrow || call->number < 0)
        return false;
    if (is_call_instruction(tid, call->instruction)) {
        call->instruction += CALL_INSTRUCTION_SIZE;
        call->result = -ERESTARTSYS;
        return true;
    }
    return !result_is_restart(call->result) &&
           is_call_instruction(tid, call->instruction - CALL_INSTRUCTION_SIZE);
}

uint64_t registers_instruction(const struct registers *registers)
{
    return registers->raw.pc;
}

void registers_set_instruction(struct registers *registers, uint64_t address)
{
    registers->raw.pc = address;
}

uint64_t registers_stack(const struct registers *registers)
{
    return registers->raw.sp;
}

uint64_t registers_argument(const struct registers *registers, enum abi abi, unsigned index)
{
    (void)abi;
    return registers->raw.regs[index];
}

void registers_set_argument(struct registers *registers, enum abi abi, unsigned index,
                            uint64_t value)
{
    (void)abi;
    registers->raw.regs[index] = value;
}

void registers_set_result(struct registers *registers, int64_t result)
{
    registers->raw.regs[0] = (uint64_t)result;
}

void registers_revise_result(struct registers *registers, const struct event_call *call,
                             int64_t result)
{
    /* Once the kernel has forgotten the call it acts on no restart code, so we do. */
    bool rewinds = registers->number == NO_CALL && result_is_restart(result);

    registers->raw.pc = call->instruction - (rewinds ? CALL_INSTRUCTION_SIZE : 0);
    registers->raw.regs[0] = rewinds ? call->args[0] : (uint64_t)result;
}

void registers_skip_call(struct registers *registers, int64_t result)
{
    registers->number = NO_CALL;
    registers_set_result(registers, result);
}

void registers_set_number(struct registers *registers, int32_t number)
{
    registers->number = number;
    /* The kernel has put that there, and the next tracer would find nothing else to go by. */
    if (registers->raw.regs[NUMBER_REGISTER] == SYS_restart_syscall)
        registers->raw.regs[NUMBER_REGISTER] = (uint32_t)number;
}

void registers_rewind_call(struct registers *registers)
{
    bool thumb = registers->narrow && registers->raw.pstate & ARM_STATE_THUMB;

    registers->raw.pc -= thumb ? CALL_INSTRUCTION_SIZE / 2 : CALL_INSTRUCTION_SIZE;
    registers->number = NO_CALL;
}

uint64_t registers_saved_result_address(const struct registers *registers)
{
    return registers->raw.sp + SAVED_RESULT;
}

void registers_interrupt_saved_call(pid_t tid, const struct registers *registers,
                                    const struct event_call *call)
{
    uint64_t frame = registers->raw.sp;
    uint64_t instruction;

    if (!peek(tid, frame + SAVED_INSTRUCTION, &instruction) ||
        instruction != call->instruction - CALL_INSTRUCTION_SIZE)
        return;
    ptrace(PTRACE_POKEDATA, tid, frame + SAVED_RESULT, (long)-EINTR);
    ptrace(PTRACE_POKEDATA, tid, frame + SAVED_INSTRUCTION, call->instruction);
}
