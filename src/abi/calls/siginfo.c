/* What comes with a signal. */
#include "abi/calls/signal.h"
#include "abi/calls/time.h"
#include "abi/row.h"

const struct constant siginfo_general_codes[] = {
    NAMED(0, SI_USER),
    NAMED(128, SI_KERNEL),
    NAMED(0xffffffff, SI_QUEUE),
    NAMED(0xfffffffe, SI_TIMER),
    NAMED(0xfffffffd, SI_MESGQ),
    NAMED(0xfffffffc, SI_ASYNCIO),
    NAMED(0xfffffffb, SI_SIGIO),
    NAMED(0xfffffffa, SI_TKILL),
    NAMED(0xfffffff9, SI_DETHREAD),
    NAMED(0xffffffc4, SI_ASYNCNL),
    END(NULL),
};
static const struct constant illegal_codes[] = {
    NAMED(1, ILL_ILLOPC),   NAMED(2, ILL_ILLOPN),
    NAMED(3, ILL_ILLADR),   NAMED(4, ILL_ILLTRP),
    NAMED(5, ILL_PRVOPC),   NAMED(6, ILL_PRVREG),
    NAMED(7, ILL_COPROC),   NAMED(8, ILL_BADSTK),
    NAMED(9, ILL_BADIADDR), END(NULL),
};
static const struct constant trap_codes[] = {
    NAMED(1, TRAP_BRKPT),
    NAMED(2, TRAP_TRACE),
    NAMED(3, TRAP_BRANCH),
    NAMED(4, TRAP_HWBKPT),
    NAMED(5, TRAP_UNK),
    NAMED(6, TRAP_PERF),
    END(NULL),
};
static const struct constant bus_codes[] = {
    NAMED(1, BUS_ADRALN),    NAMED(2, BUS_ADRERR),    NAMED(3, BUS_OBJERR),
    NAMED(4, BUS_MCEERR_AR), NAMED(5, BUS_MCEERR_AO), END(NULL),
};
static const struct constant arithmetic_codes[] = {
    NAMED(1, FPE_INTDIV),
    NAMED(2, FPE_INTOVF),
    NAMED(3, FPE_FLTDIV),
    NAMED(4, FPE_FLTOVF),
    NAMED(5, FPE_FLTUND),
    NAMED(6, FPE_FLTRES),
    NAMED(7, FPE_FLTINV),
    NAMED(8, FPE_FLTSUB),
    NAMED(14, FPE_FLTUNK),
    NAMED(15, FPE_CONDTRAP),
    END(NULL),
};
static const struct constant segment_codes[] = {
    NAMED(1, SEGV_MAPERR),
    NAMED(2, SEGV_ACCERR),
    NAMED(3, SEGV_BNDERR),
    NAMED(4, SEGV_PKUERR),
    NAMED(5, SEGV_ACCADI),
    NAMED(6, SEGV_ADIDERR),
    NAMED(7, SEGV_ADIPERR),
    NAMED(8, SEGV_MTEAERR),
    NAMED(9, SEGV_MTESERR),
    NAMED(10, SEGV_CPERR),
    END(NULL),
};
static const struct constant child_codes[] = {
    NAMED(1, CLD_EXITED),
    NAMED(2, CLD_KILLED),
    NAMED(3, CLD_DUMPED),
    NAMED(4, CLD_TRAPPED),
    NAMED(5, CLD_STOPPED),
    NAMED(6, CLD_CONTINUED),
    END(NULL),
};
static const struct constant poll_codes[] = {
    NAMED(1, POLL_IN),  NAMED(2, POLL_OUT), NAMED(3, POLL_MSG), NAMED(4, POLL_ERR),
    NAMED(5, POLL_PRI), NAMED(6, POLL_HUP), END(NULL),
};
static const struct constant filter_codes[] = {
    NAMED(1, SYS_SECCOMP),
    NAMED(2, SYS_USER_DISPATCH),
    END(NULL),
};
const struct constant audit_architectures[] = {
    NAMED(0xc000003e, AUDIT_ARCH_X86_64),
    NAMED(0x40000003, AUDIT_ARCH_I386),
    NAMED(0xc00000b7, AUDIT_ARCH_AARCH64),
    NAMED(0x40000028, AUDIT_ARCH_ARM),
    END("AUDIT_ARCH_???"),
};

const struct constant *siginfo_codes(int signal)
{
    static const struct constant *const tables[] = {
        [4] = illegal_codes,  [5] = trap_codes,   [7] = bus_codes,   [8] = arithmetic_codes,
        [11] = segment_codes, [17] = child_codes, [29] = poll_codes, [31] = filter_codes,
    };

    return (size_t)signal < sizeof tables / sizeof(const struct constant *) ? tables[signal] : NULL;
}

static const struct type payload = {STRUCT(INT(si_int), ADDRESS(si_ptr)), .is_union = true};

const struct type type_siginfo = {
    .kind = TYPE_BLOB, .count = EVENT_SIGINFO_SIZE, .show = show_siginfo};
const struct type type_siginfo_sender = {STRUCT(PID(si_pid), ID(si_uid))};
const struct type type_siginfo_queued = {
    STRUCT(PID(si_pid), ID(si_uid), VALUE(si_value, &payload, .flattened = true, IF_NONZERO(2)))};
const struct type type_siginfo_timer = {
    STRUCT(HEX(si_timerid), INT(si_overrun), VALUE(si_value, &payload, .flattened = true))};
const struct type type_siginfo_child = {STRUCT(PID(si_pid), ID(si_uid), SIGNAL(si_status),
                                               VALUE(si_utime, &type_ticks),
                                               VALUE(si_stime, &type_ticks))};
const struct type type_siginfo_fault = {STRUCT(ADDRESS(si_addr))};
const struct type type_siginfo_poll = {STRUCT(LONG(si_band), INT(si_fd))};
const struct type type_siginfo_filter = {
    STRUCT(ADDRESS(si_call_addr), UINT(si_syscall), ENUM(si_arch, audit_architectures))};
