#include "tracer/hooks/stacks.h"

#include "tracer/core/code.h"
#include "tracer/hooks/shared.h"

bool stacks_split(const void *record, size_t fixed_size, size_t *size,
                  const uint64_t args[CALL_MAX_ARGS], uint64_t instruction, uint64_t stack,
                  struct stack_copy *copy)
{
    struct ring_stack recorded;

    if (*size < fixed_size + sizeof recorded)
        return false;
    *size -= sizeof recorded;
    recorded = *(const volatile struct ring_stack *)(const void *)((const char *)record + *size);
    if (recorded.size > *size - fixed_size || recorded.size % EVENT_ALIGNMENT)
        return false;
    *size -= recorded.size;
    copy->start = recorded.start;
    copy->bytes = (const char *)record + *size;
    copy->size = recorded.size;
    if (recorded.start)
        copy->registers = hook_recorded_frame(args, &recorded, instruction, stack);
    else
        copy->registers.instruction = instruction;
    return true;
}

static void publish(struct stub_rule *rules, const struct walked_frame *frame)
{
    const struct plain_rules *plain = &frame->rules;
    struct stub_rule *rule = NULL;

    if (!frame->is_outermost && (plain->return_address != -(int)sizeof(uint64_t) ||
                                 plain->frame_pointer != (int16_t)plain->frame_pointer))
        return;
    for (unsigned i = 0; i < STUB_RULE_PROBES && (!rule || rule->address); i++) {
        rule = &rules[stub_rule_index(frame->address, i)];
        if (rule->address == frame->address)
            return;
    }
    __atomic_store_n(&rule->address, 0, __ATOMIC_SEQ_CST);
    rule->top = plain->top;
    rule->frame_pointer = (int16_t)plain->frame_pointer;
    rule->flags = frame->is_outermost
                      ? RULE_IS_OUTERMOST
                      : (plain->is_from_frame_pointer ? RULE_FROM_FRAME_POINTER : 0) |
                            (plain->saves_frame_pointer ? RULE_SAVES_FRAME_POINTER : 0);
    __atomic_store_n(&rule->address, frame->address, __ATOMIC_RELEASE);
}

void stacks_publish_rules(const struct hooks_space *space)
{
    struct walked_frames *walked = &space->space->walked;

    for (size_t i = 0; space->shared && i < walked->count; i++) {
        publish(space->shared->memory->rules, &walked->items[i]);
        space->shared->has_rules = true;
    }
    walked->count = 0;
}

void stacks_forget_rules(const struct hooks_space *space)
{
    space->space->walked.count = 0;
    for (size_t i = 0; space->shared->has_rules && i < STUB_RULES; i++)
        __atomic_store_n(&space->shared->memory->rules[i].address, 0, __ATOMIC_RELEASE);
    space->shared->has_rules = false;
}

void stacks_note_walk(struct hooks *hooks, struct hooks_thread *thread, uint64_t stack)
{
    const struct walked_frames *walked = &space_of(thread)->space->walked;
    struct stub_notes *notes = &thread->notes;
    uint64_t end = code_end_of_copies(hooks->trace, thread->tracee);

    if (notes->stack_end != end) {
        notes->stack_end = end;
        notes->stack_start = align_up(end, STUB_PAGE);
    }
    /* A walk by plain rules alone has crossed to no other stack. */
    if (stack && walked->count && walked->items[walked->count - 1].is_outermost)
        notes->stack_start = MIN(notes->stack_start, stack - stack % STUB_PAGE);
    stacks_publish_rules(space_of(thread));
}
