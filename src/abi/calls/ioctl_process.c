/* Requests about processes: to pidfds, namespaces, userfaultfds and the listeners of seccomp. */
#include "abi/calls/exchange.h"
#include "abi/calls/file.h"
#include "abi/calls/forms.h"
#include "abi/calls/ioctl.h"
#include "abi/calls/process.h"
#include "abi/calls/signal.h"
#include "abi/row.h"

static const struct constant process_parts[] = {
    NAMED(0x1, PIDFD_INFO_PID),
    NAMED(0x2, PIDFD_INFO_CREDS),
    NAMED(0x4, PIDFD_INFO_CGROUPID),
    NAMED(0x8, PIDFD_INFO_EXIT),
    NAMED(0x10, PIDFD_INFO_COREDUMP),
    NAMED(0x20, PIDFD_INFO_SUPPORTED_MASK),
    NAMED(0x40, PIDFD_INFO_COREDUMP_SIGNAL),
    NAMED(0x80, PIDFD_INFO_COREDUMP_CODE),
    END("PIDFD_INFO_???"),
};
static const struct constant dump_flags[] = {
    NAMED(0x1, PIDFD_COREDUMPED),    NAMED(0x2, PIDFD_COREDUMP_SKIP),
    NAMED(0x4, PIDFD_COREDUMP_USER), NAMED(0x8, PIDFD_COREDUMP_ROOT),
    END("PIDFD_COREDUMP_???"),
};
static const struct constant fault_features[] = {
    NAMED(0x1, UFFD_FEATURE_PAGEFAULT_FLAG_WP),
    NAMED(0x2, UFFD_FEATURE_EVENT_FORK),
    NAMED(0x4, UFFD_FEATURE_EVENT_REMAP),
    NAMED(0x8, UFFD_FEATURE_EVENT_REMOVE),
    NAMED(0x10, UFFD_FEATURE_MISSING_HUGETLBFS),
    NAMED(0x20, UFFD_FEATURE_MISSING_SHMEM),
    NAMED(0x40, UFFD_FEATURE_EVENT_UNMAP),
    NAMED(0x80, UFFD_FEATURE_SIGBUS),
    NAMED(0x100, UFFD_FEATURE_THREAD_ID),
    NAMED(0x200, UFFD_FEATURE_MINOR_HUGETLBFS),
    NAMED(0x400, UFFD_FEATURE_MINOR_SHMEM),
    NAMED(0x800, UFFD_FEATURE_EXACT_ADDRESS),
    NAMED(0x1000, UFFD_FEATURE_WP_HUGETLBFS_SHMEM),
    NAMED(0x2000, UFFD_FEATURE_WP_UNPOPULATED),
    NAMED(0x4000, UFFD_FEATURE_POISON),
    NAMED(0x8000, UFFD_FEATURE_WP_ASYNC),
    NAMED(0x10000, UFFD_FEATURE_MOVE),
    END("UFFD_FEATURE_???"),
};
static const struct constant fault_requests[] = {
    BIT(0, _UFFDIO_REGISTER),     BIT(1, _UFFDIO_UNREGISTER), BIT(2, _UFFDIO_WAKE),
    BIT(3, _UFFDIO_COPY),         BIT(4, _UFFDIO_ZEROPAGE),   BIT(5, _UFFDIO_MOVE),
    BIT(6, _UFFDIO_WRITEPROTECT), BIT(7, _UFFDIO_CONTINUE),   BIT(8, _UFFDIO_POISON),
    BIT(63, _UFFDIO_API),         END("1<<_UFFDIO_???"),
};
static const struct constant register_modes[] = {
    NAMED(0x1, UFFDIO_REGISTER_MODE_MISSING),
    NAMED(0x2, UFFDIO_REGISTER_MODE_WP),
    NAMED(0x4, UFFDIO_REGISTER_MODE_MINOR),
    END("UFFDIO_REGISTER_MODE_???"),
};
static const struct constant copy_modes[] = {
    NAMED(0x1, UFFDIO_COPY_MODE_DONTWAKE),
    NAMED(0x2, UFFDIO_COPY_MODE_WP),
    END("UFFDIO_COPY_MODE_???"),
};
static const struct constant zero_modes[] = {
    NAMED(0x1, UFFDIO_ZEROPAGE_MODE_DONTWAKE),
    END("UFFDIO_ZEROPAGE_MODE_???"),
};
static const struct constant move_modes[] = {
    NAMED(0x1, UFFDIO_MOVE_MODE_DONTWAKE),
    NAMED(0x2, UFFDIO_MOVE_MODE_ALLOW_SRC_HOLES),
    END("UFFDIO_MOVE_MODE_???"),
};
static const struct constant protect_modes[] = {
    NAMED(0x1, UFFDIO_WRITEPROTECT_MODE_WP),
    NAMED(0x2, UFFDIO_WRITEPROTECT_MODE_DONTWAKE),
    END("UFFDIO_WRITEPROTECT_MODE_???"),
};
static const struct constant continue_modes[] = {
    NAMED(0x1, UFFDIO_CONTINUE_MODE_DONTWAKE),
    NAMED(0x2, UFFDIO_CONTINUE_MODE_WP),
    END("UFFDIO_CONTINUE_MODE_???"),
};
static const struct constant poison_modes[] = {
    NAMED(0x1, UFFDIO_POISON_MODE_DONTWAKE),
    END("UFFDIO_POISON_MODE_???"),
};
static const struct constant response_flags[] = {
    NAMED(0x1, SECCOMP_USER_NOTIF_FLAG_CONTINUE),
    END("SECCOMP_USER_NOTIF_FLAG_???"),
};
static const struct constant listener_flags[] = {
    NAMED(0x1, SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP),
    END("SECCOMP_USER_NOTIF_FD_???"),
};
static const struct constant addition_flags[] = {
    NAMED(0x1, SECCOMP_ADDFD_FLAG_SETFD),
    NAMED(0x2, SECCOMP_ADDFD_FLAG_SEND),
    END("SECCOMP_ADDFD_FLAG_???"),
};

#define GOT(bit) IF_SET(0, bit)
#define PARTS(id, ...) VALUE(id, FLAGS_OF(8, process_parts), __VA_ARGS__)
#define RANGE VALUE(range, &range)
#define MODES(table) VALUE(mode, FLAGS_OF(8, table))
#define FROM_AND_TO HEX64(dst), HEX64(src), HEX64(len)

static const struct type wanted_parts = {STRUCT(PARTS(mask))};
static const struct type process = {
    STRUCT(PARTS(mask), U64(cgroupid, GOT(0x4)), PID(pid, GOT(0x1)), PID(tgid, GOT(0x1)),
           PID(ppid, GOT(0x1)), ID(ruid, GOT(0x2)), ID(rgid, GOT(0x2)), ID(euid, GOT(0x2)),
           ID(egid, GOT(0x2)), ID(suid, GOT(0x2)), ID(sgid, GOT(0x2)), ID(fsuid, GOT(0x2)),
           ID(fsgid, GOT(0x2)), VALUE(exit_code, SHOWN_BY(4, show_wait_status), GOT(0x8)),
           FLAGS(coredump_mask, dump_flags, GOT(0x10)), SIGNAL(coredump_signal, GOT(0x40)),
           INT(coredump_code, GOT(0x80)), PADDING(4), PARTS(supported_mask, GOT(0x20)))};
static const struct type mount_namespace = {STRUCT(UINT(size), UINT(nr_mounts), HEX64(mnt_ns_id))};
static const struct type range = {STRUCT(HEX64(start), HEX64(len))};
static const struct type handshake = {
    STRUCT(HEX64(api), VALUE(features, FLAGS_OF(8, fault_features)),
           VALUE(ioctls, FLAGS_OF(8, fault_requests), UNLESS_ZERO))};
static const struct type notification = {STRUCT(
    HEX64(id), PID(pid), HEX(flags),
    VALUE(data, TYPE(STRUCT(INT(nr), ENUM(arch, audit_architectures), HEX64(instruction_pointer),
                            VALUE(args, ARRAY_OF(&type_hex64, 6))))))};
static const struct type response = {
    STRUCT(HEX64(id), OFFSET(val), VALUE(error, NEGATED_ERROR), FLAGS(flags, response_flags))};
/* The new descriptor is the other process's. */
static const struct type addition = {STRUCT(HEX64(id), FLAGS(flags, addition_flags), FD(srcfd),
                                            UINT(newfd), FLAGS(newfd_flags, descriptor_flags))};

#define NAMESPACE RAW(arg, IF_NONZERO(2)), RESULT(&type_fd)
#define SIZED(...) \
    VALUE(arg, TYPE(TYPE_IRREGULAR, .members = MEMBERS(__VA_ARGS__), .show = show_request_sized))

const struct constant ioctl_process_requests[] = {
    COMMAND(0xaa00, USERFAULTFD_IOC_NEW, HEX(arg), RESULT(&type_fd)),
    COMMAND(0xb701, NS_GET_USERNS, RESULT(&type_fd)),
    COMMAND(0xb702, NS_GET_PARENT, RESULT(&type_fd)),
    COMMAND(0xb703, NS_GET_NSTYPE, RESULT(&type_raw)),
    COMMAND(0xb704, NS_GET_OWNER_UID, OUT(arg, &type_id)),
    COMMAND(0xff01, PIDFD_GET_CGROUP_NAMESPACE, NAMESPACE),
    COMMAND(0xff02, PIDFD_GET_IPC_NAMESPACE, NAMESPACE),
    COMMAND(0xff03, PIDFD_GET_MNT_NAMESPACE, NAMESPACE),
    COMMAND(0xff04, PIDFD_GET_NET_NAMESPACE, NAMESPACE),
    COMMAND(0xff05, PIDFD_GET_PID_NAMESPACE, NAMESPACE),
    COMMAND(0xff06, PIDFD_GET_PID_FOR_CHILDREN_NAMESPACE, NAMESPACE),
    COMMAND(0xff07, PIDFD_GET_TIME_NAMESPACE, NAMESPACE),
    COMMAND(0xff08, PIDFD_GET_TIME_FOR_CHILDREN_NAMESPACE, NAMESPACE),
    COMMAND(0xff09, PIDFD_GET_USER_NAMESPACE, NAMESPACE),
    COMMAND(0xff0a, PIDFD_GET_UTS_NAMESPACE, NAMESPACE),
    COMMAND(0x40082102, SECCOMP_IOCTL_NOTIF_ID_VALID, IN(arg, &type_hex64)),
    COMMAND(0x40082104, SECCOMP_IOCTL_NOTIF_SET_FLAGS, VALUE(arg, FLAGS_OF(WORD, listener_flags))),
    COMMAND(0x40182103, SECCOMP_IOCTL_NOTIF_ADDFD, IN(arg, &addition)),
    COMMAND(0xc0182101, SECCOMP_IOCTL_NOTIF_SEND, IN(arg, &response)),
    COMMAND(0xc0502100, SECCOMP_IOCTL_NOTIF_RECV, ANSWERED(arg, &notification)),
    COMMAND(0x8008b705, NS_GET_MNTNS_ID, OUT(arg, &type_hex64)),
    COMMAND(0x8004b706, NS_GET_PID_FROM_PIDNS, INT(arg), RESULT(&type_pid)),
    COMMAND(0x8004b707, NS_GET_TGID_FROM_PIDNS, INT(arg), RESULT(&type_pid)),
    COMMAND(0x8004b708, NS_GET_PID_IN_PIDNS, PID(arg)),
    COMMAND(0x8004b709, NS_GET_TGID_IN_PIDNS, PID(arg)),
    COMMAND(0xc018aa3f, UFFDIO_API, IN_OUT(arg, &handshake)),
    COMMAND(0xc020aa00, UFFDIO_REGISTER,
            EXCHANGE(arg, STRUCT(RANGE, MODES(register_modes),
                                 VALUE(ioctls, FLAGS_OF(8, fault_requests), ANSWER)))),
    COMMAND(0x8010aa01, UFFDIO_UNREGISTER, IN(arg, &range)),
    COMMAND(0x8010aa02, UFFDIO_WAKE, IN(arg, &range)),
    COMMAND(0xc028aa03, UFFDIO_COPY,
            EXCHANGE(arg, STRUCT(FROM_AND_TO, MODES(copy_modes), HEX64(copy, ANSWER)))),
    COMMAND(0xc020aa04, UFFDIO_ZEROPAGE,
            EXCHANGE(arg, STRUCT(RANGE, MODES(zero_modes), HEX64(zeropage, ANSWER)))),
    COMMAND(0xc028aa05, UFFDIO_MOVE,
            EXCHANGE(arg, STRUCT(FROM_AND_TO, MODES(move_modes), HEX64(move, ANSWER)))),
    COMMAND(0xc018aa06, UFFDIO_WRITEPROTECT, IN(arg, TYPE(STRUCT(RANGE, MODES(protect_modes))))),
    COMMAND(0xc020aa07, UFFDIO_CONTINUE,
            EXCHANGE(arg, STRUCT(RANGE, MODES(continue_modes), HEX64(mapped, ANSWER)))),
    COMMAND(0xc020aa08, UFFDIO_POISON,
            EXCHANGE(arg, STRUCT(RANGE, MODES(poison_modes), HEX64(updated, ANSWER)))),
    END(NULL),
};

/* The kernel takes these with any size. */
const struct constant ioctl_extensible_requests[] = {
    COMMAND(0x8000b70a, NS_MNT_GET_INFO, SIZED(VALUE(answer, &mount_namespace, ANSWER))),
    COMMAND(0x8000b70b, NS_MNT_GET_NEXT, SIZED(VALUE(answer, &mount_namespace, ANSWER)),
            RESULT(&type_fd)),
    COMMAND(0x8000b70c, NS_MNT_GET_PREV, SIZED(VALUE(answer, &mount_namespace, ANSWER)),
            RESULT(&type_fd)),
    COMMAND(0x8000b70d, NS_GET_ID, SIZED(VALUE(answer, &type_hex64, ANSWER))),
    COMMAND(0xc000ff0b, PIDFD_GET_INFO,
            SIZED(VALUE(question, &wanted_parts), VALUE(answer, &process, ANSWER))),
    END(NULL),
};
