/* Waits in poll, select and epoll: for whoever is at the other end of any of the descriptors. */
#include "source/snapshot/thread_set.h"

#include "base/array.h"
#include "os/proc/procfs.h"

#include <limits.h>
#include <poll.h>

enum { MOST_READ = 1 << 16, MOST_FOLLOWED = 16 };

static void add(struct seen_thread *thread, int fd, unsigned events)
{
    if (fd >= 0)
        vector_add(&thread->polled,
                   (struct polled_file){fd, (events & (POLLIN | POLLOUT)) != POLLOUT});
}

static void read_poll(struct seen_thread *thread)
{
    size_t count = MIN((uint32_t)thread->call.args[1], (uint32_t)MOST_READ);
    SCOPED VECTOR(struct pollfd) entries = {0};

    vector_reserve(&entries, count);
    if (count &&
        thread_set_copy(thread, thread->call.args[0], entries.items, count * sizeof(struct pollfd)))
        for (size_t i = 0; i < count; i++)
            add(thread, entries.items[i].fd, (uint16_t)entries.items[i].events);
}

static void read_select(struct seen_thread *thread)
{
    size_t count = MIN((uint32_t)thread->call.args[0], (uint32_t)MOST_READ);
    uint8_t sets[2][MOST_READ / CHAR_BIT] = {0};

    for (size_t i = 0; i < ARRAY_LENGTH(sets); i++)
        thread_set_copy(thread, thread->call.args[1 + i], sets[i],
                        (count + CHAR_BIT - 1) / CHAR_BIT);
    for (size_t fd = 0; fd < count; fd++) {
        bool reads = sets[0][fd / CHAR_BIT] >> fd % CHAR_BIT & 1;

        if (reads || sets[1][fd / CHAR_BIT] >> fd % CHAR_BIT & 1)
            add(thread, (int)fd, reads ? POLLIN : POLLOUT);
    }
}

/* Each line reads "tfd: FD events: HEX", with the bits of poll. */
static void read_epoll(struct seen_thread *thread)
{
    SCOPED_BUFFER info = {0};

    if (!procfs_read(thread->tid, procfs_fdinfo((int)thread->call.args[0]).name, &info))
        return;
    for (char *at = info.data; (at = strstr(at, "\ntfd:"));) {
        int fd = (int)strtol(at + strlen("\ntfd:"), &at, 10);

        if (strncmp(at, " events:", strlen(" events:")) == 0)
            add(thread, fd, (unsigned)strtoul(at + strlen(" events:"), &at, 16));
    }
}

static bool is_timed(const struct seen_thread *thread, const struct call_wait *wait)
{
    uint64_t timeout = thread->call.args[wait->argument];

    return wait->timeout == TIMEOUT_MILLISECONDS ? (int32_t)timeout >= 0 : timeout != 0;
}

void thread_set_explain_poll(struct thread_set *set, struct seen_thread *thread,
                             const struct call_row *row)
{
    uint16_t *flags = &thread->wait.head.flags;

    if (row->polling == POLLING_POLL)
        read_poll(thread);
    else if (row->polling == POLLING_EPOLL)
        read_epoll(thread);
    else if (row->polling == POLLING_SELECT &&
             !(row->id == CALL_select && thread->call.abi == ABI_I386))
        read_select(thread);
    size_t count = thread->polled.count;

    thread->polled.count = MIN(count, (size_t)MOST_FOLLOWED);
    /* Another thread may add to an epoll. */
    if (count > MOST_FOLLOWED || row->polling == POLLING_EPOLL)
        *flags |= WAIT_HAS_OTHER_ENDS;
    FOR_EACH (end, &thread->polled) {
        size_t known = thread->parties.count;

        if (!thread_set_explain_end(set, thread, *end) || thread->parties.count == known)
            *flags |= WAIT_HAS_OTHER_ENDS;
    }
    if (!count)
        return;
    *flags = (uint16_t)((*flags & ~WAIT_TIMED) | (is_timed(thread, &row->wait) ? WAIT_TIMED : 0));
    if (count > 1 || !thread->parties.count) {
        thread->wait.kind = WAIT_DESCRIPTORS;
        thread->wait.object = count;
    }
}
