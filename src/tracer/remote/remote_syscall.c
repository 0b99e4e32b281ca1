#include "tracer/remote/remote_syscall.h"

#include "base/clock.h"
#include "event/event.h"
#include "os/ptrace/slack.h"
#include "os/ptrace/tracee_memory.h"
#include "tracer/core/restart.h"
#include "tracer/core/snippet_slot.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

struct remote {
    struct tracee *tracee;
    struct registers own; /* off the entry of a call, if it was at one */
    uint64_t mask;
    uint64_t snippet;
    int signal; /* passed at the next resumption; being blocked, it is queued again */
    int fd;     /* or -1 */
    bool at_entry;
    bool has_called;
    bool owes_trap;
    bool is_gone;
};

const struct sample_call remote_own_calls[REMOTE_OWN_CALLS] = {
    {SYS_close, {UINT32_MAX}},
    {SYS_rt_sigprocmask, {SIG_SETMASK, 0, 0, sizeof(uint64_t)}},
};

static const struct sample_call *const idle_call = &remote_own_calls[1];

/* The kernel aborts a restartable sequence when a thread that has been stopped returns into it.
 * This thread returns to the snippet instead, so we move it to the abort handler ourselves. */
static void abort_restartable_sequence(pid_t tid, struct registers *own)
{
    struct {
        uint64_t version_and_flags, start, size, abort;
    } section;
    uint64_t area = ptrace_rseq_area(tid);
    uint64_t address;
    bool denied;

    if (area &&
        tracee_memory_read(tid, area + sizeof(uint64_t), &address, sizeof address, &denied) ==
            sizeof address &&
        address &&
        tracee_memory_read(tid, address, &section, sizeof section, &denied) == sizeof section &&
        registers_instruction(own) - section.start < section.size)
        registers_set_instruction(own, section.abort);
}

static bool save_thread(struct remote *remote)
{
    const struct tracee *tracee = remote->tracee;
    enum stop_kind kind = tracee->reader.kind;
    bool at_call = kind == STOP_CALL || kind == STOP_FILTER;
    struct event_call call = {.abi = ABI_NATIVE};

    if (kind == STOP_BIRTH || kind == STOP_EXEC || !registers_get(tracee->tid, &remote->own) ||
        !snippet_suits(tracee->tid, &remote->own, at_call) ||
        !ptrace_read_mask(tracee->tid, &remote->mask))
        return false;
    remote->at_entry = tracee->reader.inside;
    /* The kernel acts on a restart code only on its way through signal delivery. */
    remote->owes_trap =
        !at_call || tracee->is_interrupted ||
        (registers_read_call(&remote->own, &call) && result_is_restart(call.result));
    if (remote->at_entry)
        registers_rewind_call(&remote->own);
    else if (!at_call)
        abort_restartable_sequence(tracee->tid, &remote->own);
    return true;
}

struct remote *remote_begin(struct tracee *tracee, int signal)
{
    struct remote remote = {.tracee = tracee, .signal = signal, .fd = -1};

    if (!save_thread(&remote) ||
        !(remote.snippet = snippet_slot_find(tracee, &remote.own, remote.mask)))
        return NULL;
    struct snippet snippet = {
        .name = SNIPPET_NAME, .kind = SNIPPET_REMOTE, .owner = tracee->tid, .mask = remote.mask};

    snippet_encode_remote(&snippet, remote.snippet, &remote.own);
    if (!tracee_memory_write(tracee->tid, remote.snippet, &snippet, sizeof snippet))
        return NULL;
    return memcpy(memory_zeroed(1, sizeof remote), &remote, sizeof remote);
}

/* Returns 0 at the call's exit. */
static int run_to_exit(struct remote *remote)
{
    struct tracee *tracee = remote->tracee;
    struct stop stop;

    do {
        ptrace_resume(tracee->tid, true, remote->signal);
        if (!ptrace_await_stop(tracee->tid, NEVER, &stop) || stop.kind == STOP_EXEC) {
            remote->is_gone = true;
            return -ESRCH;
        }
        call_reader_note(&tracee->reader, stop.kind);
        remote->owes_trap |= stop.kind == STOP_TRAP || stop.kind == STOP_GROUP;
        remote->signal = stop.kind == STOP_SIGNAL && stop.status == SIGSTOP ? SIGSTOP : 0;
        /* Every other signal is blocked, so the kernel forced this one because of our call, as with
         * a seccomp filter's SIGSYS. */
        if (stop.kind == STOP_SIGNAL && !remote->signal)
            return -EPERM;
    } while (!tracee->reader.at_exit);
    return 0;
}

static int64_t make_call(struct remote *remote, int32_t number, const uint64_t *args, bool opens)
{
    pid_t tid = remote->tracee->tid;
    struct snippet_call call = {number, args, remote->fd, opens, remote->at_entry};
    struct registers registers = remote->own;
    struct event_call seen = {.abi = ABI_NATIVE};

    snippet_prepare_call(&registers, remote->snippet, &call);
    if (remote->is_gone || !registers_set(tid, &registers))
        return -ESRCH;
    /* Block signals only once the registers point at the snippet, which restores the mask if we are
     * killed. */
    if (!remote->has_called)
        ptrace_write_mask(tid, UINT64_MAX);
    remote->has_called = true;
    remote->at_entry = false;
    int failure = run_to_exit(remote);

    if (failure)
        return failure;
    if (!registers_get(tid, &registers))
        return -ESRCH;
    registers_read_call(&registers, &seen);
    return seen.result;
}

int64_t remote_call(struct remote *remote, int32_t number, const uint64_t args[CALL_MAX_ARGS])
{
    return make_call(remote, number, args, false);
}

int64_t remote_open(struct remote *remote, int32_t number, const uint64_t args[CALL_MAX_ARGS])
{
    if (remote->fd >= 0)
        return -EMFILE;
    int64_t result = make_call(remote, number, args, true);

    remote->fd = result >= 0 ? (int)result : -1;
    return result;
}

uint64_t remote_name(const struct remote *remote)
{
    return remote->snippet + offsetof(struct snippet, name);
}

void remote_end(struct remote *remote)
{
    struct tracee *tracee = remote->tracee;
    int fd = remote->fd;

    remote->fd = -1;
    if (fd >= 0)
        remote_call(remote, SYS_close, (uint64_t[CALL_MAX_ARGS]){(uint64_t)fd});
    else if (!remote->has_called)
        remote_call(remote, idle_call->number, idle_call->args);
    /* After an exec by another thread, the id is no longer this one's. */
    if (!remote->is_gone) {
        /* The mask, the registers, then the snippet: if we are killed between any two, the thread
         * either finishes in the snippet or no longer needs it. */
        ptrace_write_mask(tracee->tid, remote->mask);
        if (registers_set(tracee->tid, &remote->own))
            slack_wipe(tracee->tid, remote->snippet);
        /* Any ptrace-stop consumes a pending PTRACE_INTERRUPT, so ask again. The trap also brings
         * back a job-control stop that we have passed over. */
        if (remote->owes_trap)
            tracee_interrupt(tracee);
    }
    free(remote);
}
