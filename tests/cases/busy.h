/* Hot call sites, other threads that keep using them, and code that traps at every byte. */
#ifndef BUSY_H
#define BUSY_H

#include "check.h"

static inline void warm_up(void)
{
    pid_t parent = getppid();

    for (int i = 0; i < WARM / 2; i++)
        CHECK_EQ(getppid(), parent);
}

struct bystanders {
    pthread_t caller, sleeper;
    int ends[2];
    atomic_int warm, stop;
};

static inline void *keep_calling(void *argument)
{
    struct bystanders *others = argument;
    pid_t parent = getppid();

    for (int i = 0; !others->stop; i++) {
        CHECK_EQ(getppid(), parent);
        others->warm += i == 20;
    }
    return NULL;
}

static inline void *sleep_in_read(void *argument)
{
    struct bystanders *others = argument;
    char byte;

    for (int i = 0; i < 30; i++)
        CHECK_EQ(read(others->ends[0], &byte, 0), 0);
    others->warm++;
    CHECK_EQ(read(others->ends[0], &byte, 1), 1);
    return NULL;
}

/* One thread makes calls without pause, and one blocks at a hot site. */
static inline void start_bystanders(struct bystanders *others)
{
    *others = (struct bystanders){0};
    CHECK(pipe(others->ends) == 0);
    CHECK(pthread_create(&others->caller, NULL, keep_calling, others) == 0);
    CHECK(pthread_create(&others->sleeper, NULL, sleep_in_read, others) == 0);
    while (others->warm < 2)
        usleep(500);
}

static inline void stop_bystanders(struct bystanders *others)
{
    others->stop = 1;
    CHECK_EQ(write(others->ends[1], "", 1), 1);
    CHECK(pthread_join(others->caller, NULL) == 0 && pthread_join(others->sleeper, NULL) == 0);
}

#ifdef __x86_64__
static char *volatile next_trap;

static inline void note_trap(int sig, siginfo_t *info, void *context)
{
    (void)sig, (void)info;
    CHECK_EQ(((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP], ++next_trap);
}

/* Fills writable memory with breakpoints and runs them: each must be reported where it is. */
static inline void run_traps(char *code, int count)
{
    char *page = code - (uintptr_t)code % PAGE;

    memset(code, 0xcc, count);
    code[count] = (char)0xc3;
    CHECK(mprotect(page, PAGE, PROT_READ | PROT_EXEC) == 0);
    CHECK(sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = note_trap, .sa_flags = SA_SIGINFO},
                    NULL) == 0);
    next_trap = code;
    ((void (*)(void))code)();
    CHECK_EQ(next_trap, code + count);
}
#endif

#endif
