#include "abi/calls/exchange.h"

#include "decode/walk.h"

void show_exchange(struct walk *walk, const struct value *value)
{
    const struct type *type = value->type;
    struct fetched later = {.status = FETCH_MISSING};
    bool succeeded = walk_call_succeeded(walk);
    struct record asked;
    struct record answered;

    if (succeeded) {
        walk->phase = PHASE_EXIT;
        later = walk_fetch(walk, value->number, value->size, NULL);
        walk->phase = PHASE_ENTRY;
    }
    record_open(&asked, type, walk->abi, value->bytes, value->size);
    record_open(&answered, type, walk->abi, later.bytes,
                later.status == FETCH_WHOLE ? later.size : 0);
    emit_open(walk->out, GROUP_STRUCT);
    for (int i = 0; type->order ? type->order[i] != NULL : type->members[i].type != NULL; i++) {
        int position = type->order ? record_find(&asked, type->order[i]) : i;
        const struct member *member = &type->members[position];
        bool is_answer = member->answer && (succeeded || !member->sparse);
        const struct record *source = is_answer ? &answered : &asked;

        if (walk_member_is_due(walk, source, position))
            walk_member(walk, source, member->name);
    }
    emit_close(walk->out);
}
