#include "unwind/weave.h"

uint16_t weave_stacks(const struct native_stack *native,
                      const struct interpreted_stack *interpreted, struct u32_vector *frames)
{
    const struct interpreted_frame *pending = interpreted->frames.items;
    size_t left = interpreted->frames.count;
    size_t own_end = native->frames.count;
    uint32_t loops = 0;

    while (own_end > 0 && native->frames.items[own_end - 1].role == NATIVE_FOREIGN)
        own_end--;
    for (size_t i = 0; i < native->frames.count; i++) {
        const struct native_frame *frame = &native->frames.items[i];

        if (frame->role == NATIVE_FOREIGN || !interpreted->frames.count) {
            vector_add(frames, frame->id);
            continue;
        }
        loops += frame->role == NATIVE_LOOP;
        bool is_last = i + 1 == own_end && (!native->flags || i + 1 == native->frames.count);

        while (left && (is_last || (pending->anchor ? pending->anchor < frame[1].stack
                                                    : pending->loop < loops))) {
            vector_add(frames, pending++->id);
            left--;
        }
        if (!left && interpreted->flags)
            return interpreted->flags;
    }
    /* The native stack broke off in other code. */
    for (; left; left--)
        vector_add(frames, pending++->id);
    return native->flags ?: interpreted->frames.count ? interpreted->flags : 0;
}
