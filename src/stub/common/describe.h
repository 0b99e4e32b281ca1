/* Looks up a file that has just been opened, since it may be closed before the tracer could. */
#ifndef STUB_COMMON_DESCRIBE_H
#define STUB_COMMON_DESCRIBE_H

#include "stub/common/capture.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#define DESCRIPTORS "/proc/thread-self/fd/"

enum { MOST_DIGITS = 10 };

/* Anything rarer is left to the tracer. */
INLINE enum file_kind kind_of(const struct statx *file)
{
    if (S_ISREG(file->stx_mode))
        return FILE_REGULAR;
    if (S_ISDIR(file->stx_mode))
        return FILE_DIRECTORY;
    return S_ISCHR(file->stx_mode) ? FILE_CHARACTER_DEVICE : FILE_UNKNOWN;
}

INLINE long read_path(int fd, char *out)
{
    char link[sizeof DESCRIPTORS + MOST_DIGITS];
    char *start = link + sizeof link;

    *--start = '\0';
    do
        *--start = (char)('0' + fd % 10);
    while (fd /= 10);
    for (size_t i = sizeof DESCRIPTORS - 1; i > 0; i--)
        *--start = DESCRIPTORS[i - 1];
    long length = stub_call(SYS_readlink, (long)start, (long)out, PATH_MAX, 0, 0);

    return length > 0 && out[0] == '/' ? length : 0;
}

/* Returns the name's length; or 0 if it has a slash, or is "." or "..". */
INLINE long read_name(struct draft *draft, uint64_t name, char *out)
{
    size_t length = stub_copy_string(draft, out, name, NAME_MAX + 1);

    for (size_t i = 0; i < length; i++)
        if (out[i] == '/')
            return 0;
    return length && length <= 2 && out[0] == '.' && out[length - 1] == '.' ? 0 : (long)length;
}

/* With a `name`, the chunk may hold that in place of the whole path, for the tracer to complete. */
INLINE bool stub_describe(struct draft *draft, int fd, uint64_t name)
{
    struct chunk_file *chunk = (void *)draft->next;
    struct statx file;

    file.stx_mode = 0;
    file.stx_nlink = 0;
    if ((size_t)(draft->end - draft->next) < sizeof *chunk + PATH_MAX ||
        stub_call(SYS_statx, fd, (long)"", AT_EMPTY_PATH | AT_STATX_DONT_SYNC,
                  STATX_TYPE | STATX_INO | STATX_NLINK, (long)&file) != 0 ||
        kind_of(&file) == FILE_UNKNOWN || file.stx_nlink == 0)
        return false;
    long length = name ? read_name(draft, name, chunk->text) : 0;

    if (!length)
        length = read_path(fd, chunk->text);
    if (!length)
        return false;
    chunk->head =
        (struct chunk){(uint32_t)(sizeof *chunk + (size_t)length), CHUNK_FILE, PHASE_EXIT,
                       S_ISREG(file.stx_mode) && file.stx_dev_major == 0 ? FILE_NO_DEVICE : 0};
    chunk->fd = fd;
    chunk->kind = (uint16_t)kind_of(&file);
    chunk->path_size = (uint16_t)length;
    chunk->inode = file.stx_ino;
    chunk->device_major = file.stx_rdev_major;
    chunk->device_minor = file.stx_rdev_minor;
    stub_end_chunk(draft, &chunk->head);
    return true;
}

#endif
