/* The ptrace requests, and what kind of stop a wait reported. Any request can fail because the
 * tracee has just been killed; its exit is then the next thing reported. */
#ifndef OS_PTRACE_PTRACE_H
#define OS_PTRACE_PTRACE_H

#include "sctrace/event.h"

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

enum stop_kind {
    STOP_CALL,   /* syscall-enter-stop or syscall-exit-stop */
    STOP_FILTER, /* PTRACE_EVENT_SECCOMP, at the entry of a call */
    STOP_SIGNAL, /* signal-delivery-stop */
    STOP_GROUP,  /* group-stop */
    STOP_TRAP,   /* PTRACE_EVENT_STOP: after PTRACE_INTERRUPT, a birth or SIGCONT */
    STOP_BIRTH,  /* PTRACE_EVENT_FORK, VFORK or CLONE, in the parent */
    STOP_EXEC,
    STOP_ENDED, /* it is a zombie until ptrace_reap */
};

struct stop {
    pid_t tid;
    enum stop_kind kind;
    int status; /* the signal, or for STOP_ENDED a status as from wait */
    uint64_t time;
};

struct stop_call {
    bool is_exit;
    uint32_t filter_data; /* for STOP_FILTER */
};

enum seize_flag {
    SEIZE_CHILDREN = 1 << 0, /* threads are always followed */
    SEIZE_FILTERED = 1 << 1, /* PTRACE_O_TRACESECCOMP and PTRACE_O_EXITKILL */
    SEIZE_DOOMED = 1 << 2,   /* PTRACE_O_EXITKILL alone */
};

struct stop ptrace_classify(const siginfo_t *report);

/* Does not disturb the task. Sets errno on failure. */
bool ptrace_seize(pid_t tid, unsigned flags);
void ptrace_set_options(pid_t tid, unsigned flags);
void ptrace_interrupt(pid_t tid);
void ptrace_resume(pid_t tid, bool stop_at_calls, int signal);
/* Leaves the tracee in its group-stop, and has it report the SIGCONT that ends that. */
void ptrace_listen(pid_t tid);
void ptrace_detach(pid_t tid, int signal);
void ptrace_reap(pid_t tid);
/* Consumes the report of a stop that was only peeked at with WNOWAIT. A stop that is not resumed at
 * once needs this, or waitid reports it again. */
void ptrace_acknowledge(pid_t tid);
/* Whether the task has stopped or ended. This uses WNOWAIT, so the main loop still gets the
 * report. */
bool ptrace_peek_stop(pid_t tid, struct stop *stop);
/* Waits, outside the main loop, for a task that should stop at once. Returns false if it has been
 * killed instead, or at the deadline. */
bool ptrace_await_stop(pid_t tid, uint64_t deadline, struct stop *stop);

/* Sets the call's ABI and addresses in any stop; its number and arguments at entry; its result at
 * exit. Sets errno on failure. Needs Linux 5.3: os/ptrace/call_reader.h does not. */
bool ptrace_read_call(pid_t tid, struct event_call *call, struct stop_call *stop);
/* Where a stopped task is; 0 on failure. */
uint64_t ptrace_instruction(pid_t tid);
/* The new task of STOP_BIRTH, or the former id of STOP_EXEC; 0 on failure. */
pid_t ptrace_related_task(pid_t tid);
/* What the filter of STOP_FILTER returned with its verdict. */
uint32_t ptrace_filter_data(pid_t tid);
bool ptrace_read_signal(pid_t tid, uint8_t info[EVENT_SIGINFO_SIZE]);
void ptrace_write_signal(pid_t tid, const siginfo_t *info);
/* Given the siginfo of a stop. */
bool ptrace_is_birth(const siginfo_t *info);
/* Whether the signal has been sent to this very thread, and has not been taken yet. */
bool ptrace_is_queued(pid_t tid, int signal);
/* The signals that are queued for the thread or its process, and that the thread does not block. */
uint64_t ptrace_waking_signals(pid_t tid);
/* At the exit of a call: whether a seccomp filter has answered it with SIGSYS. */
bool ptrace_call_was_trapped(pid_t tid);
/* Its struct rseq; 0 if it has none, or before Linux 5.13. */
uint64_t ptrace_rseq_area(pid_t tid);
/* Syscall User Dispatch; both functions need Linux 6.4. A selector's address of 0 means off. Calls
 * that end at the `exempt` address always pass. */
bool ptrace_read_dispatch(pid_t tid, uint64_t *selector);
bool ptrace_set_dispatch(pid_t tid, uint64_t selector, uint64_t exempt);
/* The thread's signal mask. */
bool ptrace_read_mask(pid_t tid, uint64_t *mask);
void ptrace_write_mask(pid_t tid, uint64_t mask);

#endif
