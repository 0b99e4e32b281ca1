/* Requests to regular files. */
#include "abi/calls/ioctl.h"
#include "abi/row.h"

static const struct constant inode_flags[] = {
    NAMED(0x1, FS_SECRM_FL),
    NAMED(0x2, FS_UNRM_FL),
    NAMED(0x4, FS_COMPR_FL),
    NAMED(0x8, FS_SYNC_FL),
    NAMED(0x10, FS_IMMUTABLE_FL),
    NAMED(0x20, FS_APPEND_FL),
    NAMED(0x40, FS_NODUMP_FL),
    NAMED(0x80, FS_NOATIME_FL),
    NAMED(0x100, FS_DIRTY_FL),
    NAMED(0x200, FS_COMPRBLK_FL),
    NAMED(0x400, FS_NOCOMP_FL),
    NAMED(0x800, FS_ENCRYPT_FL),
    NAMED(0x1000, FS_BTREE_FL),
    NAMED(0x2000, FS_IMAGIC_FL),
    NAMED(0x4000, FS_JOURNAL_DATA_FL),
    NAMED(0x8000, FS_NOTAIL_FL),
    NAMED(0x10000, FS_DIRSYNC_FL),
    NAMED(0x20000, FS_TOPDIR_FL),
    NAMED(0x40000, FS_HUGE_FILE_FL),
    NAMED(0x80000, FS_EXTENT_FL),
    NAMED(0x100000, FS_VERITY_FL),
    NAMED(0x200000, FS_EA_INODE_FL),
    NAMED(0x400000, FS_EOFBLOCKS_FL),
    NAMED(0x800000, FS_NOCOW_FL),
    NAMED(0x2000000, FS_DAX_FL),
    NAMED(0x10000000, FS_INLINE_DATA_FL),
    NAMED(0x20000000, FS_PROJINHERIT_FL),
    NAMED(0x40000000, FS_CASEFOLD_FL),
    NAMED(0x80000000, FS_RESERVED_FL),
    END("FS_???_FL"),
};

static const struct type clone_range = {
    STRUCT(FD(src_fd), PADDING(4), U64(src_offset), U64(src_length), U64(dest_offset))};

const struct constant ioctl_file_requests[] = {
    COMMAND(0x40049409, FICLONE, FD(arg)),
    COMMAND(0x40086602, FS_IOC_SETFLAGS, IN(arg, FLAGS_OF(4, inode_flags))),
    COMMAND(0x4020940d, FICLONERANGE, IN(arg, &clone_range)),
    COMMAND(0x80086601, FS_IOC_GETFLAGS, OUT(arg, FLAGS_OF(4, inode_flags))),
    END(NULL),
};
