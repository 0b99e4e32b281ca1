#include "tracer/hooks/position.h"

#include "stub/common/image.h"

static const struct hooked *find(const struct hooks_space *space, uint64_t address)
{
    FOR_EACH_HOOKED (object, space)
        if (range_has(object->code, address) || range_has(hooked_area(object), address))
            return object;
    return NULL;
}

uint64_t position_of_call(const struct hooks_space *space, uint64_t after_call)
{
    const struct hooked *object = find(space, after_call);

    return (object ? hook_find_site(&object->layout, after_call) : 0) ?: after_call;
}

bool position_is_ours(const struct hooks_space *space, uint64_t address)
{
    const struct hooked *object = find(space, address);

    return address - WINDOW_START < WINDOW_DIRECTORY ||
           (object && !range_has(object->code, address));
}

enum stub_place position_leave_stub(const struct stub_frame *frame, struct registers *registers)
{
    /* A hook in a thread with no slot returns before it saves any register. */
    static const struct stub_frame none;
    struct stub_labels labels;

    memcpy(&labels, stub_image, sizeof labels);
    return hook_leave_stub(&labels, frame ?: &none, registers);
}

bool position_settle(const struct hooks_space *space, struct registers *registers, bool unhooked)
{
    bool has_moved = space->has_stub && position_leave_stub(NULL, registers) != STUB_OUTSIDE;
    const struct hooked *object = find(space, registers_instruction(registers));
    struct registers moved = *registers;

    if (!object || hook_leave_trampoline(&object->layout, &moved, unhooked) != HOOK_MOVED)
        return has_moved;
    if (hook_is_in_call(registers)) {
        uint64_t after_call = registers_instruction(&moved);

        /* A restart goes back to the calling instruction. */
        if (!unhooked && hook_covers(&object->layout, after_call - HOOK_CALL_SIZE))
            return has_moved;
        hook_move_call(&moved, after_call);
    }
    *registers = moved;
    return true;
}
