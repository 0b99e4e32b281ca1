/* Extended attributes. */
#include "abi/row.h"

static const struct constant set_flags[] = {
    NAMED(0x1, XATTR_CREATE),
    NAMED(0x2, XATTR_REPLACE),
    END("XATTR_???"),
};

static const struct type attribute = {.kind = TYPE_BYTES, .style = TEXT_NO_FINAL_NUL};

#define GET STRING(name), OUT(value, &attribute, LEN_RESULT(3)), SIZE(size)
#define SET STRING(name), IN(value, &attribute, LEN(3)), SIZE(size), FLAGS(flags, set_flags)
#define LIST VALUE(list, POINTER(OUT_POSITIVE, &type_bytes, LEN_RESULT(2))), SIZE(size)

CALL(getxattr, CLASS_FILE, 0, PATH(path), GET);
CALL(lgetxattr, CLASS_FILE, 0, PATH(path), GET);
CALL(fgetxattr, CLASS_DESC, 0, FD(fd), GET);
CALL(setxattr, CLASS_FILE, 0, PATH(path), SET);
CALL(lsetxattr, CLASS_FILE, 0, PATH(path), SET);
CALL(fsetxattr, CLASS_DESC, 0, FD(fd), SET);
CALL(listxattr, CLASS_FILE, 0, PATH(path), LIST);
CALL(llistxattr, CLASS_FILE, 0, PATH(path), LIST);
CALL(flistxattr, CLASS_DESC, 0, FD(fd), LIST);
CALL(removexattr, CLASS_FILE, 0, PATH(path), STRING(name));
CALL(lremovexattr, CLASS_FILE, 0, PATH(path), STRING(name));
CALL(fremovexattr, CLASS_DESC, 0, FD(fd), STRING(name));

CALL(getxattrat, CLASS_FILE | CLASS_DESC, 0, UNTYPED(6));
CALL(listxattrat, CLASS_FILE | CLASS_DESC, 0, UNTYPED(5));
CALL(removexattrat, CLASS_FILE | CLASS_DESC, 0, UNTYPED(4));
CALL(setxattrat, CLASS_FILE | CLASS_DESC, 0, UNTYPED(6));
CALL(file_getattr, CLASS_FILE | CLASS_DESC, 0, UNTYPED(5));
CALL(file_setattr, CLASS_FILE | CLASS_DESC, 0, UNTYPED(5));
