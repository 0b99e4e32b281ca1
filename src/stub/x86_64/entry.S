/* The hooks, for x86-64. A trampoline jumps here, with the place to go on at in r11.
 *
 * Only rcx may change. The stack pointer stays the program's and nothing is pushed, so a signal may
 * come at any instruction, with or without a tracer. At any instruction a tracer may also take the
 * thread out; the labels tell the tracer where the program's registers are. */
#include "sctrace/ring.h"

#define KEPT(index) (FRAME_KEPT + 8 * (index))
#define ARG(index) (FRAME_ARGS + 8 * (index))

/* Added to an address in the window whose bytes are swapped, it makes the low half zero. */
#define WINDOW_KEY 0x7f820000
.if WINDOW_START != 0x7e8000000000 || WINDOW_SIZE != 0x100000000
.error "the key is for another window"
.endif

/* Into rcx, without changing a flag. The program may have a GS base of its own, or none. */
.macro find_slot
    rdgsbase %rcx
    bswap %rcx
    lea WINDOW_KEY(%rcx), %rcx
    jecxz 1f
    jmp *%r11
1:  lea -WINDOW_KEY(%rcx), %rcx
    bswap %rcx
.endm

.macro hook name, kind
    .p2align 6
\name\()_start:
    movzbl stub_armed(%rip), %ecx
    jrcxz 2f
    movzbl stub_shared + 3(%rip), %ecx
    jrcxz 3f
    /* The owner word says that the tracer has died, so the selector must never block again. */
    find_slot
    movl $SELECTOR_OFF, THREAD_SELECTOR(%rcx)
2:  jmp *%r11
3:  find_slot
    mov %rdi, ARG(0)(%rcx)
    mov %rsi, ARG(1)(%rcx)
    mov %rdx, ARG(2)(%rcx)
    mov %r10, ARG(3)(%rcx)
    mov %r8, ARG(4)(%rcx)
    mov %r9, ARG(5)(%rcx)
    mov %rbx, KEPT(0)(%rcx)
    mov %rbp, KEPT(1)(%rcx)
    mov %r12, KEPT(2)(%rcx)
    mov %r13, KEPT(3)(%rcx)
    mov %r14, KEPT(4)(%rcx)
    mov %r15, KEPT(5)(%rcx)
    mov %rax, FRAME_VALUE(%rcx)
    mov %r11, FRAME_RESUME(%rcx)
    mov %rsp, FRAME_STACK(%rcx)
    movb $\kind, FRAME_HOOK(%rcx)
    movb $0, THREAD_SELECTOR(%rcx)
\name\()_saved:
.if \kind == HOOK_FUNCTION
    mov THREAD_HEAD(%rcx), %rax
    mov %rax, FRAME_HEAD(%rcx)
.endif
    lahf
    seto %al
    mov %ax, FRAME_FLAGS(%rcx)
\name\()_flags_saved:
    lea THREAD_SCRATCH_END(%rcx), %rbp
    mov %rcx, %rdi
    jmp stub_\name
\name\()_end:
.endm

.macro labels name
    .long \name\()_start - stub_start, \name\()_saved - stub_start
    .long \name\()_flags_saved - stub_start, \name\()_end - stub_start
.endm

    .section .text.first, "ax"
    .globl stub_start, stub_return
stub_start:
    labels enter
    labels leave
    labels function
    .long stub_return - stub_start

    hook enter, HOOK_ENTER
    hook leave, HOOK_LEAVE
    hook function, HOOK_FUNCTION

stub_return:
    lea -THREAD_SCRATCH_END(%rbp), %rcx
    cmpb $HOOK_ENTER, FRAME_HOOK(%rcx)
    je 1f
    cmpb $0, THREAD_SELECTOR + 1(%rcx)
    je 1f
    /* Block calls again, in one instruction: if the tracer dies, a hook in a signal handler may
     * store SELECTOR_OFF at any moment, and that must not be overwritten. */
    mov $SELECTOR_ALLOW, %eax
    mov $SELECTOR_BLOCK, %edx
    cmpxchg %edx, THREAD_SELECTOR(%rcx)
1:  movzwl FRAME_FLAGS(%rcx), %eax
    add $0x7f, %al
    sahf
    mov ARG(0)(%rcx), %rdi
    mov ARG(1)(%rcx), %rsi
    mov ARG(2)(%rcx), %rdx
    mov ARG(3)(%rcx), %r10
    mov ARG(4)(%rcx), %r8
    mov ARG(5)(%rcx), %r9
    mov KEPT(0)(%rcx), %rbx
    mov KEPT(1)(%rcx), %rbp
    mov KEPT(2)(%rcx), %r12
    mov KEPT(3)(%rcx), %r13
    mov KEPT(4)(%rcx), %r14
    mov KEPT(5)(%rcx), %r15
    mov FRAME_VALUE(%rcx), %rax
    mov FRAME_RESUME(%rcx), %r11
    jmp *%r11

    .section .note.GNU-stack, "", @progbits
