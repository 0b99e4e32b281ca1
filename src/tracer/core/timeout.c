#include "tracer/core/timeout.h"
#include "tracer/core/restart.h"

#include "arch/registers.h"
#include "os/net/socket.h"
#include "os/proc/maps.h"
#include "os/ptrace/tracee_memory.h"
#include "tracer/core/call.h"
#include "tracer/core/tracee_reader.h"

#include <errno.h>
#include <linux/futex.h>

enum timeout_form {
    NOT_FRAGILE,
    UNTIMED,
    MILLISECONDS,
    TIMESPEC, /* of the ABI's own width */
    TIMESPEC_64,
    URING_ARGUMENT,
    SOCKET_RECEIVING,
    SOCKET_SENDING,
};

struct fragile_wait {
    enum timeout_form form;
    unsigned argument; /* the timeout, or the socket */
    int result;        /* when the time has run out */
};

#define RECEIVING                    \
    {                                \
        SOCKET_RECEIVING, 0, -EAGAIN \
    }
#define SENDING                    \
    {                              \
        SOCKET_SENDING, 0, -EAGAIN \
    }

static const struct fragile_wait waits[CALL_COUNT] = {
    [CALL_epoll_wait] = {MILLISECONDS, 3, 0},
    [CALL_epoll_pwait] = {MILLISECONDS, 3, 0},
    [CALL_epoll_pwait2] = {TIMESPEC_64, 3, 0},
    [CALL_rt_sigtimedwait] = {TIMESPEC, 2, -EAGAIN},
    [CALL_rt_sigtimedwait_time64] = {TIMESPEC_64, 2, -EAGAIN},
    [CALL_semop] = {UNTIMED, 0, 0},
    [CALL_semtimedop] = {TIMESPEC, 3, -EAGAIN},
    [CALL_semtimedop_time64] = {TIMESPEC_64, 3, -EAGAIN},
    [CALL_io_getevents] = {TIMESPEC, 4, 0},
    [CALL_io_pgetevents] = {TIMESPEC, 4, 0},
    [CALL_io_pgetevents_time64] = {TIMESPEC_64, 4, 0},
    [CALL_io_uring_enter] = {URING_ARGUMENT, 4, -ETIME},
    [CALL_accept] = RECEIVING,
    [CALL_accept4] = RECEIVING,
    [CALL_read] = RECEIVING,
    [CALL_readv] = RECEIVING,
    [CALL_preadv2] = RECEIVING,
    [CALL_recv] = RECEIVING,
    [CALL_recvfrom] = RECEIVING,
    [CALL_recvmsg] = RECEIVING,
    [CALL_recvmmsg] = RECEIVING,
    [CALL_recvmmsg_time64] = RECEIVING,
    [CALL_splice] = RECEIVING,
    [CALL_connect] = {SOCKET_SENDING, 0, -EINPROGRESS},
    [CALL_write] = SENDING,
    [CALL_writev] = SENDING,
    [CALL_pwritev2] = SENDING,
    [CALL_send] = SENDING,
    [CALL_sendto] = SENDING,
    [CALL_sendmsg] = SENDING,
    [CALL_sendmmsg] = SENDING,
    [CALL_sendfile] = SENDING,
    [CALL_sendfile64] = SENDING,
};

static const struct fragile_wait kept_waits[CALL_COUNT] = {
    [CALL_poll] = {MILLISECONDS, 2, 0},        [CALL_nanosleep] = {TIMESPEC, 0, 0},
    [CALL_clock_nanosleep] = {TIMESPEC, 2, 0}, [CALL_clock_nanosleep_time64] = {TIMESPEC_64, 2, 0},
    [CALL_futex] = {TIMESPEC, 3, -ETIMEDOUT},  [CALL_futex_time64] = {TIMESPEC_64, 3, -ETIMEDOUT},
};

/* Whether a repeated wait would begin again, and its timeout is in wall time. */
static bool needs_deadline(const struct pending_call *call)
{
    const uint64_t *args = call->event.args;
    unsigned timeout = kept_waits[call->row->id].argument;
    clockid_t clock = call_is(call, CALL_nanosleep) ? CLOCK_MONOTONIC : (clockid_t)args[0];

    if (call_is(call, CALL_poll))
        return true;
    if (call_is(call, CALL_futex) || call_is(call, CALL_futex_time64))
        return ((int)args[1] & FUTEX_CMD_MASK) == FUTEX_WAIT;
    if (!call_is(call, CALL_nanosleep) && args[1] & TIMER_ABSTIME)
        return false;
    /* The kernel may have written what is left of a sleep over the request. */
    return args[timeout] != args[timeout + 1] && clock >= 0 && clock != CLOCK_PROCESS_CPUTIME_ID;
}

static struct fragile_wait listed_wait(const struct pending_call *call)
{
    if (!call->row)
        return (struct fragile_wait){0};
    return call->is_repeated && needs_deadline(call) ? kept_waits[call->row->id]
                                                     : waits[call->row->id];
}

static bool is_socket(const struct tracee *tracee, unsigned argument, struct socket_place *place)
{
    struct file_facts facts;
    int fd = (int)tracee->call.event.args[argument];

    if (!reader_identify(tracee, fd, &facts) || facts.kind != FILE_SOCKET)
        return false;
    *place = (struct socket_place){tracee->process->pid, tracee->tid, fd, facts.inode};
    return true;
}

static struct fragile_wait wait_of(const struct tracee *tracee, struct socket_place *place)
{
    enum { SPLICE_OUTPUT = 2 };
    const struct call_row *row = tracee->call.row;
    struct fragile_wait wait = listed_wait(&tracee->call);

    *place = (struct socket_place){0};
    if ((wait.form != SOCKET_RECEIVING && wait.form != SOCKET_SENDING) ||
        is_socket(tracee, wait.argument, place))
        return wait;
    if (row->id == CALL_splice && is_socket(tracee, SPLICE_OUTPUT, place))
        return (struct fragile_wait){SOCKET_SENDING, SPLICE_OUTPUT, -EAGAIN};
    /* From another kind of file, EINTR may mean anything. */
    return (struct fragile_wait){0};
}

bool timeout_may_apply(const struct call_row *row)
{
    return waits[row->id].form > UNTIMED;
}

bool timeout_is_kept(const struct call_row *row)
{
    return kept_waits[row->id].form != NOT_FRAGILE;
}

bool timeout_is_fragile(const struct tracee *tracee)
{
    struct socket_place place;

    return wait_of(tracee, &place).form != NOT_FRAGILE;
}

bool timeout_condition(const struct call_row *row, struct filter_condition *condition)
{
    const struct fragile_wait *wait = &waits[row->id];

    *condition = (struct filter_condition){
        .test = wait->form == MILLISECONDS ? FILTER_POSITIVE : FILTER_NOT_NULL,
        .argument = wait->argument,
    };
    /* Only its entry shows the first argument, which a restart needs. */
    if (HOST_RESULT_IN_ARGUMENT)
        condition->test = FILTER_ALWAYS;
    return wait->form >= (HOST_RESULT_IN_ARGUMENT ? UNTIMED : MILLISECONDS) &&
           wait->form <= URING_ARGUMENT;
}

static uint64_t read_timespec(const struct tracee *tracee, uint64_t address, bool narrow)
{
    int32_t halves[2];
    int64_t whole[2];

    if (!address || !reader_copy(tracee, address, narrow ? (void *)halves : (void *)whole,
                                 narrow ? sizeof halves : sizeof whole))
        return NEVER;
    int64_t seconds = narrow ? halves[0] : whole[0];
    uint32_t nanoseconds = narrow ? (uint32_t)halves[1] : (uint32_t)whole[1];

    return seconds < 0 || seconds > INT32_MAX ? NEVER : (uint64_t)seconds * SECOND + nanoseconds;
}

static uint64_t read_uring_timeout(const struct tracee *tracee)
{
    enum { FLAGS = 3, ARGUMENT = 4, TIMESPEC_OFFSET = 16 };
    enum { EXTENDED = 1 << 3, ABSOLUTE = 1 << 5, REGISTERED = 1 << 6 };
    const uint64_t *args = tracee->call.event.args;
    uint64_t address;

    if ((args[FLAGS] & (EXTENDED | ABSOLUTE | REGISTERED)) != EXTENDED ||
        !reader_copy(tracee, args[ARGUMENT] + TIMESPEC_OFFSET, &address, sizeof address))
        return NEVER;
    return read_timespec(tracee, address, false);
}

static uint64_t read_socket_timeout(struct trace *trace, struct fragile_wait *wait,
                                    const struct socket_place *place)
{
    int family = AF_UNSPEC;
    uint64_t timeout =
        socket_timeout(place, wait->form == SOCKET_SENDING ? SO_SNDTIMEO : SO_RCVTIMEO, &family);

    if (family == AF_UNIX)
        wait->result = -EAGAIN;
    if (family == AF_UNSPEC && trace_first_notice(trace, NOTICE_UNKNOWN_TIMEOUT))
        notice("a socket's timeout cannot be read here (that takes pidfd_getfd, of Linux 5.6), so "
               "a wait that tracing interrupts begins it again");
    return timeout ? timeout : NEVER;
}

static uint64_t read_timeout(struct trace *trace, const struct tracee *tracee,
                             struct fragile_wait *wait, const struct socket_place *place)
{
    uint64_t value = tracee->call.event.args[wait->argument];

    switch (wait->form) {
    case MILLISECONDS:
        return (int32_t)value < 0 ? NEVER : (uint32_t)value * MILLISECOND;
    case TIMESPEC:
    case TIMESPEC_64:
        return read_timespec(tracee, value,
                             wait->form == TIMESPEC && tracee->call.event.abi == ABI_I386);
    case URING_ARGUMENT:
        return read_uring_timeout(tracee);
    case SOCKET_RECEIVING:
    case SOCKET_SENDING:
        return read_socket_timeout(trace, wait, place);
    default:
        return NEVER;
    }
}

void timeout_find_deadline(struct trace *trace, struct tracee *tracee)
{
    struct pending_call *call = &tracee->call;
    struct socket_place place;
    struct fragile_wait wait = wait_of(tracee, &place);
    uint64_t timeout = read_timeout(trace, tracee, &wait, &place);

    if (timeout != NEVER) {
        call->deadline = call->wait_began + timeout;
        call->timeout_result = wait.result;
    }
}

/* There the call is made by an ordinary function, which has no more use for its timeout. */
static bool is_in_c_library(const struct tracee *tracee)
{
    SCOPED_MAPS maps = {0};
    const struct mapping *mapping =
        maps_read(tracee->tid, &maps) ? maps_find(&maps, tracee->call.event.instruction) : NULL;
    const char *name = mapping ? strrchr(mapping->path, '/') : NULL;

    if (!name)
        return false;
    return strstr(name, "/libc.so") || strstr(name, "/libc-") || strstr(name, "/ld-musl-");
}

/* A shorter timeout holds even if we leave before it ends, but then cannot be put back. */
static bool shorten(const struct trace *trace, struct tracee *tracee)
{
    const struct pending_call *call = &tracee->call;
    struct fragile_wait wait = listed_wait(call);
    uint64_t left = MAX(call->deadline, trace->now) - trace->now;
    uint64_t timespec[] = {left / SECOND, left % SECOND};
    uint64_t address = (call->event.stack - STACK_RED_ZONE - sizeof timespec) & ~UINT64_C(15);

    if (call->event.abi != ABI_NATIVE || wait.form < MILLISECONDS || wait.form > TIMESPEC_64 ||
        !is_in_c_library(tracee))
        return false;
    if (wait.form == MILLISECONDS)
        call_change_argument(tracee, wait.argument, (left + MILLISECOND - 1) / MILLISECOND);
    else if (tracee_memory_write(tracee->tid, address, timespec, sizeof timespec))
        call_change_argument(tracee, wait.argument, address);
    return call->changed.active;
}

void timeout_keep_deadline(struct trace *trace, struct tracee *tracee)
{
    struct pending_call *call = &tracee->call;

    /* If a handler ends a repeated sleep, the time that the kernel says is left must be right. */
    call->alarm_set =
        call->deadline && ((trace->job && !call->is_repeated) || !shorten(trace, tracee));
    if (call->alarm_set)
        trace_check_by(trace, call->deadline);
}

void timeout_check(struct trace *trace, struct tracee *tracee)
{
    struct pending_call *call = &tracee->call;

    if (call->state != IN_CALL || !call->alarm_set)
        return;
    if (trace->now < call->deadline) {
        trace_check_by(trace, call->deadline);
        return;
    }
    call->alarm_set = false;
    tracee_interrupt(tracee);
}
