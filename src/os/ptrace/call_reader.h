/* Reads the call that a tracee has stopped at. Since Linux 5.3 the kernel describes it. Before, or
 * where a policy refuses that request, it comes from the registers, and only the order of a task's
 * stops tells an entry from an exit. Both ways give the same answer. */
#ifndef OS_PTRACE_CALL_READER_H
#define OS_PTRACE_CALL_READER_H

#include "arch/registers.h"
#include "os/ptrace/ptrace.h"

/* One for each task, which starts zeroed. */
struct call_reader {
    enum stop_kind kind; /* of its latest stop */
    bool uses_registers;
    bool inside;  /* its next STOP_CALL is an exit */
    bool at_exit; /* of its latest stop */
    enum abi abi; /* at its latest entry */
};

/* Call this exactly once for each ptrace-stop of the task: entries and exits are told apart by
 * counting. */
static inline void call_reader_note(struct call_reader *reader, enum stop_kind kind)
{
    reader->kind = kind;
    reader->at_exit = kind == STOP_CALL && reader->inside;
    reader->inside = kind == STOP_CALL
                         ? !reader->inside
                         : kind == STOP_FILTER || kind == STOP_BIRTH || kind == STOP_EXEC;
}

/* At STOP_CALL or STOP_FILTER, with the same results as ptrace_read_call. */
bool call_reader_read(struct call_reader *reader, pid_t tid, bool by_filter,
                      struct event_call *call, struct stop_call *stop);

/* At a signal or a trap: the call that the task is on its way out of, as registers_recall_call. */
bool call_reader_recall(pid_t tid, struct event_call *call);

#endif
