/* The way into the stub and out again, for x86-64.
 *
 * A trampoline comes here in place of a `syscall`, with r11 pointing at a `syscall` of its own that
 * stops. Only rax, rcx and r11 may change, and the program's stack is not ours to use. At any
 * instruction the tracer may take the thread back to the site; the labels tell it how. */
#include "sctrace/ring.h"

#include <sys/syscall.h>

#define KEPT(index) (FRAME_KEPT + 8 * (index))
#define ARG(index) (FRAME_ARGS + 8 * (index))

/* Into rcx. The stack has two words on it, and is quicker to ask than GS. */
.macro find_frame
    lea 16 - STUB_STACK_TOP(%rsp), %rcx
.endm

/* C keeps the other registers. Leaves the frame's address in rcx. */
.macro restore_arguments
    find_frame
    mov ARG(0)(%rcx), %rdi
    mov ARG(1)(%rcx), %rsi
    mov ARG(2)(%rcx), %rdx
    mov ARG(3)(%rcx), %r10
    mov ARG(4)(%rcx), %r8
    mov ARG(5)(%rcx), %r9
.endm

.macro restore_flags_and_stack
    pushq FRAME_FLAGS(%rcx)
    popfq
    mov FRAME_STACK(%rcx), %rsp
.endm

    .section .text.first, "ax"
    .globl stub_start
stub_start:
    .long entry - stub_start, after_key - 4 - stub_start, switched - stub_start, saved - stub_start
    .long gate - stub_start, noted - stub_start, handover - stub_start, free_calls - stub_start

handover:
    syscall
    ud2
free_calls:

    .p2align 6
entry:
    /* Is GS in our window? The program may have its own, or none. No flag changes here. */
    rdgsbase %rcx
    bswap %rcx
    lea 0x7fffffff(%rcx), %ecx
after_key:
    jrcxz 1f
    jmp *%r11
1:  rdgsbase %rcx
    mov %rsp, FRAME_STACK(%rcx)
switched:
    lea STUB_STACK_TOP(%rcx), %rsp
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
    mov %rax, FRAME_NUMBER(%rcx)
    movq $0, FRAME_RETURNED(%rcx)
    pushfq
    popq FRAME_FLAGS(%rcx)
    pushq TRAMPOLINE_RESUME(%r11)
    popq FRAME_RESUME(%rcx)
saved:
    cld
    push %r11
    push %r11
    mov %rcx, %rdi
    call stub_enter
    test %al, %al
    restore_arguments
    mov FRAME_NUMBER(%rcx), %rax
    jz decline
gate:
    syscall
    find_frame
    mov %rax, FRAME_RESULT(%rcx)
    movq $1, FRAME_RETURNED(%rcx)
noted:
    mov %rcx, %rdi
    call stub_leave
    test %al, %al
    /* The call is never made. An inherited filter sees it first, and must know its number. */
    mov $SYS_rt_sigprocmask, %eax
    jz handover
    restore_arguments
    mov FRAME_RESULT(%rcx), %rax
    mov FRAME_FLAGS(%rcx), %r11
    restore_flags_and_stack
    mov FRAME_RESUME(%rcx), %rcx
    jmp *%rcx

decline:
    pop %r11
    restore_flags_and_stack
    jmp *%r11

    .section .note.GNU-stack, "", @progbits
