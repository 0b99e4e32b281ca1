/* Waits in poll, select and epoll: for whoever is at the other end of any of the descriptors. */
#include "source/snapshot/thread_set.h"

#include "base/array.h"
#include "os/proc/procfs.h"

#include <limits.h>
#include <poll.h>

enum { MOST_READ = 1 << 16, MOST_FOLLOWED = 4096, MOST_SHOWN = 16 };

static void add(struct seen_thread *thread, int fd, unsigned events)
{
    if (fd >= 0)
        vector_add(
            &thread->polled,
            (struct polled_file){.fd = fd, .reads = (events & (POLLIN | POLLOUT)) != POLLOUT});
}

/* Each of the read_ functions returns whether it has found all the descriptors. */
static bool read_poll(struct seen_thread *thread)
{
    size_t count = MIN((uint32_t)thread->call.args[1], (uint32_t)MOST_READ);
    SCOPED VECTOR(struct pollfd) entries = {0};

    vector_reserve(&entries, count);
    if (count &&
        thread_set_copy(thread, thread->call.args[0], entries.items, count * sizeof(struct pollfd)))
        for (size_t i = 0; i < count; i++)
            add(thread, entries.items[i].fd, (uint16_t)entries.items[i].events);
    return count == (uint32_t)thread->call.args[1];
}

static bool read_select(struct seen_thread *thread)
{
    static const unsigned meanings[] = {POLLIN, POLLOUT, POLLPRI};
    const uint64_t *args = thread->call.args;
    size_t count = MIN((uint32_t)args[0], (uint32_t)MOST_READ);
    uint8_t sets[ARRAY_LENGTH(meanings)][MOST_READ / CHAR_BIT] = {0};
    bool is_whole = count == (uint32_t)args[0];

    for (size_t i = 0; i < ARRAY_LENGTH(sets); i++)
        is_whole &= !args[1 + i] || thread_set_copy(thread, args[1 + i], sets[i],
                                                    (count + CHAR_BIT - 1) / CHAR_BIT);
    for (size_t fd = 0; fd < count; fd++) {
        unsigned events = 0;

        for (size_t i = 0; i < ARRAY_LENGTH(sets); i++)
            events |= sets[i][fd / CHAR_BIT] >> fd % CHAR_BIT & 1 ? meanings[i] : 0;
        if (events)
            add(thread, (int)fd, events);
    }
    return is_whole;
}

/* Each line reads "tfd: FD events: HEX ... ino:HEX", with the bits of poll. */
static char *read_registrations(pid_t tid, int epoll, struct buffer *info)
{
    return procfs_read(tid, procfs_fdinfo(epoll).name, info) ? strstr(info->data, "\ntfd:") : NULL;
}

static bool read_epoll(struct seen_thread *thread)
{
    SCOPED_BUFFER info = {0};
    bool is_whole = true;

    for (char *rest = read_registrations(thread->tid, (int)thread->call.args[0], &info), *line;
         (line = strsep(&rest, "\n"));) {
        const char *events = strstr(line, " events:");
        const char *inode = strstr(line, " ino:");
        struct file_id file;

        if (!events)
            continue;
        int fd = (int)strtol(line + strlen("tfd:"), NULL, 10);

        /* A file stays registered under its old number for as long as a copy of it is open. */
        if (inode && holders_identify(thread->tid, fd, &file) &&
            file.inode == strtoull(inode + strlen(" ino:"), NULL, 16))
            add(thread, fd, (unsigned)strtoul(events + strlen(" events:"), NULL, 16));
        else
            is_whole = false;
    }
    return is_whole;
}

/* All epolls have one inode, so only what is registered tells them apart. */
static bool may_share_epoll_with_outsider(struct thread_set *set, const struct seen_thread *thread)
{
    int epoll = (int)thread->call.args[0];
    SCOPED_BUFFER own_info = {0};
    SCOPED_BUFFER info = {0};
    const char *own = read_registrations(thread->tid, epoll, &own_info);
    struct file_id file;

    if (!own || !holders_identify(thread->tid, epoll, &file))
        return true;
    for (const struct holder *holder = NULL;
         (holder = thread_set_next_holder(set, holder, file));) {
        if (holder->pid == thread->pid || thread_set_has_party(thread, holder->pid))
            continue;
        const char *other = read_registrations(holder->tid, holder->fd, &info);

        if (other && strcmp(other, own) == 0)
            return true;
    }
    return false;
}

static bool is_timed(const struct seen_thread *thread, const struct call_wait *wait)
{
    uint64_t timeout = thread->call.args[wait->argument];

    return wait->timeout == TIMEOUT_MILLISECONDS ? (int32_t)timeout >= 0 : timeout != 0;
}

static bool may_catch_signals(const struct seen_thread *thread)
{
    struct procfs_status status;

    return !procfs_status(thread->tid, &status) || status.caught;
}

static void follow_ends(struct thread_set *set, struct seen_thread *thread, bool is_whole)
{
    bool polls_itself = false;

    is_whole &= thread->polled.count <= MOST_FOLLOWED;
    thread->polled.count = MIN(thread->polled.count, (size_t)MOST_FOLLOWED);
    FOR_EACH (end, &thread->polled) {
        end->holders = thread_set_explain_end(set, thread, *end);
        is_whole &= end->holders != 0;
        polls_itself |= (end->holders & END_OWN_PROCESS) != 0;
    }
    if (!is_whole)
        thread->wait.head.flags |= WAIT_HAS_UNKNOWN_ENDS | WAIT_HAS_OTHER_ENDS;
    /* That is how an event loop hears from its signal handlers. */
    if (polls_itself && may_catch_signals(thread))
        thread->wait.head.flags |= WAIT_HAS_OTHER_ENDS;
}

/* Those that lead to another process tell the most, and those that only lead back the least. */
static int rank_of(const struct polled_file *end)
{
    return end->holders & END_OTHER_PROCESS ? 0 : end->holders ? 2 : 1;
}

static int compare_ends(const void *first, const void *second)
{
    const struct polled_file *one = first;
    const struct polled_file *other = second;

    return rank_of(one) - rank_of(other) ?: one->fd - other->fd;
}

/* A pool's threads may all wait in one epoll, whose descriptors are followed only once. */
static bool copy_from_sibling(const struct thread_set *set, struct seen_thread *thread,
                              const struct call_row *row)
{
    FOR_EACH (other, &set->threads) {
        if (other == thread || other->pid != thread->pid || !other->polled.count ||
            call_of_event(&other->call) != row ||
            (int)other->call.args[0] != (int)thread->call.args[0] ||
            is_timed(other, &row->wait) != is_timed(thread, &row->wait))
            continue;
        thread->wait = other->wait;
        vector_copy(&thread->parties, &other->parties);
        vector_copy(&thread->polled, &other->polled);
        return true;
    }
    return false;
}

void thread_set_explain_poll(struct thread_set *set, struct seen_thread *thread,
                             const struct call_row *row)
{
    uint16_t *flags = &thread->wait.head.flags;
    bool is_whole = false;

    if (row->polling == POLLING_EPOLL && copy_from_sibling(set, thread, row))
        return;
    if (row->polling == POLLING_POLL)
        is_whole = read_poll(thread);
    else if (row->polling == POLLING_EPOLL)
        is_whole = read_epoll(thread);
    else if (row->polling == POLLING_SELECT &&
             !(row->id == CALL_select && thread->call.abi == ABI_I386))
        is_whole = read_select(thread);
    size_t count = thread->polled.count;

    if (!count)
        return;
    follow_ends(set, thread, is_whole);
    vector_sort(&thread->polled, compare_ends);
    thread->polled.count = MIN(count, (size_t)MOST_SHOWN);
    *flags = (uint16_t)((*flags & ~WAIT_TIMED) | (is_timed(thread, &row->wait) ? WAIT_TIMED : 0));
    /* Whoever has an epoll can add a file that is ready. */
    if (row->polling == POLLING_EPOLL && !(*flags & (WAIT_TIMED | WAIT_HAS_OTHER_ENDS)))
        *flags |= may_share_epoll_with_outsider(set, thread) ? WAIT_HAS_OTHER_ENDS
                                                             : WAIT_OPEN_TO_SIBLINGS;
    if (count > 1 || *flags & WAIT_HAS_UNKNOWN_ENDS) {
        thread->wait.kind = WAIT_DESCRIPTORS;
        thread->wait.object = count;
    }
}
