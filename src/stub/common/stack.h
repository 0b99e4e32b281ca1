/* Adds a stack to a record. The stub walks it if the tracer has given the rules of all its frames.
 * Otherwise it copies it, and the tracer learns the rules from the copy. Either works only on the
 * thread's own stack, since on any other nothing tells where the frames end. */
#ifndef STUB_COMMON_STACK_H
#define STUB_COMMON_STACK_H

#include "stub/common/capture.h"

/* Unwind rules may point into the red zone. */
enum { RED_ZONE = 128, WORD = sizeof(uint64_t), KEPT_FRAME_POINTER = 1 };

INLINE uint64_t word_at(uint64_t address)
{
    return *(const loose_word *)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* Its own stack stays mapped while a thread runs on it, so each page is probed once. */
INLINE bool is_on_own_stack(struct stub_thread *thread, const struct draft *draft)
{
    enum { LONGEST_GROWTH = 1 << 20 };
    struct stub_notes *notes = &thread->notes;
    uint64_t stack = thread->frame.stack;

    if (stack >= notes->stack_end || stack + LONGEST_GROWTH < notes->stack_start)
        return false;
    for (; notes->stack_start > stack; notes->stack_start -= STUB_PAGE)
        if (!probe(draft, notes->stack_start - STUB_PAGE))
            return false;
    return true;
}

INLINE bool find_rule(uint64_t address, struct stub_rule *found)
{
    for (unsigned i = 0; address && i < STUB_RULE_PROBES; i++) {
        struct stub_rule *rule = &stub_shared.rules[stub_rule_index(address, i)];

        if (LOAD(rule->address) != address)
            continue;
        found->top = LOAD(rule->top);
        found->frame_pointer = LOAD(rule->frame_pointer);
        found->flags = LOAD(rule->flags);
        return LOAD(rule->address) == address;
    }
    return false;
}

/* Returns the size of the return addresses that it has written, or 0. */
INLINE uint64_t walk(const struct stub_thread *thread, const struct draft *draft,
                     struct stub_rule rule)
{
    const struct stub_notes *notes = &thread->notes;
    uint64_t *out = (void *)draft->next;
    uint64_t stack = thread->frame.stack;
    uint64_t frame = thread->frame.kept[KEPT_FRAME_POINTER];
    uint64_t count = 0;

    while (!(rule.flags & RULE_IS_OUTERMOST)) {
        uint64_t top = (rule.flags & RULE_FROM_FRAME_POINTER ? frame : stack) + (uint64_t)rule.top;
        uint64_t saved = top + (uint64_t)rule.frame_pointer;

        if (top < stack + WORD || top > notes->stack_end || count == RING_MAX_FRAMES)
            return 0;
        if (rule.flags & RULE_SAVES_FRAME_POINTER) {
            if (saved < notes->stack_start || saved > top - WORD)
                return 0;
            frame = word_at(saved);
        }
        stack = top;
        out[count] = word_at(top - WORD);
        if (!find_rule(out[count++], &rule))
            return 0;
    }
    return count * WORD;
}

/* The rule is that of the innermost frame, if `has_rule`. */
INLINE bool add_stack(struct stub_thread *thread, struct draft *draft, struct stub_rule rule,
                      bool has_rule)
{
    uint64_t room = (uint64_t)(draft->end - draft->next);
    uint64_t start = 0;
    bool ended;

    if (room < RING_MAX_FRAMES * sizeof(uint64_t) + sizeof(struct ring_stack) ||
        !is_on_own_stack(thread, draft))
        return false;
    uint64_t size = has_rule ? walk(thread, draft, rule) : 0;

    if (!size) {
        start = (thread->frame.stack - RED_ZONE) & ~(uint64_t)(WORD - 1);
        size = thread->notes.stack_end - start;
        if (size > RING_MAX_STACK || size % WORD || size + sizeof(struct ring_stack) > room ||
            copy_in(draft, draft->next, start, size, false, &ended) < size)
            return false;
    }
    struct ring_stack *stack = (void *)(draft->next + size);

#pragma GCC unroll 6
    for (int i = 0; i < 6; i++)
        stack->kept[i] = thread->frame.kept[i];
    stack->start = start;
    stack->size = size;
    draft->next = (uint8_t *)(stack + 1);
    return true;
}

INLINE bool stack_add_of_call(struct stub_thread *thread, struct draft *draft, uint64_t after_call)
{
    struct stub_rule rule = {0};
    bool has_rule = find_rule(after_call, &rule);

    return add_stack(thread, draft, rule, has_rule);
}

/* At its entry a function has nothing on the stack but its return address. */
INLINE bool stack_add_of_entry(struct stub_thread *thread, struct draft *draft)
{
    return add_stack(thread, draft, (struct stub_rule){.top = WORD}, true);
}

#endif
