#include "report/compare/steadiness.h"

#include "event/event.h"

#include <linux/major.h>

/* What schedulers, event loops and the runtimes of languages do as often as time dictates. */
static bool follows_the_clock(const struct call_row *row)
{
    switch (row->id) {
    case CALL_sched_yield:
    case CALL_restart_syscall:
    case CALL_rt_sigreturn:
    case CALL_sigreturn:
    case CALL_tgkill:
    case CALL_tkill:
    case CALL_epoll_ctl:
    case CALL_futex_wake:
    case CALL_futex_requeue:
    case CALL_io_uring_enter:
    case CALL_membarrier:
    case CALL_getrusage:
    case CALL_times:
    case CALL_getcpu:
        return true;
    default:
        return row->traits & WAITS || row->classes & (CLASS_POLL | CLASS_CLOCK);
    }
}

static bool came_at_a_wrong_time(const struct event_call *call)
{
    int error = event_call_errno(call);

    return call->head.flags & (CALL_RELEASED | CALL_AT_ATTACH) || result_is_restart(call->result) ||
           error == EAGAIN || error == EINTR || error == ETIMEDOUT;
}

static bool carries_wakeups(enum file_kind kind)
{
    return kind == FILE_TIMER || kind == FILE_SIGNALS || kind == FILE_OTHER;
}

static bool has_a_peer(const struct event_call *call, const struct transfer *end)
{
    struct evidence evidence = evidence_of_call(call);
    struct file_facts file;

    if (end->kind != FILE_CHARACTER_DEVICE)
        return end->kind == FILE_PIPE || end->kind == FILE_SOCKET;
    return !evidence_file(&evidence, PHASE_ENTRY, end->fd, &file) || file.device_major != MEM_MAJOR;
}

/* One that moved less than it had room for took what happened to be there. */
static bool is_full(const struct event_call *call, const struct call_row *row)
{
    if (row->data.layout == DATA_BUFFER)
        return (uint64_t)call->result == call->args[row->data.size];
    return row->traits & WRITES_BYTES;
}

enum steadiness steadiness_of_call(const struct observation *observation,
                                   const struct traffic *traffic)
{
    const struct event_call *call = EVENT_AS(event_call, observation->event);
    const struct call_row *row = observation->row;
    enum steadiness steadiness = STEADY;

    if (came_at_a_wrong_time(call) || (row && follows_the_clock(row)))
        return TIMED;
    /* Threads share arenas and cached stacks, which grow and shrink as they happen to meet. */
    if (row && row->classes & CLASS_MEMORY && observation->task->process->tasks > 1)
        return DOUBTFUL;
    for (unsigned i = 0; row && i < traffic->count; i++) {
        if (carries_wakeups(traffic->ends[i].kind))
            return TIMED;
        if (has_a_peer(call, &traffic->ends[i]) && !is_full(call, row))
            steadiness = DOUBTFUL;
    }
    return steadiness;
}

enum steadiness steadiness_of_bytes(const struct transfer *end, const struct file_facts *file)
{
    static const char proc[] = "/proc/";

    if (carries_wakeups(end->kind))
        return TIMED;
    return file->path_size >= strlen(proc) && memcmp(file->path, proc, strlen(proc)) == 0 ? DOUBTFUL
                                                                                          : STEADY;
}
