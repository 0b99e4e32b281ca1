#include "filter/call_files.h"

#include "abi/arguments.h"
#include "abi/scalars.h"
#include "base/array.h"
#include "model/message.h"

#include <fcntl.h>
#include <poll.h>

enum { MOST_DESCRIPTORS = 1 << 16, SELECT_SETS = 3 };

static bool offer_descriptor(const struct file_search *search, int fd)
{
    return fd >= 0 && search->descriptor && search->descriptor(search, fd);
}

/* The search asks questions of its own, after which fetched bytes are no longer valid. */
static void copy_fetched(struct buffer *copy, struct fetched found)
{
    copy->size = 0;
    buffer_add(copy, found.bytes, found.size);
}

static bool offer_path(const struct file_search *search, int directory, uint64_t address,
                       size_t limit)
{
    SCOPED_BUFFER path = {0};

    if (!search->path || !address)
        return false;
    struct fetched found = evidence_string(search->evidence, PHASE_ENTRY, address, limit);

    if (found.status != FETCH_WHOLE || !found.size)
        return false;
    copy_fetched(&path, found);
    return search->path(search, directory, path.data, path.size);
}

static bool search_socket_address(const struct file_search *search, uint64_t address, uint32_t size)
{
    union socket_address name;

    if (!search->path || size > sizeof name.local ||
        !message_read_address(search->evidence, PHASE_ENTRY, address, size, &name) ||
        name.local.sun_family != AF_UNIX || !name.local.sun_path[0])
        return false;
    return search->path(search, AT_FDCWD, name.local.sun_path,
                        strnlen(name.local.sun_path, sizeof name.local.sun_path));
}

static bool search_poll(const struct file_search *search, uint64_t address, uint32_t count)
{
    struct fetched set = evidence_peek(search->evidence, PHASE_ENTRY, address,
                                       MIN(count, MOST_DESCRIPTORS) * sizeof(struct pollfd));
    SCOPED_BUFFER copy = {0};

    for (size_t at = 0; set.size - at >= sizeof(struct pollfd); at += sizeof(struct pollfd))
        evidence_mark(search->evidence, set.bytes + at, sizeof(int), MARK_READ);
    copy_fetched(&copy, set);
    const struct pollfd *entries = (const void *)copy.data;

    for (size_t i = 0; i < copy.size / sizeof *entries; i++)
        if (offer_descriptor(search, entries[i].fd))
            return true;
    return false;
}

static bool search_select(const struct file_search *search, const uint64_t *args)
{
    size_t count = (size_t)MIN(MAX((int32_t)args[0], 0), MOST_DESCRIPTORS);
    SCOPED_BUFFER bits = {0};

    for (int set = 1; set <= SELECT_SETS; set++) {
        if (!args[set])
            continue;
        copy_fetched(&bits,
                     evidence_bytes(search->evidence, PHASE_ENTRY, args[set], (count + 7) / 8));
        for (size_t fd = 0; fd < MIN(count, 8 * bits.size); fd++)
            if (bits.data[fd / 8] >> fd % 8 & 1 && offer_descriptor(search, (int)fd))
                return true;
    }
    return false;
}

static bool search_arguments(const struct event_call *call, const struct call_row *row,
                             const struct file_search *search)
{
    struct arguments arguments = arguments_of(row, call->abi, call->args);
    /* The text of a link is no file that the call touches. */
    bool makes_link = row->id == CALL_symlink || row->id == CALL_symlinkat;
    int directory = AT_FDCWD;

    for (struct argument argument; arguments_next(&arguments, &argument);) {
        const struct type *type = argument.member->type;

        if (type->kind == TYPE_ARGUMENT_BLOCK)
            return false;
        if (type->kind == TYPE_INTEGER &&
            (type->format == FORMAT_FD || type->format == FORMAT_DIRFD)) {
            if (type->format == FORMAT_DIRFD)
                directory = (int)argument.value;
            if (offer_descriptor(search, (int)argument.value))
                return true;
        } else if (type == &type_path_in && !(makes_link && argument.slot == 0) &&
                   offer_path(search, directory, argument.value, type_path.count)) {
            return true;
        }
    }
    return false;
}

bool call_files_search(const struct event_call *call, const struct call_row *row,
                       const struct file_search *search)
{
    switch (row ? row->id : CALL_COUNT) {
    case CALL_COUNT:
        return false;
    case CALL_poll:
    case CALL_ppoll:
    case CALL_ppoll_time64:
        return search_poll(search, call->args[0], (uint32_t)call->args[1]);
    case CALL_select: /* i386 keeps its arguments in a block, which no C library uses any more */
        return call->abi != ABI_I386 && search_select(search, call->args);
    case CALL__newselect:
    case CALL_pselect6:
    case CALL_pselect6_time64:
        return search_select(search, call->args);
    case CALL_bind:
    case CALL_connect:
        return offer_descriptor(search, (int)call->args[0]) ||
               search_socket_address(search, call->args[1], (uint32_t)call->args[2]);
    default:
        return search_arguments(call, row, search);
    }
}
