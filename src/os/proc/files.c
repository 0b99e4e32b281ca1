#include "os/proc/files.h"

#include "os/proc/inode.h"
#include "os/proc/procfs.h"
#include "os/seccomp/seccomp_probe.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <unistd.h>

/* These all share one inode, which some kernels call a regular file. */
static enum file_kind kind_by_name(pid_t tid, const char *entry, enum file_kind otherwise)
{
    static const char prefix[] = "anon_inode:";
    SCOPED_BUFFER name = {0};

    if (!procfs_read_link(tid, entry, &name) || strncmp(name.data, prefix, strlen(prefix)) != 0)
        return otherwise;
    if (strcmp(name.data + strlen(prefix), "[timerfd]") == 0)
        return FILE_TIMER;
    return strcmp(name.data + strlen(prefix), "[signalfd]") == 0 ? FILE_SIGNALS : FILE_OTHER;
}

static enum file_kind kind_by_mode(unsigned mode)
{
    switch (mode & S_IFMT) {
    case S_IFSOCK:
        return FILE_SOCKET;
    case S_IFREG:
        return FILE_REGULAR;
    case S_IFDIR:
        return FILE_DIRECTORY;
    case S_IFIFO:
        return FILE_PIPE;
    case S_IFCHR:
        return FILE_CHARACTER_DEVICE;
    case S_IFBLK:
        return FILE_BLOCK_DEVICE;
    default:
        return FILE_OTHER;
    }
}

bool files_identify(pid_t tid, int fd, struct file_facts *facts)
{
    char path[PROCFS_PATH_SIZE];
    struct procfs_entry entry = procfs_fd(fd);
    struct statx file;

    /* Asking a FUSE server could deadlock: the server may be the tracee that we hold in a
     * ptrace-stop. */
    if (!inode_describe(AT_FDCWD, procfs_path(path, tid, entry.name), 0, STATX_TYPE | STATX_INO,
                        &file))
        return false;
    *facts = (struct file_facts){
        .kind = kind_by_mode(file.stx_mode),
        .inode = file.stx_ino,
        .device_major = file.stx_rdev_major,
        .device_minor = file.stx_rdev_minor,
        .flags = S_ISREG(file.stx_mode) && file.stx_dev_major == 0 ? FILE_NO_DEVICE : 0,
    };
    if (facts->kind == FILE_OTHER || (facts->kind == FILE_REGULAR && file.stx_dev_major == 0))
        facts->kind = kind_by_name(tid, entry.name, facts->kind);
    return true;
}

bool files_is_read_only(pid_t tid, int fd)
{
    char path[PROCFS_PATH_SIZE];
    struct stat link;

    /* The link's own permissions are the descriptor's access mode. */
    return lstat(procfs_path(path, tid, procfs_fd(fd).name), &link) == 0 &&
           !(link.st_mode & S_IWUSR);
}

/* Only the kernel's cache is asked, which holds the names of all open files. Before Linux 5.12 that
 * cannot be done, and the answer is yes. */
static bool may_be_named(const char *root, const char *name, const struct statx *file)
{
    enum { ONLY_CACHED = 0x20 };
    struct open_how how = {.flags = O_PATH | O_NOFOLLOW | O_CLOEXEC,
                           .resolve = RESOLVE_IN_ROOT | ONLY_CACHED};
    int directory = open(root, O_PATH | O_CLOEXEC);
    int fd = (int)OPTIONAL_CALL(SYS_openat2, (long)directory, name, &how, sizeof how);
    struct statx found;
    bool named = fd < 0 ? errno == ENOSYS || errno == EINVAL || errno == EPERM
                        : inode_describe(fd, "", AT_EMPTY_PATH, STATX_INO, &found) &&
                              found.stx_ino == file->stx_ino;

    if (fd >= 0)
        close(fd);
    if (directory >= 0)
        close(directory);
    return named;
}

/* For a name that ends with the mark. The file may live on under another, or be called just so. */
static bool is_unlinked(pid_t tid, const char *entry, const char *name)
{
    char path[PROCFS_PATH_SIZE];
    struct statx file;

    return inode_describe(AT_FDCWD, procfs_path(path, tid, entry), 0, STATX_NLINK | STATX_INO,
                          &file) &&
           (file.stx_nlink == 0 || !(may_be_named("/", name, &file) ||
                                     may_be_named(procfs_path(path, tid, "root"), name, &file)));
}

void files_add_path(pid_t tid, int fd, struct file_facts *facts, struct buffer *room)
{
    static const char mark[] = " (deleted)";
    struct procfs_entry entry = procfs_fd(fd);

    if (!procfs_read_link(tid, entry.name, room))
        return;
    facts->path = room->data;
    facts->path_size = room->size;
    if (room->size > strlen(mark) && strcmp(room->data + room->size - strlen(mark), mark) == 0 &&
        is_unlinked(tid, entry.name, room->data)) {
        facts->path_size -= strlen(mark);
        facts->flags |= FILE_DELETED;
    }
}

bool files_program_lost_privilege(pid_t tid)
{
    char room[PROCFS_PATH_SIZE];
    const char *path = procfs_path(room, tid, "exe");
    struct statx file;
    struct statvfs mount;

    if (geteuid() == 0 ||
        !inode_describe(AT_FDCWD, path, 0, STATX_MODE | STATX_UID | STATX_GID, &file))
        return false;
    bool privileged = (file.stx_mode & S_ISUID && file.stx_uid != geteuid()) ||
                      (file.stx_mode & S_ISGID && file.stx_gid != getegid()) ||
                      getxattr(path, "security.capability", NULL, 0) > 0;

    return privileged && statvfs(path, &mount) == 0 && !(mount.f_flag & ST_NOSUID);
}

bool files_has_userfaultfd(pid_t tid)
{
    char path[PROCFS_PATH_SIZE];
    struct id_list fds = procfs_numbered_entries(procfs_path(path, tid, "fd"));
    SCOPED_BUFFER name = {0};
    bool found = false;

    for (size_t i = 0; i < fds.count && !found; i++)
        found = procfs_read_link(tid, procfs_fd(fds.ids[i]).name, &name) &&
                strcmp(name.data, "anon_inode:[userfaultfd]") == 0;
    free(fds.ids);
    return found;
}

void files_identify_name(pid_t tid, const char *name, struct file_facts *facts)
{
    SCOPED_BUFFER path = {0};
    struct statx file;

    *facts = (struct file_facts){.path = name, .path_size = strlen(name)};
    buffer_add_format(&path, "/proc/%d/root%s", tid, name);
    if (strncmp(name, "socket:[", strlen("socket:[")) == 0) {
        facts->kind = FILE_SOCKET;
    } else if (strncmp(name, "pipe:[", strlen("pipe:[")) == 0) {
        facts->kind = FILE_PIPE;
    } else if (name[0] == '/' &&
               inode_describe(AT_FDCWD, buffer_text(&path), 0, STATX_TYPE | STATX_INO, &file)) {
        facts->kind = kind_by_mode(file.stx_mode);
        facts->inode = file.stx_ino;
        facts->flags = S_ISREG(file.stx_mode) && file.stx_dev_major == 0 ? FILE_NO_DEVICE : 0;
    } else {
        /* Only a regular file is likely to have been deleted. */
        facts->kind = name[0] == '/' && strstr(name, " (deleted)") ? FILE_REGULAR : FILE_NOT_SOCKET;
    }
}
