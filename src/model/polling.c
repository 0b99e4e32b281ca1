#include "model/polling.h"

#include "event/event.h"
#include "model/locking.h"
#include "model/message.h"

#include <linux/futex.h>
#include <signal.h>

/* How siginfo begins in every ABI, and signalfd_siginfo too. */
struct signal_head {
    int32_t number;
    int32_t error;
    int32_t code;
};

enum { SIGNALFD_RECORD_SIZE = 128, FUTEX_OPERATION_MASK = 0x7f };

static bool is_itimer_signal(int64_t number)
{
    return number == SIGALRM || number == SIGVTALRM || number == SIGPROF;
}

static bool is_expiry(const struct signal_head *head)
{
    return head->code == SI_TIMER || (head->code == SI_KERNEL && is_itimer_signal(head->number));
}

static bool took_expiry(const struct event_call *call, struct evidence *evidence)
{
    struct signal_head head;

    if (!event_call_succeeded(call))
        return false;
    if (call->args[1] && evidence_copy(evidence, PHASE_EXIT, call->args[1], &head, sizeof head))
        return is_expiry(&head);
    /* The program did not ask who sent it, so its number is all that there is to go by. */
    return is_itimer_signal(call->result);
}

static uint64_t count_signalfd_expiries(const struct event_call *call, enum call_id id,
                                        struct evidence *evidence)
{
    bool flat = id == CALL_read || id == CALL_pread64;
    struct iovecs vector = {call->args[1], call->args[2]};
    struct signal_head head;
    uint64_t expiries = 0;

    for (uint64_t at = 0; at < (uint64_t)call->result; at += SIGNALFD_RECORD_SIZE) {
        if (!(flat ? evidence_copy(evidence, PHASE_EXIT, call->args[1] + at, &head, sizeof head)
                   : iovecs_copy(evidence, call->abi, vector, at, &head, sizeof head)))
            break;
        expiries += is_expiry(&head);
    }
    return expiries;
}

static uint64_t count_expiries_read(const struct event_call *call, enum call_id id,
                                    struct evidence *evidence)
{
    struct file_facts file;

    if (!event_call_succeeded(call) || call->result < (int64_t)sizeof(uint64_t) ||
        !evidence_file(evidence, PHASE_ENTRY, (int)call->args[0], &file))
        return 0;
    /* However many periods one read covers, the program woke once. */
    if (file.kind == FILE_TIMER)
        return 1;
    return file.kind == FILE_SIGNALS ? count_signalfd_expiries(call, id, evidence) : 0;
}

static bool futex_waits(uint64_t operation)
{
    switch (operation & FUTEX_OPERATION_MASK) {
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET:
    case FUTEX_WAIT_REQUEUE_PI:
    case FUTEX_LOCK_PI:
    case FUTEX_OPERATION_LOCK_PI2:
        return true;
    default:
        return false;
    }
}

static void add_wait(struct polling *polling, enum polling_family family,
                     const struct event_call *call, int64_t result_of_timeout)
{
    polling->calls[family]++;
    if (!(call->head.flags & CALL_UNFINISHED) && call->result == result_of_timeout)
        polling->timeouts[family]++;
}

static bool has_zero_timeout(const struct event_call *call, enum call_id id,
                             struct evidence *evidence)
{
    uint64_t timeout =
        call->args[id == CALL_poll || id == CALL_ppoll || id == CALL_ppoll_time64 ? 2 : 3];
    uint64_t time[2] = {0};

    if (id == CALL_poll || id == CALL_epoll_wait || id == CALL_epoll_pwait)
        return (int32_t)timeout == 0;
    if (id != CALL_ppoll && id != CALL_ppoll_time64 && id != CALL_epoll_pwait2)
        return false;
    size_t size = id == CALL_ppoll && call->abi == ABI_I386 ? sizeof *time : sizeof time;

    return timeout && evidence_copy(evidence, PHASE_ENTRY, timeout, time, size) && !time[0] &&
           !time[1];
}

static void add_family_call(struct polling *polling, const struct event_call *call, enum call_id id,
                            struct evidence *evidence)
{
    polling->glances += !(call->head.flags & CALL_UNFINISHED) && call->result == 0 &&
                        has_zero_timeout(call, id, evidence);
    switch (id) {
    case CALL_poll:
    case CALL_ppoll:
    case CALL_ppoll_time64:
        add_wait(polling, POLLING_POLL, call, 0);
        break;
    case CALL_select:
    case CALL__newselect:
    case CALL_pselect6:
    case CALL_pselect6_time64:
        add_wait(polling, POLLING_SELECT, call, 0);
        break;
    case CALL_epoll_wait:
    case CALL_epoll_pwait:
    case CALL_epoll_pwait2:
        add_wait(polling, POLLING_EPOLL, call, 0);
        break;
    case CALL_alarm:
    case CALL_setitimer:
    case CALL_timer_settime:
    case CALL_timer_settime64:
    case CALL_timerfd_settime:
    case CALL_timerfd_settime64:
        polling->calls[POLLING_ITIMER]++;
        break;
    case CALL_futex:
    case CALL_futex_time64:
        if (futex_waits(call->args[1]))
            add_wait(polling, POLLING_FUTEX, call, -ETIMEDOUT);
        break;
    case CALL_futex_wait:
    case CALL_futex_waitv:
        add_wait(polling, POLLING_FUTEX, call, -ETIMEDOUT);
        break;
    case CALL_nanosleep:
    case CALL_clock_nanosleep:
    case CALL_clock_nanosleep_time64:
        add_wait(polling, POLLING_NANOSLEEP, call, 0);
        break;
    case CALL_rt_sigtimedwait:
    case CALL_rt_sigtimedwait_time64:
        add_wait(polling, POLLING_SIGNAL, call, -EAGAIN);
        polling->timeouts[POLLING_ITIMER] += took_expiry(call, evidence);
        break;
    default:
        break;
    }
}

void polling_add_call(struct polling *polling, const struct event_call *call,
                      const struct call_row *row, struct evidence *evidence)
{
    if (!row || call->head.flags & CALL_INJECTED)
        return;
    if (row->classes & CLASS_POLL)
        add_family_call(polling, call, row->id, evidence);
    else if (row->traits & READS_BYTES)
        polling->timeouts[POLLING_ITIMER] += count_expiries_read(call, row->id, evidence);
}

void polling_capture(const struct event_call *call, const struct call_row *row,
                     struct evidence *evidence)
{
    if (evidence->phase == PHASE_EXIT)
        polling_add_call(&(struct polling){0}, call, row, evidence);
    else
        has_zero_timeout(call, row->id, evidence);
}

void polling_add_signal(struct polling *polling, const struct event_signal *signal)
{
    struct signal_head head;

    memcpy(&head, signal->info, sizeof head);
    polling->timeouts[POLLING_ITIMER] += is_expiry(&head);
}

uint64_t polling_timeouts(const struct polling *polling)
{
    uint64_t sum = 0;

    for (size_t family = 0; family < POLLING_FAMILIES; family++)
        sum += polling->timeouts[family];
    return sum;
}

const char *polling_family_name(enum polling_family family)
{
    static const char *const names[POLLING_FAMILIES] = {"poll",  "select",    "epoll", "itimer",
                                                        "futex", "nanosleep", "signal"};

    return names[family];
}
