#include "os/ptrace/waiter.h"

#include "base/array.h"
#include "base/clock.h"
#include "os/process/signals.h"
#include "os/seccomp/seccomp_probe.h"

#include <linux/sched.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define POLL_TIME (200 * MICROSECOND)
#define TAKEN_YIELD (10 * MICROSECOND)
#define CROWDED_YIELD (1500 * MICROSECOND)
#define CROWDED_MAX (100 * MILLISECOND)
#define MOVE_PERIOD (2 * MILLISECOND)

enum {
    DENSE_STOPS = 16,
    FEW_YIELDS = 4,
    RUN_OF_ONE = 8,
    SWEEP_EVERY = 8,
    MOST_VAIN_MOVES = 5,
    SPARSE_LIMIT = 3,
    /* Waiting for any task makes the kernel walk them all; waiting for one does not. Above this
     * many, such a sweep is made only now and then. */
    FEW_TRACEES = 24,
    /* Sweeps, and yields that lose the CPU, may each take one part in this many of the time. */
    TIME_SHARE = 30,
};

enum outcome { NONE, STOPPED, SIGNALLED, ENDED };

static bool is_nudged;

void waiter_nudge(void)
{
    /* Every thread blocks SIGCHLD, so it stays pending until await_signal takes it. */
    if (!__atomic_exchange_n(&is_nudged, true, __ATOMIC_SEQ_CST))
        kill(getpid(), SIGCHLD);
}

static bool is_called_away(void)
{
    return signals_arrived() || __atomic_load_n(&is_nudged, __ATOMIC_RELAXED);
}

static size_t collected(const struct waiter *waiter)
{
    return waiter->stops.count;
}

static bool query(pid_t tid, int flags, siginfo_t *report)
{
    report->si_pid = 0;
    waitid(tid ? P_PID : P_ALL, (id_t)tid, report, flags | WNOHANG | __WALL);
    return report->si_pid != 0;
}

/* A waitid without WNOWAIT clears the signal of a signal-delivery-stop, and the tracee would lose
 * that signal if we were killed before resuming it. So such a stop is only peeked at. */
static bool holds_signal(const siginfo_t *report, const struct stop *stop)
{
    return report->si_code == CLD_TRAPPED && stop->kind == STOP_SIGNAL;
}

static bool has_collected(const struct waiter *waiter, pid_t tid)
{
    const struct stop *stops = waiter->stops.items;

    for (size_t i = 0; i < collected(waiter); i++)
        if (stops[i].tid == tid)
            return true;
    return false;
}

/* Peeks with WNOWAIT first: an ended task must stay a zombie until its CPU time has been read, and
 * a signal-delivery-stop must keep its signal. */
static enum outcome take(struct waiter *waiter, pid_t tid, pid_t sole_tracee)
{
    siginfo_t report;
    struct stop stop;
    bool signalled;

    for (;;) {
        if (!query(tid, WEXITED | WSTOPPED | WNOWAIT, &report))
            return NONE;
        stop = ptrace_classify(&report);
        signalled = holds_signal(&report, &stop);
        if (signalled && has_collected(waiter, stop.tid))
            return SIGNALLED;
        /* Resuming clears the report too, so a sole tracee's stop needs no second waitid. */
        if (signalled || stop.kind == STOP_ENDED ||
            (stop.tid == sole_tracee && stop.kind != STOP_EXEC))
            break;
        if (query(stop.tid, WSTOPPED, &report)) {
            stop = ptrace_classify(&report);
            break;
        }
    }
    stop.time = clock_now();
    vector_add(&waiter->stops, stop);
    if (signalled)
        return SIGNALLED;
    return stop.kind == STOP_ENDED ? ENDED : STOPPED;
}

static bool take_each(struct waiter *waiter, const pid_t *tids, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (tids[i] && take(waiter, tids[i], 0) == ENDED)
            return false;
    return true;
}

static void sweep(struct waiter *waiter, struct id_list tracees)
{
    bool many = tracees.count > FEW_TRACEES;

    for (size_t found = 0;; found++) {
        uint64_t start = many ? clock_now() : 0;
        enum outcome outcome = take(waiter, 0, tracees.count == 1 ? tracees.ids[0] : 0);

        /* waitid(P_ALL) keeps returning a stop that was only peeked at, so ask for each by id. */
        if (outcome == SIGNALLED && tracees.count > 1)
            take_each(waiter, tracees.ids, tracees.count);
        waiter->drained = outcome == NONE;
        if (many && (outcome == NONE || outcome == SIGNALLED))
            waiter->next_sweep = start + TIME_SHARE * MIN(clock_now() - start, MILLISECOND);
        if (outcome != STOPPED)
            return;
        /* A lone tracee is the only one that can have stopped, unless it has just made another. */
        if (tracees.count == 1) {
            waiter->drained = waiter->stops.items->kind == STOP_CALL;
            return;
        }
        /* With this many ready, a waitid for each id is cheaper than the kernel's walk for each. */
        if (found == FEW_TRACEES && !take_each(waiter, tracees.ids, tracees.count))
            return;
    }
}

/* Returns the task that SIGCHLD names, or 0. SIGCHLD does not queue, so other tasks may have
 * stopped too. */
static pid_t await_signal(struct waiter *waiter, uint64_t timeout)
{
    struct timespec span = clock_timespec(timeout);
    siginfo_t info;
    sigset_t child;

    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    if (sigtimedwait(&child, &info, timeout == NEVER ? NULL : &span) < 0)
        return 0;
    waiter->drained = false;
    return info.si_code > 0 ? info.si_pid : 0;
}

/* While one tracee makes all the stops, as in a script or a build, one waitid in place of three
 * finds its next stop. The other tracees are still swept every few stops, and whenever it has not
 * stopped. */
static bool take_from_sole_runner(struct waiter *waiter)
{
    if (waiter->run_length < RUN_OF_ONE || waiter->run_length % SWEEP_EVERY == 0 ||
        take(waiter, waiter->runner, waiter->runner) == NONE)
        return false;
    waiter->drained = false;
    return true;
}

static void look(struct waiter *waiter, struct id_list tracees, pid_t hint, uint64_t now)
{
    if (tracees.count > 1 && take_from_sole_runner(waiter))
        return;
    if (tracees.count <= FEW_TRACEES || now >= waiter->next_sweep) {
        sweep(waiter, tracees);
        return;
    }
    if (!hint)
        hint = await_signal(waiter, 0);
    if (take_each(waiter, &hint, 1) && collected(waiter) == 0)
        take_each(waiter, waiter->recent, WAITER_RECENT);
}

/* sched_yield has cost a whole time slice, so we sleep in place of polling for a time. The
 * competing task is often brief, or is a tracee, so that time starts short and doubles as long as
 * this recurs. */
static void note_crowding(struct waiter *waiter, uint64_t now, uint64_t lost)
{
    bool recurs = now - lost < waiter->crowded_until + CROWDED_YIELD * 2;

    waiter->crowding = recurs ? MIN(2 * waiter->crowding, TIME_SHARE) : 1;
    waiter->crowded_until = now + MIN(waiter->crowding * lost, CROWDED_MAX);
}

/* Yielding lets a tracee on this CPU run without the cost of waking us afterwards. */
static uint64_t poll_briefly(struct waiter *waiter, struct id_list tracees, uint64_t now)
{
    for (uint64_t end = now + POLL_TIME; now < end && !is_called_away();) {
        look(waiter, tracees, 0, now);
        if (collected(waiter))
            break;
        uint64_t before = now;

        sched_yield();
        now = clock_now();
        waiter->taken_yields += now - before > TAKEN_YIELD;
        if (now - before > CROWDED_YIELD)
            note_crowding(waiter, now, now - before);
    }
    return now;
}

static void sleep_until(struct waiter *waiter, struct id_list tracees, uint64_t now,
                        uint64_t deadline)
{
    if (!waiter->drained || now >= deadline)
        look(waiter, tracees, 0, now);
    while (!collected(waiter) && now < deadline && !is_called_away()) {
        uint64_t wake = waiter->drained ? deadline : MIN(deadline, MAX(waiter->next_sweep, now));
        pid_t hint = await_signal(waiter, wake == NEVER ? NEVER : wake - now);

        now = clock_now();
        look(waiter, tracees, hint, now);
    }
}

static void remember(struct waiter *waiter, pid_t tid)
{
    for (size_t i = 0; i < WAITER_RECENT; i++)
        if (waiter->recent[i] == tid)
            return;
    waiter->recent[waiter->recent_next++ % WAITER_RECENT] = tid;
}

/* A poll cannot be punctual: only a timer takes the CPU back from a tracee that we yielded to. */
static bool may_poll(const struct waiter *waiter, uint64_t now, uint64_t deadline)
{
    return waiter->sparse < SPARSE_LIMIT && now >= waiter->crowded_until && now < deadline &&
           !waiter->punctual;
}

/* The scheduler often has us share a CPU with whatever the tracee works for, and then each stop
 * wakes another CPU and takes time from both. So we move to the tracee's, and stay free to be
 * moved. On a CPU that nobody else wants, polling does better. */
static void follow(struct waiter *waiter, const struct stop *stop)
{
    struct procfs_stat stat;
    cpu_set_t allowed;
    cpu_set_t one;

    if (stop->time < waiter->next_move)
        return;
    bool is_disturbed = waiter->taken_yields >= FEW_YIELDS || stop->time < waiter->crowded_until;

    waiter->taken_yields = 0;
    bool is_apart =
        is_disturbed && procfs_thread_stat(stop->tid, &stat) && stat.cpu != sched_getcpu();

    waiter->vain_moves = is_apart ? MIN(waiter->vain_moves + 1, MOST_VAIN_MOVES) : 0;
    waiter->next_move = stop->time + (MOVE_PERIOD << waiter->vain_moves);
    if (!is_apart ||
        OPTIONAL_CALL(SYS_sched_getaffinity, 0, sizeof allowed,
                      memset(&allowed, 0, sizeof allowed)) < 0 ||
        !CPU_ISSET((size_t)stat.cpu, &allowed))
        return;
    CPU_ZERO(&one);
    CPU_SET((size_t)stat.cpu, &one);
    OPTIONAL_CALL(SYS_sched_setaffinity, 0, sizeof one, &one);
    OPTIONAL_CALL(SYS_sched_setaffinity, 0, sizeof allowed, &allowed);
}

struct stops waiter_collect(struct waiter *waiter, struct id_list tracees, uint64_t deadline)
{
    uint64_t start = clock_now();
    uint64_t now = start;

    waiter->stops.count = 0;
    if (may_poll(waiter, now, deadline))
        now = poll_briefly(waiter, tracees, now);
    if (!collected(waiter))
        sleep_until(waiter, tracees, now, deadline);

    /* A nudge that this erases is not lost: the caller looks for its cause after we return. */
    __atomic_store_n(&is_nudged, false, __ATOMIC_SEQ_CST);
    struct stops stops = {waiter->stops.items, collected(waiter)};

    if (stops.count && stops.items[0].time - start < POLL_TIME)
        waiter->sparse = 0;
    else if (waiter->sparse < SPARSE_LIMIT)
        waiter->sparse++;
    bool runs_on =
        stops.count == 1 && stops.items->kind == STOP_CALL && stops.items->tid == waiter->runner;

    waiter->run_length = runs_on ? waiter->run_length + 1 : 0;
    waiter->runner = stops.count ? stops.items->tid : 0;
    waiter->dense = waiter->sparse ? 0 : waiter->dense + 1;
    if (waiter->dense > DENSE_STOPS)
        follow(waiter, stops.items);
    for (size_t i = 0; i < stops.count; i++) {
        remember(waiter, stops.items[i].tid);
        /* A new task's first stop comes with its parent's, often under the same SIGCHLD. */
        if (stops.items[i].kind == STOP_BIRTH && tracees.count > FEW_TRACEES)
            remember(waiter, ptrace_related_task(stops.items[i].tid));
        /* Reaping a thread can make its leader ready, with another signal than SIGCHLD. */
        if (stops.items[i].kind == STOP_ENDED)
            waiter->drained = false;
    }
    return stops;
}

/* A task that wakes takes the CPU from a tracee at once only if its slice is the shorter. Linux
 * before 6.12 ignores the requested slice. */
static void ask_for_short_slice(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t slice_ns, deadline_ns, period_ns;
    } own = {0};

    if (OPTIONAL_CALL(SYS_sched_getattr, 0, &own, sizeof own, 0) != 0 || own.policy != SCHED_NORMAL)
        return;
    own.flags = SCHED_FLAG_RESET_ON_FORK;
    own.slice_ns = 100 * MICROSECOND;
    OPTIONAL_CALL(SYS_sched_setattr, 0, &own, 0);
}

void waiter_be_punctual(struct waiter *waiter)
{
    waiter->punctual = true;
    ask_for_short_slice();
}

void waiter_free(struct waiter *waiter)
{
    vector_free(&waiter->stops);
}
