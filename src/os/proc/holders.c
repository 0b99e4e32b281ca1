#include "os/proc/holders.h"

#include "os/proc/inode.h"
#include "os/proc/procfs.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

bool holders_identify(pid_t tid, int fd, struct file_id *file)
{
    char path[PROCFS_PATH_SIZE];
    struct statx found;

    /* Ask no FUSE or network server, which may be the very thing that hangs. */
    if (!inode_describe(AT_FDCWD, procfs_path(path, tid, procfs_fd(fd).name), 0, STATX_INO, &found))
        return false;
    *file = (struct file_id){makedev(found.stx_dev_major, found.stx_dev_minor), found.stx_ino};
    return true;
}

/* Returns whether the thread shows any descriptor. */
static bool add_descriptors(struct holders *holders, pid_t pid, pid_t tid)
{
    char path[PROCFS_PATH_SIZE];
    struct id_list fds = procfs_numbered_entries(procfs_path(path, tid, "fd"));

    for (size_t i = 0; i < fds.count; i++) {
        struct holder holder = {.pid = pid, .tid = tid, .fd = fds.ids[i]};

        if (holders_identify(tid, holder.fd, &holder.file))
            vector_add(holders, holder);
    }
    free(fds.ids);
    return fds.count != 0;
}

/* A first thread that has exited shows none, though the others still have them. */
static void add_process(struct holders *holders, pid_t pid)
{
    struct procfs_stat stat;

    if (add_descriptors(holders, pid, pid) || !procfs_thread_stat(pid, &stat) || !stat.is_exiting)
        return;
    struct id_list threads = procfs_threads(pid);

    for (size_t i = 0; i < threads.count && !add_descriptors(holders, pid, threads.ids[i]); i++)
        continue;
    free(threads.ids);
}

void holders_gather(struct holders *holders)
{
    struct id_list processes = procfs_numbered_entries("/proc");

    for (size_t i = 0; i < processes.count; i++)
        if (processes.ids[i] != getpid())
            add_process(holders, processes.ids[i]);
    free(processes.ids);
}

static bool read_info(const struct holder *holder, struct buffer *info)
{
    return procfs_read(holder->tid, procfs_fdinfo(holder->fd).name, info);
}

bool holder_can(const struct holder *holder, bool write)
{
    SCOPED_BUFFER info = {0};

    if (!read_info(holder, &info))
        return false;
    long flags = strtol(procfs_field(info.data, "flags"), NULL, 8);

    return !(flags & O_PATH) && (flags & O_ACCMODE) != (write ? O_RDONLY : O_WRONLY);
}

/* As in "lock: 1: POSIX  ADVISORY  WRITE 812 08:01:1234 0 EOF". */
static bool line_blocks(char *line, bool own_process, const struct lock_request *request)
{
    enum { KIND = 2, ACCESS = 4, FIRST = 7, LAST = 8, COLUMNS };
    char *columns[COLUMNS];
    char *state = NULL;

    for (int i = 0; i < COLUMNS; i++)
        if (!(columns[i] = strtok_r(i ? NULL : line, " \t", &state)))
            return false;
    bool by_process = strcmp(columns[KIND], "POSIX") == 0;
    bool by_range = by_process || strcmp(columns[KIND], "OFDLCK") == 0;

    if (strcmp(columns[0], "lock:") != 0 ||
        (request->whole_file ? strcmp(columns[KIND], "FLOCK") != 0 : !by_range) ||
        (own_process && by_process && request->by_process))
        return false;
    return (request->exclusive || strcmp(columns[ACCESS], "WRITE") == 0) &&
           strtoll(columns[FIRST], NULL, 10) <= request->last &&
           (strcmp(columns[LAST], "EOF") == 0 ||
            strtoll(columns[LAST], NULL, 10) >= request->first);
}

bool holder_blocks(const struct holder *holder, pid_t requester, const struct lock_request *request)
{
    SCOPED_BUFFER info = {0};

    read_info(holder, &info);
    for (char *rest = info.data, *line; (line = strsep(&rest, "\n"));)
        if (line_blocks(line, holder->pid == requester, request))
            return true;
    return false;
}
