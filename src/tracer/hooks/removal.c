#include "tracer/hooks/removal.h"

#include "os/ptrace/tracee_memory.h"
#include "tracer/core/remainder.h"
#include "tracer/hooks/census.h"
#include "tracer/hooks/hold.h"
#include "tracer/hooks/position.h"
#include "tracer/hooks/space.h"
#include "tracer/hooks/suitable.h"
#include "tracer/hooks/text.h"
#include "tracer/remote/remote_syscall.h"

#include <sys/mman.h>
#include <sys/syscall.h>

#define LONGEST_HOLD (15 * MILLISECOND)
#define LONGEST_URGENT_HOLD (5 * SECOND)

/* After this long, mappings that a thread still uses are left in place. */
#define LONGEST_POSTPONEMENT (300 * MILLISECOND)

static void act_on(struct remote *remote, int32_t number, struct code_range range, uint64_t advice)
{
    remote_call(remote, number,
                (uint64_t[CALL_MAX_ARGS]){range.start, range.end - range.start, advice});
}

static void give_back_pages(struct remote *remote, pid_t tid, const struct hooks_space *space,
                            const struct maps *maps)
{
    SCOPED struct code_ranges ranges = {0};

    FOR_EACH_HOOKED (object, space)
        text_find_clean_pages(tid, maps, object, &ranges);
    for (size_t i = 0; i < ranges.count; i++)
        act_on(remote, SYS_madvise, ranges.items[i], MADV_DONTNEED);
}

/* The window, which holds the directory, is unmapped last, so that a later tracer can find what is
 * left if we are killed. */
static void unmap(struct remote *remote, pid_t tid, const struct hooks_space *space)
{
    struct code_range window = {WINDOW_START, WINDOW_START + WINDOW_SHARED};
    struct maps maps = {0};

    maps_read(tid, &maps);
    window.end += census_shared_size(&maps);
    if (space->is_pinned) {
        window.start += WINDOW_SHARED;
    } else {
        give_back_pages(remote, tid, space, &maps);
        FOR_EACH_HOOKED (object, space)
            act_on(remote, SYS_munmap, hooked_area(object), 0);
    }
    if (window.start < window.end)
        act_on(remote, SYS_munmap, window, 0);
    maps_free(&maps);
}

static bool is_in_use(const struct hooks_space *space, const struct held_places *places)
{
    for (size_t i = 0; i < places->count; i++)
        if (position_is_ours(space, places->items[i].address))
            return true;
    /* A remainder's snippet jumps back to where the call was made, which may be a trampoline. */
    FOR_EACH_IN_SPACE (tracee, space->space)
        if (tracee->remainder && position_is_ours(space, remainder_return_address(tracee)))
            return true;
    return false;
}

/* A fork in progress could copy half-restored code, and an rt_sigreturn could return into a
 * trampoline. */
static bool is_changing(const struct hooks_space *space)
{
    FOR_EACH_IN_SPACE (tracee, space->space)
        if (tracee->hooks->is_changing)
            return true;
    return false;
}

static bool restore(pid_t tid, const struct hooks_space *space, enum patch_role role)
{
    bool is_restored = true;

    FOR_EACH_HOOKED (object, space)
        is_restored &= text_restore(tid, object, role);
    return is_restored;
}

bool removal_unhook(struct hooks *hooks, struct tracee *tracee, int signal, bool is_urgent)
{
    struct hooks_space *space = tracee->space->hooks;
    SCOPED struct held_places places = {0};
    struct error error;
    pid_t tid = tracee->tid;

    space_ask_to_unhook(space);
    bool may_call = space->is_abandoned || suitable_thread(hooks, tracee->hooks, &error);

    space->postponed_since = space->postponed_since ?: clock_now();
    bool may_wait = !is_urgent && clock_now() < space->postponed_since + LONGEST_POSTPONEMENT;

    if ((may_wait && (!may_call || is_changing(space) || !suitable_moment(tracee))) ||
        !hold_threads(hooks, space, true,
                      clock_now() + (is_urgent ? LONGEST_URGENT_HOLD : LONGEST_HOLD), &places) ||
        (may_wait && is_in_use(space, &places)))
        return false;
    space->is_pinned |= is_in_use(space, &places);
    if (restore(tid, space, PATCH_JUMP))
        hold_settle_unhooked(space);
    else
        space->is_pinned = true;
    if (!space->is_pinned)
        restore(tid, space, PATCH_PAD);
    bool is_disarmed =
        tracee_memory_write(tid, WINDOW_START + WINDOW_ARMED, "", 1) || !space->is_pinned;
    struct remote *remote =
        may_call && is_disarmed && !space->is_abandoned ? remote_begin(tracee, signal) : NULL;

    if (remote) {
        unmap(remote, tid, space);
        remote_end(remote);
    }
    space_clear(hooks, space);
    space->postponed_since = 0;
    space_forget_vetting(space);
    hooks->last_removal = clock_now();
    return remote != NULL;
}
