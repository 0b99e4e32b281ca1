#include "arch/hook_thread.h"

#include <asm/hwcap2.h>
#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <ucontext.h>

enum { ARCH_SET_GS = 0x1001, ARCH_GET_GS = 0x1004, ARCH_SHSTK_ENABLE = 0x5001 };
enum { LAHF_FLAGS = 0xd5, TRAP_FLAG = 0x100, OVERFLOW_FLAG = 0x800 };
enum { USER_CS = 0x33, FRAME_ALIGNMENT = 16, MOST_UC_FLAGS = 7, FARTHEST_FPSTATE = 1024 };

#define NO_CALL (~0ULL)

const char *hook_obstacle(void)
{
    return getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE
               ? NULL
               : "it needs FSGSBASE, which came with Linux 5.9 and Ivy Bridge";
}

bool hook_suits_program(const struct registers *registers)
{
    return registers->raw.cs == USER_CS;
}

bool hook_is_stepping(const struct registers *registers)
{
    return registers->raw.eflags & TRAP_FLAG;
}

uint64_t hook_slot(const struct registers *registers)
{
    return registers->raw.gs_base;
}

void hook_set_slot(struct registers *registers, uint64_t address)
{
    registers->raw.gs_base = address;
}

bool hook_is_barred_by_arch_prctl(int option)
{
    return option == ARCH_SET_GS || option == ARCH_GET_GS || option == ARCH_SHSTK_ENABLE;
}

static void restore_registers(struct user_regs_struct *raw, const struct stub_frame *frame)
{
    raw->rdi = frame->args[0];
    raw->rsi = frame->args[1];
    raw->rdx = frame->args[2];
    raw->r10 = frame->args[3];
    raw->r8 = frame->args[4];
    raw->r9 = frame->args[5];
    raw->rbx = frame->kept[0];
    raw->rbp = frame->kept[1];
    raw->r12 = frame->kept[2];
    raw->r13 = frame->kept[3];
    raw->r14 = frame->kept[4];
    raw->r15 = frame->kept[5];
    raw->rax = frame->value;
    raw->r11 = frame->resume;
}

enum stub_place hook_leave_stub(const struct stub_labels *labels, const struct stub_frame *frame,
                                uint64_t head, struct registers *registers)
{
    struct user_regs_struct *raw = &registers->raw;
    uint64_t offset = raw->rip - WINDOW_START;

    if (offset >= WINDOW_DIRECTORY)
        return STUB_OUTSIDE;
    unsigned kind = HOOK_FUNCTION;

    while (kind && offset < labels->hooks[kind].start)
        kind--;
    if (offset >= labels->recorder)
        kind = frame->hook % HOOK_KINDS;
    const struct hook_labels *hook = &labels->hooks[kind];

    if (offset >= hook->saved)
        restore_registers(raw, frame);
    if (offset >= hook->flags_saved)
        raw->eflags = (raw->eflags & ~(unsigned long long)(LAHF_FLAGS | OVERFLOW_FLAG)) |
                      (frame->flags >> 8 & LAHF_FLAGS) | (frame->flags & 1 ? OVERFLOW_FLAG : 0);
    raw->rip = raw->r11;
    raw->rcx = 0;
    /* It may have been in a call of the stub's own, which must not be restarted. */
    raw->orig_rax = NO_CALL;
    if (kind == HOOK_FUNCTION)
        return offset >= hook->flags_saved && head != frame->head ? STUB_AFTER_FUNCTION
                                                                  : STUB_IN_FUNCTION;
    return kind == HOOK_LEAVE ? STUB_IN_EXIT : STUB_IN_ENTRY;
}

/* The kernel puts -ENOSYS in rax as a call begins, and none of the stub's calls returns that. */
bool hook_enters_own_call(const struct registers *registers)
{
    return registers->raw.rip - WINDOW_START < WINDOW_DIRECTORY && hook_is_in_call(registers) &&
           hook_result(registers) == -ENOSYS;
}

void hook_read_arguments(const struct registers *registers, uint64_t values[FUNCTION_ARGUMENTS])
{
    values[0] = registers->raw.rdi;
    values[1] = registers->raw.rsi;
    values[2] = registers->raw.rdx;
}

int64_t hook_result(const struct registers *registers)
{
    return (int64_t)registers->raw.rax;
}

bool hook_is_in_call(const struct registers *registers)
{
    return (int64_t)registers->raw.orig_rax >= 0;
}

void hook_put_in_call(struct registers *registers, int32_t number, uint64_t after_call)
{
    registers->raw.orig_rax = (unsigned long long)number;
    hook_move_call(registers, after_call);
}

void hook_move_call(struct registers *registers, uint64_t after_call)
{
    registers->raw.rip = registers->raw.rcx = after_call;
}

/* The kernel has put the number back into rax. */
void hook_repeat_caught_call(struct registers *registers)
{
    registers->raw.rip -= HOOK_CALL_SIZE;
    registers->raw.orig_rax = NO_CALL;
}

void hook_rehearse(uint64_t slot, uint64_t enter, uint64_t leave, long number, int count)
{
    uint64_t own_base;

    __asm__ volatile("rdgsbase %0; wrgsbase %1" : "=&r"(own_base) : "r"(slot));
    while (count--) {
        long value = number;

        if (enter)
            __asm__ volatile("lea 1f(%%rip), %%r11; jmp *%1; 1: syscall;"
                             "lea 2f(%%rip), %%r11; jmp *%2; 2:"
                             : "+a"(value)
                             : "r"(enter), "r"(leave)
                             : "rcx", "r11", "memory");
        else
            __asm__ volatile("syscall" : "+a"(value) : : "rcx", "r11", "memory");
    }
    __asm__ volatile("wrgsbase %0" : : "r"(own_base));
}

bool hook_next_signal_frame(const uint8_t *stack, size_t size, uint64_t address, size_t *offset,
                            struct signal_frame *frame)
{
    /* The kernel's struct ucontext ends with a mask of one word. */
    enum { SIZE = offsetof(ucontext_t, uc_sigmask) + sizeof(uint64_t) };

    for (size_t at = *offset + (-(address + *offset) % FRAME_ALIGNMENT); at + SIZE <= size;
         at += FRAME_ALIGNMENT) {
        ucontext_t context;
        uint16_t segment;

        memcpy(&segment, stack + at + offsetof(ucontext_t, uc_mcontext.gregs[REG_CSGSFS]),
               sizeof segment);
        if (segment != USER_CS)
            continue;
        memcpy(&context, stack + at, SIZE);
        if (context.uc_flags > MOST_UC_FLAGS || context.uc_link ||
            (uintptr_t)context.uc_mcontext.fpregs - (address + at + SIZE) > FARTHEST_FPSTATE)
            continue;
        frame->instruction = (uint64_t)context.uc_mcontext.gregs[REG_RIP];
        frame->stack = (uint64_t)context.uc_mcontext.gregs[REG_RSP];
        memcpy(&frame->mask, &context.uc_sigmask, sizeof frame->mask);
        *offset = at + SIZE;
        return true;
    }
    return false;
}

struct frame_registers hook_recorded_frame(const uint64_t args[CALL_MAX_ARGS],
                                           const struct ring_stack *recorded, uint64_t instruction,
                                           uint64_t stack)
{
    const uint64_t *kept = recorded->kept;
    struct registers registers = {.raw = {.rip = instruction,
                                          .rsp = stack,
                                          .rdi = args[0],
                                          .rsi = args[1],
                                          .rdx = args[2],
                                          .r10 = args[3],
                                          .r8 = args[4],
                                          .r9 = args[5],
                                          .rbx = kept[0],
                                          .rbp = kept[1],
                                          .r12 = kept[2],
                                          .r13 = kept[3],
                                          .r14 = kept[4],
                                          .r15 = kept[5]}};

    return frame_of_registers(&registers);
}
