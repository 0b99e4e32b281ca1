/* Mounts and swap. */
#include "abi/calls/mount.h"

#include "abi/calls/file.h"
#include "abi/calls/forms.h"
#include "abi/calls/stat.h"
#include "abi/row.h"

enum {
    REMOUNTS = 0x20,
    /* With these, mount ignores its type and data. */
    BINDS_OR_MOVES = 0x3000,
    SETS_PROPAGATION = 0x1e0000,
    MOST_STATMOUNT_BYTES = 32 << 10,
};

static const struct constant mount_flags[] = {
    FIELD(0xffff0000, 0xc0ed0000, MS_MGC_VAL),
    NAMED(0x1, MS_RDONLY),
    NAMED(0x2, MS_NOSUID),
    NAMED(0x4, MS_NODEV),
    NAMED(0x8, MS_NOEXEC),
    NAMED(0x10, MS_SYNCHRONOUS),
    NAMED(0x20, MS_REMOUNT),
    NAMED(0x40, MS_MANDLOCK),
    NAMED(0x80, MS_DIRSYNC),
    NAMED(0x100, MS_NOSYMFOLLOW),
    NAMED(0x400, MS_NOATIME),
    NAMED(0x800, MS_NODIRATIME),
    NAMED(0x1000, MS_BIND),
    NAMED(0x2000, MS_MOVE),
    NAMED(0x4000, MS_REC),
    NAMED(0x8000, MS_SILENT),
    NAMED(0x10000, MS_POSIXACL),
    NAMED(0x20000, MS_UNBINDABLE),
    NAMED(0x40000, MS_PRIVATE),
    NAMED(0x80000, MS_SLAVE),
    NAMED(0x100000, MS_SHARED),
    NAMED(0x200000, MS_RELATIME),
    NAMED(0x400000, MS_KERNMOUNT),
    NAMED(0x800000, MS_I_VERSION),
    NAMED(0x1000000, MS_STRICTATIME),
    NAMED(0x2000000, MS_LAZYTIME),
    NAMED(0x4000000, MS_SUBMOUNT),
    NAMED(0x8000000, MS_NOREMOTELOCK),
    NAMED(0x10000000, MS_NOSEC),
    NAMED(0x20000000, MS_BORN),
    NAMED(0x40000000, MS_ACTIVE),
    NAMED(0x80000000, MS_NOUSER),
    END("MS_???"),
};
static const struct constant unmount_flags[] = {
    NAMED(0x1, MNT_FORCE),       NAMED(0x2, MNT_DETACH), NAMED(0x4, MNT_EXPIRE),
    NAMED(0x8, UMOUNT_NOFOLLOW), END("MNT_???"),
};
static const struct constant swap_flags[] = {
    NAMED(0x8000, SWAP_FLAG_PREFER),
    NAMED(0x10000, SWAP_FLAG_DISCARD),
    NAMED(0x20000, SWAP_FLAG_DISCARD_ONCE),
    NAMED(0x40000, SWAP_FLAG_DISCARD_PAGES),
    END(NULL),
};
static const struct constant tree_flags[] = {
    NAMED(0x1, OPEN_TREE_CLONE),       NAMED(0x2, OPEN_TREE_NAMESPACE),
    NAMED(0x80000, OPEN_TREE_CLOEXEC), NAMED(0x100, AT_SYMLINK_NOFOLLOW),
    NAMED(0x800, AT_NO_AUTOMOUNT),     NAMED(0x1000, AT_EMPTY_PATH),
    NAMED(0x8000, AT_RECURSIVE),       END("OPEN_TREE_???"),
};
static const struct constant move_flags[] = {
    NAMED(0x1, MOVE_MOUNT_F_SYMLINKS),
    NAMED(0x2, MOVE_MOUNT_F_AUTOMOUNTS),
    NAMED(0x4, MOVE_MOUNT_F_EMPTY_PATH),
    NAMED(0x10, MOVE_MOUNT_T_SYMLINKS),
    NAMED(0x20, MOVE_MOUNT_T_AUTOMOUNTS),
    NAMED(0x40, MOVE_MOUNT_T_EMPTY_PATH),
    NAMED(0x100, MOVE_MOUNT_SET_GROUP),
    NAMED(0x200, MOVE_MOUNT_BENEATH),
    END("MOVE_MOUNT_???"),
};
static const struct constant fsopen_flags[] = {
    NAMED(0x1, FSOPEN_CLOEXEC),
    END("FSOPEN_???"),
};
static const struct constant fsmount_flags[] = {
    NAMED(0x1, FSMOUNT_CLOEXEC),
    NAMED(0x2, FSMOUNT_NAMESPACE),
    END("FSMOUNT_???"),
};
static const struct constant fspick_flags[] = {
    NAMED(0x1, FSPICK_CLOEXEC),
    NAMED(0x2, FSPICK_SYMLINK_NOFOLLOW),
    NAMED(0x4, FSPICK_NO_AUTOMOUNT),
    NAMED(0x8, FSPICK_EMPTY_PATH),
    END("FSPICK_???"),
};
static const struct constant attributes[] = {
    NAMED(0x1, MOUNT_ATTR_RDONLY),
    NAMED(0x2, MOUNT_ATTR_NOSUID),
    NAMED(0x4, MOUNT_ATTR_NODEV),
    NAMED(0x8, MOUNT_ATTR_NOEXEC),
    NAMED(0x70, MOUNT_ATTR__ATIME),
    NAMED(0x10, MOUNT_ATTR_NOATIME),
    NAMED(0x20, MOUNT_ATTR_STRICTATIME),
    NAMED(0x80, MOUNT_ATTR_NODIRATIME),
    NAMED(0x100000, MOUNT_ATTR_IDMAP),
    NAMED(0x200000, MOUNT_ATTR_NOSYMFOLLOW),
    END("MOUNT_ATTR_???"),
};
static const struct constant statmount_masks[] = {
    NAMED(0x1, STATMOUNT_SB_BASIC),          NAMED(0x2, STATMOUNT_MNT_BASIC),
    NAMED(0x4, STATMOUNT_PROPAGATE_FROM),    NAMED(0x8, STATMOUNT_MNT_ROOT),
    NAMED(0x10, STATMOUNT_MNT_POINT),        NAMED(0x20, STATMOUNT_FS_TYPE),
    NAMED(0x40, STATMOUNT_MNT_NS_ID),        NAMED(0x80, STATMOUNT_MNT_OPTS),
    NAMED(0x100, STATMOUNT_FS_SUBTYPE),      NAMED(0x200, STATMOUNT_SB_SOURCE),
    NAMED(0x400, STATMOUNT_OPT_ARRAY),       NAMED(0x800, STATMOUNT_OPT_SEC_ARRAY),
    NAMED(0x1000, STATMOUNT_SUPPORTED_MASK), NAMED(0x2000, STATMOUNT_MNT_UIDMAP),
    NAMED(0x4000, STATMOUNT_MNT_GIDMAP),     END("STATMOUNT_???"),
};
static const struct constant statmount_flags[] = {
    NAMED(0x1, STATMOUNT_BY_FD),
    END("STATMOUNT_???"),
};
static const struct constant listmount_flags[] = {
    NAMED(0x1, LISTMOUNT_REVERSE),
    END("LISTMOUNT_???"),
};
static const struct constant listed_mounts[] = {
    NAMED(UINT64_MAX, LSMT_ROOT),
    END(NULL),
};
static const struct constant superblock_flags[] = {
    NAMED(0x1, SB_RDONLY),   NAMED(0x10, SB_SYNCHRONOUS),
    NAMED(0x80, SB_DIRSYNC), NAMED(0x2000000, SB_LAZYTIME),
    END("SB_???"),
};

static const struct constant configuration_commands[] = {
    COMMAND(0, FSCONFIG_SET_FLAG, PATH(key), ADDRESS(value), INT(aux)),
    COMMAND(1, FSCONFIG_SET_STRING, PATH(key), PATH(value), INT(aux)),
    COMMAND(2, FSCONFIG_SET_BINARY, PATH(key), IN(value, &type_hex_bytes, LEN_INT(4)), INT(aux)),
    COMMAND(3, FSCONFIG_SET_PATH, PATH(key), PATH(value), DIRFD(aux)),
    COMMAND(4, FSCONFIG_SET_PATH_EMPTY, PATH(key), PATH(value), DIRFD(aux)),
    COMMAND(5, FSCONFIG_SET_FD, PATH(key), ADDRESS(value), FD(aux)),
    NAMED(6, FSCONFIG_CMD_CREATE),
    NAMED(7, FSCONFIG_CMD_RECONFIGURE),
    NAMED(8, FSCONFIG_CMD_CREATE_EXCL),
    END("FSCONFIG_???"),
};

static const struct type mount_attr = {
    GROWING(VALUE(attr_set, FLAGS_OF(8, attributes)), VALUE(attr_clr, FLAGS_OF(8, attributes)),
            VALUE(propagation, FLAGS_OF(8, mount_flags)), U64(userns_fd))};

#define MOUNT_REQUEST(id_type, param_type)                                                      \
    SELF_SIZED(TYPE(GROWING(UINT(size), UINT(mnt_ns_fd, IF_NONZERO(1)), VALUE(mnt_id, id_type), \
                            VALUE(param, param_type), HEX64(mnt_ns_id, UNLESS_ZERO))),          \
               24)

const struct type type_statmount_text = {.size = 4};
const struct type type_statmount_texts = {.size = 4};

/* A member means something only if the mask has its bit. */
#define GOT(bit) IF_SET(2, bit)
#define TEXT(id, bit) VALUE(id, &type_statmount_text, GOT(bit))
#define TEXTS(count, id, bit) UINT(count, GOT(bit)), VALUE(id, &type_statmount_texts, GOT(bit))

const struct type type_statmount = {
    STRUCT(UINT(size), TEXT(mnt_opts, 0x80), VALUE(mask, FLAGS_OF(8, statmount_masks)),
           UINT(sb_dev_major, GOT(0x1)), UINT(sb_dev_minor, GOT(0x1)),
           VALUE(sb_magic, ENUM_OF(8, file_systems), GOT(0x1)),
           FLAGS(sb_flags, superblock_flags, GOT(0x1)), TEXT(fs_type, 0x20),
           HEX64(mnt_id, GOT(0x2)), HEX64(mnt_parent_id, GOT(0x2)), UINT(mnt_id_old, GOT(0x2)),
           UINT(mnt_parent_id_old, GOT(0x2)), VALUE(mnt_attr, FLAGS_OF(8, attributes), GOT(0x2)),
           VALUE(mnt_propagation, FLAGS_OF(8, mount_flags), GOT(0x2)),
           U64(mnt_peer_group, GOT(0x2)), U64(mnt_master, GOT(0x2)), U64(propagate_from, GOT(0x4)),
           TEXT(mnt_root, 0x8), TEXT(mnt_point, 0x10), HEX64(mnt_ns_id, GOT(0x40)),
           TEXT(fs_subtype, 0x100), TEXT(sb_source, 0x200), TEXTS(opt_num, opt_array, 0x400),
           TEXTS(opt_sec_num, opt_sec_array, 0x800),
           VALUE(supported_mask, FLAGS_OF(8, statmount_masks), GOT(0x1000)),
           TEXTS(mnt_uidmap_num, mnt_uidmap, 0x2000), TEXTS(mnt_gidmap_num, mnt_gidmap, 0x4000),
           PADDING(344))};

#define MOUNT_OPTIONS(changes)                                                                 \
    STRING(filesystemtype, IF_EQUAL(3, (changes) | REMOUNTS, 0)),                              \
        ADDRESS(filesystemtype, AT(2), IF_SET(3, (changes) | REMOUNTS)),                       \
        VALUE(mountflags, FLAGS_OF(WORD, mount_flags)), STRING(data, IF_EQUAL(3, changes, 0)), \
        ADDRESS(data, AT(4), IF_SET(3, changes))

/* The old magic number takes the place of the upper flags. */
static const struct constant magic_mounts[] = {
    COMMAND(0xc0ed0000, MS_MGC_VAL, MOUNT_OPTIONS(BINDS_OR_MOVES)),
    END(NULL),
};

CALL(mount, CLASS_FILE, 0, PATH(source), PATH(target), SWITCH_BITS(3, 0xffff0000, magic_mounts),
     MOUNT_OPTIONS(BINDS_OR_MOVES | SETS_PROPAGATION));
CALL(umount, CLASS_FILE, 0, PATH(target));
CALL(umount2, CLASS_FILE, 0, PATH(target), FLAGS(flags, unmount_flags));
CALL(pivot_root, CLASS_FILE, 0, PATH(new_root), PATH(put_old));
CALL(swapoff, CLASS_FILE, 0, PATH(path));
CALL(swapon, CLASS_FILE, 0, PATH(path),
     VALUE(swapflags, TYPE(.size = 4, .constants = swap_flags, .show = show_swap_flags)));

CALL(open_tree, CLASS_FILE | CLASS_DESC, RETURNS_FD, DIRFD(dirfd), PATH(path),
     FLAGS(flags, tree_flags));
CALL(open_tree_attr, CLASS_FILE | CLASS_DESC, RETURNS_FD, DIRFD(dirfd), PATH(path),
     FLAGS(flags, tree_flags), IN(attr, &mount_attr, LEN(4)), SIZE(size));
CALL(move_mount, CLASS_FILE | CLASS_DESC, 0, DIRFD(from_dirfd), PATH(from_path), DIRFD(to_dirfd),
     PATH(to_path), FLAGS(flags, move_flags));
CALL(fsopen, CLASS_DESC, RETURNS_FD, STRING(fsname), FLAGS(flags, fsopen_flags));
CALL(fsconfig, CLASS_FILE | CLASS_DESC, 0, FD(fd), ENUM(cmd, configuration_commands),
     SWITCH(1, configuration_commands), ADDRESS(key), ADDRESS(value), INT(aux));
CALL(fsmount, CLASS_DESC, RETURNS_FD, FD(fsfd), FLAGS(flags, fsmount_flags),
     FLAGS(attr_flags, attributes));
CALL(fspick, CLASS_FILE | CLASS_DESC, RETURNS_FD, DIRFD(dirfd), PATH(path),
     FLAGS(flags, fspick_flags));
CALL(mount_setattr, CLASS_FILE | CLASS_DESC, 0, DIRFD(dirfd), PATH(path), FLAGS(flags, at_flags),
     IN(attr, &mount_attr, LEN(4)), SIZE(size));
CALL(statmount, 0, 0, VALUE(req, MOUNT_REQUEST(&type_hex64, FLAGS_OF(8, statmount_masks))),
     OUT(smbuf, BLOB(MOST_STATMOUNT_BYTES, show_statmount), LEN(2)), SIZE(bufsize),
     FLAGS(flags, statmount_flags));
CALL(listmount, 0, 0, VALUE(req, MOUNT_REQUEST(ENUM_OF(8, listed_mounts), &type_hex64)),
     OUT(mnt_ids, ARRAY_OF(&type_hex64, 0), LEN_RESULT(2)), SIZE(nr_mnt_ids),
     FLAGS(flags, listmount_flags));
