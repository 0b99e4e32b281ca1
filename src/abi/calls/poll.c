/* Waiting for descriptors. */
#include "abi/calls/poll.h"

#include "abi/calls/signal.h"
#include "abi/calls/time.h"
#include "abi/row.h"

enum { MOST_FD_SET_BYTES = (1 << 20) / 8, EPOLL_DELETE = 2 };

const struct constant poll_events[] = {
    NAMED(0x1, POLLIN),       NAMED(0x2, POLLPRI),           NAMED(0x4, POLLOUT),
    NAMED(0x8, POLLERR),      NAMED(0x10, POLLHUP),          NAMED(0x20, POLLNVAL),
    NAMED(0x40, POLLRDNORM),  NAMED(0x80, POLLRDBAND),       NAMED(0x100, POLLWRNORM),
    NAMED(0x200, POLLWRBAND), NAMED(0x400, POLLMSG),         NAMED(0x1000, POLLREMOVE),
    NAMED(0x2000, POLLRDHUP), NAMED(0x8000, POLL_BUSY_LOOP), END("POLL???"),
};
static const struct constant epoll_events[] = {
    NAMED(0x1, EPOLLIN),
    NAMED(0x2, EPOLLPRI),
    NAMED(0x4, EPOLLOUT),
    NAMED(0x8, EPOLLERR),
    NAMED(0x10, EPOLLHUP),
    NAMED(0x20, EPOLLNVAL),
    NAMED(0x40, EPOLLRDNORM),
    NAMED(0x80, EPOLLRDBAND),
    NAMED(0x100, EPOLLWRNORM),
    NAMED(0x200, EPOLLWRBAND),
    NAMED(0x400, EPOLLMSG),
    NAMED(0x2000, EPOLLRDHUP),
    NAMED(0x10000000, EPOLLEXCLUSIVE),
    NAMED(0x20000000, EPOLLWAKEUP),
    NAMED(0x40000000, EPOLLONESHOT),
    NAMED(0x80000000, EPOLLET),
    END("EPOLL???"),
};
static const struct constant epoll_flags[] = {
    NAMED(0x80000, EPOLL_CLOEXEC),
    END("EPOLL_???"),
};
static const struct constant epoll_operations[] = {
    NAMED(1, EPOLL_CTL_ADD),
    NAMED(2, EPOLL_CTL_DEL),
    NAMED(3, EPOLL_CTL_MOD),
    END("EPOLL_CTL_???"),
};

static const struct type pollfd = {
    STRUCT(FD(fd), VALUE(events, FLAGS_OF(2, poll_events), IF_EQUAL(0, 0x80000000, 0)),
           U16(revents, HIDDEN))};
static const struct type pollfds = {.kind = TYPE_ARRAY, .target = &pollfd};
static const struct type descriptor_set = {
    .kind = TYPE_BLOB, .count = MOST_FD_SET_BYTES, .show = show_fd_set};
static const struct type sized_sigmask = {
    STRUCT(IN(sigmask, &type_sigset, LEN(1)), SIZE(sigsetsize))};
static const struct type epoll_data = {STRUCT(UINT(u32), U64(u64)), .is_union = true};
static const struct type epoll_event = {
    STRUCT(FLAGS(events, epoll_events), PADDING(4, ONLY(AARCH64)), VALUE(data, &epoll_data)),
    .alignment = 1};

#define POLL                                                        \
    VALUE(fds, POINTER(REVISED, &pollfds, LEN_INT(1))), UINT(nfds), \
        NOTE(outcome, SHOWN_BY(WORD, show_poll_outcome))
#define SET(id) VALUE(id, POINTER(REVISED, &descriptor_set, LEN_BITS(0)))
#define SELECT                                              \
    INT(nfds), SET(readfds), SET(writefds), SET(exceptfds), \
        NOTE(outcome, SHOWN_BY(WORD, show_select_outcome))
#define TIMEOUT(type) VALUE(timeout, POINTER(REVISED, type))
#define SIGMASK(size_position) IN(sigmask, &type_sigset, LEN(size_position)), SIZE(sigsetsize)
#define EPOLL_WAIT FD(epfd), OUT(events, ARRAY_OF(&epoll_event, 0), LEN_RESULT(2)), INT(maxevents)

CALL_WITH(poll, CLASS_DESC | CLASS_POLL, WAITS,
          (INTERRUPTED(RESTART_BLOCK), TIMED(MILLISECONDS, 2, 0), POLLS(POLL)), POLL, INT(timeout));
CALL_WITH(ppoll, CLASS_DESC | CLASS_POLL, WAITS,
          (INTERRUPTED(RESTARTS), TIMED(TIMESPEC, 2, 0), POLLS(POLL)), POLL,
          TIMEOUT(&type_timespec), SIGMASK(4));
CALL_WITH(ppoll_time64, CLASS_DESC | CLASS_POLL, WAITS,
          (INTERRUPTED(RESTARTS), TIMED(TIMESPEC64, 2, 0), POLLS(POLL)), POLL,
          TIMEOUT(&type_timespec64), SIGMASK(4));

CALL_WITH(select, CLASS_DESC | CLASS_POLL, WAITS,
          (INTERRUPTED(RESTARTS), TIMED(TIMEVAL, 4, 0), POLLS(SELECT)),
          ARGUMENT_BLOCK(5, ONLY(I386)), SELECT, TIMEOUT(&type_timeval));
CALL_WITH(_newselect, CLASS_DESC | CLASS_POLL, WAITS,
          (INTERRUPTED(RESTARTS), TIMED(TIMEVAL, 4, 0), POLLS(SELECT)), SELECT,
          TIMEOUT(&type_timeval));
CALL_WITH(pselect6, CLASS_DESC | CLASS_POLL, WAITS,
          (INTERRUPTED(RESTARTS), TIMED(TIMESPEC, 4, 0), POLLS(SELECT)), SELECT,
          TIMEOUT(&type_timespec), IN(sigmask, &sized_sigmask));
CALL_WITH(pselect6_time64, CLASS_DESC | CLASS_POLL, WAITS,
          (INTERRUPTED(RESTARTS), TIMED(TIMESPEC64, 4, 0), POLLS(SELECT)), SELECT,
          TIMEOUT(&type_timespec64), IN(sigmask, &sized_sigmask));

CALL(epoll_create, CLASS_DESC, RETURNS_FD, INT(size));
CALL(epoll_create1, CLASS_DESC, RETURNS_FD, FLAGS(flags, epoll_flags));
CALL(epoll_ctl, CLASS_DESC, 0, FD(epfd), ENUM(op, epoll_operations), FD(fd),
     ADDRESS(event, IF_EQUAL(1, UINT32_MAX, EPOLL_DELETE)),
     VALUE(event, POINTER(IN, &epoll_event), AT(3), IF_DIFFERENT(1, UINT32_MAX, EPOLL_DELETE)));
CALL_WITH(epoll_wait, CLASS_DESC | CLASS_POLL, WAITS,
          (INTERRUPTED(FAILS), TIMED(MILLISECONDS, 3, 0), POLLS(EPOLL)), EPOLL_WAIT, INT(timeout));
CALL_WITH(epoll_pwait, CLASS_DESC | CLASS_POLL, WAITS,
          (INTERRUPTED(FAILS), TIMED(MILLISECONDS, 3, 0), POLLS(EPOLL)), EPOLL_WAIT, INT(timeout),
          SIGMASK(5));
CALL_WITH(epoll_pwait2, CLASS_DESC | CLASS_POLL, WAITS,
          (INTERRUPTED(FAILS), TIMED(TIMESPEC64, 3, 0), POLLS(EPOLL)), EPOLL_WAIT,
          IN(timeout, &type_timespec64), SIGMASK(5));
