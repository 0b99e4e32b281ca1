/* What can be learnt of a sleeping thread only before attaching wakes it. */
#ifndef OS_PROC_SLEEPER_H
#define OS_PROC_SLEEPER_H

#include "sctrace/event.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum sleep_kind { SLEEP_UNKNOWN, SLEEP_POLL, SLEEP_FUTEX };

struct sleeper {
    enum sleep_kind kind;    /* names a wait whose number has been replaced by restart_syscall's */
    uint64_t since;          /* on the monotonic clock, and never too early; 0 if unknown */
    uint64_t sleeps_at_call; /* 0 if it was in none */
    uint64_t sleeps;         /* how often it had gone to sleep by then */
};

/* The call that the thread sleeps in. Its ABI is taken to be that of the program. */
bool sleeper_read_call(pid_t tid, struct event_call *call);
/* Its number alone, or -1. */
int32_t sleeper_call_number(pid_t tid);
enum sleep_kind sleeper_kind(pid_t tid);
/* Sets `since` and `sleeps`, if the scheduler shows them. */
void sleeper_date(pid_t tid, struct sleeper *sleeper);
/* At the thread's first stop: whether it comes straight from the sleep that was dated. */
bool sleeper_slept_through(pid_t tid, const struct sleeper *sleeper);

/* Reads the call that the thread sleeps in, if any, just before we interrupt it. */
void sleeper_note_call(pid_t tid, struct sleeper *sleeper, struct event_call *call);
/* At the stop that follows: whether it was in a call then, and has not slept in another since. */
bool sleeper_kept_call(pid_t tid, const struct sleeper *sleeper);
/* The descriptor of its epoll instance, or -1 unless it has exactly one. */
int sleeper_sole_epoll(pid_t tid);

#endif
