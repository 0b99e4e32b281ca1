#include "abi/calls/security.h"

#include "base/array.h"
#include "decode/walk.h"

static void walk_context(struct walk *walk, const struct record *context, size_t room)
{
    const char *text = (const char *)context->bytes + context->size;
    uint64_t claimed = walk_number(walk, context, "ctx_len");
    size_t size = MIN(claimed, room);
    bool cut = size < claimed;

    if (size && !cut) {
        walk_mark(walk, text + size - 1, 1, MARK_TESTED);
        size -= text[size - 1] == '\0';
    }
    cut |= size > walk->depth->string_limit;
    emit_open(walk->out, GROUP_STRUCT);
    walk_members(walk, context);
    emit_key(walk->out, "ctx");
    emit_string(walk->out, text, MIN(size, walk->depth->string_limit), cut ? TEXT_CUT : 0);
    emit_close(walk->out);
}

void show_lsm_contexts(struct walk *walk, const struct value *value)
{
    size_t head = layout_of(&type_lsm_context, walk->abi).size;
    size_t at = 0;

    emit_open(walk->out, GROUP_ARRAY);
    while (value->size - at >= head) {
        struct record context;

        record_open(&context, &type_lsm_context, walk->abi, value->bytes + at, head);
        uint64_t length = walk_number(walk, &context, "len");

        walk_context(walk, &context, value->size - at - head);
        if (length < head || length > value->size - at)
            break;
        at += length;
    }
    if (at < value->size || value->cut)
        emit_more(walk->out);
    emit_close(walk->out);
}
