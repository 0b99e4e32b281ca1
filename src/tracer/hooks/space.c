#include "tracer/hooks/space.h"

#include "tracer/core/restart.h"
#include "tracer/hooks/shared.h"
#include "tracer/hooks/thread.h"

void space_enlist(struct hooks *hooks, struct hooks_space *space)
{
    if (space->has_stub)
        return;
    space->has_stub = true;
    space->previous = NULL;
    space->next = hooks->spaces;
    if (space->next)
        space->next->previous = space;
    hooks->spaces = space;
}

void space_clear(struct hooks *hooks, struct hooks_space *space)
{
    if (space->shared)
        shared_close(space->shared);
    space->shared = NULL;
    space->objects.count = 0;
    free(space->known_sites);
    space->known_sites = NULL;
    space->is_current = space->must_unhook = space->needs_dispatch = false;
    if (!space->has_stub)
        return;
    space->has_stub = false;
    *(space->previous ? &space->previous->next : &hooks->spaces) = space->next;
    if (space->next)
        space->next->previous = space->previous;
}

void space_create(struct hooks *hooks, struct address_space *address_space,
                  const struct hooks_space *parent)
{
    struct hooks_space *space = address_space->hooks = memory_zeroed(1, sizeof *space);

    *space = (struct hooks_space){hooks, address_space, .is_counting = hooks->trace->job};
    if (!parent)
        return;
    space->is_pinned = parent->is_pinned;
    space->is_abandoned = parent->is_abandoned;
    space->is_retired = parent->is_retired;
    space->calls_stop = parent->calls_stop;
    space->is_counting = parent->is_counting;
    space->obstacle = parent->obstacle;
    if (!parent->has_stub)
        return;
    vector_add_all(&space->objects, parent->objects.items, parent->objects.count);
    space_enlist(hooks, space);
    space->must_unhook = hooks->is_withdrawing || space->is_retired;
}

void space_free(struct hooks *hooks, struct hooks_space *space)
{
    space_clear(hooks, space);
    vector_free(&space->objects);
    free(space);
}

void space_forget_vetting(const struct hooks_space *space)
{
    FOR_EACH_IN_SPACE (tracee, space->space)
        tracee->hooks->is_vetted = false;
}

void space_suspend(struct hooks_space *space)
{
    if (!space->is_current)
        return;
    space->is_current = false;
    space->stopped_calls = 0;
    FOR_EACH_IN_SPACE (tracee, space->space)
        if (tracee->hooks->is_free && !thread_close(tracee->hooks) && !tracee->is_stopped)
            tracee_interrupt(tracee);
}

void space_ask_to_unhook(struct hooks_space *space)
{
    space_suspend(space);
    space->must_unhook = space->has_stub;
}

void space_retire(struct hooks_space *space, const char *reason)
{
    if (!space->is_retired)
        error_set(&space->obstacle, "%s", reason);
    space->is_retired = true;
    space_ask_to_unhook(space);
}

void space_keep_to_stops(struct hooks_space *space, const char *reason)
{
    if (!space->hooks->chooser)
        space_retire(space, reason);
    else if (!space->calls_stop)
        space_suspend(space);
    space->calls_stop = true;
}

void space_abandon(struct hooks_space *space, const char *reason)
{
    space->is_pinned = space->is_abandoned = true;
    space_retire(space, reason);
}
