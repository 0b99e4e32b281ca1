/* Reading directories. */
#include "abi/calls/directory.h"

#include "abi/row.h"

enum { MOST_DIRENT_BYTES = 4 << 20 };

const struct constant dirent_kinds[] = {
    NAMED(0, DT_UNKNOWN), NAMED(1, DT_FIFO), NAMED(2, DT_CHR),  NAMED(4, DT_DIR),
    NAMED(6, DT_BLK),     NAMED(8, DT_REG),  NAMED(10, DT_LNK), NAMED(12, DT_SOCK),
    NAMED(14, DT_WHT),    END("DT_???"),
};

const struct type type_dirent = {STRUCT(SIZE(d_ino), SIZE(d_off), U16(d_reclen)), .alignment = 1};
const struct type type_dirent64 = {
    STRUCT(U64(d_ino), U64(d_off), U16(d_reclen), VALUE(d_type, ENUM_OF(1, dirent_kinds))),
    .alignment = 1};

#define DIRENTS(entry) \
    TYPE(TYPE_BLOB, .count = MOST_DIRENT_BYTES, .target = (entry), .show = show_dirents)

CALL(getdents, CLASS_DESC, 0, FD(fd), OUT(dirp, DIRENTS(&type_dirent), LEN_RESULT(2)), UINT(count));
CALL(getdents64, CLASS_DESC, 0, FD(fd), OUT(dirp, DIRENTS(&type_dirent64), LEN_RESULT(2)),
     UINT(count));

CALL(readdir, CLASS_DESC, 0, FD(fd), VALUE(dirp, IRREGULAR(show_old_dirent)),
     UINT(count, IF_DIFFERENT(2, UINT32_MAX, 1)));
