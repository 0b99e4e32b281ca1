#include "report/diagnose/wait_words.h"

#include "base/array.h"

#include <inttypes.h>

enum { NAMED_PARTIES = 3 };

static const struct phrase {
    const char *kind;
    const char *wait;
    const char *before_parties; /* null if it has none */
    const char *nobody;
    bool has_address;
    bool of_threads; /* otherwise of whole processes */
} phrases[WAIT_COUNT] = {
    [WAIT_OTHER] = {"other", "waits in this call", NULL, "", false, false},
    [WAIT_FUTEX] = {"futex", "waits on the futex", NULL,
                    ": a condition, a semaphore or another lock with no owner", true, false},
    [WAIT_MUTEX] = {"mutex", "waits for the mutex", ", held by", ", whose owner cannot be seen",
                    true, true},
    [WAIT_RWLOCK] = {"rwlock", "waits for the read-write lock", ", held for writing by", "", true,
                     true},
    [WAIT_JOIN] = {"join", "waits to join", "", "", false, true},
    [WAIT_CHILD] = {"child", "waits for a child to end", ":", "", false, false},
    [WAIT_PIPE_WRITER] = {"pipe_read", "waits to read an empty pipe",
                          ", whose writing end is held by", ", whose writer cannot be seen", false,
                          false},
    [WAIT_PIPE_READER] = {"pipe_write", "waits to write to a full pipe",
                          ", whose reading end is held by", ", whose reader cannot be seen", false,
                          false},
    [WAIT_FILE_LOCK] = {"file_lock", "waits for a file lock", ", held by",
                        ", whose holder cannot be seen", false, false},
    [WAIT_SOCKET_WRITER] = {"socket_read", "waits for data on a socket", ", whose peer is",
                            ", whose peer is remote or cannot be seen", false, false},
    [WAIT_SOCKET_READER] = {"socket_write", "waits to send on a socket", ", whose peer is",
                            ", whose peer is remote or cannot be seen", false, false},
    [WAIT_ACCEPT] = {"accept", "waits for a listener that has not accepted its connection", ":", "",
                     false, false},
    [WAIT_DESCRIPTORS] = {"poll", "waits for any of its descriptors", ", which lead to", "", false,
                          false},
};

static const struct phrase *phrase_of(const struct waiting_thread *thread)
{
    return &phrases[thread->wait.kind < WAIT_COUNT ? thread->wait.kind : WAIT_OTHER];
}

void wait_words_add_thread(struct buffer *out, int32_t tid, int32_t pid, const char *name)
{
    buffer_add_format(out, "%s %d (%.*s)", tid == pid ? "process" : "thread", tid,
                      EVENT_NAME_SIZE - 1, name);
}

static void add_parties(struct buffer *out, const struct waiting_thread *thread, bool of_threads)
{
    size_t count;
    const struct wait_party *parties = waiting_parties(thread, &count);
    size_t named = 0;

    for (const struct wait_party *party = parties; party < parties + count; party++) {
        if ((!of_threads && party > parties && party[-1].pid == party->pid) ||
            ++named > NAMED_PARTIES)
            continue;
        buffer_add_text(out, named > 1 ? " and " : " ");
        if (of_threads ? party->tid == thread->tid : party->pid == thread->pid)
            buffer_add_text(out, of_threads ? "itself" : "its own process");
        else
            wait_words_add_thread(out, of_threads ? party->tid : party->pid,
                                  of_threads ? 0 : party->pid, party->name);
    }
    if (named > NAMED_PARTIES)
        buffer_add_format(out, " and %zu more", named - NAMED_PARTIES);
}

static const char *state_words(const struct waiting_thread *thread)
{
    switch (thread->wait.state) {
    case 'R':
        return "is running";
    case 'T':
        return "is stopped by a signal, until SIGCONT";
    case 't':
        return "is stopped by a tracer";
    case 'Z':
    case 'X':
        return "has exited, and has not been reaped";
    default:
        return "is asleep, in no call that can be seen";
    }
}

void wait_words_add_wait(struct buffer *out, const struct waiting_thread *thread)
{
    const struct phrase *phrase = phrase_of(thread);
    uint16_t flags = thread->wait.head.flags;

    if (thread->lock && thread->lock->flags & FRAME_GIL) {
        buffer_add_text(out, "waits for the GIL");
        return;
    }
    if (thread->call.size && !(flags & WAIT_STEADY) && phrase == &phrases[WAIT_OTHER]) {
        buffer_add_text(out, "is not stuck: it moved on after it was seen in this call");
        return;
    }
    buffer_add_text(out, thread->call.size ? phrase->wait : state_words(thread));
    if (phrase->has_address && thread->lock && *thread->lock->symbol) {
        buffer_add_format(out, " %s", thread->lock->symbol);
        if (thread->lock->symbol_offset)
            buffer_add_format(out, "+%#" PRIx64, thread->lock->symbol_offset);
    }
    if (phrase->has_address)
        buffer_add_format(out, " at %#" PRIx64, thread->wait.object);
    if (flags & WAIT_OWNER_GONE) {
        buffer_add_text(out,
                        ", whose owner ended, or was left behind by fork, without unlocking it");
    } else if (thread->parties.count && phrase->before_parties) {
        buffer_add_text(out, flags & WAIT_HAS_UNKNOWN_ENDS ? ", some of which lead to"
                                                           : phrase->before_parties);
        add_parties(out, thread, phrase->of_threads);
    } else {
        buffer_add_text(out, phrase->nobody);
    }
    if (flags & WAIT_TIMED)
        buffer_add_text(out, "; the wait has a timeout");
    if (thread->wait.state == 'D')
        buffer_add_text(out, "; no signal can interrupt it");
    if (thread->call.size && !(flags & WAIT_STEADY))
        buffer_add_text(out, "; but it woke during the snapshot, so it is not stuck there");
}

const char *wait_words_kind(const struct waiting_thread *thread)
{
    return thread->call.size ? phrase_of(thread)->kind : "none";
}
