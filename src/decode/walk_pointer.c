/* Following pointers: when, how far, and what to show if that fails. */
#include "decode/walk.h"

#include "abi/scalars.h"
#include "base/array.h"
#include "decode/netlink.h"
#include "event/event.h"

/* Above the most descriptors that poll can be given on a common system. */
enum { MOST_REVISED_ELEMENTS = 1 << 20 };

/* A recording made with a smaller limit holds only the start, which is still worth showing. */
static bool is_usable(struct fetched found)
{
    return found.status != FETCH_FAULTED && (found.status != FETCH_MISSING || found.size > 0);
}

static void walk_data(struct walk *walk, const struct type *type, uint64_t address, uint64_t length)
{
    size_t limit = walk->depth->string_limit;
    bool drops_nul = type->style & TEXT_NO_FINAL_NUL;

    if (type == &type_bytes && netlink_walk_buffer(walk, address, length))
        return;
    struct fetched found = walk_fetch_data(walk, address, MIN(length, limit + drops_nul));

    if (!is_usable(found)) {
        /* A smaller limit would end before the fault, and show these. */
        walk_mark(walk, found.bytes, found.size, MARK_READ);
        emit_pointer(walk->out, address);
        return;
    }
    if (drops_nul && length && found.size == length) {
        walk_mark(walk, found.bytes + length - 1, 1, MARK_TESTED);
        length -= found.bytes[length - 1] == '\0';
    }
    size_t shown = MIN(MIN(found.size, length), limit);

    emit_string(walk->out, found.bytes, shown, type->style | (shown < length ? TEXT_CUT : 0));
}

static void walk_string(struct walk *walk, const struct type *type, uint64_t address,
                        uint64_t length)
{
    size_t limit = MIN(length, type->count ? type->count : walk->depth->string_limit);
    struct fetched found = walk_fetch_string(walk, address, limit);

    if (is_usable(found))
        emit_string(walk->out, found.bytes, found.size, found.status == FETCH_WHOLE ? 0 : TEXT_CUT);
    else
        emit_pointer(walk->out, address);
}

static void walk_array(struct walk *walk, const struct type *type, uint64_t address, uint64_t count)
{
    struct layout element = layout_of(type->target, walk->abi);
    uint64_t wanted = type->count ? count : MIN(count, walk_element_limit(walk));
    SCOPED_BUFFER copy = {0};
    bool visits = element.has_pointers || walk_visits_all(walk);
    struct fetched found = walk_fetch(walk, address, wanted * element.size, visits ? &copy : NULL);
    size_t held = found.size / element.size;

    if (wanted && !held) {
        emit_pointer(walk->out, address);
        return;
    }
    emit_open(walk->out, GROUP_ARRAY);
    for (size_t i = 0; visits && i < held; i++)
        walk_bytes(walk, type->target, found.bytes + i * element.size, element.size);
    if (held < count)
        walk_cut_short(walk, found.status, address + held * element.size);
    emit_close(walk->out);
}

/* A structure, a blob or a scalar. The box around a scalar is the caller's. */
static void walk_object(struct walk *walk, const struct type *type, uint64_t address,
                        uint64_t length, struct fetched found)
{
    if (type->show && (type->kind == TYPE_STRUCT || type->kind == TYPE_BLOB))
        type->show(walk,
                   &(struct value){type, address, found.bytes, found.size, length > found.size});
    else
        walk_bytes(walk, type, found.bytes, found.size);
}

/* An older recording may lack the members that a type has gained. */
static void walk_start_of_struct(struct walk *walk, const struct type *type, struct fetched found)
{
    struct record record;

    record_open(&record, type, walk->abi, found.bytes, found.size);
    emit_open(walk->out, GROUP_STRUCT);
    for (int i = 0; type->members[i].type; i++) {
        if (walk_member_is_due(walk, &record, i) &&
            (!type->members[i].verbose || walk->depth->verbose))
            walk_member(walk, &record, type->members[i].name);
    }
    emit_more(walk->out);
    emit_close(walk->out);
}

/* The answer stays the same in a recording, which has zeros for the bytes that are not shown. */
static bool has_changed(struct walk *walk, struct fetched before, struct fetched after)
{
    for (size_t i = 0; i < before.size; i++) {
        if (before.bytes[i] != after.bytes[i]) {
            walk_mark(walk, after.bytes[i] ? after.bytes + i : before.bytes + i, 1, MARK_TESTED);
            return true;
        }
    }
    evidence_mark_alike(walk->evidence, after.bytes, before.bytes, before.size);
    return false;
}

/* If the direction says so, also as it was after the call. */
static void walk_fixed(struct walk *walk, const struct type *type, uint64_t address,
                       uint64_t length, enum direction direction)
{
    struct layout layout = layout_of(type, walk->abi);
    bool boxed = type->kind != TYPE_STRUCT && type->kind != TYPE_BLOB;
    bool visits = layout.has_pointers || walk_visits_all(walk);
    size_t size = MIN(length, layout.size);
    SCOPED_BUFFER copy = {0};
    SCOPED_BUFFER later_copy = {0};

    if (boxed && size && size < layout.size) {
        walk_data(walk, &(struct type){.kind = TYPE_BYTES}, address, length);
        return;
    }
    bool has_tail = type->grows && length != WALK_NATURAL_LENGTH;
    struct fetched found = walk_fetch(
        walk, address, has_tail ? MIN(length, LAYOUT_MOST_GROWN) : size, visits ? &copy : NULL);
    struct fetched later = {.status = FETCH_MISSING};
    enum phase phase = walk->phase;

    if (direction != DIRECTION_INHERITED && event_call_succeeded(walk->call)) {
        walk->phase = PHASE_EXIT;
        later = walk_fetch(walk, address, MAX(size, found.size), visits ? &later_copy : NULL);
        walk->phase = phase;
    }
    if (found.size < size && is_usable(found) && type->kind == TYPE_STRUCT && !type->show) {
        walk_start_of_struct(walk, type, found);
        return;
    }
    if (found.size < size ||
        (size == 0 && (type->kind != TYPE_BLOB || found.status != FETCH_WHOLE))) {
        emit_pointer(walk->out, address);
        return;
    }
    if (!visits)
        return;
    if (boxed)
        emit_open(walk->out, GROUP_BOX);
    walk_object(walk, type, address, length, found);
    if (later.status == FETCH_WHOLE && has_changed(walk, found, later)) {
        walk->phase = PHASE_EXIT;
        if (boxed && direction == DIRECTION_ADVANCED)
            emit_close(walk->out);
        emit_after(walk->out);
        if (boxed && direction == DIRECTION_ADVANCED)
            emit_open(walk->out, GROUP_BOX);
        walk_object(walk, type, address, length, later);
    }
    if (boxed)
        emit_close(walk->out);
}

void walk_target(struct walk *walk, const struct type *type, uint64_t address, uint64_t length)
{
    if (length == WALK_NATURAL_LENGTH && type->count && type->kind != TYPE_STRING)
        length = type->count;
    if (address == 0)
        emit_pointer(walk->out, 0);
    else if (type->kind == TYPE_BYTES)
        walk_data(walk, type, address, length);
    else if (type->kind == TYPE_STRING)
        walk_string(walk, type, address, length);
    else if (type->kind == TYPE_ARRAY)
        walk_array(walk, type, address, length);
    else
        walk_fixed(walk, type, address, length, DIRECTION_INHERITED);
}

static bool pointed_length(struct walk *walk, uint64_t address, uint64_t *length)
{
    uint64_t before;
    uint64_t after;

    if (!walk_fetch_number(walk, PHASE_ENTRY, address, sizeof(int32_t), &before) ||
        !walk_fetch_number(walk, PHASE_EXIT, address, sizeof(int32_t), &after))
        return false;
    *length = MIN(before, after);
    return *length <= INT32_MAX;
}

/* The kernel ignores the upper half of a register that holds an int. */
static uint64_t sibling_argument(const struct walk *walk, unsigned slot)
{
    uint64_t value = walk->registers[slot];

    if (value <= UINT32_MAX)
        return value;
    struct arguments arguments = arguments_of(walk->row, walk->abi, walk->registers);

    for (struct argument argument; arguments_next(&arguments, &argument);) {
        if (argument.slot == slot && layout_scalar_size(argument.member->type, walk->abi) <= 4)
            return (uint32_t)value;
    }
    return value;
}

/* Returns false if there is nothing to show but the address. */
static bool find_length(struct walk *walk, const struct type *type, const struct record *siblings,
                        uint64_t *length)
{
    uint8_t position = type->length.sibling;
    uint64_t sibling = siblings && type->length.source != LENGTH_ARGUMENT
                           ? walk_number_at(walk, siblings, position)
                           : sibling_argument(walk, position);
    size_t word = abi_word_size(walk->abi);

    switch (type->length.source) {
    case LENGTH_SIBLING:
        *length = sibling;
        return true;
    case LENGTH_INT:
    case LENGTH_ARGUMENT:
        *length = (uint32_t)sibling;
        return *length <= INT32_MAX;
    case LENGTH_BITS:
        *length = align_up((uint32_t)sibling, 8 * word) / 8;
        return (uint32_t)sibling <= INT32_MAX;
    case LENGTH_RESULT:
        *length = MIN((uint64_t)walk->call->result, sibling);
        /* With no room, the result only tells how much would be needed. */
        return sibling || walk->call->result == 0;
    case LENGTH_POINTED:
        return pointed_length(walk, sibling, length);
    case LENGTH_TRANSFER:
        *length = walk->phase == PHASE_EXIT ? MIN(sibling, walk->transfer) : sibling;
        if (walk->phase == PHASE_EXIT)
            walk->transfer -= *length;
        return true;
    default:
        *length = WALK_NATURAL_LENGTH;
        return true;
    }
}

static bool was_interrupted(const struct event_call *call)
{
    return !(call->head.flags & CALL_UNFINISHED) &&
           (call->result == -ERESTART_RESTARTBLOCK || call->result == -EINTR);
}

bool walk_call_succeeded(struct walk *walk)
{
    walk->awaits_exit = true;
    return event_call_succeeded(walk->call);
}

bool walk_enter(struct walk *walk, enum direction direction)
{
    const struct event_call *call = walk->call;

    walk->awaits_exit |= direction != DIRECTION_IN && direction != DIRECTION_INHERITED &&
                         direction != DIRECTION_REVISED;
    switch (direction) {
    case DIRECTION_OUT:
        walk->phase = PHASE_EXIT;
        return event_call_succeeded(call);
    case DIRECTION_OUT_POSITIVE:
        walk->phase = PHASE_EXIT;
        return event_call_succeeded(call) && call->result > 0;
    case DIRECTION_OUT_INTERRUPTED:
        walk->phase = PHASE_EXIT;
        return was_interrupted(call);
    case DIRECTION_ANSWERED:
        walk->phase = event_call_succeeded(call) ? PHASE_EXIT : PHASE_ENTRY;
        return true;
    case DIRECTION_INHERITED:
        return true;
    case DIRECTION_IN:
        walk->phase = PHASE_ENTRY;
        /* The pass at exit has nothing to add to what the pass at entry captured. */
        return walk->out || walk->evidence->phase == PHASE_ENTRY;
    default:
        walk->phase = PHASE_ENTRY;
        return true;
    }
}

/* The note on a result needs all of an array, however little of it the argument shows. */
static void capture_revision(struct walk *walk, const struct type *type, uint64_t address,
                             uint64_t length)
{
    uint64_t size = type->kind == TYPE_ARRAY ? MIN(length, MOST_REVISED_ELEMENTS) *
                                                   layout_of(type->target, walk->abi).size
                                             : MIN(length, layout_of(type, walk->abi).size);

    /* A set is empty after a timeout. */
    if (walk->call->result == 0 && type->kind != TYPE_STRUCT)
        return;
    walk->phase = PHASE_EXIT;
    walk_fetch(walk, address, size, NULL);
}

void walk_pointer(struct walk *walk, const struct type *type, uint64_t address,
                  const struct record *siblings)
{
    enum phase outer = walk->phase;
    bool succeeded = event_call_succeeded(walk->call);
    uint64_t length;

    if (!walk_enter(walk, type->direction) || !find_length(walk, type, siblings, &length))
        emit_pointer(walk->out, address);
    else if (type->direction == DIRECTION_IN_OUT || type->direction == DIRECTION_ADVANCED)
        walk_fixed(walk, type->target, address, length, type->direction);
    else if (type->direction == DIRECTION_REVISED && !walk->out && succeeded)
        capture_revision(walk, type->target, address, length);
    else
        walk_target(walk, type->target, address, length);
    walk->phase = outer;
}
