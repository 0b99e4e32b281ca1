/* Templates for arch/snippet.h. No instruction here changes the flags. */
#include "arch/snippet.h"

#include <sys/syscall.h>

#define SIG_SETMASK 2
#define FIELD(offset) .Lremote - SNIPPET_CODE + (offset)(%rip)
#define SAVED(index) FIELD(SNIPPET_SAVED + 8 * (index))

#define GO_BACK \
    mov SAVED(1), %rbx; \
    mov SAVED(2), %rcx; \
    mov SAVED(3), %rdx; \
    mov SAVED(4), %rsi; \
    mov SAVED(5), %rdi; \
    mov SAVED(6), %r8; \
    mov SAVED(7), %r9; \
    mov SAVED(8), %r10; \
    mov SAVED(9), %r11; \
    jmp *SAVED(10)

.macro result_or_zero
    mov %rax, %rcx
    bswap %rcx
    movzbl %cl, %ecx
    jrcxz 1f
    mov $0, %eax
1:
.endm

    .section .rodata
    .globl snippet_remote_open, snippet_remote_call, snippet_sum_to_length, snippet_sum
    .globl snippet_sum_iovecs, snippet_sum_iovecs_number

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
    GO_BACK
    .org .Lremote + SNIPPET_SIZE - SNIPPET_CODE

/* rbx holds what has been done. For the first, r9 holds the address of the length. */
#undef FIELD
#define FIELD(offset) .Lsum - SNIPPET_CODE + (offset)(%rip)
snippet_sum_to_length:
.Lsum:
    syscall
    result_or_zero
    mov (%r9), %ecx
    lea (%rcx, %rax), %ecx
    mov %ecx, (%r9)
    mov %rbx, %rax
    jmp 2f
snippet_sum:
    syscall
    result_or_zero
    lea (%rbx, %rax), %rax
2:  GO_BACK
    .org .Lsum + SNIPPET_SIZE - SNIPPET_CODE

/* After a whole piece, it goes on with each iovec from r9. The end of that array, negated, stands in
 * place of the saved rax. It skips empty iovecs, since receiving no bytes would wait for some. */
#undef FIELD
#define FIELD(offset) .Liovecs - SNIPPET_CODE + (offset)(%rip)
snippet_sum_iovecs:
.Liovecs:
    syscall
    result_or_zero
    lea (%rbx, %rax), %rbx
    not %rax
    lea 1(%rdx, %rax), %rcx
    jrcxz 2f
    jmp 3f
2:  mov SAVED(0), %rcx
    lea (%r9, %rcx), %rcx
    jrcxz 3f
    mov (%r9), %rsi
    mov 8(%r9), %rdx
    lea 16(%r9), %r9
    mov %rdx, %rcx
    jrcxz 2b
    mov $0, %eax
snippet_sum_iovecs_number = . - 4
    jmp .Liovecs
3:  mov %rbx, %rax
    GO_BACK
    .org .Liovecs + SNIPPET_SIZE - SNIPPET_CODE

    .section .note.GNU-stack, "", @progbits
