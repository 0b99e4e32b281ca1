#include "model/fatal_signal.h"

#include "abi/names.h"
#include "event/start.h"
#include "model/model.h"

#include <inttypes.h>
#include <signal.h>

_Static_assert(sizeof(siginfo_t) == EVENT_SIGINFO_SIZE, "the host has the layout of the events");

static bool may_be_fault(int signal)
{
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE;
}

/* The kernel gives the sender's id as the receiver would know it, or 0 if it would not. */
static enum sender identify(const struct process *receiver, int32_t pid,
                            const struct event_start *start)
{
    const char *tracer = start_property(start, PROPERTY_TRACER);

    if (!pid)
        return SENDER_UNKNOWN;
    if (pid == (receiver->inner_pid ?: receiver->pid))
        return SENDER_ITSELF;
    if (receiver->inner_pid)
        return SENDER_INNER_PROCESS;
    return tracer && strtol(tracer, NULL, 10) == pid ? SENDER_TRACER : SENDER_PROCESS;
}

void fatal_signal_note(struct process *process, const struct event_signal *event,
                       const struct event_start *start)
{
    struct signal_origin *last = &process->last_signal;
    siginfo_t info;

    memcpy(&info, event->info, sizeof info);
    struct signal_origin origin = {.signal = info.si_signo};

    if (info.si_code == SI_USER || info.si_code == SI_TKILL || info.si_code == SI_QUEUE) {
        origin.sender = identify(process, info.si_pid, start);
        origin.pid = info.si_pid;
    } else if (may_be_fault(origin.signal) && info.si_code > 0 && info.si_code != SI_KERNEL) {
        origin.sender = SENDER_FAULT;
        origin.address = (uintptr_t)info.si_addr;
    }
    /* A crash handler prints its report, and then raises the signal again. */
    bool is_repeat = origin.sender == SENDER_ITSELF && last->sender == SENDER_FAULT &&
                     last->signal == origin.signal;

    if (!is_repeat)
        *last = origin;
}

bool fatal_signal_is_crash(int signal)
{
    return may_be_fault(signal) || signal == SIGABRT || signal == SIGSYS || signal == SIGTRAP;
}

void fatal_signal_add_cause(struct buffer *out, int signal, const struct signal_origin *last)
{
    enum sender sender = last->signal == signal ? last->sender : SENDER_UNKNOWN;

    if (sender == SENDER_FAULT)
        buffer_add_format(out, "It crashed on the address 0x%" PRIx64 ".", last->address);
    else if (sender == SENDER_ITSELF && signal == SIGPIPE)
        buffer_add_text(out, "It wrote to a pipe or socket whose reader had gone.");
    else if (sender == SENDER_ITSELF)
        buffer_add_format(out, "It sent the signal to itself%s.",
                          signal == SIGABRT ? ", as abort and a failed assertion do" : "");
    else if (sender == SENDER_TRACER)
        buffer_add_format(out, "sctrace %s.",
                          signal == SIGTERM ? "ended it after --duration, or passed this signal on"
                                            : "got this signal, and passed it on");
    else if (sender != SENDER_UNKNOWN)
        buffer_add_format(out, "Process %" PRId32 "%s sent the signal.", last->pid,
                          sender == SENDER_INNER_PROCESS ? " of its pid namespace" : "");
    else if (signal == SIGKILL)
        buffer_add_text(out, "Its sender cannot be seen; dmesg tells if memory ran out.");
    if (fatal_signal_is_crash(signal))
        buffer_add_format(out, "%sRun it with --stop-on %s to hold it there for gdb.",
                          out->size ? " " : "", signal_name(signal));
}
