#include "os/proc/mounts.h"

#include "base/array.h"
#include "os/proc/inode.h"
#include "os/proc/procfs.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/sysmacros.h>

bool mounts_describe(int fd, struct statx *file)
{
    return inode_describe(
        fd, "", AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW,
        STATX_TYPE | STATX_MODE | STATX_UID | STATX_GID | STATX_INO | STATX_MNT_ID, file);
}

/* The name is followed by a space. */
static bool is_local_type(const char *name)
{
    static const char *const types[] = {
        "ext2 ",     "ext3 ",  "ext4 ",  "xfs ",      "btrfs ",   "f2fs ",    "zfs ",
        "bcachefs ", "tmpfs ", "ramfs ", "devtmpfs ", "rootfs ",  "overlay ", "squashfs ",
        "erofs ",    "vfat ",  "exfat ", "sysfs ",    "cgroup2 ", "devpts ",  "iso9660 ",
    };

    for (size_t i = 0; i < ARRAY_LENGTH(types); i++)
        if (strncmp(name, types[i], strlen(types[i])) == 0)
            return true;
    return false;
}

/* Not by statfs, which asks the server. Before Linux 5.8 only the device tells the mount. */
static bool look_up(pid_t tid, const struct statx *file)
{
    SCOPED_BUFFER list = {0};
    SCOPED_BUFFER device = {0};

    if (!procfs_read(tid, "mountinfo", &list))
        return false;
    buffer_add_format(&device, " %u:%u /", file->stx_dev_major, file->stx_dev_minor);
    for (char *rest = list.data, *line; (line = strsep(&rest, "\n"));) {
        const char *type = strstr(line, " - ");

        if (type && (file->stx_mask & STATX_MNT_ID ? strtoull(line, NULL, 10) == file->stx_mnt_id
                                                   : strstr(line, buffer_text(&device)) != NULL))
            return is_local_type(type + strlen(" - "));
    }
    return false;
}

bool mounts_is_local(struct mounts *mounts, pid_t tid, const struct statx *file)
{
    uint64_t id = file->stx_mask & STATX_MNT_ID ? file->stx_mnt_id : 0;
    dev_t device = makedev(file->stx_dev_major, file->stx_dev_minor);
    struct known_mount *known = &mounts->known[(id + device) % MOUNTS_REMEMBERED];

    if (known->id != id || known->device != device)
        *known = (struct known_mount){id, device, look_up(tid, file)};
    return known->local;
}
