#include "os/ptrace/cpu_clock.h"

#include "base/array.h"
#include "base/clock.h"
#include "os/ptrace/ptrace.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* A process's clocks, as in the kernel's posix-timers.h. The first two are sampled at each tick. */
enum cpu_clock { CPUCLOCK_PROF, CPUCLOCK_VIRT, CPUCLOCK_SCHED };

enum { ROUNDS = 10, CALLS_IN_ROUND = 8 };
#define PRICING_PATIENCE (15 * MILLISECOND)

static bool read_clock(pid_t pid, enum cpu_clock which, uint64_t *value)
{
    struct timespec time = {0};
    bool is_read = clock_gettime((clockid_t)(~(unsigned)pid << 3 | which), &time) == 0;

    *value = (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
    return is_read;
}

bool cpu_clock_read(pid_t pid, struct cpu_time *time)
{
    uint64_t user, sampled, exact;

    if (!read_clock(pid, CPUCLOCK_VIRT, &user) || !read_clock(pid, CPUCLOCK_PROF, &sampled) ||
        !read_clock(pid, CPUCLOCK_SCHED, &exact))
        return false;
    time->user_ns =
        user >= sampled ? exact : (uint64_t)((double)exact * (double)user / (double)sampled);
    time->kernel_ns = exact - time->user_ns;
    return true;
}

/* The CPU time of the quickest round, since overestimating a stop would hide the program's own
 * time. Reading the clock is a call too. */
static uint64_t time_calls(void)
{
    uint64_t best = UINT64_MAX;
    uint64_t before, after;

    read_clock(0, CPUCLOCK_SCHED, &before);
    for (int round = 0; round < ROUNDS; round++, before = after) {
        for (int i = 1; i < CALLS_IN_ROUND; i++)
            syscall(SYS_getpid);
        read_clock(0, CPUCLOCK_SCHED, &after);
        best = MIN(best, after - before);
    }
    return best;
}

static _Noreturn void be_stopped(uint64_t *price)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    uint64_t untraced = time_calls();

    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0 && kill(getpid(), SIGSTOP) == 0) {
        uint64_t traced = time_calls();

        *price = (traced - MIN(traced, untraced)) / CALLS_IN_ROUND / 2;
    }
    _exit(0);
}

uint64_t cpu_clock_price_stop(void)
{
    uint64_t *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    uint64_t deadline = clock_now() + PRICING_PATIENCE;
    struct stop stop;

    if (shared == MAP_FAILED)
        return 0;
    pid_t child = _Fork();

    if (child == 0)
        be_stopped(shared);
    if (child > 0) {
        /* Until the child has called PTRACE_TRACEME, ptrace_await_stop would give up on it. */
        waitid(P_PID, (id_t)child, &(siginfo_t){0}, WSTOPPED | WEXITED | WNOWAIT);
        while (ptrace_await_stop(child, deadline, &stop))
            ptrace_resume(child, true, 0);
        kill(child, SIGKILL);
        while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
            continue;
    }
    uint64_t price = *shared;

    munmap(shared, sizeof *shared);
    return price;
}
