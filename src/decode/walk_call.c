/* The arguments and the result of a call. */
#include "decode/walk.h"

#include "abi/scalars.h"
#include "event/event.h"

/* An array may point at the same bytes again and again, and a forged recording may order its
 * chunks to make every search long. These are far above what a true event needs. */
#define MOST_BYTES_FETCHED (UINT64_C(2) * EVENT_MAX_SIZE)
#define MOST_BYTES_SEARCHED (UINT64_C(32) * EVENT_MAX_SIZE)

static void load_register(struct walk *walk, size_t slot, uint64_t value)
{
    walk->registers[slot] = abi_word_size(walk->abi) == 4 ? (uint32_t)value : value;
}

void walk_start(struct walk *walk, const struct event_call *call, const struct call_row *row,
                struct evidence *evidence, const struct decode_depth *depth, struct emitter *out)
{
    walk->call = call;
    walk->row = row;
    walk->evidence = evidence;
    walk->depth = depth;
    walk->out = out;
    walk->resumed = NULL;
    walk->abi = call->abi < ABI_COUNT ? call->abi : ABI_X86_64;
    walk->phase = PHASE_ENTRY;
    for (size_t slot = 0; slot < CALL_MAX_ARGS; slot++)
        load_register(walk, slot, call->args[slot]);
    walk->arguments = arguments_of(row, walk->abi, walk->registers);
    walk->transfer = event_call_succeeded(call) ? (uint64_t)call->result : 0;
    walk->bytes_left = MOST_BYTES_FETCHED;
    walk->search_left = MOST_BYTES_SEARCHED;
    walk->argument_count = walk->settled_count = 0;
    walk->awaits_exit = false;
}

static bool load_argument_block(struct walk *walk, const struct argument *argument)
{
    size_t word = abi_word_size(walk->abi);
    size_t count = argument->member->type->count;
    struct fetched block = walk_fetch(walk, argument->value, count * word, NULL);

    if (block.status != FETCH_WHOLE) {
        emit_pointer(walk->out, argument->value);
        return false;
    }
    for (size_t slot = 0; slot < count; slot++)
        load_register(walk, slot, walk_load(walk, block.bytes + slot * word, word));
    walk->arguments.slot = 0;
    return true;
}

static void walk_typed_arguments(struct walk *walk)
{
    for (struct argument argument; arguments_next(&walk->arguments, &argument);) {
        const struct member *member = argument.member;

        emit_key_as(walk->out, member->name, member->labeled ? LABEL_SHOWN : LABEL_BY_GROUP);
        walk->phase = PHASE_ENTRY;
        if (member->type->kind == TYPE_UNTYPED)
            walk_registers(walk, argument.slot, argument.slot + member->type->count);
        else if (member->type->kind != TYPE_ARGUMENT_BLOCK)
            walk_scalar(walk, member->type, argument.value, NULL);
        else if (!load_argument_block(walk, &argument))
            break;
        if (walk->out && walk->out->out && walk->argument_count < CALL_MAX_ARGS) {
            walk->argument_ends[walk->argument_count++] = walk->out->out->size;
            walk->settled_count += !walk->awaits_exit;
        }
    }
}

void walk_arguments(struct walk *walk)
{
    emit_key(walk->out, "args");
    emit_open(walk->out, GROUP_ARGUMENTS);
    if (walk->depth->raw)
        walk_raw_arguments(walk);
    else
        walk_typed_arguments(walk);
    emit_close(walk->out);
}

static bool note_is_due(const struct walk *walk, const struct test *test)
{
    return test_holds(test, test->sibling == SIBLING_RESULT ? (uint64_t)walk->call->result
                                                            : walk->registers[test->sibling]);
}

void walk_result(struct walk *walk)
{
    const struct member *note = walk->arguments.note;
    const struct type *type = walk->row && walk->row->traits & RETURNS_FD ? &type_fd : &type_size;
    uint64_t result = (uint64_t)walk->call->result;

    if (walk->depth->raw)
        type = &type_raw;
    walk->phase = PHASE_EXIT;
    emit_key(walk->out, "ret");
    walk_scalar(walk, walk->arguments.result ? walk->arguments.result->type : type, result, NULL);
    if (!note || !note_is_due(walk, &note->test))
        return;
    emit_key(walk->out, "note");
    emit_open(walk->out, GROUP_NOTE);
    emit_key_as(walk->out, note->name, note->labeled ? LABEL_SHOWN : LABEL_BY_GROUP);
    walk_scalar(walk, note->type, result, NULL);
    emit_close(walk->out);
}

void decode_capture(const struct event_call *call, struct evidence *evidence,
                    const struct decode_depth *depth)
{
    struct walk walk;

    walk_start(&walk, call, call_of_event(call), evidence, depth, NULL);
    walk_arguments(&walk);
    if (event_call_succeeded(call))
        walk_result(&walk);
}
