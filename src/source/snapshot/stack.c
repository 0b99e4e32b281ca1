#include "source/snapshot/stack.h"

#include "base/clock.h"
#include "event/event.h"
#include "os/proc/procfs.h"
#include "os/ptrace/ptrace.h"
#include "os/seccomp/seccomp_probe.h"
#include "unwind/unwind.h"

#include <pthread.h>
#include <unistd.h>

#define LONGEST_STOPPING (200 * MILLISECOND)

/* A timed wait goes on as restart_syscall, for which a seccomp filter may kill. */
static bool may_not_restart(pid_t tid)
{
    struct procfs_status status;
    struct procfs_status own;

    if (!procfs_status(tid, &status) || !procfs_status(gettid(), &own))
        return true;
    return status.seccomp_mode && (status.seccomp_filters != own.seccomp_filters ||
                                   !own.seccomp_filters || !seccomp_probe_allows_restart());
}

/* Whether the kernel restarts the call after a ptrace-stop, and the program notices nothing. A call
 * that has moved some bytes returns short, and a call on a socket with a timeout fails with
 * EINTR. */
static bool resumes_unchanged(const struct seen_thread *thread)
{
    const struct call_row *row = call_of_event(&thread->call);

    if (!row || thread->state != 'S')
        return false;
    const struct call_wait *wait = &row->wait;

    if (wait->interruption == INTERRUPTION_RESTART_BLOCK)
        return (wait->timeout != TIMEOUT_MILLISECONDS && !thread->call.args[wait->argument]) ||
               !may_not_restart(thread->tid);
    return wait->interruption == INTERRUPTION_RESTARTS ||
           (row->traits & READS_BYTES && thread->wait.kind == WAIT_PIPE_WRITER);
}

struct stopping {
    struct stack_interner *interner;
    struct code_map *map;
    struct seen_thread *thread;
};

static void *stop_and_unwind(void *context)
{
    const struct stopping *stopping = context;
    struct seen_thread *thread = stopping->thread;
    struct event_call call = {.abi = ABI_NATIVE};
    struct registers registers;
    struct stop stop;

    if (!ptrace_seize(thread->tid, 0))
        return NULL;
    ptrace_interrupt(thread->tid);
    thread->wait.head.flags |= WAIT_STOPPED_FOR_STACK;
    if (!ptrace_await_stop(thread->tid, clock_now() + LONGEST_STOPPING, &stop))
        return NULL;
    if (registers_get(thread->tid, &registers)) {
        bool in_call = registers_read_call(&registers, &call);

        if (!thread->in_call || call.instruction == thread->call.instruction)
            thread->wait.stack =
                unwind_thread(stopping->interner, stopping->map, thread->tid, &registers,
                              in_call ? ADDRESS_RETURN : ADDRESS_INSTRUCTION);
        /* A running thread may just have begun one of the waits that a ptrace-stop fails with
         * EINTR. */
        if (in_call && call.result == -EINTR && stop.kind == STOP_TRAP &&
            !(call_of_event(&call) && call_of_event(&call)->id == CALL_close)) {
            registers_set_result(&registers, -ERESTARTNOHAND);
            registers_set(thread->tid, &registers);
        }
    }
    ptrace_detach(thread->tid, stop.kind == STOP_SIGNAL ? stop.status : 0);
    return NULL;
}

/* A thread that is slow to stop cannot be detached, but is let go when its tracer thread ends. */
static void unwind_stopped(struct stack_interner *interner, struct code_map *map,
                           struct seen_thread *thread)
{
    struct stopping stopping = {interner, map, thread};
    pthread_t tracer;

    if (pthread_create(&tracer, NULL, stop_and_unwind, &stopping) == 0)
        pthread_join(tracer, NULL);
}

void stack_take(struct stack_interner *interner, struct code_maps *code_maps,
                struct seen_thread *thread)
{
    /* The first try reads the files, which gives a thread time to move. */
    enum { TRIES = 3 };
    struct code_map *map = code_maps_get(code_maps, thread->pid, thread->tid);
    bool needs_registers = false;
    struct procfs_status now;
    struct procfs_stat stat;

    if (procfs_thread_stat(thread->tid, &stat) && stat.is_io_worker)
        return;
    for (int i = 0; thread->in_call && !thread->wait.stack && i < TRIES; i++)
        thread->wait.stack =
            unwind_sleeper(interner, map, thread->tid, &thread->call, &needs_registers);
    if (needs_registers && !(thread->wait.head.flags & WAIT_STEADY && resumes_unchanged(thread))) {
        thread->wait.head.flags |= WAIT_LEFT_ASLEEP;
        thread->wait.stack =
            unwind_sleeper(interner, map, thread->tid, &thread->call, NULL) ?: thread->wait.stack;
    } else if (needs_registers || (!thread->in_call && procfs_status(thread->tid, &now) &&
                                   (now.state == 'R' || now.state == 'T'))) {
        unwind_stopped(interner, map, thread);
    }
}
