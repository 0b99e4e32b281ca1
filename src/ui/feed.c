#include "ui/feed.h"

#include "base/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

struct slot {
    _Atomic bool full;
    _Alignas(uint64_t) char bytes[FEED_CAPACITY];
};

struct mailbox {
    _Atomic bool abandoned;
    struct slot running;
    struct slot last;
};

struct feed {
    struct mailbox *mailbox;
    int ends[2]; /* of a socket, on which a byte says that the mailbox has changed */
    int bell;    /* this process's end */
};

struct feed *feed_create(void)
{
    struct feed feed = {.mailbox = mmap(NULL, sizeof *feed.mailbox, PROT_READ | PROT_WRITE,
                                        MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)};

    if (feed.mailbox == MAP_FAILED ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, feed.ends) != 0)
        return NULL;
    return memcpy(memory_zeroed(1, sizeof feed), &feed, sizeof feed);
}

void feed_become_sender(struct feed *feed)
{
    feed->bell = feed->ends[0];
    close(feed->ends[1]);
}

void feed_become_viewer(struct feed *feed)
{
    feed->bell = feed->ends[1];
    close(feed->ends[0]);
}

void feed_free(struct feed *feed)
{
    close(feed->bell);
    munmap(feed->mailbox, sizeof *feed->mailbox);
    free(feed);
}

static void ring(const struct feed *feed)
{
    send(feed->bell, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

/* Returns false if the other side has gone. */
static bool hear(const struct feed *feed, int flags)
{
    char rings[64];
    ssize_t got = recv(feed->bell, rings, sizeof rings, flags);

    return got > 0 || (got < 0 && (errno == EAGAIN || errno == EINTR));
}

bool feed_has_room(struct feed *feed, bool waits)
{
    while (hear(feed, MSG_DONTWAIT) && waits && feed->mailbox->running.full &&
           !feed->mailbox->abandoned)
        recv(feed->bell, &(char){0}, 1, MSG_PEEK);
    return !feed->mailbox->running.full && !feed->mailbox->abandoned;
}

void feed_send(struct feed *feed, const struct buffer *snapshot, bool last)
{
    struct slot *slot = last ? &feed->mailbox->last : &feed->mailbox->running;

    if (snapshot->size > sizeof slot->bytes)
        return;
    memcpy(slot->bytes, snapshot->data, snapshot->size);
    slot->full = true;
    ring(feed);
}

bool feed_is_abandoned(const struct feed *feed)
{
    return feed->mailbox->abandoned;
}

int feed_descriptor(const struct feed *feed)
{
    return feed->bell;
}

void feed_acknowledge(struct feed *feed)
{
    if (hear(feed, MSG_DONTWAIT))
        return;
    close(feed->bell);
    feed->bell = -1;
}

static struct slot *next_slot(const struct feed *feed)
{
    /* Read first: once it is full, the other one cannot become so. */
    bool has_last = feed->mailbox->last.full;

    if (feed->mailbox->running.full)
        return &feed->mailbox->running;
    return has_last ? &feed->mailbox->last : NULL;
}

const void *feed_peek(const struct feed *feed)
{
    const struct slot *slot = next_slot(feed);

    return slot ? slot->bytes : NULL;
}

bool feed_has_last(const struct feed *feed)
{
    return feed->mailbox->last.full;
}

void feed_drop(struct feed *feed)
{
    struct slot *slot = next_slot(feed);

    if (slot)
        slot->full = false;
    ring(feed);
}

void feed_abandon(struct feed *feed)
{
    feed->mailbox->abandoned = true;
    ring(feed);
}
