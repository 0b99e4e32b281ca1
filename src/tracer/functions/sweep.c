#include "tracer/functions/sweep.h"

#include "tracer/core/sync_step.h"
#include "tracer/functions/slot.h"

#include <sys/syscall.h>

static bool is_in_area(const struct image *image, uint64_t address)
{
    FOR_EACH (area, &image->areas) {
        if (!area->is_tail && area->end - address <= AREA_SIZE)
            return true;
    }
    return false;
}

static bool has_unchecked_other(const struct trace *trace, const struct stepper *stepper)
{
    FOR_EACH_TRACEE (other, &trace->tracees) {
        if (other->stepper && other->stepper != stepper &&
            other->stepper->image == stepper->image && other->stepper->is_unchecked)
            return true;
    }
    return false;
}

bool sweep_locate(struct stepper *stepper)
{
    const struct pending_call *pending = &stepper->tracee->call;
    struct image *image = stepper->image;
    struct event_call call = pending->event;

    if (!image->owes_unmapping)
        return true;
    if (pending->state != IN_CALL && !sleeper_read_call(stepper->tracee->tid, &call))
        return false;
    image->owes_unmapping = !is_in_area(image, call.instruction);
    return true;
}

/* Only a plain wait is sure to go on as if nothing had happened. */
bool sweep_needs_waking(const struct trace *trace, const struct stepper *stepper)
{
    struct event_call call;

    if (!stepper->image->owes_unmapping || stepper->is_unchecked ||
        !sleeper_read_call(stepper->tracee->tid, &call))
        return false;
    const struct call_row *row = call_of_event(&call);

    return row && (row->traits & WAITS || row->id == CALL_restart_syscall) &&
           !has_unchecked_other(trace, stepper);
}

/* The program may have mapped something of its own there. */
static bool is_still_ours(const struct stepper *stepper, const struct maps *maps,
                          const struct slot_area *area)
{
    uint64_t start = area->end - AREA_SIZE;
    const struct mapping *mapping = maps_find(maps, start);

    return !area->is_tail && mapping && mapping->end >= area->end && !mapping->inode &&
           strcmp(mapping->permissions, "r-xp") == 0 &&
           (area->next == start || slot_is_at(stepper->image, start));
}

void sweep_at_stop(const struct trace *trace, struct stepper *stepper)
{
    pid_t tid = stepper->tracee->tid;
    SCOPED_MAPS maps = {0};

    if (!stepper->image->owes_unmapping || has_unchecked_other(trace, stepper))
        return;
    stepper->image->owes_unmapping = false;
    if (sync_step_has_own_filter(tid) || !maps_read(tid, &maps))
        return;
    FOR_EACH (area, &stepper->image->areas) {
        uint64_t args[CALL_MAX_ARGS] = {area->end - AREA_SIZE, AREA_SIZE};

        if (is_still_ours(stepper, &maps, area))
            slot_run_errand(stepper, SYS_munmap, args);
    }
}
