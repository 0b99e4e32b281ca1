/* Signals. */
#include "abi/calls/signal.h"

#include "abi/calls/time.h"
#include "abi/row.h"

enum { HAS_RESTORER = 0x4000000 };

static const struct constant action_flags[] = {
    NAMED(0x4000000, SA_RESTORER),   NAMED(0x8000000, SA_ONSTACK),
    NAMED(0x10000000, SA_RESTART),   NAMED(0x20000000, SA_INTERRUPT),
    NAMED(0x40000000, SA_NODEFER),   NAMED(0x80000000, SA_RESETHAND),
    NAMED(0x4, SA_SIGINFO),          NAMED(0x1, SA_NOCLDSTOP),
    NAMED(0x2, SA_NOCLDWAIT),        NAMED(0x400, SA_UNSUPPORTED),
    NAMED(0x800, SA_EXPOSE_TAGBITS), END("SA_???"),
};
static const struct constant mask_changes[] = {
    NAMED(0, SIG_BLOCK),
    NAMED(1, SIG_UNBLOCK),
    NAMED(2, SIG_SETMASK),
    END("SIG_???"),
};
static const struct constant stack_flags[] = {
    NAMED(0x1, SS_ONSTACK),
    NAMED(0x2, SS_DISABLE),
    NAMED(0x80000000, SS_AUTODISARM),
    END("SS_???"),
};
static const struct constant signalfd_flags[] = {
    NAMED(0x80000, SFD_CLOEXEC),
    NAMED(0x800, SFD_NONBLOCK),
    END("SFD_???"),
};
static const struct constant pidfd_signal_flags[] = {
    NAMED(0x1, PIDFD_SIGNAL_THREAD),
    NAMED(0x2, PIDFD_SIGNAL_THREAD_GROUP),
    NAMED(0x4, PIDFD_SIGNAL_PROCESS_GROUP),
    END(NULL),
};

const struct type type_sigset = {.kind = TYPE_BLOB, .count = 8, .show = show_sigset};
static const struct type old_sigset = {.kind = TYPE_BLOB, .count = 4, .show = show_sigset};
static const struct type sigset_word = {.size = 4, .show = show_sigset_word};
static const struct type handler = {.show = show_signal_handler};

static const struct type action = {
    STRUCT(VALUE(sa_handler, &handler), VALUE(sa_flags, FLAGS_OF(WORD, action_flags)),
           ADDRESS(sa_restorer, IF_SET(1, HAS_RESTORER)), VALUE(sa_mask, &type_sigset)),
    ORDER("sa_handler", "sa_mask", "sa_flags", "sa_restorer")};
static const struct type old_action = {
    STRUCT(VALUE(sa_handler, &handler), VALUE(sa_mask, &old_sigset), FLAGS(sa_flags, action_flags),
           ADDRESS(sa_restorer, IF_SET(2, HAS_RESTORER)))};
static const struct type stack = {
    STRUCT(ADDRESS(ss_sp), FLAGS(ss_flags, stack_flags), SIZE(ss_size))};

#define TAKEN_SIGNAL NOTE(signal, &type_signal, IF_RESULT)

CALL(rt_sigaction, CLASS_SIGNAL, 0, SIGNAL(signum), IN(act, &action), OUT(oldact, &action),
     SIZE(sigsetsize));
CALL(sigaction, CLASS_SIGNAL, 0, SIGNAL(signum), IN(act, &old_action), OUT(oldact, &old_action));
CALL(signal, CLASS_SIGNAL, 0, SIGNAL(signum), VALUE(handler, &handler), RESULT(&type_raw),
     NOTE(handler, &handler, IF_EQUAL(SIBLING_RESULT, ~UINT64_C(1), 0)));
CALL(sigaltstack, CLASS_SIGNAL, 0, IN(ss, &stack), OUT(old_ss, &stack));
CALL(rt_sigreturn, CLASS_SIGNAL, NEVER_FAILS, VALUE(frame, IRREGULAR(show_signal_frame)));
CALL(sigreturn, CLASS_SIGNAL, NEVER_FAILS, VALUE(frame, IRREGULAR(show_signal_frame)));
CALL_WITH(restart_syscall, 0, WAITS, (INTERRUPTED(RESTARTS)),
          VALUE(resuming, SHOWN_BY(WORD, show_resumed_call)));

CALL(rt_sigprocmask, CLASS_SIGNAL, 0, ENUM(how, mask_changes), IN(set, &type_sigset, LEN(3)),
     OUT(oldset, &type_sigset, LEN(3)), SIZE(sigsetsize));
CALL(sigprocmask, CLASS_SIGNAL, 0, ENUM(how, mask_changes), IN(set, &old_sigset),
     OUT(oldset, &old_sigset));
CALL(sgetmask, CLASS_SIGNAL, 0, RESULT(&type_raw), NOTE(mask, &sigset_word, LABELED));
CALL(ssetmask, CLASS_SIGNAL, 0, VALUE(newmask, &sigset_word), RESULT(&type_raw),
     NOTE(mask, &sigset_word, LABELED));
CALL(rt_sigpending, CLASS_SIGNAL, 0, OUT(set, &type_sigset, LEN(1)), SIZE(sigsetsize));
CALL(sigpending, CLASS_SIGNAL, 0, OUT(set, &old_sigset));

CALL_WITH(pause, CLASS_SIGNAL, WAITS, (INTERRUPTED(RESTARTS)), NO_ARGUMENTS);
CALL_WITH(rt_sigsuspend, CLASS_SIGNAL, WAITS, (INTERRUPTED(RESTARTS)),
          IN(mask, &type_sigset, LEN(1)), SIZE(sigsetsize));
CALL_WITH(sigsuspend, CLASS_SIGNAL, WAITS, (INTERRUPTED(RESTARTS)),
          VALUE(mask, &sigset_word, AT(2)));
CALL_WITH(rt_sigtimedwait, CLASS_SIGNAL | CLASS_POLL, WAITS,
          (INTERRUPTED(FAILS), TIMED(TIMESPEC, 2, -EAGAIN), POLLS(SIGNAL)),
          IN(set, &type_sigset, LEN(3)), OUT(info, &type_siginfo), IN(timeout, &type_timespec),
          SIZE(sigsetsize), TAKEN_SIGNAL);
CALL_WITH(rt_sigtimedwait_time64, CLASS_SIGNAL | CLASS_POLL, WAITS,
          (INTERRUPTED(FAILS), TIMED(TIMESPEC64, 2, -EAGAIN), POLLS(SIGNAL)),
          IN(set, &type_sigset, LEN(3)), OUT(info, &type_siginfo), IN(timeout, &type_timespec64),
          SIZE(sigsetsize), TAKEN_SIGNAL);
CALL(signalfd, CLASS_DESC | CLASS_SIGNAL, RETURNS_FD, FD(fd), IN(mask, &type_sigset, LEN(2)),
     SIZE(sizemask));
CALL(signalfd4, CLASS_DESC | CLASS_SIGNAL, RETURNS_FD, FD(fd), IN(mask, &type_sigset, LEN(2)),
     SIZE(sizemask), FLAGS(flags, signalfd_flags));

CALL(kill, CLASS_PROCESS | CLASS_SIGNAL, 0, PID(pid), SIGNAL(sig));
CALL(tkill, CLASS_PROCESS | CLASS_SIGNAL, 0, PID(tid), SIGNAL(sig));
CALL(tgkill, CLASS_PROCESS | CLASS_SIGNAL, 0, PID(tgid), PID(tid), SIGNAL(sig));
CALL(rt_sigqueueinfo, CLASS_PROCESS | CLASS_SIGNAL, 0, PID(tgid), SIGNAL(sig),
     IN(info, &type_siginfo));
CALL(rt_tgsigqueueinfo, CLASS_PROCESS | CLASS_SIGNAL, 0, PID(tgid), PID(tid), SIGNAL(sig),
     IN(info, &type_siginfo));
CALL(pidfd_send_signal, CLASS_DESC | CLASS_PROCESS | CLASS_SIGNAL, 0, FD(pidfd), SIGNAL(sig),
     IN(info, &type_siginfo), FLAGS(flags, pidfd_signal_flags));
