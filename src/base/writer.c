#include "base/writer.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

enum { BATCH_SIZE = 64 << 10 };

static volatile sig_atomic_t deferred;

void writer_defer_all(void)
{
    deferred = true;
}

void writer_resume_all(void)
{
    deferred = false;
}

void writer_commit(struct writer *writer)
{
    if (writer->eager || writer->pending.size >= BATCH_SIZE)
        writer_flush(writer);
}

static void write_pending(struct writer *writer, bool finishing)
{
    struct buffer *pending = &writer->pending;
    size_t done = 0;

    while (done < pending->size && !writer->error && (finishing || !deferred)) {
        ssize_t written = write(writer->fd, pending->data + done, pending->size - done);

        if (written >= 0) {
            done += (size_t)written;
        } else if (errno == EAGAIN) {
            /* The traced program shares our standard error, and may have made it non-blocking. */
            if (poll(&(struct pollfd){.fd = writer->fd, .events = POLLOUT}, 1, -1) < 0)
                break;
        } else if (errno == EINTR) {
            break;
        } else {
            writer->error = errno;
        }
    }
    pending->size = writer->error ? 0 : pending->size - done;
    if (pending->size && done)
        memmove(pending->data, pending->data + done, pending->size);
}

void writer_flush(struct writer *writer)
{
    write_pending(writer, false);
}

bool writer_finish(struct writer *writer)
{
    while (writer->pending.size)
        write_pending(writer, true);
    return !writer->error;
}
