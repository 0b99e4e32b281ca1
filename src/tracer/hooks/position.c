#include "tracer/hooks/position.h"

#include "os/ptrace/tracee_memory.h"
#include "stub/common/image.h"
#include "tracer/hooks/arrival.h"

const struct hooked *position_find_object(const struct hooks_space *space, uint64_t address)
{
    FOR_EACH_HOOKED (object, space)
        if (range_has(object->code, address) || range_has(hooked_area(object), address))
            return object;
    return NULL;
}

uint64_t position_of_call(const struct hooks_space *space, uint64_t after_call)
{
    const struct hooked *object = position_find_object(space, after_call);

    return (object ? hook_find_site(&object->layout, after_call) : 0) ?: after_call;
}

bool position_is_ours(const struct hooks_space *space, uint64_t address)
{
    const struct hooked *object = position_find_object(space, address);

    return address - WINDOW_START < WINDOW_DIRECTORY ||
           (object && !range_has(object->code, address));
}

enum stub_place position_leave_stub(const struct stub_thread *slot, struct registers *registers)
{
    /* A hook in a thread with no slot returns before it saves any register. */
    struct stub_frame frame = slot ? slot->frame : (struct stub_frame){0};
    struct stub_labels labels;

    memcpy(&labels, stub_image, sizeof labels);
    return hook_leave_stub(&labels, &frame, slot ? slot->head : 0, registers);
}

bool position_settle(struct hooks_thread *thread, struct registers *registers,
                     enum settling settling)
{
    const struct hooks_space *space = space_of(thread);
    bool unhooked = settling == SETTLE_UNHOOKED;
    bool has_moved = space->has_stub && position_leave_stub(NULL, registers) != STUB_OUTSIDE;
    const struct hooked *object = position_find_object(space, registers_instruction(registers));
    struct registers moved = *registers;
    struct hook_spill spill = {0};
    bool denied;

    if (!object)
        return has_moved;
    if (object->choice && !range_has(object->code, registers_instruction(registers)))
        tracee_memory_read(thread->tracee->tid, registers_stack(registers) - sizeof spill.below,
                           &spill, sizeof spill, &denied);
    struct hook_departure departure =
        hook_leave_trampoline(&object->layout, &moved, &spill,
                              unhooked                       ? LEAVE_UNHOOKED
                              : settling == SETTLE_FOR_FAULT ? LEAVE_FOR_FAULT
                                                             : LEAVE_HOOKED);

    if (departure.place == HOOK_OUTSIDE || departure.place == HOOK_STAYS ||
        (departure.site && settling == SETTLE_AT_STOP))
        return has_moved;
    /* Go's handler would park the goroutine there, and any thread might repeat the entry. It parks
     * none in code that it does not know. */
    if (departure.place == HOOK_REPEATS && settling == SETTLE_FOR_SIGNAL && object->choice &&
        object->choice->is_go)
        return has_moved;
    if (hook_is_in_call(registers)) {
        uint64_t after_call = registers_instruction(&moved);

        /* A restart goes back to the calling instruction. */
        if (!unhooked && hook_covers(&object->layout, after_call - HOOK_CALL_SIZE))
            return has_moved;
        hook_move_call(&moved, after_call);
    }
    if (departure.place == HOOK_SKIPS)
        arrival_make(thread, object, departure.site, registers);
    if (departure.place == HOOK_REPEATS && departure.site && !(departure.site->flags & SITE_STOPS))
        arrival_note_repeat(thread, &moved);
    *registers = moved;
    return true;
}
