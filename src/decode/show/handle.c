/* A struct file_handle says itself how long it is. */
#include "abi/calls/file.h"

#include "abi/scalars.h"
#include "base/array.h"
#include "decode/walk.h"
#include "event/event.h"

enum { FIELD_SIZE = 4, HEAD_SIZE = 2 * FIELD_SIZE, MOST_HANDLE_BYTES = 128 };

static void walk_contents(struct walk *walk, uint64_t address, uint64_t size)
{
    uint64_t kind;

    if (!walk_fetch_number(walk, walk->phase, address + FIELD_SIZE, FIELD_SIZE, &kind))
        return;
    emit_key(walk->out, "handle_type");
    walk_integer(walk, &type_int, kind);
    emit_key(walk->out, "f_handle");
    walk_target(walk, &type_hex_bytes, address + HEAD_SIZE, MIN(size, MOST_HANDLE_BYTES));
}

static bool open_handle(struct walk *walk, uint64_t address, uint64_t *size)
{
    if (!walk_fetch_number(walk, PHASE_ENTRY, address, FIELD_SIZE, size)) {
        emit_pointer(walk->out, address);
        return false;
    }
    emit_open(walk->out, GROUP_STRUCT);
    emit_key(walk->out, "handle_bytes");
    emit_number(walk->out, *size, FORMAT_UNSIGNED);
    return true;
}

void show_given_handle(struct walk *walk, const struct value *value)
{
    uint64_t size;

    if (!open_handle(walk, value->number, &size))
        return;
    walk_contents(walk, value->number, size);
    emit_close(walk->out);
}

void show_taken_handle(struct walk *walk, const struct value *value)
{
    bool succeeded = walk_call_succeeded(walk);
    /* This error comes with the size that it would take. */
    bool overflowed =
        !(walk->call->head.flags & CALL_UNFINISHED) && walk->call->result == -EOVERFLOW;
    uint64_t room;
    uint64_t size;

    if (!open_handle(walk, value->number, &room))
        return;
    if ((succeeded || overflowed) &&
        walk_fetch_number(walk, PHASE_EXIT, value->number, FIELD_SIZE, &size)) {
        if (size != room) {
            emit_after(walk->out);
            emit_number(walk->out, size, FORMAT_UNSIGNED);
        }
        walk->phase = PHASE_EXIT;
        if (succeeded)
            walk_contents(walk, value->number, size);
        walk->phase = PHASE_ENTRY;
    }
    emit_close(walk->out);
}
