/* sandboxed MODE: programs that confine themselves, and end with 0 if the kernel treats them as
 * its manuals say.
 *
 *   nanosleep, sleep, clock_nanosleep, until, poll, futex
 *                 waits while it is sent signals that it ignores, under a filter that kills for
 *                 restart_syscall; with INHERITS in the environment it installs none
 *   held          the same filter; waits with a timeout until it is released
 *   asleep        the same filter; sleeps for an hour
 *   strict_thread one thread breaks strict mode, and the others live on
 *   strict_beside one thread has a filter, and another enters strict mode
 *   trapped       a handler answers writes to descriptor 99, which the filter traps */
#include "release.h"
#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <time.h>

enum { MILLISECOND = 1000000, WAIT_MS = 100, HOUR_MS = 3600000, TRAPPED_FD = 99, ANY = -1 };

static void install_filter(unsigned number, int first_argument, unsigned verdict)
{
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, first_argument, 0, first_argument != ANY),
        BPF_STMT(BPF_RET | BPF_K, verdict),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };

    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT(code), code}) == 0);
}

static void forbid_restart(void)
{
    if (!getenv("INHERITS"))
        install_filter(SYS_restart_syscall, ANY, SECCOMP_RET_KILL_PROCESS);
}

static long now_ms(void)
{
    struct timespec now;

    CHECK(clock_gettime(CLOCK_MONOTONIC, &now) == 0);
    return now.tv_sec * 1000 + now.tv_nsec / MILLISECOND;
}

static void sleep_until(long ms)
{
    struct timespec end = {ms / 1000, ms % 1000 * MILLISECOND};

    CHECK_EQ(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL), 0);
}

static void wait_by(const char *call)
{
    struct timespec span = {0, (long)WAIT_MS * MILLISECOND};
    int word = 0;

    if (strcmp(call, "nanosleep") == 0)
        CHECK_EQ(syscall(SYS_nanosleep, &span, NULL), 0);
    else if (strcmp(call, "sleep") == 0)
        CHECK_EQ(nanosleep(&span, &span), 0);
    else if (strcmp(call, "clock_nanosleep") == 0)
        CHECK_EQ(clock_nanosleep(CLOCK_MONOTONIC, 0, &span, &(struct timespec){0}), 0);
    else if (strcmp(call, "until") == 0)
        sleep_until(now_ms() + WAIT_MS);
    else if (strcmp(call, "poll") == 0)
        CHECK_EQ(poll(NULL, 0, WAIT_MS), 0);
    else
        CHECK_ERRNO(syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, &span), ETIMEDOUT);
}

static _Noreturn void pester(pid_t pid)
{
    for (;; usleep(WAIT_MS * 100))
        kill(pid, SIGWINCH);
}

/* The signals never cease, so a wait that began again at each would never end. */
static void wait_among_signals(const char *call)
{
    pid_t self = getpid(), sender = fork_child();

    if (sender == 0)
        pester(self);
    forbid_restart();
    long began = now_ms();

    wait_by(call);
    CHECK(now_ms() - began >= WAIT_MS);
    kill(sender, SIGKILL);
    reap(sender);
}

static void wait_for_release(void)
{
    struct pollfd readable = {.fd = release_open(), .events = POLLIN};

    alarm(0);
    forbid_restart();
    say("ready");
    CHECK_EQ(poll(&readable, 1, HOUR_MS), 1);
}

static void sleep_long(void)
{
    alarm(0);
    forbid_restart();
    say("ready");
    CHECK_EQ(usleep(HOUR_MS * 1000U), 0);
}

static void *break_strict_mode(void *reached)
{
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0);
    ++*(volatile int *)reached;
    getppid();
    ++*(volatile int *)reached;
    return NULL;
}

static void outlive_strict_thread(void)
{
    pthread_t thread;
    int reached = 0;

    CHECK(pthread_create(&thread, NULL, break_strict_mode, &reached) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    CHECK_EQ(reached, 1);
}

static void *take_filter(void *unused)
{
    forbid_restart();
    return unused;
}

static void be_strict_beside_filter(void)
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, take_filter, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    outlive_strict_thread();
}

static volatile sig_atomic_t traps;

static void count_trap(int sig)
{
    traps += sig == SIGSYS;
}

static void make_trapped_call(void)
{
    CHECK(signal(SIGSYS, count_trap) != SIG_ERR);
    install_filter(SYS_write, TRAPPED_FD, SECCOMP_RET_TRAP);
    syscall(SYS_write, TRAPPED_FD, "lost", 4);
    CHECK_EQ(traps, 1);
    CHECK_EQ(write(1, "\n", 1), 1);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    guard();
    if (strcmp(argv[1], "held") == 0)
        wait_for_release();
    else if (strcmp(argv[1], "asleep") == 0)
        sleep_long();
    else if (strcmp(argv[1], "strict_thread") == 0)
        outlive_strict_thread();
    else if (strcmp(argv[1], "strict_beside") == 0)
        be_strict_beside_filter();
    else if (strcmp(argv[1], "trapped") == 0)
        make_trapped_call();
    else
        wait_among_signals(argv[1]);
    return 0;
}
