/* Requests to files and their file systems. */
#include "abi/calls/file.h"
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
static const struct constant map_flags[] = {
    NAMED(0x1, FIEMAP_FLAG_SYNC),
    NAMED(0x2, FIEMAP_FLAG_XATTR),
    NAMED(0x4, FIEMAP_FLAG_CACHE),
    END("FIEMAP_FLAG_???"),
};
static const struct constant extent_flags[] = {
    NAMED(0x1, FIEMAP_EXTENT_LAST),
    NAMED(0x2, FIEMAP_EXTENT_UNKNOWN),
    NAMED(0x4, FIEMAP_EXTENT_DELALLOC),
    NAMED(0x8, FIEMAP_EXTENT_ENCODED),
    NAMED(0x80, FIEMAP_EXTENT_DATA_ENCRYPTED),
    NAMED(0x100, FIEMAP_EXTENT_NOT_ALIGNED),
    NAMED(0x200, FIEMAP_EXTENT_DATA_INLINE),
    NAMED(0x400, FIEMAP_EXTENT_DATA_TAIL),
    NAMED(0x800, FIEMAP_EXTENT_UNWRITTEN),
    NAMED(0x1000, FIEMAP_EXTENT_MERGED),
    NAMED(0x2000, FIEMAP_EXTENT_SHARED),
    END("FIEMAP_EXTENT_???"),
};

static const struct type clone_range = {
    STRUCT(FD(src_fd), PADDING(4), U64(src_offset), U64(src_length), U64(dest_offset))};
static const struct type trim_range = {STRUCT(HEX64(start), U64(len), U64(minlen))};
static const struct type taken_attributes = {STRUCT(FLAGS(fsx_xflags, extended_file_flags),
                                                    UINT(fsx_extsize), UINT(fsx_nextents),
                                                    HEX(fsx_projid), UINT(fsx_cowextsize))};
static const struct type given_attributes = {STRUCT(FLAGS(fsx_xflags, extended_file_flags),
                                                    UINT(fsx_extsize), PADDING(4), HEX(fsx_projid),
                                                    UINT(fsx_cowextsize))};

const struct type type_fiemap = {STRUCT(U64(fm_start), U64(fm_length), FLAGS(fm_flags, map_flags),
                                        UINT(fm_mapped_extents, HIDDEN), UINT(fm_extent_count),
                                        PADDING(4))};
const struct type type_fiemap_extent = {STRUCT(U64(fe_logical), U64(fe_physical), U64(fe_length),
                                               PADDING(16), FLAGS(fe_flags, extent_flags),
                                               PADDING(12))};
const struct type type_dedupe_range = {STRUCT(U64(src_offset), U64(src_length), U16(dest_count),
                                              RESERVED(reserved1, 2), RESERVED(reserved2, 4))};
const struct type type_dedupe_target = {
    STRUCT(FD(dest_fd), PADDING(4), U64(dest_offset), PADDING(12), RESERVED(reserved, 4))};
const struct type type_dedupe_outcome = {
    STRUCT(PADDING(16), U64(bytes_deduped), INT(status), PADDING(4))};

const struct constant ioctl_file_requests[] = {
    COMMAND(0x1, FIBMAP, IN_OUT(arg, &type_int)),
    COMMAND(0x2, FIGETBSZ, OUT(arg, &type_int)),
    COMMAND(0x5460, FIOQSIZE, OUT(arg, &type_s64)),
    COMMAND(0x40046602, FS_IOC32_SETFLAGS, IN(arg, FLAGS_OF(4, inode_flags))),
    COMMAND(0x40047602, FS_IOC32_SETVERSION, IN(arg, &type_uint)),
    COMMAND(0x40049409, FICLONE, FD(arg)),
    COMMAND(0x40086602, FS_IOC_SETFLAGS, IN(arg, FLAGS_OF(4, inode_flags))),
    COMMAND(0x40087602, FS_IOC_SETVERSION, IN(arg, &type_uint)),
    COMMAND(0x401c5820, FS_IOC_FSSETXATTR, IN(arg, &given_attributes)),
    COMMAND(0x4020940d, FICLONERANGE, IN(arg, &clone_range)),
    COMMAND(0x41009432, FS_IOC_SETFSLABEL, IN(arg, CHARS(256))),
    COMMAND(0x80046601, FS_IOC32_GETFLAGS, OUT(arg, FLAGS_OF(4, inode_flags))),
    COMMAND(0x80047601, FS_IOC32_GETVERSION, OUT(arg, &type_uint)),
    COMMAND(0x80086601, FS_IOC_GETFLAGS, OUT(arg, FLAGS_OF(4, inode_flags))),
    COMMAND(0x80087601, FS_IOC_GETVERSION, OUT(arg, &type_uint)),
    COMMAND(0x801c581f, FS_IOC_FSGETXATTR, OUT(arg, &taken_attributes)),
    COMMAND(0x81009431, FS_IOC_GETFSLABEL, OUT(arg, CHARS(256))),
    COMMAND(0xc0045877, FIFREEZE, NO_ARGUMENTS),
    COMMAND(0xc0045878, FITHAW, NO_ARGUMENTS),
    COMMAND(0xc0185879, FITRIM, IN_OUT(arg, &trim_range)),
    COMMAND(0xc0189436, FIDEDUPERANGE, VALUE(arg, IRREGULAR(show_deduplication))),
    COMMAND(0xc020660b, FS_IOC_FIEMAP, VALUE(arg, IRREGULAR(show_extent_map))),
    END(NULL),
};
