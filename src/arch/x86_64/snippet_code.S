/* Templates for arch/snippet.h. No instruction here changes the flags. */
#include "arch/snippet.h"

#include <sys/syscall.h>

#define SIG_SETMASK 2
#define FIELD(offset) .Lremote - SNIPPET_CODE + (offset)(%rip)
#define SAVED(index) FIELD(SNIPPET_SAVED + 8 * (index))

    .section .rodata
    .globl snippet_remote_open, snippet_remote_call

/* rbx holds the descriptor to close, or -1. */
snippet_remote_open:
.Lremote:
    syscall
    mov %rax, %rbx
    jmp 1f
snippet_remote_call:
    syscall
1:  lea 1(%rbx), %rcx
    jrcxz 2f
    mov %ebx, %edi
    mov $SYS_close, %eax
    syscall
2:  mov $SIG_SETMASK, %edi
    lea FIELD(SNIPPET_MASK), %rsi
    mov $0, %edx
    mov $8, %r10d
    mov $SYS_rt_sigprocmask, %eax
    syscall
    mov SAVED(0), %rax
    mov SAVED(1), %rbx
    mov SAVED(2), %rcx
    mov SAVED(3), %rdx
    mov SAVED(4), %rsi
    mov SAVED(5), %rdi
    mov SAVED(6), %r8
    mov SAVED(7), %r9
    mov SAVED(8), %r10
    mov SAVED(9), %r11
    jmp *SAVED(10)
    .org .Lremote + SNIPPET_SIZE - SNIPPET_CODE

    .section .note.GNU-stack, "", @progbits
