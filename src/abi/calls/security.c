/* Landlock and the other security modules. */
#include "abi/calls/security.h"

#include "abi/row.h"

enum { MOST_CONTEXT_BYTES = 16 << 10 };

static const struct constant file_rights[] = {
    NAMED(0x1, LANDLOCK_ACCESS_FS_EXECUTE),          NAMED(0x2, LANDLOCK_ACCESS_FS_WRITE_FILE),
    NAMED(0x4, LANDLOCK_ACCESS_FS_READ_FILE),        NAMED(0x8, LANDLOCK_ACCESS_FS_READ_DIR),
    NAMED(0x10, LANDLOCK_ACCESS_FS_REMOVE_DIR),      NAMED(0x20, LANDLOCK_ACCESS_FS_REMOVE_FILE),
    NAMED(0x40, LANDLOCK_ACCESS_FS_MAKE_CHAR),       NAMED(0x80, LANDLOCK_ACCESS_FS_MAKE_DIR),
    NAMED(0x100, LANDLOCK_ACCESS_FS_MAKE_REG),       NAMED(0x200, LANDLOCK_ACCESS_FS_MAKE_SOCK),
    NAMED(0x400, LANDLOCK_ACCESS_FS_MAKE_FIFO),      NAMED(0x800, LANDLOCK_ACCESS_FS_MAKE_BLOCK),
    NAMED(0x1000, LANDLOCK_ACCESS_FS_MAKE_SYM),      NAMED(0x2000, LANDLOCK_ACCESS_FS_REFER),
    NAMED(0x4000, LANDLOCK_ACCESS_FS_TRUNCATE),      NAMED(0x8000, LANDLOCK_ACCESS_FS_IOCTL_DEV),
    NAMED(0x10000, LANDLOCK_ACCESS_FS_RESOLVE_UNIX), END("LANDLOCK_ACCESS_FS_???"),
};
static const struct constant network_rights[] = {
    NAMED(0x1, LANDLOCK_ACCESS_NET_BIND_TCP), NAMED(0x2, LANDLOCK_ACCESS_NET_CONNECT_TCP),
    NAMED(0x4, LANDLOCK_ACCESS_NET_BIND_UDP), NAMED(0x8, LANDLOCK_ACCESS_NET_CONNECT_SEND_UDP),
    END("LANDLOCK_ACCESS_NET_???"),
};
static const struct constant scopes[] = {
    NAMED(0x1, LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET),
    NAMED(0x2, LANDLOCK_SCOPE_SIGNAL),
    END("LANDLOCK_SCOPE_???"),
};
static const struct constant ruleset_flags[] = {
    NAMED(0x1, LANDLOCK_CREATE_RULESET_VERSION),
    NAMED(0x2, LANDLOCK_CREATE_RULESET_ERRATA),
    END("LANDLOCK_CREATE_RULESET_???"),
};
static const struct constant rule_flags[] = {
    NAMED(0x1, LANDLOCK_ADD_RULE_QUIET),
    END("LANDLOCK_ADD_RULE_???"),
};
static const struct constant restriction_flags[] = {
    NAMED(0x1, LANDLOCK_RESTRICT_SELF_LOG_SAME_EXEC_OFF),
    NAMED(0x2, LANDLOCK_RESTRICT_SELF_LOG_NEW_EXEC_ON),
    NAMED(0x4, LANDLOCK_RESTRICT_SELF_LOG_SUBDOMAINS_OFF),
    NAMED(0x8, LANDLOCK_RESTRICT_SELF_TSYNC),
    END("LANDLOCK_RESTRICT_SELF_???"),
};
static const struct constant modules[] = {
    NAMED(0, LSM_ID_UNDEF),      NAMED(100, LSM_ID_CAPABILITY), NAMED(101, LSM_ID_SELINUX),
    NAMED(102, LSM_ID_SMACK),    NAMED(103, LSM_ID_TOMOYO),     NAMED(104, LSM_ID_APPARMOR),
    NAMED(105, LSM_ID_YAMA),     NAMED(106, LSM_ID_LOADPIN),    NAMED(107, LSM_ID_SAFESETID),
    NAMED(108, LSM_ID_LOCKDOWN), NAMED(109, LSM_ID_BPF),        NAMED(110, LSM_ID_LANDLOCK),
    NAMED(111, LSM_ID_IMA),      NAMED(112, LSM_ID_EVM),        NAMED(113, LSM_ID_IPE),
    END("LSM_ID_???"),
};
static const struct constant attributes[] = {
    NAMED(0, LSM_ATTR_UNDEF),        NAMED(100, LSM_ATTR_CURRENT),
    NAMED(101, LSM_ATTR_EXEC),       NAMED(102, LSM_ATTR_FSCREATE),
    NAMED(103, LSM_ATTR_KEYCREATE),  NAMED(104, LSM_ATTR_PREV),
    NAMED(105, LSM_ATTR_SOCKCREATE), END("LSM_ATTR_???"),
};
static const struct constant attribute_flags[] = {
    NAMED(0x1, LSM_FLAG_SINGLE),
    END("LSM_FLAG_???"),
};

static const struct type file_access = {
    .format = FORMAT_FLAGS, .size = 8, .constants = file_rights};
static const struct type network_access = {
    .format = FORMAT_FLAGS, .size = 8, .constants = network_rights};
static const struct type ruleset = {
    GROWING(VALUE(handled_access_fs, &file_access), VALUE(handled_access_net, &network_access),
            VALUE(scoped, FLAGS_OF(8, scopes)), VALUE(quiet_access_fs, &file_access),
            VALUE(quiet_access_net, &network_access), VALUE(quiet_scoped, FLAGS_OF(8, scopes)))};
static const struct type path_rule = {STRUCT(VALUE(allowed_access, &file_access), FD(parent_fd)),
                                      .alignment = 1};
static const struct type port_rule = {STRUCT(VALUE(allowed_access, &network_access), U64(port))};

const struct type type_lsm_context = {
    STRUCT(VALUE(id, ENUM_OF(8, modules)), HEX64(flags), U64(len), U64(ctx_len))};
static const struct type contexts = {.kind = TYPE_BLOB,
                                     .count = MOST_CONTEXT_BYTES,
                                     .target = &type_lsm_context,
                                     .show = show_lsm_contexts};

/* With a flag, the result answers a question. */
static const struct constant ruleset_results[] = {
    COMMAND(0, creation, RESULT(&type_fd)),
    END(NULL),
};
static const struct constant rules[] = {
    COMMAND(1, LANDLOCK_RULE_PATH_BENEATH, IN(rule_attr, &path_rule), FLAGS(flags, rule_flags)),
    COMMAND(2, LANDLOCK_RULE_NET_PORT, IN(rule_attr, &port_rule), FLAGS(flags, rule_flags)),
    END("LANDLOCK_RULE_???"),
};

CALL(landlock_create_ruleset, CLASS_DESC, 0, IN(attr, &ruleset, LEN(1)), SIZE(size),
     FLAGS(flags, ruleset_flags), SWITCH(2, ruleset_results));
CALL(landlock_add_rule, CLASS_DESC, 0, FD(ruleset_fd), ENUM(rule_type, rules), SWITCH(1, rules),
     ADDRESS(rule_attr), FLAGS(flags, rule_flags));
CALL(landlock_restrict_self, CLASS_DESC, 0, FD(ruleset_fd), FLAGS(flags, restriction_flags));

CALL(lsm_get_self_attr, 0, 0, ENUM(attr, attributes), OUT(ctx, &contexts, LEN_POINTED(2)),
     IN_OUT(size, &type_uint), FLAGS(flags, attribute_flags));
CALL(lsm_set_self_attr, 0, 0, ENUM(attr, attributes), IN(ctx, &contexts, LEN_INT(2)), UINT(size),
     HEX(flags));
/* The room is behind a pointer, but the call succeeds only if all fit. */
CALL(lsm_list_modules, 0, 0, OUT(ids, ARRAY_OF(ENUM_OF(8, modules), 0), LEN_RESULT(1)),
     IN_OUT(size, &type_uint), HEX(flags));
