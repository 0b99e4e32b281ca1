/* fcntl and its commands. */
#include "abi/calls/descriptor.h"
#include "abi/calls/file.h"
#include "abi/row.h"

static const struct constant fd_flags[] = {
    NAMED(0x1, FD_CLOEXEC),
    END("FD_???"),
};
static const struct constant lock_kinds[] = {
    NAMED(0, F_RDLCK),
    NAMED(1, F_WRLCK),
    NAMED(2, F_UNLCK),
    END("F_???"),
};
static const struct constant owner_kinds[] = {
    NAMED(0, F_OWNER_TID),
    NAMED(1, F_OWNER_PID),
    NAMED(2, F_OWNER_PGRP),
    END("F_OWNER_???"),
};
static const struct constant notify_flags[] = {
    NAMED(0x1, DN_ACCESS),           NAMED(0x2, DN_MODIFY),  NAMED(0x4, DN_CREATE),
    NAMED(0x8, DN_DELETE),           NAMED(0x10, DN_RENAME), NAMED(0x20, DN_ATTRIB),
    NAMED(0x80000000, DN_MULTISHOT), END("DN_???"),
};
static const struct constant seals[] = {
    NAMED(0x1, F_SEAL_SEAL),  NAMED(0x2, F_SEAL_SHRINK),        NAMED(0x4, F_SEAL_GROW),
    NAMED(0x8, F_SEAL_WRITE), NAMED(0x10, F_SEAL_FUTURE_WRITE), NAMED(0x20, F_SEAL_EXEC),
    END("F_SEAL_???"),
};
static const struct constant write_hints[] = {
    NAMED(0, RWH_WRITE_LIFE_NOT_SET), NAMED(1, RWH_WRITE_LIFE_NONE),
    NAMED(2, RWH_WRITE_LIFE_SHORT),   NAMED(3, RWH_WRITE_LIFE_MEDIUM),
    NAMED(4, RWH_WRITE_LIFE_LONG),    NAMED(5, RWH_WRITE_LIFE_EXTREME),
    END("RWH_WRITE_LIFE_???"),
};

#define LOCK(offset)                                                                  \
    VALUE(l_type, ENUM_OF(2, lock_kinds)), VALUE(l_whence, ENUM_OF(2, seek_origins)), \
        VALUE(l_start, offset), VALUE(l_len, offset)

static const struct type wanted_lock = {STRUCT(LOCK(&type_long))};
static const struct type found_lock = {STRUCT(LOCK(&type_long), PID(l_pid))};
static const struct type wanted_lock64 = {STRUCT(LOCK(&type_s64))};
static const struct type found_lock64 = {STRUCT(LOCK(&type_s64), PID(l_pid))};
static const struct type ownerless_lock = {STRUCT(LOCK(&type_s64), INT(l_pid, UNLESS_ZERO))};
static const struct type owner = {STRUCT(ENUM(type, owner_kinds), PID(pid))};
static const struct type delegation = {
    STRUCT(HEX(d_flags), VALUE(d_type, ENUM_OF(2, lock_kinds)), RESERVED(__pad, 2))};

#define FLAGS_RESULT(id, table, ...) \
    RESULT(&type_raw), NOTE(id, FLAGS_OF(4, table), LABELED, __VA_ARGS__)

static const struct constant commands[] = {
    COMMAND(0, F_DUPFD, INT(arg), RESULT(&type_fd)),
    COMMAND(1, F_GETFD, FLAGS_RESULT(flags, fd_flags, IF_RESULT)),
    COMMAND(2, F_SETFD, FLAGS(arg, fd_flags)),
    COMMAND(3, F_GETFL, FLAGS_RESULT(flags, open_flags)),
    COMMAND(4, F_SETFL, FLAGS(arg, open_flags)),
    COMMAND(5, F_GETLK, ANSWERED(arg, &found_lock)),
    COMMAND(6, F_SETLK, IN(arg, &wanted_lock)),
    COMMAND(7, F_SETLKW, IN(arg, &wanted_lock)),
    COMMAND(8, F_SETOWN, PID(arg)),
    COMMAND(9, F_GETOWN, RESULT(&type_pid)),
    COMMAND(10, F_SETSIG, SIGNAL(arg)),
    COMMAND(11, F_GETSIG, NOTE(signal, &type_signal, IF_RESULT)),
    COMMAND(12, F_GETLK64, ANSWERED(arg, &found_lock64)),
    COMMAND(13, F_SETLK64, IN(arg, &wanted_lock64)),
    COMMAND(14, F_SETLKW64, IN(arg, &wanted_lock64)),
    COMMAND(15, F_SETOWN_EX, IN(arg, &owner)),
    COMMAND(16, F_GETOWN_EX, OUT(arg, &owner)),
    COMMAND(17, F_GETOWNER_UIDS, OUT(arg, ARRAY_OF(&type_id, 2))),
    COMMAND(36, F_OFD_GETLK, ANSWERED(arg, &found_lock64)),
    COMMAND(37, F_OFD_SETLK, IN(arg, &ownerless_lock)),
    COMMAND(38, F_OFD_SETLKW, IN(arg, &ownerless_lock)),
    COMMAND(1024, F_SETLEASE, ENUM(arg, lock_kinds)),
    COMMAND(1025, F_GETLEASE, RESULT(&type_raw), NOTE(lease, ENUM_OF(4, lock_kinds))),
    COMMAND(1026, F_NOTIFY, FLAGS(arg, notify_flags)),
    COMMAND(1027, F_DUPFD_QUERY, FD(arg)),
    COMMAND(1028, F_CREATED_QUERY, NO_ARGUMENTS),
    NAMED(1029, F_CANCELLK),
    COMMAND(1030, F_DUPFD_CLOEXEC, INT(arg), RESULT(&type_fd)),
    COMMAND(1031, F_SETPIPE_SZ, UINT(arg)),
    COMMAND(1032, F_GETPIPE_SZ, NO_ARGUMENTS),
    COMMAND(1033, F_ADD_SEALS, FLAGS(arg, seals)),
    COMMAND(1034, F_GET_SEALS, FLAGS_RESULT(seals, seals, IF_RESULT)),
    COMMAND(1035, F_GET_RW_HINT, OUT(arg, ENUM_OF(8, write_hints))),
    COMMAND(1036, F_SET_RW_HINT, IN(arg, ENUM_OF(8, write_hints))),
    COMMAND(1037, F_GET_FILE_RW_HINT, OUT(arg, ENUM_OF(8, write_hints))),
    COMMAND(1038, F_SET_FILE_RW_HINT, IN(arg, ENUM_OF(8, write_hints))),
    COMMAND(1039, F_GETDELEG, ANSWERED(arg, &delegation)),
    COMMAND(1040, F_SETDELEG, IN(arg, &delegation)),
    END("F_???"),
};

CALL_WITH(fcntl, CLASS_DESC, 0, (INTERRUPTED(RESTARTS)), FD(fd), ENUM(cmd, commands),
          SWITCH(1, commands), RAW(arg));
CALL_WITH(fcntl64, CLASS_DESC, 0, (INTERRUPTED(RESTARTS)), FD(fd), ENUM(cmd, commands),
          SWITCH(1, commands), RAW(arg));
