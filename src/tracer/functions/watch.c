#include "tracer/functions/watch.h"

#include "tracer/functions/image.h"
#include "tracer/functions/sigtrap.h"

#include <sched.h>
#include <sys/prctl.h>

enum { LARGEST_FUNCTION = 256 << 10, WINDOW_SIZE = 2 * LARGEST_FUNCTION };

/* The waits are those that fail with EINTR when a signal wakes them. A traced process is sent even
 * the signals that it ignores, and if another thread takes one, only the exit of the wait shows it.
 */
static const enum call_id watched[] = {
    CALL_rt_sigaction, CALL_rt_sigprocmask, CALL_prctl,          CALL_clone,           CALL_clone3,
    CALL_epoll_wait,   CALL_epoll_pwait,    CALL_epoll_pwait2,   CALL_rt_sigtimedwait, CALL_semop,
    CALL_semtimedop,   CALL_io_getevents,   CALL_io_uring_enter,
};

static bool is_watched(const struct call_row *row)
{
    for (size_t i = 0; row && i < ARRAY_LENGTH(watched); i++)
        if (watched[i] == row->id)
            return true;
    return false;
}

static size_t find_numbers(int32_t numbers[ARRAY_LENGTH(watched)])
{
    size_t count = 0;

    for (int32_t number = 0; number < call_number_limit(ABI_NATIVE); number++)
        if (count < ARRAY_LENGTH(watched) && is_watched(call_by_number(ABI_NATIVE, number)))
            numbers[count++] = number;
    return count;
}

void watch_find_sites(struct object *object, const struct image *image,
                      const struct mapping *mapping, struct u64_vector *sites)
{
    int32_t numbers[ARRAY_LENGTH(watched)];
    size_t count = find_numbers(numbers);
    SCOPED struct code_ranges functions = {0};
    SCOPED_BUFFER room = {0};
    uint8_t *bytes = (uint8_t *)buffer_reserve(&room, WINDOW_SIZE);
    struct code window = {bytes, 0, 0};

    object_add_functions(object, mapping, (struct code_range){mapping->start, mapping->end},
                         &functions);
    FOR_EACH (range, &functions) {
        if (range->end - range->start > LARGEST_FUNCTION)
            continue;
        if (range->end > window.address + window.size) {
            window.address = range->start;
            window.size = image_read_code(image, range->start, bytes, WINDOW_SIZE);
        }
        if (range->start < window.address || range->end > window.address + window.size)
            continue;
        struct code function = {bytes + (range->start - window.address), range->start,
                                range->end - range->start};

        step_find_calls_numbered(&function, numbers, count, sites);
    }
}

bool watch_closes_memory(const struct event_call *call)
{
    const struct call_row *row = call_of_event(call);

    return row && row->id == CALL_prctl && (int)call->args[0] == PR_SET_DUMPABLE && !call->args[1];
}

bool watch_is_needed(const struct image *image, const struct event_call *call)
{
    const struct call_row *row = call_of_event(call);
    uint64_t flags = call->args[0];

    if (!is_watched(row))
        return false;
    switch (row->id) {
    case CALL_rt_sigaction:
    case CALL_rt_sigprocmask:
        return sigtrap_concerns_call(call);
    case CALL_prctl:
        return watch_closes_memory(call);
    case CALL_clone3:
        return image_read(image, call->args[0], &flags, sizeof flags) && flags & CLONE_UNTRACED;
    case CALL_clone:
        return flags & CLONE_UNTRACED;
    case CALL_epoll_wait:
    case CALL_epoll_pwait:
        return (int)call->args[3] != 0;
    case CALL_io_uring_enter:
        return (uint32_t)call->args[2] != 0;
    default:
        return true;
    }
}
