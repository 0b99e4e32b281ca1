/* A child that makes calls without pause, and checks all that a tracer could disturb. For x86-64.
 */
#ifndef VICTIM_H
#define VICTIM_H

#include "../cases/check.h"

#include <poll.h>

struct victim {
    pid_t pid;
    atomic_long rounds;
    atomic_long signals;
    atomic_bool is_to_end;
    atomic_long page_to_unprotect;
    int wake[2];
};

static struct victim *victim;
static char *main_stack;
static atomic_int sleeper_id;

/* In a handler too, the stack must be the program's own, and calls must work. */
static void on_signal(int signal)
{
    char here;

    (void)signal;
    if ((size_t)(main_stack - &here) > 1 << 16 || getpid() != victim->pid)
        _exit(3);
    victim->signals++;
}

/* Whether the registers, the carry flag and the red zone outlive a call. */
__attribute__((noinline)) static int call_keeps_state(long seed)
{
    register long r8 __asm__("r8") = seed + 1, r9 __asm__("r9") = seed + 2;
    register long r10 __asm__("r10") = seed + 3, r12 __asm__("r12") = seed + 4;
    register long r15 __asm__("r15") = seed + 5;
    long rbx = seed + 6, rdx = seed + 7, rsi = seed + 8, rdi = seed + 9, result, red_zone;
    char carry;

    __asm__ volatile("mov %%rbx, -120(%%rsp); stc; mov %[number], %%eax; syscall;"
                     "mov -120(%%rsp), %[zone]; setc %[carry]"
                     : "=&a"(result), "+b"(rbx), "+d"(rdx), "+S"(rsi), "+D"(rdi), "+r"(r8),
                       "+r"(r9), "+r"(r10), "+r"(r12),
                       "+r"(r15), [zone] "=&r"(red_zone), [carry] "=&r"(carry)
                     : [number] "i"(SYS_getpid)
                     : "rcx", "r11", "memory", "cc");
    return result == victim->pid && carry && red_zone == rbx && r8 == seed + 1 && r9 == seed + 2 &&
           r10 == seed + 3 && r12 == seed + 4 && r15 == seed + 5 && rbx == seed + 6 &&
           rdx == seed + 7 && rsi == seed + 8 && rdi == seed + 9;
}

static void *sleep_through(void *unused)
{
    char byte;

    sleeper_id = gettid();
    CHECK_EQ(read(victim->wake[0], &byte, 1), 1);
    return unused;
}

static void check_is_closed(int fd)
{
    char link[32], file[64] = "";

    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    if (readlink(link, file, sizeof file - 1) >= 0)
        FAIL("descriptor %d was left open on %s", fd, file);
}

static void run_victim(int has_generated_code)
{
    sigset_t mask;
    pthread_t sleeper;
    int fds[2];

    main_stack = __builtin_frame_address(0);
    victim->pid = getpid();
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    if (has_generated_code)
        CHECK(mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
              MAP_FAILED);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
    sigfillset(&mask);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    CHECK_EQ(pthread_create(&sleeper, NULL, sleep_through, NULL), 0);
    pthread_sigmask(SIG_UNBLOCK, &mask, NULL);
    /* Starting under the tracer, it could take the first slot, which the killer looks at. */
    while (!sleeper_id)
        sched_yield();
    await_state(sleeper_id, 'S');
    CHECK_EQ(pipe(fds), 0);
    for (long round = 1, seen; !victim->is_to_end; victim->rounds = round++) {
        if (victim->page_to_unprotect)
            CHECK_EQ(syscall(SYS_mprotect, atomic_exchange(&victim->page_to_unprotect, 0), PAGE,
                             PROT_READ | PROT_WRITE),
                     0);
        CHECK(call_keeps_state(round));
        CHECK_EQ(write(fds[1], &round, sizeof round), sizeof round);
        CHECK_EQ(read(fds[0], &seen, sizeof seen), sizeof seen);
        CHECK_EQ(seen, round);
    }
    CHECK_EQ(poll(&(struct pollfd){fds[0], POLLIN, 0}, 1, 0), 0);
    check_is_closed(fds[1] + 1);
    CHECK_EQ(dup(0), fds[1] + 1);
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    CHECK(sigisemptyset(&mask));
    CHECK_EQ(write(victim->wake[1], "", 1), 1);
    pthread_join(sleeper, NULL);
    exit(0);
}

static void await_count(const atomic_long *counter, long count)
{
    for (time_t end = time(NULL) + 20; *counter < count; usleep(100)) {
        CHECK(time(NULL) < end);
        CHECK_EQ(waitpid(victim->pid, NULL, WNOHANG), 0);
    }
}

static void victim_start(int has_generated_code)
{
    victim = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    close_range(3, ~0U, 0);
    CHECK_EQ(pipe(victim->wake), 0);
    pid_t pid = fork_child();

    if (pid == 0)
        run_victim(has_generated_code);
    victim->pid = pid;
    await_count(&victim->rounds, 1);
}

static void victim_finish(long signals)
{
    await_count(&victim->signals, signals);
    await_count(&victim->rounds, victim->rounds + 3);
    victim->is_to_end = 1;
    CHECK_EQ(reap(victim->pid), 0);
    CHECK_EQ(victim->signals, signals);
    munmap(victim, PAGE);
}

#endif
