/* Extended attributes. */
#include "abi/calls/file.h"
#include "abi/row.h"

static const struct constant set_flags[] = {
    NAMED(0x1, XATTR_CREATE),
    NAMED(0x2, XATTR_REPLACE),
    END("XATTR_???"),
};

const struct constant extended_file_flags[] = {
    NAMED(0x1, FS_XFLAG_REALTIME),
    NAMED(0x2, FS_XFLAG_PREALLOC),
    NAMED(0x8, FS_XFLAG_IMMUTABLE),
    NAMED(0x10, FS_XFLAG_APPEND),
    NAMED(0x20, FS_XFLAG_SYNC),
    NAMED(0x40, FS_XFLAG_NOATIME),
    NAMED(0x80, FS_XFLAG_NODUMP),
    NAMED(0x100, FS_XFLAG_RTINHERIT),
    NAMED(0x200, FS_XFLAG_PROJINHERIT),
    NAMED(0x400, FS_XFLAG_NOSYMLINKS),
    NAMED(0x800, FS_XFLAG_EXTSIZE),
    NAMED(0x1000, FS_XFLAG_EXTSZINHERIT),
    NAMED(0x2000, FS_XFLAG_NODEFRAG),
    NAMED(0x4000, FS_XFLAG_FILESTREAM),
    NAMED(0x8000, FS_XFLAG_DAX),
    NAMED(0x10000, FS_XFLAG_COWEXTSIZE),
    NAMED(0x20000, FS_XFLAG_VERITY),
    NAMED(0x40000, FS_XFLAG_CASEFOLD),
    NAMED(0x80000, FS_XFLAG_CASENONPRESERVING),
    NAMED(0x80000000, FS_XFLAG_HASATTR),
    END("FS_XFLAG_???"),
};

static const struct type attribute = {.kind = TYPE_BYTES, .style = TEXT_NO_FINAL_NUL};
static const struct type taken_attribute = {GROWING(
    VALUE(value, POINTER(OUT, &attribute, LEN_RESULT(1), .size = 8)), UINT(size), HEX(flags))};
static const struct type given_attribute = {GROWING(
    VALUE(value, POINTER(IN, &attribute, LEN(1), .size = 8)), UINT(size), FLAGS(flags, set_flags))};

#define FILE_ATTR                                                                            \
    VALUE(fa_xflags, FLAGS_OF(8, extended_file_flags)), UINT(fa_extsize), UINT(fa_nextents), \
        UINT(fa_projid), UINT(fa_cowextsize)

static const struct type taken_file_attr = {STRUCT(FILE_ATTR)};
static const struct type given_file_attr = {GROWING(FILE_ATTR)};

#define GET STRING(name), OUT(value, &attribute, LEN_RESULT(3)), SIZE(size)
#define SET STRING(name), IN(value, &attribute, LEN(3)), SIZE(size), FLAGS(flags, set_flags)
/* A size of 0 only asks how long the list is. */
#define LIST(position)                                                 \
    VALUE(list, POINTER(OUT, &type_bytes, LEN_RESULT((position) + 1)), \
          IF_NONZERO((position) + 1)),                                 \
        ADDRESS(list, AT(position), IF_EQUAL((position) + 1, UINT64_MAX, 0)), SIZE(size)

CALL(getxattr, CLASS_FILE, 0, PATH(path), GET);
CALL(lgetxattr, CLASS_FILE, 0, PATH(path), GET);
CALL(fgetxattr, CLASS_DESC, 0, FD(fd), GET);
CALL(setxattr, CLASS_FILE, 0, PATH(path), SET);
CALL(lsetxattr, CLASS_FILE, 0, PATH(path), SET);
CALL(fsetxattr, CLASS_DESC, 0, FD(fd), SET);
CALL(listxattr, CLASS_FILE, 0, PATH(path), LIST(1));
CALL(llistxattr, CLASS_FILE, 0, PATH(path), LIST(1));
CALL(flistxattr, CLASS_DESC, 0, FD(fd), LIST(1));
CALL(removexattr, CLASS_FILE, 0, PATH(path), STRING(name));
CALL(lremovexattr, CLASS_FILE, 0, PATH(path), STRING(name));
CALL(fremovexattr, CLASS_DESC, 0, FD(fd), STRING(name));

#define AT_PATH DIRFD(dirfd), PATH(path), FLAGS(at_flags, at_flags)

/* The arguments of getxattrat do not change, but they lead to what it fills in. */
CALL(getxattrat, CLASS_FILE | CLASS_DESC, 0, AT_PATH, STRING(name),
     IN_OUT(args, &taken_attribute, LEN(5)), SIZE(size));
CALL(setxattrat, CLASS_FILE | CLASS_DESC, 0, AT_PATH, STRING(name),
     IN(args, &given_attribute, LEN(5)), SIZE(size));
CALL(listxattrat, CLASS_FILE | CLASS_DESC, 0, AT_PATH, LIST(3));
CALL(removexattrat, CLASS_FILE | CLASS_DESC, 0, AT_PATH, STRING(name));
CALL(file_getattr, CLASS_FILE | CLASS_DESC, 0, DIRFD(dirfd), PATH(path),
     OUT(attr, &taken_file_attr, LEN(3)), SIZE(size), FLAGS(at_flags, at_flags));
CALL(file_setattr, CLASS_FILE | CLASS_DESC, 0, DIRFD(dirfd), PATH(path),
     IN(attr, &given_file_attr, LEN(3)), SIZE(size), FLAGS(at_flags, at_flags));
