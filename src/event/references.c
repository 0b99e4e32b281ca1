#include "event/references.h"

#include "base/array.h"
#include "event/event.h"

struct reference {
    uint16_t holder; /* the kind of event, or of chunk */
    uint16_t offset;
    enum definition kind;
};

static const struct {
    enum event_kind event;
    uint32_t first_id;
    size_t offset;
} definitions[DEFINITION_KINDS] = {
    [DEFINED_FRAME] = {EVENT_FRAME, 1, offsetof(struct event_frame, id)},
    [DEFINED_STACK] = {EVENT_STACK, 1, offsetof(struct event_stack, id)},
    [DEFINED_COUNTER] = {EVENT_COUNTER, 0, offsetof(struct event_counter, id)},
};

/* Besides the frames of a stack. */
static const struct reference ids_in_events[] = {
    {EVENT_SAMPLE, offsetof(struct event_sample, stack), DEFINED_STACK},
    {EVENT_SIGNAL, sizeof(struct event_signal) + offsetof(struct chunk_stack, stack),
     DEFINED_STACK},
    {EVENT_WAIT, offsetof(struct event_wait, stack), DEFINED_STACK},
    {EVENT_FUNCTION, offsetof(struct event_function, frame), DEFINED_FRAME},
    {EVENT_FUNCTION, sizeof(struct event_function) + offsetof(struct chunk_stack, stack),
     DEFINED_STACK},
    {EVENT_BLOCK, offsetof(struct event_block, stack), DEFINED_STACK},
    {EVENT_STALL, offsetof(struct event_stall, stack), DEFINED_STACK},
    {EVENT_PROBE, offsetof(struct event_probe, frame), DEFINED_FRAME},
    {EVENT_HOLD, offsetof(struct event_hold, frame), DEFINED_FRAME},
    {EVENT_HOLD, offsetof(struct event_hold, stack), DEFINED_STACK},
    {EVENT_READING, offsetof(struct event_reading, counter), DEFINED_COUNTER},
};

static const struct reference ids_in_chunks[] = {
    {CHUNK_STACK, offsetof(struct chunk_stack, stack), DEFINED_STACK},
    {CHUNK_LOCK, offsetof(struct chunk_lock, frame), DEFINED_FRAME},
};

/* Besides that of the head. */
static const struct {
    enum event_kind event;
    size_t offset;
} serials[] = {
    {EVENT_TASK, offsetof(struct event_task, process)},
    {EVENT_TASK, offsetof(struct event_task, creator)},
};

static const enum event_kind standing[] = {EVENT_GAP, EVENT_SAMPLER, EVENT_COUNTER, EVENT_PROBE};

static const struct {
    enum event_kind event;
    size_t offset;
    size_t count;
} accruals[] = {
    {EVENT_CPU, offsetof(struct event_cpu, user_ticks), 2},
    {EVENT_OVERHEAD, offsetof(struct event_cpu, user_ticks), 2},
    {EVENT_FAMILY_CPU, offsetof(struct event_cpu, user_ticks), 2},
    {EVENT_CPU_TIME, offsetof(struct event_cpu_time, used_ns), 1},
    {EVENT_SCHEDULE, offsetof(struct event_schedule, running_ns), 4},
    {EVENT_READING, offsetof(struct event_reading, count), 3},
    {EVENT_PAGES, offsetof(struct event_pages, hit_bytes), 4},
};

struct rewriting {
    bool (*rewrite)(void *context, enum definition kind, uint32_t *id);
    void *context;
};

static void *field_at(void *holder, size_t offset)
{
    return (char *)holder + offset;
}

bool references_defines(const struct event *event, enum definition *kind)
{
    for (*kind = 0; *kind < DEFINITION_KINDS; ++*kind)
        if (definitions[*kind].event == event->kind)
            return true;
    return false;
}

uint32_t *references_own_id(struct event *definition)
{
    enum definition kind;

    return references_defines(definition, &kind) ? field_at(definition, definitions[kind].offset)
                                                 : NULL;
}

uint32_t references_first_id(enum definition kind)
{
    return definitions[kind].first_id;
}

bool references_is_standing(const struct event *event)
{
    for (size_t i = 0; i < ARRAY_LENGTH(standing); i++)
        if (standing[i] == event->kind)
            return true;
    return false;
}

static bool rewrite_id(const struct rewriting *how, enum definition kind, uint32_t *id)
{
    return *id < definitions[kind].first_id || how->rewrite(how->context, kind, id);
}

static bool rewrite_places(const struct rewriting *how, const struct reference *references,
                           size_t count, void *holder, uint16_t holder_kind, size_t size)
{
    for (const struct reference *reference = references; reference < references + count;
         reference++)
        if (reference->holder == holder_kind && reference->offset + sizeof(uint32_t) <= size &&
            !rewrite_id(how, reference->kind, field_at(holder, reference->offset)))
            return false;
    return true;
}

static bool rewrite_chunks(const struct rewriting *how, struct event *call)
{
    for (size_t at = sizeof(struct event_call); at < call->size;) {
        struct chunk *chunk = field_at(call, at);

        if (!rewrite_places(how, ids_in_chunks, ARRAY_LENGTH(ids_in_chunks), chunk, chunk->kind,
                            chunk->size))
            return false;
        at += align_up(chunk->size, EVENT_ALIGNMENT);
    }
    return true;
}

static bool rewrite_frames(const struct rewriting *how, struct event_stack *stack)
{
    if (stack->depth > (stack->head.size - sizeof *stack) / sizeof *stack->frames)
        return false;
    for (size_t i = 0; i < stack->depth; i++)
        if (!rewrite_id(how, DEFINED_FRAME, &stack->frames[i]))
            return false;
    return true;
}

bool references_rewrite(struct event *event,
                        bool (*rewrite)(void *context, enum definition kind, uint32_t *id),
                        void *context)
{
    const struct rewriting how = {rewrite, context};

    if (event_holds_call(event))
        return rewrite_chunks(&how, event);
    if (event->kind == EVENT_STACK)
        return rewrite_frames(&how, (void *)event);
    return rewrite_places(&how, ids_in_events, ARRAY_LENGTH(ids_in_events), event, event->kind,
                          event->size);
}

static bool move_serial(uint64_t *serial, uint32_t run)
{
    if (serial_run(*serial))
        return false;
    if (*serial)
        *serial |= (uint64_t)run << SERIAL_RUN_SHIFT;
    return true;
}

bool references_move_to_run(struct event *event, uint32_t run)
{
    for (size_t i = 0; i < ARRAY_LENGTH(serials); i++)
        if (serials[i].event == event->kind &&
            !move_serial(field_at(event, serials[i].offset), run))
            return false;
    return move_serial(&event->task, run);
}

size_t references_amounts(struct event *event, uint64_t **amounts)
{
    for (size_t i = 0; i < ARRAY_LENGTH(accruals); i++) {
        if (accruals[i].event == event->kind) {
            *amounts = field_at(event, accruals[i].offset);
            return accruals[i].count;
        }
    }
    return 0;
}
