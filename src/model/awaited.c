#include "model/awaited.h"

#include <limits.h>
#include <poll.h>

static bool find_polled(const struct event_call *call, struct evidence *evidence,
                        struct transfer *end)
{
    struct pollfd polled;

    if ((uint32_t)call->args[1] != 1 || !evidence_copy(evidence, PHASE_ENTRY, call->args[0],
                                                       &polled, offsetof(struct pollfd, revents)))
        return false;
    *end = (struct transfer){.fd = polled.fd,
                             .outward = (polled.events & (POLLIN | POLLOUT)) == POLLOUT};
    return polled.fd >= 0;
}

static bool find_selected(const struct event_call *call, struct evidence *evidence,
                          struct transfer *end)
{
    enum { READ_SET = 1, WRITE_SET, ERROR_SET };
    uint32_t count = (uint32_t)call->args[0];
    uint8_t set[AWAITED_SET_SIZE];

    *end = (struct transfer){.fd = -1};
    if (count - 1 >= sizeof set * CHAR_BIT)
        return false;
    for (int which = READ_SET; which <= ERROR_SET; which++) {
        if (!call->args[which])
            continue;
        if (!evidence_copy(evidence, PHASE_ENTRY, call->args[which], set,
                           (count + CHAR_BIT - 1) / CHAR_BIT))
            return false;
        for (int fd = 0; fd < (int)count; fd++) {
            if (!(set[fd / CHAR_BIT] >> fd % CHAR_BIT & 1) || fd == end->fd)
                continue;
            if (end->fd >= 0)
                return false;
            *end = (struct transfer){.fd = fd, .outward = which == WRITE_SET};
        }
    }
    return end->fd >= 0;
}

bool awaited_file(const struct event_call *call, const struct call_row *row,
                  struct evidence *evidence, struct transfer *end)
{
    struct file_facts file;
    bool is_found = false;

    if (!row->polls)
        return false;
    if (row->polling == POLLING_POLL)
        is_found = find_polled(call, evidence, end);
    else if (row->polling == POLLING_SELECT && !(row->id == CALL_select && call->abi == ABI_I386))
        is_found = find_selected(call, evidence, end);
    return is_found && evidence_file(evidence, PHASE_ENTRY, end->fd, &file);
}
