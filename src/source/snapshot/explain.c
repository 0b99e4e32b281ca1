#include "source/snapshot/thread_set.h"

#include "os/proc/procfs.h"
#include "os/ptrace/tracee_memory.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/wait.h>

bool thread_set_has_party(const struct seen_thread *thread, pid_t pid)
{
    FOR_EACH (party, &thread->parties) {
        if (party->pid == pid)
            return true;
    }
    return false;
}

void thread_set_add_thread(struct seen_thread *thread, pid_t tid, pid_t pid)
{
    struct wait_party party = {.tid = tid, .pid = pid};

    procfs_name(tid, party.name);
    vector_add(&thread->parties, party);
}

void thread_set_add_process(struct seen_thread *thread, pid_t pid)
{
    if (thread_set_has_party(thread, pid))
        return;
    struct id_list threads = procfs_threads(pid);

    for (size_t i = 0; i < threads.count; i++)
        thread_set_add_thread(thread, threads.ids[i], pid);
    free(threads.ids);
}

bool thread_set_copy(const struct seen_thread *thread, uint64_t address, void *out, size_t size)
{
    bool denied;

    return tracee_memory_read_present(thread->tid, address, out, size, &denied) == size;
}

/* An id of 0 or less stands for any child. */
static void wait_for_children(const struct thread_set *set, struct seen_thread *thread,
                              pid_t own_id)
{
    thread->wait.kind = WAIT_CHILD;
    FOR_EACH (other, &set->threads) {
        if (other->parent == thread->pid && other->tid == other->pid &&
            (own_id <= 0 || other->own_tid == own_id))
            thread_set_add_process(thread, other->pid);
    }
}

void thread_set_explain(struct thread_set *set, struct seen_thread *thread)
{
    const struct call_row *row = call_of_event(&thread->call);
    const uint64_t *args = thread->call.args;

    switch (row ? row->id : CALL_COUNT) {
    case CALL_COUNT:
        break;
    case CALL_futex:
    case CALL_futex_time64:
        thread_set_explain_futex(set, thread);
        break;
    case CALL_wait4:
    case CALL_waitpid:
        wait_for_children(set, thread, (pid_t)args[0]);
        break;
    case CALL_waitid:
        wait_for_children(set, thread, (int)args[0] == P_PID ? (pid_t)args[1] : 0);
        break;
    case CALL_vfork:
        wait_for_children(set, thread, 0);
        break;
    default:
        if (row->polls && row->classes & CLASS_DESC)
            thread_set_explain_poll(set, thread, row);
        else
            thread_set_explain_file(set, thread, row);
    }
}
