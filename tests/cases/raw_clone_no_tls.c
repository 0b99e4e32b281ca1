/* A thread cloned at a hot site starts on its new stack and makes calls there
 * beside its parent, with no TLS or with the parent's; fs and gs stay as set. */
#include "check.h"
#include <asm/prctl.h>

/* A new thread leaves through the same ret, to the address on its new stack. */
long call(long number, long a, long b, void *c, void *d, long e);
__asm__(".text\n"
        "call: mov %rdi, %rax; mov %rsi, %rdi; mov %rdx, %rsi\n"
        "    mov %rcx, %rdx; mov %r8, %r10; mov %r9, %r8\n"
        "    syscall\n"
        "    cmp $-4095, %rax\n"
        "    ret\n");

static volatile long parent, wrong, calls, fs_base, gs_base;
static volatile int alive;

/* Touches nothing in libc or in TLS. */
static void thread_main(void)
{
    for (; calls < 2 * WARM; calls++)
        wrong +=
            call(SYS_getppid, 0, 0, 0, 0, 0) != parent || call(SYS_gettid, 0, 0, 0, 0, 0) != alive;
    call(SYS_arch_prctl, ARCH_GET_FS, (long)&fs_base, 0, 0, 0);
    call(SYS_arch_prctl, ARCH_GET_GS, (long)&gs_base, 0, 0, 0);
    call(SYS_exit, 0, 0, 0, 0, 0);
}

static void run_thread(long tls_flag, long want_fs, long want_gs)
{
    static _Alignas(16) uintptr_t stack[2048];
    uintptr_t *top = stack + COUNT(stack) - 2;
    long flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                 CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID | tls_flag;
    pid_t self = gettid();

    *top = (uintptr_t)thread_main;
    calls = 0;
    CHECK(call(SYS_clone, flags, (long)top, (void *)&alive, (void *)&alive, 0) > 0);
    for (int i = 0; i < WARM; i++)
        CHECK_EQ(call(SYS_gettid, 0, 0, 0, 0, 0), self);
    while (alive)
        usleep(2000);
    CHECK_EQ(calls, 2 * WARM);
    CHECK_EQ(wrong, 0);
    CHECK_EQ(fs_base, want_fs);
    CHECK_EQ(gs_base, want_gs);
}

int main(void)
{
    long own_fs;

    /* A thread without TLS cannot report its own crash, so a parent watches. */
    guard();
    pid_t child = fork_child();
    if (child > 0) {
        CHECK_EQ(reap(child), 0);
        return 0;
    }
    parent = getppid();
    CHECK(syscall(SYS_arch_prctl, ARCH_GET_FS, &own_fs) == 0);
    for (int i = 0; i < WARM; i++)
        CHECK_EQ(call(SYS_getppid, 0, 0, 0, 0, 0), parent);
    run_thread(CLONE_SETTLS, 0, 0);
    run_thread(0, own_fs, 0);
    CHECK(syscall(SYS_arch_prctl, ARCH_SET_GS, PAGE) == 0);
    run_thread(CLONE_SETTLS, 0, PAGE);
    return 0;
}
