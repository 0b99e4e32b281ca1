#include "model/polling.h"

#include "event/event.h"
#include "model/locking.h"
#include "model/message.h"
#include "model/timeout.h"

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

static uint64_t count_signalfd_expiries(const struct event_call *call, const struct call_row *row,
                                        struct evidence *evidence)
{
    bool flat = row->data.layout == DATA_BUFFER;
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

static uint64_t count_expiries_read(const struct event_call *call, const struct call_row *row,
                                    struct evidence *evidence)
{
    struct file_facts file;

    if (!event_call_succeeded(call) || call->result < (int64_t)sizeof(uint64_t) ||
        !evidence_file(evidence, PHASE_ENTRY, (int)call->args[0], &file))
        return 0;
    /* However many periods one read covers, the program woke once. */
    if (file.kind == FILE_TIMER)
        return 1;
    return file.kind == FILE_SIGNALS ? count_signalfd_expiries(call, row, evidence) : 0;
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

/* Only poll and epoll tell a zero timeout from a wait. */
static bool has_zero_timeout(const struct event_call *call, const struct call_row *row,
                             struct evidence *evidence)
{
    uint64_t timeout;

    return row->polls && (row->polling == POLLING_POLL || row->polling == POLLING_EPOLL) &&
           timeout_of_call(call, row, evidence, &timeout) && timeout == 0;
}

static void add_family_call(struct polling *polling, const struct event_call *call,
                            const struct call_row *row, struct evidence *evidence)
{
    if ((row->id == CALL_futex || row->id == CALL_futex_time64) && !futex_waits(call->args[1]))
        return;
    polling->calls[row->polling]++;
    if (row->traits & WAITS && !(call->head.flags & CALL_UNFINISHED) &&
        call->result == row->wait.result) {
        polling->timeouts[row->polling]++;
        polling->zero_timeouts += has_zero_timeout(call, row, evidence);
    }
    if (row->polling == POLLING_SIGNAL)
        polling->timeouts[POLLING_ITIMER] += took_expiry(call, evidence);
}

void polling_add_call(struct polling *polling, const struct event_call *call,
                      const struct call_row *row, struct evidence *evidence)
{
    if (!row || call->head.flags & CALL_INJECTED)
        return;
    if (row->polls)
        add_family_call(polling, call, row, evidence);
    else if (row->traits & READS_BYTES)
        polling->timeouts[POLLING_ITIMER] += count_expiries_read(call, row, evidence);
}

void polling_capture(const struct event_call *call, const struct call_row *row,
                     struct evidence *evidence)
{
    if (evidence->phase == PHASE_EXIT)
        polling_add_call(&(struct polling){0}, call, row, evidence);
    else
        has_zero_timeout(call, row, evidence);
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
