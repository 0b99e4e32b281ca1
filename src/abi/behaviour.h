/* The parts of a row that say how a call waits, what an interruption does to it, and how it moves
 * data. The tracer, the snapshot and the model all go by these, and keep no lists of their own. */
#ifndef ABI_BEHAVIOUR_H
#define ABI_BEHAVIOUR_H

#include "abi/call_id.h"

#include <stdbool.h>
#include <stdint.h>

/* What the kernel does with a sleeping call after a ptrace-stop or an ignored signal. */
enum interruption {
    INTERRUPTION_UNSTATED, /* it does not sleep, or that depends on the file */
    INTERRUPTION_RESTARTS, /* it makes the call again, and no time is lost */
    /* It goes on as restart_syscall, unless its timeout is a null pointer. A seccomp filter may
     * kill for that call, which the program never makes untraced. */
    INTERRUPTION_RESTART_BLOCK,
    /* It fails with EINTR and forgets the time that was left. A call on a descriptor does so only
     * on a socket that has a timeout. */
    INTERRUPTION_FAILS,
};

enum timeout_form {
    TIMEOUT_NONE,
    TIMEOUT_MILLISECONDS,
    TIMEOUT_TIMEVAL, /* these two are of the ABI's own width */
    TIMEOUT_TIMESPEC,
    TIMEOUT_TIMESPEC64,
    TIMEOUT_URING, /* in a struct io_uring_getevents_arg */
    TIMEOUT_SO_RCVTIMEO,
    TIMEOUT_SO_SNDTIMEO,
};

struct call_wait {
    enum interruption interruption;
    enum timeout_form timeout;
    unsigned argument; /* the timeout, or the socket that has it */
    int result;        /* when the time has run out */
};

enum polling_family {
    POLLING_POLL,
    POLLING_SELECT,
    POLLING_EPOLL,
    POLLING_ITIMER,
    POLLING_FUTEX,
    POLLING_NANOSLEEP,
    POLLING_SIGNAL,
    POLLING_FAMILIES
};

enum data_layout {
    DATA_NONE,
    DATA_BUFFER,
    DATA_IOVECS,
    DATA_MESSAGE, /* a struct msghdr */
    DATA_BATCH,   /* an array of struct mmsghdr */
    DATA_QUEUED,  /* a whole message of a POSIX queue */
    DATA_FILE,    /* it stays in the kernel */
    DATA_RING,
};

enum { NO_ARGUMENT = -1 };

/* The numbers are positions of arguments, or NO_ARGUMENT. */
struct call_data {
    enum data_layout layout;
    int from; /* descriptors */
    int to;
    int size;         /* in bytes, iovecs or messages; the pointer to them comes before it */
    int socket_flags; /* MSG_* */
    bool has_address; /* the peer's, in the last two arguments */
    bool keeps_source;
    /* Whether a stop can make it return short, and the call that then moves a stretch of the rest.
     */
    bool can_be_finished;
    enum call_id finisher;
};

/* Whether an argument holds the timeout, or points straight at it. */
static inline bool wait_takes_timeout(const struct call_wait *wait)
{
    return wait->timeout >= TIMEOUT_MILLISECONDS && wait->timeout <= TIMEOUT_TIMESPEC64;
}

static inline bool wait_is_on_socket(const struct call_wait *wait)
{
    return wait->timeout == TIMEOUT_SO_RCVTIMEO || wait->timeout == TIMEOUT_SO_SNDTIMEO;
}

#endif
