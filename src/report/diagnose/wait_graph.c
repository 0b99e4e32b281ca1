#include "report/diagnose/wait_graph.h"

static struct waiting_thread *find(struct waiting_thread *threads, int32_t tid)
{
    struct waiting_thread *thread;

    HASH_FIND(hh, threads, &tid, sizeof tid, thread);
    return thread;
}

/* A thread that is not in the snapshot may yet end the wait. */
static bool may_be_helped(struct waiting_thread *threads, const struct waiting_thread *thread)
{
    size_t count;
    const struct wait_party *parties = waiting_parties(thread, &count);

    for (size_t i = 0; i < count; i++) {
        const struct waiting_thread *party = find(threads, parties[i].tid);

        if (!party || !party->hopeless)
            return true;
    }
    if (thread->wait.head.flags & WAIT_OPEN_TO_SIBLINGS)
        for (const struct waiting_thread *other = threads; other; other = other->hh.next)
            if (other->pid == thread->pid && !other->hopeless)
                return true;
    return false;
}

static void find_hopeless(struct waiting_thread *threads)
{
    for (struct waiting_thread *thread = threads; thread; thread = thread->hh.next) {
        uint16_t flags = thread->wait.head.flags;

        thread->cycle = thread->visit = 0;
        thread->hopeless = flags & WAIT_STEADY && !(flags & (WAIT_TIMED | WAIT_HAS_OTHER_ENDS)) &&
                           (thread->parties.count || flags & WAIT_OWNER_GONE);
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (struct waiting_thread *thread = threads; thread; thread = thread->hh.next) {
            if (thread->hopeless && may_be_helped(threads, thread)) {
                thread->hopeless = false;
                changed = true;
            }
        }
    }
}

/* Gives that visit to all for whom it waits, directly or not. It gets it only through a cycle. */
static void visit_from(struct waiting_thread *threads, const struct waiting_thread *start,
                       unsigned visit)
{
    SCOPED VECTOR(struct wait_party) queue = {0};

    vector_add_all(&queue, start->parties.items, start->parties.count);
    for (size_t at = 0; at < queue.count; at++) {
        struct waiting_thread *thread = find(threads, queue.items[at].tid);

        if (thread && thread->visit != visit) {
            thread->visit = visit;
            vector_add_all(&queue, thread->parties.items, thread->parties.count);
        }
    }
}

unsigned wait_graph_solve(struct waiting_thread *threads)
{
    unsigned cycles = 0;
    unsigned visits = 0;

    find_hopeless(threads);
    for (struct waiting_thread *thread = threads; thread; thread = thread->hh.next) {
        if (!thread->hopeless)
            continue;
        visit_from(threads, thread, ++visits);
        if (thread->visit != visits)
            continue;
        for (const struct waiting_thread *other = threads; other && !thread->cycle;
             other = other->hh.next)
            if (other->visit == visits)
                thread->cycle = other->cycle;
        if (!thread->cycle)
            thread->cycle = ++cycles;
    }
    return cycles;
}
