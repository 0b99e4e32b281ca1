/* Templates for arch/snippet.h. No instruction here changes the flags, or x7, which a tracer can
 * neither read nor write at a call's stop. */
#include "arch/snippet.h"

#include <sys/syscall.h>

#define SIG_SETMASK 2
#define FIELD(offset) .Lremote - SNIPPET_CODE + (offset)
#define SAVED(index) FIELD(SNIPPET_SAVED + 8 * (index))

    .section .rodata
    .balign 4
    .globl snippet_remote_open, snippet_remote_call, snippet_remote_jump

/* x9 holds the descriptor to close, or -1. */
snippet_remote_open:
.Lremote:
    svc #0
    mov x9, x0
    b 1f
snippet_remote_call:
    svc #0
1:  tbnz x9, #63, 2f
    mov x0, x9
    mov x8, #SYS_close
    svc #0
2:  mov x0, #SIG_SETMASK
    adr x1, FIELD(SNIPPET_MASK)
    mov x2, #0
    mov x3, #8
    mov x8, #SYS_rt_sigprocmask
    svc #0
    ldr x0, SAVED(0)
    ldr x1, SAVED(1)
    ldr x2, SAVED(2)
    ldr x3, SAVED(3)
    ldr x4, SAVED(4)
    ldr x5, SAVED(5)
    ldr x8, SAVED(6)
    ldr x9, SAVED(7)
snippet_remote_jump:
    b .
    .org .Lremote + SNIPPET_SIZE - SNIPPET_CODE

    .section .note.GNU-stack, "", %progbits
