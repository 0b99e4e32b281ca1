/* Whether a call put its thread to sleep, what woke it, and how long it had asked to sleep. */
#ifndef MODEL_WAITING_H
#define MODEL_WAITING_H

#include "abi/call.h"
#include "event/evidence.h"

enum waker {
    WAKER_NONE,    /* it did not sleep, or did not wake */
    WAKER_TIMEOUT, /* its own time ran out */
    WAKER_TIMER,   /* an interval timer or a timerfd */
    WAKER_EVENT,   /* what it waited for */
    WAKER_SIGNAL,
};

enum time_limit { LIMIT_UNKNOWN, LIMIT_RELATIVE, LIMIT_ABSOLUTE };

struct waiting {
    enum waker waker;
    enum time_limit limit; /* only of a wait whose time ran out */
    uint64_t limit_ns;     /* a deadline is on a clock of the program's choosing */
    bool instant;          /* its time had run out before it began, so it did not sleep */
};

/* Null for WAKER_NONE. */
const char *waker_name(enum waker waker);

/* Needs WANT_ARGUMENTS, WANT_TRAFFIC and WANT_FILE_KINDS. */
struct waiting waiting_of(const struct event_call *call, const struct call_row *row,
                          struct evidence *evidence);

#endif
