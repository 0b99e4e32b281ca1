/* Disk quotas. */
#include "abi/calls/mount.h"
#include "abi/row.h"

const struct constant quota_kinds[] = {
    NAMED(0, USRQUOTA),
    NAMED(1, GRPQUOTA),
    NAMED(2, PRJQUOTA),
    END("???QUOTA"),
};
static const struct constant formats[] = {
    NAMED(1, QFMT_VFS_OLD), NAMED(2, QFMT_VFS_V0), NAMED(3, QFMT_OCFS2),
    NAMED(4, QFMT_VFS_V1),  NAMED(5, QFMT_SHMEM),  END("QFMT_VFS_???"),
};
static const struct constant valid_limits[] = {
    NAMED(0x1, QIF_BLIMITS), NAMED(0x2, QIF_SPACE),  NAMED(0x4, QIF_ILIMITS),
    NAMED(0x8, QIF_INODES),  NAMED(0x10, QIF_BTIME), NAMED(0x20, QIF_ITIME),
    END("QIF_???"),
};
static const struct constant info_flags[] = {
    NAMED(0x1, DQF_ROOT_SQUASH),
    NAMED(0x10000, DQF_SYS_FILE),
    END("DQF_???"),
};
static const struct constant valid_info[] = {
    NAMED(0x1, IIF_BGRACE),
    NAMED(0x2, IIF_IGRACE),
    NAMED(0x4, IIF_FLAGS),
    END("IIF_???"),
};
static const struct constant xfs_states[] = {
    NAMED(0x1, FS_QUOTA_UDQ_ACCT), NAMED(0x2, FS_QUOTA_UDQ_ENFD),  NAMED(0x4, FS_QUOTA_GDQ_ACCT),
    NAMED(0x8, FS_QUOTA_GDQ_ENFD), NAMED(0x10, FS_QUOTA_PDQ_ACCT), NAMED(0x20, FS_QUOTA_PDQ_ENFD),
    END("FS_QUOTA_???"),
};
static const struct constant xfs_kinds[] = {
    NAMED(0x1, FS_USER_QUOTA),
    NAMED(0x2, FS_PROJ_QUOTA),
    NAMED(0x4, FS_GROUP_QUOTA),
    END("FS_???_QUOTA"),
};

#define LIMITS                                                                                     \
    U64(dqb_bhardlimit), U64(dqb_bsoftlimit), U64(dqb_curspace), U64(dqb_ihardlimit),              \
        U64(dqb_isoftlimit), U64(dqb_curinodes), U64(dqb_btime, VERBOSE), U64(dqb_itime, VERBOSE), \
        FLAGS(dqb_valid, valid_limits, VERBOSE)

static const struct type if_dqblk = {STRUCT(LIMITS)};
static const struct type if_nextdqblk = {STRUCT(LIMITS, UINT(dqb_id))};
static const struct type if_dqinfo = {STRUCT(
    U64(dqi_bgrace), U64(dqi_igrace), FLAGS(dqi_flags, info_flags), FLAGS(dqi_valid, valid_info))};
static const struct type fs_disk_quota = {STRUCT(
    U8(d_version), VALUE(d_flags, FLAGS_OF(1, xfs_kinds)),
    VALUE(d_fieldmask, TYPE(.format = FORMAT_HEX, .size = 2)), UINT(d_id), U64(d_blk_hardlimit),
    U64(d_blk_softlimit), U64(d_ino_hardlimit), U64(d_ino_softlimit), U64(d_bcount), U64(d_icount),
    INT(d_itimer, VERBOSE), INT(d_btimer, VERBOSE), U16(d_iwarns, VERBOSE), U16(d_bwarns, VERBOSE),
    PADDING(4), U64(d_rtb_hardlimit, VERBOSE), U64(d_rtb_softlimit, VERBOSE),
    U64(d_rtbcount, VERBOSE), INT(d_rtbtimer, VERBOSE), U16(d_rtbwarns, VERBOSE), PADDING(10))};
static const struct type fs_qfilestat = {STRUCT(U64(qfs_ino), U64(qfs_nblks), UINT(qfs_nextents))};
static const struct type fs_qfilestatv = {
    STRUCT(U64(qfs_ino), U64(qfs_nblks), UINT(qfs_nextents), PADDING(4))};

#define GRACES                                                                               \
    INT(qs_btimelimit, VERBOSE), INT(qs_itimelimit, VERBOSE), INT(qs_rtbtimelimit, VERBOSE), \
        U16(qs_bwarnlimit, VERBOSE), U16(qs_iwarnlimit, VERBOSE)

static const struct type fs_quota_stat = {
    STRUCT(U8(qs_version), VALUE(qs_flags, FLAGS_OF(2, xfs_states)), PADDING(1),
           VALUE(qs_uquota, &fs_qfilestat, VERBOSE), VALUE(qs_gquota, &fs_qfilestat, VERBOSE),
           UINT(qs_incoredqs), GRACES)};
static const struct type fs_quota_statv = {
    STRUCT(U8(qs_version), VALUE(qs_flags, FLAGS_OF(2, xfs_states)), UINT(qs_incoredqs),
           VALUE(qs_uquota, &fs_qfilestatv, VERBOSE), VALUE(qs_gquota, &fs_qfilestatv, VERBOSE),
           VALUE(qs_pquota, &fs_qfilestatv, VERBOSE), GRACES)};

#define NO_ID UINT(id, HIDDEN)

const struct constant quota_commands[] = {
    COMMAND(0x80000100, Q_SYNC, NO_ARGUMENTS),
    COMMAND(0x80000200, Q_QUOTAON, ENUM(id, formats), PATH(addr)),
    COMMAND(0x80000300, Q_QUOTAOFF, NO_ARGUMENTS),
    COMMAND(0x80000400, Q_GETFMT, NO_ID, OUT(addr, ENUM_OF(4, formats))),
    COMMAND(0x80000500, Q_GETINFO, NO_ID, OUT(addr, &if_dqinfo)),
    COMMAND(0x80000600, Q_SETINFO, NO_ID, IN(addr, &if_dqinfo)),
    COMMAND(0x80000700, Q_GETQUOTA, ID(id), OUT(addr, &if_dqblk)),
    COMMAND(0x80000800, Q_SETQUOTA, ID(id), IN(addr, &if_dqblk)),
    COMMAND(0x80000900, Q_GETNEXTQUOTA, ID(id), OUT(addr, &if_nextdqblk)),
    COMMAND(0x580100, Q_XQUOTAON, NO_ID, IN(addr, FLAGS_OF(4, xfs_states))),
    COMMAND(0x580200, Q_XQUOTAOFF, NO_ID, IN(addr, FLAGS_OF(4, xfs_states))),
    COMMAND(0x580300, Q_XGETQUOTA, ID(id), OUT(addr, &fs_disk_quota)),
    COMMAND(0x580400, Q_XSETQLIM, ID(id), IN(addr, &fs_disk_quota)),
    COMMAND(0x580500, Q_XGETQSTAT, NO_ID, OUT(addr, &fs_quota_stat)),
    COMMAND(0x580600, Q_XQUOTARM, NO_ID, IN(addr, FLAGS_OF(4, xfs_kinds))),
    COMMAND(0x580700, Q_XQUOTASYNC, NO_ARGUMENTS),
    COMMAND(0x580800, Q_XGETQSTATV, NO_ID, OUT(addr, &fs_quota_statv)),
    COMMAND(0x580900, Q_XGETNEXTQUOTA, ID(id), OUT(addr, &fs_disk_quota)),
    END("Q_???"),
};

#define OPERATION VALUE(op, SHOWN_BY(4, show_quota_command))
#define OPERANDS(position) SWITCH_BITS(position, 0xffffff00, quota_commands), ID(id), ADDRESS(addr)

CALL(quotactl, CLASS_FILE, 0, OPERATION, PATH(special), OPERANDS(0));
CALL(quotactl_fd, CLASS_DESC, 0, FD(fd), OPERATION, OPERANDS(1));
