/* Files and their names. */
#include "abi/calls/file.h"

#include "abi/calls/time.h"
#include "abi/row.h"

enum {
    UNIQUE_MOUNT_ID = 0x1,
    OPEN_MAKES_FILE = 0x400040, /* O_CREAT or O_TMPFILE */
    /* Character and block devices are the kinds of file that have these bits so. */
    DEVICE_KIND_MASK = 0xb000,
    DEVICE_KIND = 0x2000,
};

#define STATUS_FLAGS                                                                            \
    NAMED(0x40, O_CREAT), NAMED(0x80, O_EXCL), NAMED(0x100, O_NOCTTY), NAMED(0x200, O_TRUNC),   \
        NAMED(0x400, O_APPEND), NAMED(0x800, O_NONBLOCK), NAMED(0x101000, O_SYNC),              \
        NAMED(0x1000, O_DSYNC), NAMED(0x100000, __O_SYNC), NAMED_IN(X86, 0x4000, O_DIRECT),     \
        NAMED_IN(AARCH64, 0x10000, O_DIRECT), NAMED_IN(X86, 0x8000, O_LARGEFILE),               \
        NAMED_IN(AARCH64, 0x20000, O_LARGEFILE), NAMED_IN(X86, 0x20000, O_NOFOLLOW),            \
        NAMED_IN(AARCH64, 0x8000, O_NOFOLLOW), NAMED(0x40000, O_NOATIME),                       \
        NAMED(0x80000, O_CLOEXEC), NAMED(0x200000, O_PATH), NAMED_IN(X86, 0x410000, O_TMPFILE), \
        NAMED_IN(AARCH64, 0x404000, O_TMPFILE), NAMED(0x400000, __O_TMPFILE),                   \
        NAMED_IN(X86, 0x10000, O_DIRECTORY), NAMED_IN(AARCH64, 0x4000, O_DIRECTORY),            \
        NAMED(0x2000, FASYNC), NAMED(0x4000000, O_EMPTYPATH)

const struct constant open_flags[] = {
    FIELD(0x3, 0, O_RDONLY),
    FIELD(0x3, 0x1, O_WRONLY),
    FIELD(0x3, 0x2, O_RDWR),
    FIELD(0x3, 0x3, O_ACCMODE),
    STATUS_FLAGS,
    NAMED(0x100000000, OPENAT2_REGULAR),
    END("O_???"),
};
const struct constant descriptor_flags[] = {
    STATUS_FLAGS,
    END("O_???"),
};
const struct constant at_flags[] = {
    NAMED(0x100, AT_SYMLINK_NOFOLLOW), NAMED(0x200, AT_REMOVEDIR),
    NAMED(0x400, AT_SYMLINK_FOLLOW),   NAMED(0x800, AT_NO_AUTOMOUNT),
    NAMED(0x1000, AT_EMPTY_PATH),      NAMED(0x8000, AT_RECURSIVE),
    NAMED(0x10000, AT_EXECVE_CHECK),   END("AT_???"),
};
const struct constant file_mode_bits[] = {
    FIELD(0xf000, 0xc000, S_IFSOCK),
    FIELD(0xf000, 0xa000, S_IFLNK),
    FIELD(0xf000, 0x8000, S_IFREG),
    FIELD(0xf000, 0x6000, S_IFBLK),
    FIELD(0xf000, 0x4000, S_IFDIR),
    FIELD(0xf000, 0x2000, S_IFCHR),
    FIELD(0xf000, 0x1000, S_IFIFO),
    NAMED(0x800, S_ISUID),
    NAMED(0x400, S_ISGID),
    NAMED(0x200, S_ISVTX),
    END(NULL),
};
static const struct constant access_modes[] = {
    NAMED(0, F_OK), NAMED(0x4, R_OK), NAMED(0x2, W_OK), NAMED(0x1, X_OK), END("?_OK"),
};
static const struct constant access_flags[] = {
    NAMED(0x100, AT_SYMLINK_NOFOLLOW),
    NAMED(0x200, AT_EACCESS),
    NAMED(0x1000, AT_EMPTY_PATH),
    END("AT_???"),
};
static const struct constant rename_flags[] = {
    NAMED(0x1, RENAME_NOREPLACE),
    NAMED(0x2, RENAME_EXCHANGE),
    NAMED(0x4, RENAME_WHITEOUT),
    END("RENAME_???"),
};
static const struct constant resolve_flags[] = {
    NAMED(0x1, RESOLVE_NO_XDEV), NAMED(0x2, RESOLVE_NO_MAGICLINKS), NAMED(0x4, RESOLVE_NO_SYMLINKS),
    NAMED(0x8, RESOLVE_BENEATH), NAMED(0x10, RESOLVE_IN_ROOT),      NAMED(0x20, RESOLVE_CACHED),
    END("RESOLVE_???"),
};

static const struct constant handle_flags[] = {
    NAMED(0x1, AT_HANDLE_MNT_ID_UNIQUE), NAMED(0x2, AT_HANDLE_CONNECTABLE),
    NAMED(0x200, AT_HANDLE_FID),         NAMED(0x400, AT_SYMLINK_FOLLOW),
    NAMED(0x1000, AT_EMPTY_PATH),        END("AT_???"),
};

const struct type type_file_mode = {.size = 2, .show = show_file_mode};
const struct type type_device = {.size = 4, .show = show_device};

static const struct type open_how = {GROWING(
    VALUE(flags, FLAGS_OF(8, open_flags)),
    VALUE(mode, TYPE(.format = FORMAT_OCTAL, .size = 8), IF_SET(0, OPEN_MAKES_FILE), OR_NONZERO),
    VALUE(resolve, FLAGS_OF(8, resolve_flags)))};
static const struct type utimbuf = {
    STRUCT(VALUE(actime, &type_seconds), VALUE(modtime, &type_seconds))};
static const struct type coarse_time = {STRUCT(LONG(tv_sec), SIZE(tv_usec)), .show = show_dated};
static const struct type file_time = {STRUCT(LONG(tv_sec), SIZE(tv_nsec)), .show = show_file_time};
static const struct type file_time64 = {
    STRUCT(OFFSET(tv_sec), SIZE(tv_nsec), PADDING(4, ONLY(I386))), .show = show_file_time};

#define AT_PATH DIRFD(dirfd), PATH(path)
#define TWO_AT_PATHS DIRFD(olddirfd), PATH(oldpath), DIRFD(newdirfd), PATH(newpath)
#define OWNERS(type) VALUE(owner, type), VALUE(group, type)
#define NODE(mode_position)       \
    VALUE(mode, &type_file_mode), \
        VALUE(dev, &type_device, IF_EQUAL(mode_position, DEVICE_KIND_MASK, DEVICE_KIND))

CALL(open, CLASS_FILE | CLASS_DESC, RETURNS_FD, PATH(path), FLAGS(flags, open_flags),
     MODE(mode, IF_SET(1, OPEN_MAKES_FILE)));
CALL(openat, CLASS_FILE | CLASS_DESC, RETURNS_FD, AT_PATH, FLAGS(flags, open_flags),
     MODE(mode, IF_SET(2, OPEN_MAKES_FILE)));
CALL(openat2, CLASS_FILE | CLASS_DESC, RETURNS_FD, AT_PATH, IN(how, &open_how, LEN(3)), SIZE(size));
CALL(creat, CLASS_FILE | CLASS_DESC, RETURNS_FD, PATH(path), MODE(mode));
CALL(access, CLASS_FILE, 0, PATH(path), FLAGS(mode, access_modes));
CALL(faccessat, CLASS_FILE | CLASS_DESC, 0, AT_PATH, FLAGS(mode, access_modes));
CALL(faccessat2, CLASS_FILE | CLASS_DESC, 0, AT_PATH, FLAGS(mode, access_modes),
     FLAGS(flags, access_flags));
CALL(truncate, CLASS_FILE, 0, PATH(path), SIZE(length));
CALL(truncate64, CLASS_FILE, 0, PATH(path), U64(length));
CALL(ftruncate, CLASS_DESC, 0, FD(fd), SIZE(length));
CALL(ftruncate64, CLASS_DESC, 0, FD(fd), U64(length));

CALL(getcwd, CLASS_FILE, 0, OUT(buf, &type_path, LEN_RESULT(1)), SIZE(size));
CALL(chdir, CLASS_FILE, 0, PATH(path));
CALL(chroot, CLASS_FILE, 0, PATH(path));
CALL(fchroot, CLASS_DESC, 0, FD(fd), HEX(flags));
CALL(rmdir, CLASS_FILE, 0, PATH(path));
CALL(unlink, CLASS_FILE, 0, PATH(path));
CALL(fchdir, CLASS_DESC, 0, FD(fd));
CALL(unlinkat, CLASS_FILE | CLASS_DESC, 0, AT_PATH, FLAGS(flags, at_flags));
CALL(mkdir, CLASS_FILE, 0, PATH(path), MODE(mode));
CALL(mkdirat, CLASS_FILE | CLASS_DESC, 0, AT_PATH, MODE(mode));
CALL(mknod, CLASS_FILE, 0, PATH(path), NODE(1));
CALL(mknodat, CLASS_FILE | CLASS_DESC, 0, AT_PATH, NODE(2));
CALL(rename, CLASS_FILE, 0, PATH(oldpath), PATH(newpath));
CALL(link, CLASS_FILE, 0, PATH(oldpath), PATH(newpath));
CALL(renameat, CLASS_FILE | CLASS_DESC, 0, TWO_AT_PATHS);
CALL(renameat2, CLASS_FILE | CLASS_DESC, 0, TWO_AT_PATHS, FLAGS(flags, rename_flags));
CALL(linkat, CLASS_FILE | CLASS_DESC, 0, TWO_AT_PATHS, FLAGS(flags, at_flags));
CALL(symlink, CLASS_FILE, 0, PATH(target), PATH(linkpath));
CALL(symlinkat, CLASS_FILE | CLASS_DESC, 0, PATH(target), DIRFD(newdirfd), PATH(linkpath));
CALL(readlink, CLASS_FILE, 0, PATH(path), OUT_BYTES(buf, LEN_RESULT(2)), INT(bufsiz));
CALL(readlinkat, CLASS_FILE | CLASS_DESC, 0, AT_PATH, OUT_BYTES(buf, LEN_RESULT(3)), INT(bufsiz));

CALL(umask, 0, 0, MODE(mask), RESULT(&type_mode));
CALL(chmod, CLASS_FILE, 0, PATH(path), MODE(mode));
CALL(fchmod, CLASS_DESC, 0, FD(fd), MODE(mode));
CALL(fchmodat, CLASS_FILE | CLASS_DESC, 0, AT_PATH, MODE(mode));
CALL(fchmodat2, CLASS_FILE | CLASS_DESC, 0, AT_PATH, MODE(mode), FLAGS(flags, at_flags));
CALL(chown, CLASS_FILE, 0, PATH(path), OWNERS(&type_old_id));
CALL(lchown, CLASS_FILE, 0, PATH(path), OWNERS(&type_old_id));
CALL(chown32, CLASS_FILE, 0, PATH(path), OWNERS(&type_id));
CALL(lchown32, CLASS_FILE, 0, PATH(path), OWNERS(&type_id));
CALL(fchown, CLASS_DESC, 0, FD(fd), OWNERS(&type_old_id));
CALL(fchown32, CLASS_DESC, 0, FD(fd), OWNERS(&type_id));
CALL(fchownat, CLASS_FILE | CLASS_DESC, 0, AT_PATH, OWNERS(&type_id), FLAGS(flags, at_flags));

CALL(utime, CLASS_FILE, 0, PATH(path), IN(times, &utimbuf));
CALL(utimes, CLASS_FILE, 0, PATH(path), IN(times, ARRAY_OF(&coarse_time, 2)));
CALL(futimesat, CLASS_FILE | CLASS_DESC, 0, AT_PATH, IN(times, ARRAY_OF(&coarse_time, 2)));
CALL(utimensat, CLASS_FILE | CLASS_DESC, 0, AT_PATH, IN(times, ARRAY_OF(&file_time, 2)),
     FLAGS(flags, at_flags));
CALL(utimensat_time64, CLASS_FILE | CLASS_DESC, 0, AT_PATH, IN(times, ARRAY_OF(&file_time64, 2)),
     FLAGS(flags, at_flags));

CALL(name_to_handle_at, CLASS_FILE | CLASS_DESC, 0, AT_PATH,
     VALUE(handle, IRREGULAR(show_taken_handle)),
     VALUE(mount_id, POINTER(OUT, &type_int), IF_EQUAL(4, UNIQUE_MOUNT_ID, 0)),
     VALUE(mount_id, POINTER(OUT, &type_hex64), AT(3), IF_SET(4, UNIQUE_MOUNT_ID)),
     FLAGS(flags, handle_flags));
CALL(open_by_handle_at, CLASS_DESC, RETURNS_FD, DIRFD(mount_fd),
     VALUE(handle, IRREGULAR(show_given_handle)), FLAGS(flags, open_flags));
