#include "tracer/hooks/handlers.h"

#include "os/ptrace/tracee_memory.h"

enum { DEEPEST_HANDLER = 64 << 10 };

void handlers_note_signal(struct hooks_thread *thread, uint64_t stack)
{
    thread->signals++;
    memmove(thread->signal_stacks + 1, thread->signal_stacks, (MOST_NESTED - 1) * sizeof stack);
    thread->signal_stacks[0] = stack;
}

void handlers_note_return(struct hooks_thread *thread)
{
    thread->signals -= thread->signals > 0;
    memmove(thread->signal_stacks, thread->signal_stacks + 1, (MOST_NESTED - 1) * sizeof(uint64_t));
    thread->signal_stacks[MOST_NESTED - 1] = 0;
}

static void scan(const struct hooks_thread *thread, uint64_t stack, struct signal_frames *frames)
{
    static uint8_t copy[DEEPEST_HANDLER];
    struct signal_frame frame;
    bool denied;
    const struct tracee *tracee = thread->tracee;
    size_t size = (tracee->process->pages_itself ? tracee_memory_read_present : tracee_memory_read)(
        tracee->tid, stack, copy, sizeof copy, &denied);

    for (size_t offset = 0; hook_next_signal_frame(copy, size, stack, &offset, &frame);)
        vector_add(frames, frame);
}

/* The signal frame of a handler that has used much stack is just below the stack pointer at
 * delivery. */
static void find_frames(const struct hooks_thread *thread, uint64_t stack,
                        struct signal_frames *frames)
{
    scan(thread, stack, frames);
    for (size_t i = 0; i < MOST_NESTED; i++)
        if (thread->signal_stacks[i] > stack + DEEPEST_HANDLER)
            scan(thread, thread->signal_stacks[i] - DEEPEST_HANDLER, frames);
}

/* A frame outlives its handler, and a handler may be left by a jump or by a fork that never comes
 * back, as in PostgreSQL. A handler that is still running blocks a signal that its frame would
 * unblock. */
static bool is_live(const struct hooks_thread *thread, const struct signal_frame *frame)
{
    pid_t tid = thread->tracee->tid;
    struct procfs_status status;
    uint64_t mask;

    for (size_t i = 0; i < MOST_NESTED; i++)
        if (frame->stack == thread->signal_stacks[i])
            return true;
    return ptrace_read_mask(tid, &mask) && mask & ~frame->mask && procfs_status(tid, &status) &&
           mask & ~frame->mask & status.caught;
}

bool handlers_are_running(struct hooks_thread *thread, uint64_t stack)
{
    SCOPED struct signal_frames frames = {0};

    if (!thread->signals)
        return false;
    find_frames(thread, stack, &frames);
    for (size_t i = 0; i < frames.count; i++)
        if (is_live(thread, frames.items + i))
            return true;
    thread->signals = 0;
    memset(thread->signal_stacks, 0, sizeof thread->signal_stacks);
    return false;
}

void handlers_add_returns(const struct hooks_thread *thread, uint64_t stack,
                          struct u64_vector *addresses)
{
    SCOPED struct signal_frames frames = {0};

    if (thread->signals)
        find_frames(thread, stack, &frames);
    for (size_t i = 0; i < frames.count; i++)
        vector_add(addresses, frames.items[i].instruction);
}
