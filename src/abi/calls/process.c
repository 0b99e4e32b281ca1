/* The life of processes. */
#include "abi/calls/process.h"

#include "abi/calls/file.h"
#include "abi/calls/forms.h"
#include "abi/calls/resource.h"
#include "abi/calls/signal.h"
#include "abi/calls/thread.h"
#include "abi/row.h"

#define CLONES_CGROUP UINT64_C(0x200000000)

const struct constant clone_flags[] = {
    NAMED(0x100, CLONE_VM),
    NAMED(0x200, CLONE_FS),
    NAMED(0x400, CLONE_FILES),
    NAMED(0x800, CLONE_SIGHAND),
    NAMED(0x1000, CLONE_PIDFD),
    NAMED(0x2000, CLONE_PTRACE),
    NAMED(0x4000, CLONE_VFORK),
    NAMED(0x8000, CLONE_PARENT),
    NAMED(0x10000, CLONE_THREAD),
    NAMED(0x20000, CLONE_NEWNS),
    NAMED(0x40000, CLONE_SYSVSEM),
    NAMED(0x80000, CLONE_SETTLS),
    NAMED(0x100000, CLONE_PARENT_SETTID),
    NAMED(0x200000, CLONE_CHILD_CLEARTID),
    NAMED(0x800000, CLONE_UNTRACED),
    NAMED(0x1000000, CLONE_CHILD_SETTID),
    NAMED(0x2000000, CLONE_NEWCGROUP),
    NAMED(0x4000000, CLONE_NEWUTS),
    NAMED(0x8000000, CLONE_NEWIPC),
    NAMED(0x10000000, CLONE_NEWUSER),
    NAMED(0x20000000, CLONE_NEWPID),
    NAMED(0x40000000, CLONE_NEWNET),
    NAMED(0x80000000, CLONE_IO),
    NAMED(0x80, CLONE_NEWTIME),
    NAMED(0x100000000, CLONE_CLEAR_SIGHAND),
    NAMED(0x200000000, CLONE_INTO_CGROUP),
    NAMED(0x400000000, CLONE_AUTOREAP),
    NAMED(0x800000000, CLONE_NNP),
    NAMED(0x1000000000, CLONE_PIDFD_AUTOKILL),
    NAMED(0x2000000000, CLONE_EMPTY_MNTNS),
    END("CLONE_???"),
};
const struct constant ptrace_events[] = {
    NAMED(1, PTRACE_EVENT_FORK),    NAMED(2, PTRACE_EVENT_VFORK),      NAMED(3, PTRACE_EVENT_CLONE),
    NAMED(4, PTRACE_EVENT_EXEC),    NAMED(5, PTRACE_EVENT_VFORK_DONE), NAMED(6, PTRACE_EVENT_EXIT),
    NAMED(7, PTRACE_EVENT_SECCOMP), NAMED(128, PTRACE_EVENT_STOP),     END("PTRACE_EVENT_???"),
};
static const struct constant namespaces[] = {
    NAMED(0x80, CLONE_NEWTIME),
    NAMED(0x20000, CLONE_NEWNS),
    NAMED(0x2000000, CLONE_NEWCGROUP),
    NAMED(0x4000000, CLONE_NEWUTS),
    NAMED(0x8000000, CLONE_NEWIPC),
    NAMED(0x10000000, CLONE_NEWUSER),
    NAMED(0x20000000, CLONE_NEWPID),
    NAMED(0x40000000, CLONE_NEWNET),
    END("CLONE_NEW???"),
};
static const struct constant wait_options[] = {
    NAMED(0x1, WNOHANG),
    NAMED(0x4, WEXITED),
    NAMED(0x2, WSTOPPED),
    NAMED(0x8, WCONTINUED),
    NAMED(0x1000000, WNOWAIT),
    NAMED(0x80000000, __WCLONE),
    NAMED(0x40000000, __WALL),
    NAMED(0x20000000, __WNOTHREAD),
    END("W???"),
};
static const struct constant owners[] = {
    NAMED(UINT64_MAX, LISTNS_CURRENT_USER),
    END(NULL),
};
static const struct constant id_kinds[] = {
    NAMED(0, P_ALL), NAMED(1, P_PID), NAMED(2, P_PGID), NAMED(3, P_PIDFD), END("P_???"),
};
static const struct constant pidfd_flags[] = {
    NAMED(0x800, PIDFD_NONBLOCK),
    NAMED(0x80, PIDFD_THREAD),
    NAMED(0x200, PIDFD_AUTOKILL),
    END("PIDFD_???"),
};

static const struct type namespace_request = {
    GROWING(UINT(size), HEX(spare, UNLESS_ZERO), HEX64(ns_id), FLAGS(ns_type, namespaces),
            HEX(spare2, UNLESS_ZERO), VALUE(user_ns_id, ENUM_OF(8, owners)))};

const struct type type_clone_args = {GROWING(
    VALUE(flags, FLAGS_OF(8, clone_flags)), VALUE(pidfd, &type_address64, IF_SET(0, CLONES_PIDFD)),
    VALUE(child_tid, &type_address64, IF_SET(0, CLONES_CHILD_TID)),
    VALUE(parent_tid, &type_address64, IF_SET(0, CLONES_PARENT_TID)),
    VALUE(exit_signal, TYPE(.format = FORMAT_SIGNAL, .size = 8)), VALUE(stack, &type_address64),
    HEX64(stack_size), VALUE(tls, &type_address64, IF_SET(0, CLONES_TLS)),
    VALUE(set_tid, TYPE(TYPE_POINTER, .size = 8, .target = ARRAY_OF(&type_pid, 0), LEN_INT(9)),
          IF_NONZERO(8)),
    U64(set_tid_size, IF_NONZERO(8), OR_NONZERO), U64(cgroup, IF_SET(0, CLONES_CGROUP)))};

#define PROGRAM \
    PATH(path), VALUE(argv, IRREGULAR(show_argument_list)), VALUE(envp, IRREGULAR(show_environment))
#define WAIT                                                                        \
    PID(pid), VALUE(wstatus, POINTER(OUT_POSITIVE, SHOWN_BY(4, show_wait_status))), \
        FLAGS(options, wait_options), RESULT(&type_pid)
#define CLONE_PART(position, flags) LABELED, AT(position), IF_SET(0, flags)

CALL(fork, CLASS_PROCESS, 0, RESULT(&type_pid));
CALL(vfork, CLASS_PROCESS, 0, RESULT(&type_pid));
CALL(clone, CLASS_PROCESS, 0, ADDRESS(child_stack, LABELED, AT(1)),
     VALUE(flags, SHOWN_BY(4, show_clone_flags), LABELED, AT(0)),
     VALUE(parent_tid, POINTER(OUT, &type_pid), LABELED, AT(2),
           IF_EQUAL(0, CLONES_PARENT_TID | CLONES_PIDFD, CLONES_PARENT_TID)),
     VALUE(parent_tid, POINTER(OUT, &type_fd), CLONE_PART(2, CLONES_PIDFD)),
     ADDRESS(tls, ONLY(X86_64), CLONE_PART(4, CLONES_TLS)),
     ADDRESS(child_tidptr, ONLY(X86_64), CLONE_PART(3, CLONES_CHILD_TID)),
     VALUE(tls, POINTER(IN, &type_user_desc), ONLY(I386), CLONE_PART(3, CLONES_TLS)),
     ADDRESS(tls, ONLY(AARCH64), CLONE_PART(3, CLONES_TLS)),
     ADDRESS(child_tidptr, .abis = ABIS_I386 | ABIS_AARCH64, CLONE_PART(4, CLONES_CHILD_TID)),
     RESULT(&type_pid));
CALL(clone3, CLASS_PROCESS, 0, VALUE(cl_args, IRREGULAR(show_clone_args)), SIZE(size),
     RESULT(&type_pid));
CALL(execve, CLASS_FILE | CLASS_PROCESS, 0, PROGRAM);
CALL(execveat, CLASS_FILE | CLASS_DESC | CLASS_PROCESS, 0, DIRFD(dirfd), PROGRAM,
     FLAGS(flags, at_flags));
CALL(exit, CLASS_PROCESS, NEVER_RETURNS, INT(status));
CALL(exit_group, CLASS_PROCESS, NEVER_RETURNS, INT(status));
CALL_WITH(waitpid, CLASS_PROCESS, WAITS, (INTERRUPTED(RESTARTS)), WAIT);
CALL_WITH(wait4, CLASS_PROCESS, WAITS, (INTERRUPTED(RESTARTS)), WAIT,
          VALUE(rusage, POINTER(OUT_POSITIVE, &type_rusage)));
CALL_WITH(waitid, CLASS_PROCESS, WAITS, (INTERRUPTED(RESTARTS)), ENUM(idtype, id_kinds), INT(id),
          OUT(infop, &type_siginfo), FLAGS(options, wait_options), OUT(rusage, &type_rusage));

CALL(getpid, CLASS_PURE, 0, RESULT(&type_pid));
CALL(getppid, CLASS_PURE, 0, RESULT(&type_pid));
CALL(gettid, CLASS_PURE, 0, RESULT(&type_pid));
CALL(getpgrp, CLASS_PURE, 0, RESULT(&type_pid));
CALL(setsid, 0, 0, RESULT(&type_pid));
CALL(getpgid, 0, 0, PID(pid), RESULT(&type_pid));
CALL(getsid, 0, 0, PID(pid), RESULT(&type_pid));
CALL(setpgid, 0, 0, PID(pid), PID(pgid));
CALL(set_tid_address, 0, 0, RAW(tidptr), RESULT(&type_pid));
CALL(unshare, 0, 0, VALUE(flags, FLAGS_OF(WORD, clone_flags)));
CALL(setns, CLASS_DESC, 0, FD(fd), FLAGS(nstype, namespaces));
CALL(pidfd_open, CLASS_DESC, RETURNS_FD, PID(pid), FLAGS(flags, pidfd_flags));
CALL(pidfd_getfd, CLASS_DESC, RETURNS_FD, FD(pidfd), INT(targetfd), HEX(flags));
CALL(listns, 0, 0, VALUE(req, SELF_SIZED(&namespace_request, 32)),
     OUT(ns_ids, ARRAY_OF(&type_hex64, 0), LEN_RESULT(2)), SIZE(nr_ns_ids), HEX(flags));
