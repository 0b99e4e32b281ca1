/* The status of files and file systems. */
#include "abi/calls/stat.h"

#include "abi/calls/file.h"
#include "abi/calls/time.h"
#include "abi/row.h"

/* The bits of stx_mask that say which members were filled in. */
enum {
    HAS_MODE = 0x3,
    HAS_NLINK = 0x4,
    HAS_UID = 0x8,
    HAS_GID = 0x10,
    HAS_ATIME = 0x20,
    HAS_MTIME = 0x40,
    HAS_CTIME = 0x80,
    HAS_INO = 0x100,
    HAS_SIZE = 0x200,
    HAS_BLOCKS = 0x400,
    HAS_BTIME = 0x800,
    HAS_MNT_ID = 0x5000,
    HAS_DIOALIGN = 0x2000,
    HAS_SUBVOL = 0x8000,
    HAS_WRITE_ATOMIC = 0x10000,
    HAS_DIO_READ_ALIGN = 0x20000,
};

static const struct constant statx_flags[] = {
    FIELD(0x6000, 0, AT_STATX_SYNC_AS_STAT),
    NAMED(0x2000, AT_STATX_FORCE_SYNC),
    NAMED(0x4000, AT_STATX_DONT_SYNC),
    NAMED(0x100, AT_SYMLINK_NOFOLLOW),
    NAMED(0x200, AT_REMOVEDIR),
    NAMED(0x400, AT_SYMLINK_FOLLOW),
    NAMED(0x800, AT_NO_AUTOMOUNT),
    NAMED(0x1000, AT_EMPTY_PATH),
    NAMED(0x8000, AT_RECURSIVE),
    END("AT_???"),
};
static const struct constant statx_masks[] = {
    NAMED(0xfff, STATX_ALL),
    NAMED(0x7ff, STATX_BASIC_STATS),
    NAMED(0x1, STATX_TYPE),
    NAMED(0x2, STATX_MODE),
    NAMED(0x4, STATX_NLINK),
    NAMED(0x8, STATX_UID),
    NAMED(0x10, STATX_GID),
    NAMED(0x20, STATX_ATIME),
    NAMED(0x40, STATX_MTIME),
    NAMED(0x80, STATX_CTIME),
    NAMED(0x100, STATX_INO),
    NAMED(0x200, STATX_SIZE),
    NAMED(0x400, STATX_BLOCKS),
    NAMED(0x800, STATX_BTIME),
    NAMED(0x1000, STATX_MNT_ID),
    NAMED(0x2000, STATX_DIOALIGN),
    NAMED(0x4000, STATX_MNT_ID_UNIQUE),
    NAMED(0x8000, STATX_SUBVOL),
    NAMED(0x10000, STATX_WRITE_ATOMIC),
    NAMED(0x20000, STATX_DIO_READ_ALIGN),
    END("STATX_???"),
};
static const struct constant statx_attributes[] = {
    NAMED(0x4, STATX_ATTR_COMPRESSED),
    NAMED(0x10, STATX_ATTR_IMMUTABLE),
    NAMED(0x20, STATX_ATTR_APPEND),
    NAMED(0x40, STATX_ATTR_NODUMP),
    NAMED(0x800, STATX_ATTR_ENCRYPTED),
    NAMED(0x1000, STATX_ATTR_AUTOMOUNT),
    NAMED(0x2000, STATX_ATTR_MOUNT_ROOT),
    NAMED(0x100000, STATX_ATTR_VERITY),
    NAMED(0x200000, STATX_ATTR_DAX),
    NAMED(0x400000, STATX_ATTR_WRITE_ATOMIC),
    END("STATX_ATTR_???"),
};
static const struct constant mount_flags[] = {
    NAMED(0x20, ST_VALID),      NAMED(0x1, ST_RDONLY),         NAMED(0x2, ST_NOSUID),
    NAMED(0x4, ST_NODEV),       NAMED(0x8, ST_NOEXEC),         NAMED(0x10, ST_SYNCHRONOUS),
    NAMED(0x40, ST_MANDLOCK),   NAMED(0x400, ST_NOATIME),      NAMED(0x800, ST_NODIRATIME),
    NAMED(0x1000, ST_RELATIME), NAMED(0x2000, ST_NOSYMFOLLOW), END("ST_???"),
};
const struct constant file_systems[] = {
    NAMED(0xef53, EXT2_SUPER_MAGIC),         NAMED(0xadf5, ADFS_SUPER_MAGIC),
    NAMED(0xadff, AFFS_SUPER_MAGIC),         NAMED(0x5346414f, AFS_SUPER_MAGIC),
    NAMED(0x187, AUTOFS_SUPER_MAGIC),        NAMED(0xc36400, CEPH_SUPER_MAGIC),
    NAMED(0x73757245, CODA_SUPER_MAGIC),     NAMED(0x28cd3d45, CRAMFS_MAGIC),
    NAMED(0x64626720, DEBUGFS_MAGIC),        NAMED(0x73636673, SECURITYFS_MAGIC),
    NAMED(0xf97cff8c, SELINUX_MAGIC),        NAMED(0x43415d53, SMACK_MAGIC),
    NAMED(0x858458f6, RAMFS_MAGIC),          NAMED(0x1021994, TMPFS_MAGIC),
    NAMED(0x958458f6, HUGETLBFS_MAGIC),      NAMED(0x73717368, SQUASHFS_MAGIC),
    NAMED(0xf15f, ECRYPTFS_SUPER_MAGIC),     NAMED(0x414a53, EFS_SUPER_MAGIC),
    NAMED(0xabba1974, XENFS_SUPER_MAGIC),    NAMED(0x9123683e, BTRFS_SUPER_MAGIC),
    NAMED(0x3434, NILFS_SUPER_MAGIC),        NAMED(0xf2f52010, F2FS_SUPER_MAGIC),
    NAMED(0xf995e849, HPFS_SUPER_MAGIC),     NAMED(0x9660, ISOFS_SUPER_MAGIC),
    NAMED(0x72b6, JFFS2_SUPER_MAGIC),        NAMED(0x58465342, XFS_SUPER_MAGIC),
    NAMED(0x6165676c, PSTOREFS_MAGIC),       NAMED(0xde5e81e4, EFIVARFS_MAGIC),
    NAMED(0xc0ffee, HOSTFS_SUPER_MAGIC),     NAMED(0x794c7630, OVERLAYFS_SUPER_MAGIC),
    NAMED(0x65735546, FUSE_SUPER_MAGIC),     NAMED(0x137f, MINIX_SUPER_MAGIC),
    NAMED(0x2468, MINIX2_SUPER_MAGIC),       NAMED(0x4d5a, MINIX3_SUPER_MAGIC),
    NAMED(0x4d44, MSDOS_SUPER_MAGIC),        NAMED(0x2011bab0, EXFAT_SUPER_MAGIC),
    NAMED(0x564c, NCP_SUPER_MAGIC),          NAMED(0x6969, NFS_SUPER_MAGIC),
    NAMED(0x7461636f, OCFS2_SUPER_MAGIC),    NAMED(0x9fa1, OPENPROM_SUPER_MAGIC),
    NAMED(0x2f, QNX4_SUPER_MAGIC),           NAMED(0x68191122, QNX6_SUPER_MAGIC),
    NAMED(0x6b414653, AFS_FS_MAGIC),         NAMED(0x52654973, REISERFS_SUPER_MAGIC),
    NAMED(0x517b, SMB_SUPER_MAGIC),          NAMED(0xff534d42, CIFS_SUPER_MAGIC),
    NAMED(0xfe534d42, SMB2_SUPER_MAGIC),     NAMED(0x27e0eb, CGROUP_SUPER_MAGIC),
    NAMED(0x63677270, CGROUP2_SUPER_MAGIC),  NAMED(0x7655821, RDTGROUP_SUPER_MAGIC),
    NAMED(0x74726163, TRACEFS_MAGIC),        NAMED(0x1021997, V9FS_MAGIC),
    NAMED(0x62646576, BDEVFS_MAGIC),         NAMED(0x64646178, DAXFS_MAGIC),
    NAMED(0x42494e4d, BINFMTFS_MAGIC),       NAMED(0x1cd1, DEVPTS_SUPER_MAGIC),
    NAMED(0x6c6f6f70, BINDERFS_SUPER_MAGIC), NAMED(0xbad1dea, FUTEXFS_SUPER_MAGIC),
    NAMED(0x50495045, PIPEFS_MAGIC),         NAMED(0x9fa0, PROC_SUPER_MAGIC),
    NAMED(0x534f434b, SOCKFS_MAGIC),         NAMED(0x62656572, SYSFS_MAGIC),
    NAMED(0x9fa2, USBDEVICE_SUPER_MAGIC),    NAMED(0x11307854, MTD_INODE_FS_MAGIC),
    NAMED(0x9041934, ANON_INODE_FS_MAGIC),   NAMED(0x73727279, BTRFS_TEST_MAGIC),
    NAMED(0x6e736673, NSFS_MAGIC),           NAMED(0xcafe4a11, BPF_FS_MAGIC),
    NAMED(0x5a3c69f0, AAFS_MAGIC),           NAMED(0x5a4f4653, ZONEFS_MAGIC),
    NAMED(0x15013346, UDF_SUPER_MAGIC),      NAMED(0x444d4142, DMA_BUF_MAGIC),
    NAMED(0x454d444d, DEVMEM_MAGIC),         NAMED(0x5345434d, SECRETMEM_MAGIC),
    NAMED(0x138f, MINIX_SUPER_MAGIC2),       NAMED(0x2478, MINIX2_SUPER_MAGIC2),
    NAMED(0x65735543, FUSE_CTL_SUPER_MAGIC), NAMED(0x19800202, MQUEUE_MAGIC),
    NAMED(0x62656570, CONFIGFS_MAGIC),       NAMED(0x2fc12fc1, ZFS_SUPER_MAGIC),
    NAMED(0xca451a4e, BCACHEFS_SUPER_MAGIC), NAMED(0x50494446, PID_FS_MAGIC),
    NAMED(0x4e554c4c, NULL_FS_MAGIC),        END(NULL),
};

static const struct type word_device = {.show = show_device};
static const struct type wide_device = {.size = 8, .show = show_device};
static const struct type short_device = {.size = 2, .show = show_device};
static const struct type short_id = {.format = FORMAT_ID, .size = 2};

#define STAT_TIMES                                                                            \
    LONG(st_atime), SIZE(st_atime_nsec), LONG(st_mtime), SIZE(st_mtime_nsec), LONG(st_ctime), \
        SIZE(st_ctime_nsec)

static const struct type stat = {
    STRUCT(VALUE(st_dev, &word_device), SIZE(st_ino), SIZE(st_nlink, ONLY(X86_64)),
           VALUE(st_mode, &type_file_mode), U16(st_nlink, ONLY(I386)),
           UINT(st_nlink, ONLY(AARCH64)), VALUE(st_uid, &type_old_id), VALUE(st_gid, &type_old_id),
           VALUE(st_rdev, &word_device), PADDING(8, ONLY(AARCH64)), SIZE(st_size),
           SIZE(st_blksize, ONLY(X86)), UINT(st_blksize, ONLY(AARCH64)), SIZE(st_blocks),
           STAT_TIMES, PADDING(8), PADDING(16, ONLY(X86_64))),
    .show = show_stat};
static const struct type stat64 = {
    STRUCT(VALUE(st_dev, &wide_device), PADDING(8), VALUE(st_mode, &type_file_mode), UINT(st_nlink),
           ID(st_uid), ID(st_gid), VALUE(st_rdev, &wide_device), PADDING(4), U64(st_size),
           UINT(st_blksize), U64(st_blocks), STAT_TIMES, U64(st_ino)),
    .show = show_stat};
static const struct type old_stat = {STRUCT(VALUE(st_dev, &short_device), U16(st_ino),
                                            VALUE(st_mode, &type_file_mode), U16(st_nlink),
                                            VALUE(st_uid, &short_id), VALUE(st_gid, &short_id),
                                            VALUE(st_rdev, &short_device), UINT(st_size),
                                            INT(st_atime), INT(st_mtime), INT(st_ctime)),
                                     .show = show_stat};

static const struct type statx_time = {STRUCT(OFFSET(tv_sec), UINT(tv_nsec), PADDING(4)),
                                       .show = show_dated};

#define FILLED(bits) VERBOSE, IF_SET(0, bits)

static const struct type statx = {STRUCT(
    FLAGS(stx_mask, statx_masks), UINT(stx_blksize, VERBOSE),
    VALUE(stx_attributes, FLAGS_OF(8, statx_attributes)), UINT(stx_nlink, FILLED(HAS_NLINK)),
    ID(stx_uid, FILLED(HAS_UID)), ID(stx_gid, FILLED(HAS_GID)),
    VALUE(stx_mode, &type_file_mode, IF_SET(0, HAS_MODE)), U64(stx_ino, FILLED(HAS_INO)),
    U64(stx_size, IF_SET(0, HAS_SIZE)), U64(stx_blocks, FILLED(HAS_BLOCKS)),
    VALUE(stx_attributes_mask, FLAGS_OF(8, statx_attributes), VERBOSE),
    VALUE(stx_atime, &statx_time, FILLED(HAS_ATIME)),
    VALUE(stx_btime, &statx_time, FILLED(HAS_BTIME)),
    VALUE(stx_ctime, &statx_time, FILLED(HAS_CTIME)),
    VALUE(stx_mtime, &statx_time, FILLED(HAS_MTIME)), UINT(stx_rdev_major, VERBOSE),
    UINT(stx_rdev_minor, VERBOSE), UINT(stx_dev_major, VERBOSE), UINT(stx_dev_minor, VERBOSE),
    HEX64(stx_mnt_id, FILLED(HAS_MNT_ID)), UINT(stx_dio_mem_align, FILLED(HAS_DIOALIGN)),
    UINT(stx_dio_offset_align, FILLED(HAS_DIOALIGN)), U64(stx_subvol, FILLED(HAS_SUBVOL)),
    UINT(stx_atomic_write_unit_min, FILLED(HAS_WRITE_ATOMIC)),
    UINT(stx_atomic_write_unit_max, FILLED(HAS_WRITE_ATOMIC)),
    UINT(stx_atomic_write_segments_max, FILLED(HAS_WRITE_ATOMIC)),
    UINT(stx_dio_read_offset_align, FILLED(HAS_DIO_READ_ALIGN)),
    UINT(stx_atomic_write_unit_max_opt, FILLED(HAS_WRITE_ATOMIC)))};

static const struct type fsid = {STRUCT(VALUE(val, ARRAY_OF(&type_hex, 2)))};

#define STATFS(count)                                                                         \
    STRUCT(VALUE(f_type, ENUM_OF(WORD, file_systems)), SIZE(f_bsize), VALUE(f_blocks, count), \
           VALUE(f_bfree, count), VALUE(f_bavail, count), VALUE(f_files, count),              \
           VALUE(f_ffree, count), VALUE(f_fsid, &fsid), SIZE(f_namelen), SIZE(f_frsize),      \
           VALUE(f_flags, FLAGS_OF(WORD, mount_flags)))

static const struct type statfs = {STATFS(&type_size)};
static const struct type statfs64 = {STATFS(&type_u64)};

CALL(stat, CLASS_FILE | CLASS_STAT | CLASS_ANY_STAT, 0, PATH(path), OUT(statbuf, &stat));
CALL(lstat, CLASS_FILE | CLASS_LSTAT | CLASS_ANY_STAT, 0, PATH(path), OUT(statbuf, &stat));
CALL(stat64, CLASS_FILE | CLASS_STAT | CLASS_ANY_STAT, 0, PATH(path), OUT(statbuf, &stat64));
CALL(lstat64, CLASS_FILE | CLASS_LSTAT | CLASS_ANY_STAT, 0, PATH(path), OUT(statbuf, &stat64));
CALL(oldstat, CLASS_FILE | CLASS_STAT | CLASS_ANY_STAT, 0, PATH(path), OUT(statbuf, &old_stat));
CALL(oldlstat, CLASS_FILE | CLASS_LSTAT | CLASS_ANY_STAT, 0, PATH(path), OUT(statbuf, &old_stat));
CALL(fstat, CLASS_DESC | CLASS_FSTAT | CLASS_ANY_STAT, 0, FD(fd), OUT(statbuf, &stat));
CALL(fstat64, CLASS_DESC | CLASS_FSTAT | CLASS_ANY_STAT, 0, FD(fd), OUT(statbuf, &stat64));
CALL(oldfstat, CLASS_DESC | CLASS_FSTAT | CLASS_ANY_STAT, 0, FD(fd), OUT(statbuf, &old_stat));
CALL(newfstatat, CLASS_FILE | CLASS_DESC | CLASS_FSTAT | CLASS_ANY_STAT, 0, DIRFD(dirfd),
     PATH(path), OUT(statbuf, &stat), FLAGS(flags, at_flags));
CALL(fstatat64, CLASS_FILE | CLASS_DESC | CLASS_FSTAT | CLASS_ANY_STAT, 0, DIRFD(dirfd), PATH(path),
     OUT(statbuf, &stat64), FLAGS(flags, at_flags));
CALL(statx, CLASS_FILE | CLASS_DESC | CLASS_FSTAT | CLASS_ANY_STAT, 0, DIRFD(dirfd), PATH(path),
     FLAGS(flags, statx_flags), FLAGS(mask, statx_masks), OUT(statxbuf, &statx));

CALL(statfs, CLASS_FILE | CLASS_STATFS | CLASS_ANY_STATFS, 0, PATH(path), OUT(buf, &statfs));
CALL(fstatfs, CLASS_DESC | CLASS_FSTATFS | CLASS_ANY_STATFS, 0, FD(fd), OUT(buf, &statfs));
CALL(statfs64, CLASS_FILE | CLASS_STATFS | CLASS_ANY_STATFS, 0, PATH(path), SIZE(size),
     OUT(buf, &statfs64));
CALL(fstatfs64, CLASS_DESC | CLASS_FSTATFS | CLASS_ANY_STATFS, 0, FD(fd), SIZE(size),
     OUT(buf, &statfs64));

CALL(ustat, CLASS_ANY_STATFS, 0, VALUE(dev, &type_device),
     OUT(ubuf, TYPE(STRUCT(INT(f_tfree), SIZE(f_tinode)))));
