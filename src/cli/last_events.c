#include "cli/last_events.h"

#include "base/memory.h"
#include "output/excerpt.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct last_events {
    struct excerpt *excerpt;
    struct destination *destination;
    char *path; /* with links followed; null if the file has no name that leads to it */
    bool is_regular;
    bool saved;
};

struct last_events *last_events_create(struct destination *destination, uint64_t size)
{
    struct last_events *last = memory_zeroed(1, sizeof *last);
    struct stat file;

    last->excerpt = excerpt_create(size);
    last->destination = destination;
    last->is_regular = fstat(destination->writer.fd, &file) == 0 && S_ISREG(file.st_mode);
    last->path = last->is_regular ? realpath(destination->name, NULL) : NULL;
    return last;
}

void last_events_add(struct last_events *last, const struct event *event)
{
    excerpt_add(last->excerpt, event);
}

/* This and the next two return an errno, or 0. */
static int write_to(const struct last_events *last, int fd)
{
    struct writer writer = {.fd = fd};
    struct recorder *recorder = recorder_create(&writer);

    excerpt_write(last->excerpt, recorder);
    recorder_free(recorder);
    writer_finish(&writer);
    buffer_free(&writer.pending);
    return writer.error;
}

static int write_in_place(const struct last_events *last)
{
    int fd = last->destination->writer.fd;

    if (last->is_regular && (ftruncate(fd, 0) != 0 || lseek(fd, 0, SEEK_SET) != 0))
        return errno;
    return write_to(last, fd);
}

static int replace(struct last_events *last)
{
    SCOPED_BUFFER draft = {0};

    if (!last->path)
        return write_in_place(last);
    buffer_add(&draft, last->path, (size_t)(strrchr(last->path, '/') - last->path));
    buffer_add_text(&draft, "/.sctrace-XXXXXX");
    int fd = mkostemp(buffer_text(&draft), O_CLOEXEC);

    if (fd < 0)
        return last->saved ? errno : write_in_place(last);
    int error = write_to(last, fd);

    if (close(fd) != 0 && !error)
        error = errno;
    /* A part is better than nothing, but not than the whole of an earlier moment. */
    if (error && last->saved) {
        unlink(draft.data);
        return error;
    }
    if (rename(draft.data, last->path) != 0) {
        error = errno;
        unlink(draft.data);
        return last->saved ? error : write_in_place(last);
    }
    last->saved = true;
    return error;
}

void last_events_save(struct last_events *last)
{
    const char *name = last->destination->name;
    int error = last->is_regular ? replace(last) : 0;

    if (!last->is_regular)
        notice("'%s' cannot be written twice, so the last events will come at the end", name);
    else if (error)
        notice("cannot write '%s': %s", name, strerror(error));
}

void last_events_close(struct last_events *last)
{
    last->destination->writer.error = replace(last);
    excerpt_free(last->excerpt);
    free(last->path);
    free(last);
}
