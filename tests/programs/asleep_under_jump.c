/* A thread sleeps in a call that has no room for a hook around it, so that the jump would cover the
 * syscall instruction, while another thread grows hot. The call is restarted, and still works. */
#include "../cases/check.h"

long cramped(long fd, void *buffer, long size, long number);
__asm__(".text\n"
        ".p2align 8\n"
        ".type before, @function\n"
        "before: .rept 100\n inc %rax\n .endr\n ret\n"
        ".size before, . - before\n"
        ".type cramped, @function\n"
        "cramped: mov %rcx, %rax\n syscall\n ret\n"
        ".size cramped, . - cramped\n"
        ".type after, @function\n"
        "after: .rept 100\n inc %rax\n .endr\n ret\n"
        ".size after, . - after\n");

enum { CALLS_TO_BE_HOOKED = 20000 };

static int fds[2];
static atomic_int sleeper_id, signals;

static void on_signal(int signal)
{
    (void)signal;
    signals++;
}

static void *sleep_in_read(void *unused)
{
    char byte;

    sleeper_id = gettid();
    CHECK_EQ(cramped(fds[0], &byte, 1, SYS_read), 1);
    return unused;
}

int main(void)
{
    pthread_t sleeper;

    CHECK_EQ(pipe(fds), 0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
    CHECK_EQ(pthread_create(&sleeper, NULL, sleep_in_read, NULL), 0);
    while (!sleeper_id)
        sched_yield();
    await_state(sleeper_id, 'S');
    for (int i = 0; i < CALLS_TO_BE_HOOKED; i++)
        getppid();
    pthread_kill(sleeper, SIGUSR1);
    while (!signals)
        sched_yield();
    CHECK_EQ(write(fds[1], "", 1), 1);
    pthread_join(sleeper, NULL);
    return 0;
}
