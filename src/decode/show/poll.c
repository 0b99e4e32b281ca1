#include "abi/calls/poll.h"

#include "abi/calls/time.h"
#include "abi/scalars.h"
#include "base/array.h"
#include "decode/walk.h"

enum { POLLFD_SIZE = 8, REVENTS_OFFSET = 6 };

static size_t descriptor_count(const struct walk *walk, size_t slot)
{
    return (size_t)MAX((int32_t)walk->registers[slot], 0);
}

/* A descriptor that is ready was described when the call began. */
static void walk_waited_fd(struct walk *walk, uint64_t fd)
{
    enum phase phase = walk->phase;

    walk->phase = PHASE_ENTRY;
    walk_integer(walk, &type_fd, fd);
    walk->phase = phase;
}

void show_fd_set(struct walk *walk, const struct value *value)
{
    size_t count = MIN(descriptor_count(walk, 0), 8 * value->size);

    walk_mark(walk, value->bytes, align_up(count, 8) / 8, MARK_READ);
    emit_open(walk->out, GROUP_SET);
    for (size_t fd = 0; fd < count; fd++) {
        if (value->bytes[fd / 8] & 1U << fd % 8)
            walk_waited_fd(walk, fd);
    }
    if (count < descriptor_count(walk, 0))
        emit_more(walk->out);
    emit_close(walk->out);
}

static bool emit_timeout(struct walk *walk, const struct value *result)
{
    if (result->number == 0)
        emit_symbol(walk->out, "Timeout", 0);
    return result->number == 0;
}

void show_poll_outcome(struct walk *walk, const struct value *value)
{
    if (emit_timeout(walk, value))
        return;
    size_t size = descriptor_count(walk, 1) * POLLFD_SIZE;
    struct fetched set = walk_fetch(walk, walk->registers[0], size, NULL);
    uint64_t room = walk_element_limit(walk);
    bool cut = set.size < size;

    emit_key(walk->out, "ready");
    emit_open(walk->out, GROUP_ARRAY);
    for (size_t at = 0; set.size - at >= POLLFD_SIZE; at += POLLFD_SIZE) {
        uint64_t events = walk_load(walk, set.bytes + at + REVENTS_OFFSET, 2);

        if (!events)
            continue;
        if (room-- == 0) {
            cut = true;
            break;
        }
        emit_open(walk->out, GROUP_STRUCT);
        emit_key(walk->out, "fd");
        walk_waited_fd(walk, walk_load(walk, set.bytes + at, 4));
        emit_key(walk->out, "revents");
        walk_flags(walk, poll_events, events);
        emit_close(walk->out);
    }
    if (cut)
        emit_more(walk->out);
    emit_close(walk->out);
    show_time_left(walk, value);
}

static bool is_empty(struct fetched set)
{
    for (size_t i = 0; i < set.size; i++) {
        if (set.bytes[i])
            return false;
    }
    return true;
}

void show_select_outcome(struct walk *walk, const struct value *value)
{
    static const char *const names[] = {"in", "out", "except"};
    size_t size = align_up(descriptor_count(walk, 0), 8) / 8;

    if (emit_timeout(walk, value))
        return;
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
        struct fetched set = walk_fetch(walk, walk->registers[1 + i], size, NULL);

        walk_mark(walk, set.bytes, set.size, MARK_TESTED);
        if (is_empty(set))
            continue;
        emit_key_as(walk->out, names[i], LABEL_SHOWN);
        show_fd_set(walk, &(struct value){.bytes = set.bytes, .size = set.size});
    }
    show_time_left(walk, value);
}
