#include "os/ptrace/ptrace.h"

#include "arch/registers.h"
#include "base/clock.h"
#include "os/proc/procfs.h"

#include <errno.h>
#include <linux/ptrace.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CALL_TRAP = SIGTRAP | 0x80 };

static bool request(long operation, pid_t tid, uintptr_t address, uintptr_t data)
{
    return syscall(SYS_ptrace, operation, (long)tid, address, data) >= 0;
}

static enum stop_kind kind_of_trap(int event, int signal)
{
    switch (event) {
    case 0:
        return signal == CALL_TRAP ? STOP_CALL : STOP_SIGNAL;
    case PTRACE_EVENT_SECCOMP:
        return STOP_FILTER;
    case PTRACE_EVENT_FORK:
    case PTRACE_EVENT_VFORK:
    case PTRACE_EVENT_CLONE:
        return STOP_BIRTH;
    case PTRACE_EVENT_EXEC:
        return STOP_EXEC;
    default:
        return signal == SIGTRAP ? STOP_TRAP : STOP_GROUP;
    }
}

struct stop ptrace_classify(const siginfo_t *report)
{
    struct stop stop = {.tid = report->si_pid, .kind = STOP_ENDED, .status = report->si_status};

    if (report->si_code == CLD_EXITED) {
        stop.status = W_EXITCODE(report->si_status, 0);
    } else if (report->si_code == CLD_DUMPED) {
        stop.status |= WCOREFLAG;
    } else if (report->si_code != CLD_KILLED) {
        stop.status = report->si_status & 0xff;
        stop.kind = kind_of_trap(report->si_status >> 8, stop.status);
    }
    return stop;
}

static uintptr_t options_of(unsigned flags)
{
    uintptr_t options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC | PTRACE_O_TRACECLONE;

    if (flags & (SEIZE_CHILDREN | SEIZE_FILTERED))
        options |= PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK;
    if (flags & SEIZE_FILTERED)
        options |= PTRACE_O_TRACESECCOMP | PTRACE_O_EXITKILL;
    if (flags & SEIZE_DOOMED)
        options |= PTRACE_O_EXITKILL;
    return options;
}

bool ptrace_seize(pid_t tid, unsigned flags)
{
    return request(PTRACE_SEIZE, tid, 0, options_of(flags));
}

void ptrace_set_options(pid_t tid, unsigned flags)
{
    request(PTRACE_SETOPTIONS, tid, 0, options_of(flags));
}

void ptrace_interrupt(pid_t tid)
{
    request(PTRACE_INTERRUPT, tid, 0, 0);
}

void ptrace_resume(pid_t tid, bool stop_at_calls, int signal)
{
    request(stop_at_calls ? PTRACE_SYSCALL : PTRACE_CONT, tid, 0, (uintptr_t)signal);
}

void ptrace_listen(pid_t tid)
{
    request(PTRACE_LISTEN, tid, 0, 0);
}

void ptrace_detach(pid_t tid, int signal)
{
    request(PTRACE_DETACH, tid, 0, (uintptr_t)signal);
}

void ptrace_reap(pid_t tid)
{
    siginfo_t report;

    waitid(P_PID, (id_t)tid, &report, WEXITED | WNOHANG | __WALL);
}

void ptrace_acknowledge(pid_t tid)
{
    siginfo_t report;

    waitid(P_PID, (id_t)tid, &report, WSTOPPED | WNOHANG | __WALL);
}

bool ptrace_peek_stop(pid_t tid, struct stop *stop)
{
    siginfo_t report = {0};

    waitid(P_PID, (id_t)tid, &report, WEXITED | WSTOPPED | WNOWAIT | WNOHANG | __WALL);
    *stop = ptrace_classify(&report);
    return report.si_pid != 0;
}

/* Polls, since a blocking waitid would never return for a killed leader whose other threads are
 * unreaped. */
bool ptrace_await_stop(pid_t tid, uint64_t deadline, struct stop *stop)
{
    enum { EAGER_LOOKS = 200 };
    const struct timespec interval = clock_timespec(50 * MICROSECOND);
    struct procfs_status status;

    for (unsigned looks = 0; !ptrace_peek_stop(tid, stop); looks++) {
        if (looks < EAGER_LOOKS)
            sched_yield();
        else if (clock_now() < deadline && procfs_status(tid, &status) && status.tracer &&
                 status.state != 'Z')
            nanosleep(&interval, NULL);
        else
            return false;
    }
    return stop->kind != STOP_ENDED;
}

bool ptrace_read_call(pid_t tid, struct event_call *call, struct stop_call *stop)
{
    struct ptrace_syscall_info info = {0};

    if (!request(PTRACE_GET_SYSCALL_INFO, tid, sizeof info, (uintptr_t)&info))
        return false;
    enum abi abi = abi_of_audit_arch(info.arch);

    *stop = (struct stop_call){.is_exit = info.op == PTRACE_SYSCALL_INFO_EXIT};
    *call = (struct event_call){
        .abi = (uint16_t)abi, .instruction = info.instruction_pointer, .stack = info.stack_pointer};
    if (stop->is_exit) {
        call->result = abi_result(abi, (uint64_t)info.exit.rval);
    } else if (info.op != PTRACE_SYSCALL_INFO_NONE) {
        /* A filter's stop starts with the same members as an entry. */
        call->number = abi_call_number(info.arch, info.seccomp.nr);
        for (int i = 0; i < CALL_MAX_ARGS; i++)
            call->args[i] = abi_argument(abi, info.seccomp.args[i]);
        stop->filter_data = info.seccomp.ret_data;
    }
    return true;
}

uint64_t ptrace_instruction(pid_t tid)
{
    struct registers registers;

    return registers_get(tid, &registers) ? registers_instruction(&registers) : 0;
}

static unsigned long read_message(pid_t tid)
{
    unsigned long message = 0;

    request(PTRACE_GETEVENTMSG, tid, 0, (uintptr_t)&message);
    return message;
}

pid_t ptrace_related_task(pid_t tid)
{
    return (pid_t)read_message(tid);
}

uint32_t ptrace_filter_data(pid_t tid)
{
    return (uint32_t)read_message(tid);
}

bool ptrace_read_signal(pid_t tid, uint8_t info[EVENT_SIGINFO_SIZE])
{
    _Static_assert(sizeof(siginfo_t) == EVENT_SIGINFO_SIZE, "siginfo has one size");
    return request(PTRACE_GETSIGINFO, tid, 0, (uintptr_t)info);
}

void ptrace_write_signal(pid_t tid, const siginfo_t *info)
{
    request(PTRACE_SETSIGINFO, tid, 0, (uintptr_t)info);
}

bool ptrace_is_birth(const siginfo_t *info)
{
    return info->si_code > 0 && kind_of_trap(info->si_code >> 8, info->si_signo) == STOP_BIRTH;
}

static bool find_queued(pid_t tid, int signal, siginfo_t *info)
{
    struct ptrace_peeksiginfo_args which = {.nr = 1};

    for (; syscall(SYS_ptrace, (long)PTRACE_PEEKSIGINFO, (long)tid, &which, info) > 0; which.off++)
        if (info->si_signo == signal)
            return true;
    return false;
}

uint64_t ptrace_waking_signals(pid_t tid)
{
    enum { MOST_PEEKED = 32 };
    siginfo_t queued[MOST_PEEKED];
    uint64_t signals = 0;
    uint64_t blocked;

    for (uint32_t flags = 0; flags <= PTRACE_PEEKSIGINFO_SHARED; flags++) {
        struct ptrace_peeksiginfo_args which = {.flags = flags, .nr = MOST_PEEKED};

        for (long i = syscall(SYS_ptrace, (long)PTRACE_PEEKSIGINFO, (long)tid, &which, queued);
             i > 0; i--)
            signals |= UINT64_C(1) << (queued[i - 1].si_signo - 1);
    }
    return signals && ptrace_read_mask(tid, &blocked) ? signals & ~blocked : 0;
}

bool ptrace_is_queued(pid_t tid, int signal)
{
    siginfo_t info;

    return find_queued(tid, signal, &info);
}

bool ptrace_call_was_trapped(pid_t tid)
{
    siginfo_t info;

    return find_queued(tid, SIGSYS, &info) && info.si_code > 0;
}

enum { SET_DISPATCH_CONFIG = 0x4210, GET_DISPATCH_CONFIG = 0x4211 };

struct dispatch_config {
    uint64_t is_on;
    uint64_t selector;
    uint64_t offset;
    uint64_t length;
};

bool ptrace_read_dispatch(pid_t tid, uint64_t *selector)
{
    struct dispatch_config config = {0};
    bool is_read = request(GET_DISPATCH_CONFIG, tid, sizeof config, (uintptr_t)&config);

    /* Syscall User Dispatch can be on with no selector. */
    *selector = config.is_on ? config.selector ?: 1 : 0;
    return is_read;
}

bool ptrace_set_dispatch(pid_t tid, uint64_t selector, uint64_t exempt)
{
    struct dispatch_config config = {selector != 0, selector, exempt, exempt != 0};

    return request(SET_DISPATCH_CONFIG, tid, sizeof config, (uintptr_t)&config);
}

uint64_t ptrace_rseq_area(pid_t tid)
{
    enum { GET_RSEQ_CONFIGURATION = 0x420f };
    uint64_t area = 0;

    /* The address is the first member, and the kernel copies no more than is asked for. */
    request(GET_RSEQ_CONFIGURATION, tid, sizeof area, (uintptr_t)&area);
    return area;
}

bool ptrace_read_mask(pid_t tid, uint64_t *mask)
{
    return request(PTRACE_GETSIGMASK, tid, sizeof *mask, (uintptr_t)mask);
}

void ptrace_write_mask(pid_t tid, uint64_t mask)
{
    request(PTRACE_SETSIGMASK, tid, sizeof mask, (uintptr_t)&mask);
}
