/* Users, groups and capabilities. */
#include "abi/calls/identity.h"

#include "abi/calls/forms.h"
#include "abi/row.h"

const struct constant capabilities[] = {
    NAMED(0, CAP_CHOWN),
    NAMED(1, CAP_DAC_OVERRIDE),
    NAMED(2, CAP_DAC_READ_SEARCH),
    NAMED(3, CAP_FOWNER),
    NAMED(4, CAP_FSETID),
    NAMED(5, CAP_KILL),
    NAMED(6, CAP_SETGID),
    NAMED(7, CAP_SETUID),
    NAMED(8, CAP_SETPCAP),
    NAMED(9, CAP_LINUX_IMMUTABLE),
    NAMED(10, CAP_NET_BIND_SERVICE),
    NAMED(11, CAP_NET_BROADCAST),
    NAMED(12, CAP_NET_ADMIN),
    NAMED(13, CAP_NET_RAW),
    NAMED(14, CAP_IPC_LOCK),
    NAMED(15, CAP_IPC_OWNER),
    NAMED(16, CAP_SYS_MODULE),
    NAMED(17, CAP_SYS_RAWIO),
    NAMED(18, CAP_SYS_CHROOT),
    NAMED(19, CAP_SYS_PTRACE),
    NAMED(20, CAP_SYS_PACCT),
    NAMED(21, CAP_SYS_ADMIN),
    NAMED(22, CAP_SYS_BOOT),
    NAMED(23, CAP_SYS_NICE),
    NAMED(24, CAP_SYS_RESOURCE),
    NAMED(25, CAP_SYS_TIME),
    NAMED(26, CAP_SYS_TTY_CONFIG),
    NAMED(27, CAP_MKNOD),
    NAMED(28, CAP_LEASE),
    NAMED(29, CAP_AUDIT_WRITE),
    NAMED(30, CAP_AUDIT_CONTROL),
    NAMED(31, CAP_SETFCAP),
    NAMED(32, CAP_MAC_OVERRIDE),
    NAMED(33, CAP_MAC_ADMIN),
    NAMED(34, CAP_SYSLOG),
    NAMED(35, CAP_WAKE_ALARM),
    NAMED(36, CAP_BLOCK_SUSPEND),
    NAMED(37, CAP_AUDIT_READ),
    NAMED(38, CAP_PERFMON),
    NAMED(39, CAP_BPF),
    NAMED(40, CAP_CHECKPOINT_RESTORE),
    END("CAP_???"),
};

static const struct constant capability_versions[] = {
    NAMED(0x19980330, _LINUX_CAPABILITY_VERSION_1),
    NAMED(0x20071026, _LINUX_CAPABILITY_VERSION_2),
    NAMED(0x20080522, _LINUX_CAPABILITY_VERSION_3),
    END("_LINUX_CAPABILITY_VERSION_???"),
};

static const struct type capability_header = {STRUCT(ENUM(version, capability_versions), PID(pid))};
const struct type type_capability_sets = {STRUCT(HEX(effective), HEX(permitted), HEX(inheritable))};

#define CAPABILITY_SETS(when) \
    VALUE(datap, MEASURED(when, &type_capability_sets, 0, show_capability_sets))
#define THREE_IDS(type) VALUE(real, type), VALUE(effective, type), VALUE(saved, type)

CALL(setuid, CLASS_CREDS, 0, VALUE(uid, &type_old_id));
CALL(setfsuid, CLASS_CREDS, 0, VALUE(uid, &type_old_id));
CALL(setuid32, CLASS_CREDS, 0, ID(uid));
CALL(setfsuid32, CLASS_CREDS, 0, ID(uid));
CALL(setgid, CLASS_CREDS, 0, VALUE(gid, &type_old_id));
CALL(setfsgid, CLASS_CREDS, 0, VALUE(gid, &type_old_id));
CALL(setgid32, CLASS_CREDS, 0, ID(gid));
CALL(setfsgid32, CLASS_CREDS, 0, ID(gid));
CALL(setreuid, CLASS_CREDS, 0, VALUE(real, &type_old_id), VALUE(effective, &type_old_id));
CALL(setregid, CLASS_CREDS, 0, VALUE(real, &type_old_id), VALUE(effective, &type_old_id));
CALL(setreuid32, CLASS_CREDS, 0, ID(real), ID(effective));
CALL(setregid32, CLASS_CREDS, 0, ID(real), ID(effective));
CALL(setresuid, CLASS_CREDS, 0, THREE_IDS(&type_old_id));
CALL(setresgid, CLASS_CREDS, 0, THREE_IDS(&type_old_id));
CALL(setresuid32, CLASS_CREDS, 0, THREE_IDS(&type_id));
CALL(setresgid32, CLASS_CREDS, 0, THREE_IDS(&type_id));
CALL(getresuid, CLASS_CREDS, 0, THREE_IDS(POINTER(OUT, &type_old_id)));
CALL(getresgid, CLASS_CREDS, 0, THREE_IDS(POINTER(OUT, &type_old_id)));
CALL(getresuid32, CLASS_CREDS, 0, THREE_IDS(POINTER(OUT, &type_id)));
CALL(getresgid32, CLASS_CREDS, 0, THREE_IDS(POINTER(OUT, &type_id)));
CALL(getgroups, CLASS_CREDS, 0, INT(size), OUT(list, ARRAY_OF(&type_old_id, 0), LEN_RESULT(0)));
CALL(getgroups32, CLASS_CREDS, 0, INT(size), OUT(list, ARRAY_OF(&type_id, 0), LEN_RESULT(0)));
CALL(setgroups, CLASS_CREDS, 0, INT(size), IN(list, ARRAY_OF(&type_old_id, 0), LEN_INT(0)));
CALL(setgroups32, CLASS_CREDS, 0, INT(size), IN(list, ARRAY_OF(&type_id, 0), LEN_INT(0)));

CALL(getegid, CLASS_CREDS | CLASS_PURE, 0, NO_ARGUMENTS);
CALL(getegid32, CLASS_CREDS | CLASS_PURE, 0, NO_ARGUMENTS);
CALL(geteuid, CLASS_CREDS | CLASS_PURE, 0, NO_ARGUMENTS);
CALL(geteuid32, CLASS_CREDS | CLASS_PURE, 0, NO_ARGUMENTS);
CALL(getgid, CLASS_CREDS | CLASS_PURE, 0, NO_ARGUMENTS);
CALL(getgid32, CLASS_CREDS | CLASS_PURE, 0, NO_ARGUMENTS);
CALL(getuid, CLASS_CREDS | CLASS_PURE, 0, NO_ARGUMENTS);
CALL(getuid32, CLASS_CREDS | CLASS_PURE, 0, NO_ARGUMENTS);

CALL(capget, CLASS_CREDS, 0, IN(hdrp, &capability_header), CAPABILITY_SETS(OUT));
CALL(capset, CLASS_CREDS, 0, IN(hdrp, &capability_header), CAPABILITY_SETS(IN));
