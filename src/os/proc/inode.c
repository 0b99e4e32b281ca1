#include "os/proc/inode.h"

#include "os/seccomp/seccomp_probe.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <sys/sysmacros.h>

bool inode_describe(int directory, const char *path, int flags, unsigned mask, struct statx *file)
{
    struct stat old;

    if (OPTIONAL_CALL(SYS_statx, directory, path, flags | AT_STATX_DONT_SYNC, mask, file) == 0)
        return true;
    if ((errno != EPERM && errno != ENOSYS) || fstatat(directory, path, &old, flags) != 0)
        return false;
    *file = (struct statx){
        .stx_mask = STATX_TYPE | STATX_MODE | STATX_NLINK | STATX_UID | STATX_GID | STATX_INO,
        .stx_mode = (uint16_t)old.st_mode,
        .stx_nlink = (uint32_t)old.st_nlink,
        .stx_uid = old.st_uid,
        .stx_gid = old.st_gid,
        .stx_ino = old.st_ino,
        .stx_dev_major = major(old.st_dev),
        .stx_dev_minor = minor(old.st_dev),
        .stx_rdev_major = major(old.st_rdev),
        .stx_rdev_minor = minor(old.st_rdev),
    };
    return true;
}
