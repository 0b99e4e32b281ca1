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

/* Whether a repeated wait would begin again, and its timeout is in wall time. */
static bool needs_deadline(const struct pending_call *call)
{
    const uint64_t *args = call->event.args;
    unsigned timeout = call->row->wait.argument;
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

/* The row's description of the wait; or zeros, unless we must keep its deadline ourselves. */
static struct call_wait listed_wait(const struct pending_call *call)
{
    bool is_ours = call->row && (call->row->wait.interruption == INTERRUPTION_FAILS ||
                                 (call->is_repeated && needs_deadline(call)));

    return is_ours ? call->row->wait : (struct call_wait){0};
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

static struct call_wait wait_of(const struct tracee *tracee, struct socket_place *place)
{
    const struct call_row *row = tracee->call.row;
    struct call_wait wait = listed_wait(&tracee->call);

    *place = (struct socket_place){0};
    if (!wait_is_on_socket(&wait) || is_socket(tracee, wait.argument, place))
        return wait;
    if (row->data.layout == DATA_FILE && is_socket(tracee, (unsigned)row->data.to, place))
        return (struct call_wait){INTERRUPTION_FAILS, TIMEOUT_SO_SNDTIMEO, (unsigned)row->data.to,
                                  -EAGAIN};
    /* From another kind of file, EINTR may mean anything. */
    return (struct call_wait){0};
}

bool timeout_may_apply(const struct call_row *row)
{
    return row->wait.interruption == INTERRUPTION_FAILS && row->wait.timeout != TIMEOUT_NONE;
}

bool timeout_is_kept(const struct call_row *row)
{
    return row->wait.interruption == INTERRUPTION_RESTART_BLOCK;
}

bool timeout_is_fragile(const struct tracee *tracee)
{
    struct socket_place place;

    return wait_of(tracee, &place).interruption != INTERRUPTION_UNSTATED;
}

bool timeout_condition(const struct call_row *row, struct filter_condition *condition)
{
    const struct call_wait *wait = &row->wait;

    *condition = (struct filter_condition){
        .test = wait->timeout == TIMEOUT_MILLISECONDS ? FILTER_POSITIVE : FILTER_NOT_NULL,
        .argument = wait->argument,
    };
    /* Only its entry shows the first argument, which a restart needs. */
    if (HOST_RESULT_IN_ARGUMENT)
        condition->test = FILTER_ALWAYS;
    return wait->interruption == INTERRUPTION_FAILS && !wait_is_on_socket(wait) &&
           (HOST_RESULT_IN_ARGUMENT || wait->timeout != TIMEOUT_NONE);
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

static uint64_t read_socket_timeout(struct trace *trace, struct call_wait *wait,
                                    const struct socket_place *place)
{
    int family = AF_UNSPEC;
    uint64_t timeout = socket_timeout(
        place, wait->timeout == TIMEOUT_SO_SNDTIMEO ? SO_SNDTIMEO : SO_RCVTIMEO, &family);

    if (family == AF_UNIX)
        wait->result = -EAGAIN;
    if (family == AF_UNSPEC && trace_first_notice(trace, NOTICE_UNKNOWN_TIMEOUT))
        notice("a socket's timeout cannot be read here (that takes pidfd_getfd, of Linux 5.6), so "
               "a wait that tracing interrupts begins it again");
    return timeout ? timeout : NEVER;
}

static uint64_t read_timeout(struct trace *trace, const struct tracee *tracee,
                             struct call_wait *wait, const struct socket_place *place)
{
    uint64_t value = tracee->call.event.args[wait->argument];

    switch (wait->timeout) {
    case TIMEOUT_MILLISECONDS:
        return (int32_t)value < 0 ? NEVER : (uint32_t)value * MILLISECOND;
    case TIMEOUT_TIMESPEC:
    case TIMEOUT_TIMESPEC64:
        return read_timespec(
            tracee, value, wait->timeout == TIMEOUT_TIMESPEC && tracee->call.event.abi == ABI_I386);
    case TIMEOUT_URING:
        return read_uring_timeout(tracee);
    case TIMEOUT_SO_RCVTIMEO:
    case TIMEOUT_SO_SNDTIMEO:
        return read_socket_timeout(trace, wait, place);
    default:
        return NEVER;
    }
}

void timeout_find_deadline(struct trace *trace, struct tracee *tracee)
{
    struct pending_call *call = &tracee->call;
    struct socket_place place;
    struct call_wait wait = wait_of(tracee, &place);
    uint64_t timeout = read_timeout(trace, tracee, &wait, &place);

    if (timeout != NEVER) {
        call->deadline = call->wait_began + timeout;
        call->timeout_result = wait.result;
    }
}

/* The C library makes the call from an ordinary function, which does not read the timeout's
 * register afterwards. */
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

/* Rewrites the timeout argument to the time that is left. That holds even if we detach before the
 * wait ends, but the register is then never restored. */
static bool shorten(const struct trace *trace, struct tracee *tracee)
{
    const struct pending_call *call = &tracee->call;
    struct call_wait wait = listed_wait(call);
    uint64_t left = MAX(call->deadline, trace->now) - trace->now;
    uint64_t timespec[] = {left / SECOND, left % SECOND};
    uint64_t address = (call->event.stack - STACK_RED_ZONE - sizeof timespec) & ~UINT64_C(15);

    if (call->event.abi != ABI_NATIVE || !wait_takes_timeout(&wait) || !is_in_c_library(tracee))
        return false;
    if (wait.timeout == TIMEOUT_MILLISECONDS)
        call_change_argument(tracee, wait.argument, (left + MILLISECOND - 1) / MILLISECOND);
    else if (tracee_memory_write(tracee->tid, address, timespec, sizeof timespec))
        call_change_argument(tracee, wait.argument, address);
    return call->changed.active;
}

void timeout_keep_deadline(struct trace *trace, struct tracee *tracee)
{
    struct pending_call *call = &tracee->call;

    /* If a handler ends a repeated sleep, the time that the kernel says is left must be right. */
    call->alarm_set = call->deadline && ((!tracee->process->attached && !call->is_repeated) ||
                                         !shorten(trace, tracee));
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
