#include "tracer/core/locks.h"

#include "model/locking.h"
#include "tracer/core/code.h"

static uint64_t count_sleeps(const struct tracee *tracee)
{
    struct procfs_status status;

    return procfs_status(tracee->tid, &status) ? status.sleeps : 0;
}

void locks_enter_call(struct trace *trace, struct tracee *tracee, struct evidence *evidence)
{
    struct pending_call *call = &tracee->call;

    if (call->recorded || !trace_reports_on(trace, tracee))
        return;
    struct locking locking = locking_of(&call->event, call->row, evidence, NULL);

    if (locking.action != LOCK_AWAITED)
        return;
    if (locking.kind == LOCK_FILE) {
        call->awaits_file_lock = true;
        call->sleeps_at_entry = count_sleeps(tracee);
        return;
    }
    struct chunk_lock chunk = {.head = {sizeof chunk, CHUNK_LOCK, PHASE_ENTRY, 0},
                               .frame = code_frame_of_data(trace, tracee, locking.word)};

    buffer_add(&call->chunks, &chunk, sizeof chunk);
}

/* Elapsed time cannot tell a wait from a busy machine, so count voluntary context switches. The
 * syscall-exit-stop accounts for one. */
void locks_leave_call(struct tracee *tracee)
{
    struct pending_call *call = &tracee->call;
    struct chunk_lock chunk = {.head = {sizeof chunk, CHUNK_LOCK, PHASE_EXIT, LOCK_SLEPT}};

    if (count_sleeps(tracee) > call->sleeps_at_entry + 1)
        buffer_add(&call->chunks, &chunk, sizeof chunk);
}
