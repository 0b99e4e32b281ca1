#include "tracer/hooks/install.h"

#include "os/ptrace/tracee_memory.h"
#include "stub/common/image.h"
#include "tracer/hooks/hold.h"
#include "tracer/hooks/shared.h"
#include "tracer/hooks/space.h"
#include "tracer/hooks/stacks.h"
#include "tracer/hooks/suitable.h"
#include "tracer/hooks/text.h"
#include "tracer/remote/remote_syscall.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#define UNWRITABLE_CODE "has code that we may not write"
#define ALTERED_CODE "has code that differs from its file"
#define LONGEST_HOLD (10 * MILLISECOND)

enum { SLOTS_PER_THREAD = 4, FEWEST_SLOTS = 8, MOST_SLOTS = 32768 };

struct installer {
    struct hooks *hooks;
    struct hooks_space *space;
    struct tracee *tracee;
    struct census census;
    struct code_patches stray_patches;
    struct remote *remote;
    struct error *error;
};

#define FOR_EACH_NEW(each, installer) FOR_EACH_HOOKED (each, &(installer)->census)

static size_t count_slots(const struct hooks_space *space)
{
    return MIN(MAX((size_t)space->space->users * SLOTS_PER_THREAD, FEWEST_SLOTS), MOST_SLOTS);
}

static enum outcome refuse(const struct installer *installer, const char *reason)
{
    error_set(installer->error, "%s", reason);
    return OUTCOME_REFUSED;
}

static enum outcome fail(const struct installer *installer, int64_t result)
{
    /* These errors may be transient. */
    if (result == -ESRCH || result == -EEXIST || result == -EMFILE || result == -ENFILE)
        return OUTCOME_LATER;
    error_set(installer->error, "cannot map the hooks: %s", strerror((int)-result));
    return OUTCOME_REFUSED;
}

static int64_t map(const struct installer *installer, uint64_t address, uint64_t size,
                   uint64_t protection, int64_t fd)
{
    uint64_t flags = MAP_FIXED_NOREPLACE | (fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED);
    int64_t result =
        remote_call(installer->remote, SYS_mmap,
                    (uint64_t[CALL_MAX_ARGS]){address, size, protection, flags, (uint64_t)fd});

    return MIN(result, 0);
}

static int64_t act_on(const struct installer *installer, int32_t number, uint64_t address,
                      uint64_t size, uint64_t advice)
{
    return remote_call(installer->remote, number, (uint64_t[CALL_MAX_ARGS]){address, size, advice});
}

static uint64_t locked_size(pid_t tid)
{
    SCOPED_BUFFER status = {0};

    return procfs_read(tid, "status", &status)
               ? strtoull(procfs_field(status.data, "VmLck"), NULL, 10)
               : 0;
}

static enum outcome map_stub(struct installer *installer)
{
    pid_t tid = installer->tracee->tid;

    if (!installer->census.has_window) {
        uint64_t locked = locked_size(tid);
        int64_t result = map(installer, WINDOW_START, WINDOW_ARMED, PROT_READ | PROT_EXEC, -1);

        if (result < 0)
            return fail(installer, result);
        space_enlist(installer->hooks, installer->space);
        /* Only the growth of VmLck reveals an earlier mlockall(MCL_FUTURE). */
        if (locked && locked_size(tid) > locked)
            return refuse(installer, "locks all of its memory");
    }
    if (!text_fill(tid, WINDOW_START, stub_image, stub_image_size))
        return refuse(installer, installer->census.has_window
                                     ? "has the hooks of another version of sctrace"
                                     : UNWRITABLE_CODE);
    if (!maps_find(&installer->census.maps, WINDOW_START + WINDOW_ARMED)) {
        int64_t result = map(installer, WINDOW_START + WINDOW_ARMED, STUB_PAGE, PROT_READ, -1);

        if (result < 0)
            return fail(installer, result);
    }
    return OUTCOME_DONE;
}

static bool has_original_code(const struct installer *installer)
{
    FOR_EACH_NEW (object, installer)
        if (text_examine(installer->tracee->tid, object) == TEXT_ALTERED)
            return false;
    return true;
}

/* A stray area may hold the jumps of functions that this trace does not know. */
static enum outcome evict_strays(const struct installer *installer)
{
    if (!text_undo(installer->tracee->tid, &installer->stray_patches))
        return refuse(installer, UNWRITABLE_CODE);
    FOR_EACH (area, &installer->census.strays)
        act_on(installer, SYS_munmap, area->address, area->size, 0);
    return !installer->census.strays.count || has_original_code(installer)
               ? OUTCOME_DONE
               : refuse(installer, ALTERED_CODE);
}

static enum outcome map_areas(struct installer *installer)
{
    struct hooks_space *space = installer->space;
    struct census *census = &installer->census;

    /* From here on a failure removes the hooks. Pin the mappings meanwhile, since a killed tracer's
     * jumps may lead into them. */
    space_enlist(installer->hooks, space);
    space->is_pinned |= census->has_window;
    enum outcome outcome = evict_strays(installer);

    if (outcome != OUTCOME_DONE)
        return outcome;
    if (!tracee_memory_write(installer->tracee->tid, WINDOW_START + WINDOW_DIRECTORY,
                             &census->directory, sizeof census->directory))
        return OUTCOME_LATER;
    FOR_EACH_NEW (object, installer) {
        const struct mapping *present = maps_find(&census->maps, object->layout.trampolines);
        int64_t result = present ? 0
                                 : map(installer, object->layout.trampolines, object->area_size,
                                       PROT_READ | PROT_EXEC, -1);

        if (result < 0)
            return fail(installer, result);
        if (present && (present->inode || strcmp(present->permissions, "r-xp") != 0))
            return refuse(installer, "has memory of its own where the hooks would go");
        vector_add(&space->objects, *object);
    }
    return OUTCOME_DONE;
}

/* After the remote calls, whose snippet would take its thread back to where it was. */
static enum outcome hook_objects(const struct installer *installer)
{
    pid_t tid = installer->tracee->tid;

    FOR_EACH_NEW (object, installer) {
        if (!text_write_area(tid, object))
            return refuse(installer, UNWRITABLE_CODE);
        hold_make_way(installer->space, object);
        if (!text_hook(tid, object))
            return refuse(installer, UNWRITABLE_CODE);
    }
    return OUTCOME_DONE;
}

static bool set_armed(const struct installer *installer, uint8_t value)
{
    return tracee_memory_write(installer->tracee->tid, WINDOW_START + WINDOW_ARMED, &value, 1);
}

static enum outcome arm(struct installer *installer)
{
    /* Hooks read the shared memory only while WINDOW_ARMED is 1. So that byte is cleared before the
     * memory is unmapped, is set last, and is wiped in a child of fork. */
    const uint64_t address = WINDOW_START + WINDOW_SHARED;
    struct hooks_space *space = installer->space;
    uint64_t old_size = census_shared_size(&installer->census.maps);
    int64_t result =
        act_on(installer, SYS_madvise, WINDOW_START + WINDOW_ARMED, STUB_PAGE, MADV_WIPEONFORK);

    if (result == 0 && old_size)
        result =
            set_armed(installer, 0) ? act_on(installer, SYS_munmap, address, old_size, 0) : -ESRCH;
    if (result == 0)
        result = remote_open(installer->remote, SYS_memfd_create,
                             (uint64_t[CALL_MAX_ARGS]){remote_name(installer->remote),
                                                       MFD_CLOEXEC | MFD_ALLOW_SEALING});
    if (result < 0)
        return fail(installer, result);
    struct shared *shared = shared_open(installer->tracee->tid, (int)result, count_slots(space));

    if (!shared)
        return refuse(installer, "cannot share memory with us");
    /* MADV_DONTFORK, since a child may give up privileges, and must not then reach its parent's
     * registers in the slots. */
    result = map(installer, address, shared->size, PROT_READ | PROT_WRITE, result)
                 ?: act_on(installer, SYS_madvise, address, shared->size, MADV_DONTFORK)
                 ?: act_on(installer, SYS_madvise, address, shared->size, MADV_DONTDUMP)
                 ?: act_on(installer, SYS_mprotect, address, offsetof(struct stub_shared, doorbell), PROT_READ);
    if (result < 0 || !set_armed(installer, 1)) {
        shared_close(shared);
        return fail(installer, result ?: -ESRCH);
    }
    shared->memory->uses_tsc = installer->hooks->uses_tsc;
    space->shared = shared;
    space->plan_count = 0;
    space->process = installer->tracee->process;
    space->descriptors = installer->tracee->descriptors;
    return OUTCOME_DONE;
}

/* Keeps the strays that are still ours. */
static void read_strays(struct installer *installer)
{
    struct census *census = &installer->census;
    size_t kept = 0;

    FOR_EACH (area, &census->strays)
        if (text_read_log(installer->tracee->tid, area, &installer->stray_patches))
            census->strays.items[kept++] = *area;
    census->strays.count = kept;
}

static bool is_in_stray(const struct installer *installer, uint64_t address)
{
    FOR_EACH (area, &installer->census.strays)
        if (address - area->address < area->size)
            return true;
    FOR_EACH (patch, &installer->stray_patches)
        if (address - patch->address < patch->size &&
            (address != patch->address || patch->role == PATCH_PAD))
            return true;
    return false;
}

/* Whether a thread would go on in the middle of a jump, or in code whose memory is to go. */
static bool is_in_the_way(const struct installer *installer, struct held_place place)
{
    if ((!installer->space->has_stub && place.address - WINDOW_START < WINDOW_SIZE) ||
        is_in_stray(installer, place.address))
        return true;
    FOR_EACH_NEW (object, installer)
        if (range_has(object->code, place.address) && hook_covers(&object->layout, place.address))
            return !place.can_move || !hook_find_copy(&object->layout, place.address);
    return false;
}

static enum outcome hold(struct installer *installer)
{
    SCOPED struct held_places places = {0};

    if (!hold_threads(installer->hooks, installer->space, false, clock_now() + LONGEST_HOLD,
                      &places))
        return OUTCOME_LATER;
    FOR_EACH (place, &places)
        if (is_in_the_way(installer, *place))
            return OUTCOME_LATER;
    return OUTCOME_DONE;
}

static enum outcome change_code(struct installer *installer)
{
    struct hooks_space *space = installer->space;
    bool was_pinned = space->is_pinned;
    struct stub_labels labels;

    memcpy(&labels, stub_image, sizeof labels);
    FOR_EACH_NEW (object, installer)
        for (int kind = 0; kind < HOOK_KINDS; kind++)
            object->layout.stub[kind] = WINDOW_START + (uint64_t)labels.hooks[kind].start;
    read_strays(installer);
    if (!installer->census.strays.count && !has_original_code(installer))
        return refuse(installer, ALTERED_CODE);
    enum outcome outcome = hold(installer);

    if (outcome != OUTCOME_DONE)
        return outcome;
    installer->remote = remote_begin(installer->tracee, 0);
    if (!installer->remote)
        return refuse(installer, "cannot make calls for us");
    if (!space->has_stub)
        outcome = map_stub(installer);
    if (outcome == OUTCOME_DONE)
        outcome = map_areas(installer);
    if (outcome == OUTCOME_DONE && !space->shared)
        outcome = arm(installer);
    remote_end(installer->remote);
    if (outcome == OUTCOME_DONE)
        outcome = hook_objects(installer);
    if (outcome == OUTCOME_DONE)
        space->is_pinned = was_pinned;
    else
        space_ask_to_unhook(space);
    return outcome;
}

void install_guards(struct hooks_space *space)
{
    struct stub_shared *memory = space->shared->memory;
    uint32_t count = 0;

    __atomic_add_fetch(&memory->guard_version, 1, __ATOMIC_SEQ_CST);
    memory->guards[count++] =
        (struct stub_guard){WINDOW_START, WINDOW_START + WINDOW_SHARED + space->shared->size};
    FOR_EACH_HOOKED (object, space) {
        struct code_range area = hooked_area(object);

        memory->guards[count++] = (struct stub_guard){object->code.start, object->code.end};
        memory->guards[count++] = (struct stub_guard){area.start, area.end};
    }
    for (size_t i = 0; i < space->space->watched.count; i++) {
        struct code_range range = space->space->watched.items[i];

        if (count < STUB_GUARDS)
            memory->guards[count++] = (struct stub_guard){range.start, range.end};
        else
            memory->guards[count - 1] = (struct stub_guard){0, UINT64_MAX};
    }
    memory->guard_count = count;
    __atomic_add_fetch(&memory->guard_version, 1, __ATOMIC_SEQ_CST);
    space->watched_changes = space->space->watched_changes;
}

static enum outcome install(struct installer *installer)
{
    struct hooks_space *space = installer->space;
    struct census *census = &installer->census;
    enum outcome outcome =
        census_take(installer->hooks, installer->tracee, census, installer->error);
    uint64_t selector;

    if (outcome != OUTCOME_DONE)
        return outcome;
    if (census->needs_dispatch && !ptrace_read_dispatch(installer->tracee->tid, &selector)) {
        if (!installer->hooks->chooser)
            return refuse(installer,
                          "has code that cannot be searched for calls, which needs Linux 6.4");
        space->calls_stop = true;
    }
    if (census->objects.count || census->strays.count || !space->shared)
        outcome = change_code(installer);
    if (outcome != OUTCOME_DONE || !space->shared)
        return outcome;
    install_guards(space);
    space->needs_dispatch = census->needs_dispatch;
    space->sigreturn = census->sigreturn;
    space->is_current = true;
    stacks_forget_rules(space);
    if (census->is_outdated)
        space_ask_to_unhook(space);
    return OUTCOME_DONE;
}

enum outcome install_hooks(struct hooks *hooks, struct tracee *tracee, struct error *error)
{
    struct hooks_space *space = tracee->space->hooks;
    struct installer installer = {hooks, space, tracee, .error = error};

    FOR_EACH_IN_SPACE (each, tracee->space)
        if (each->hooks->is_changing || !each->hooks->is_checked)
            return OUTCOME_LATER;
    if (!suitable_calls(hooks, tracee, error)) {
        if (!hooks->chooser)
            return OUTCOME_REFUSED;
        space->calls_stop = true;
    }
    if (!suitable_process(hooks, tracee, space->shared ? 0 : shared_size(count_slots(space)),
                          error) ||
        !suitable_thread(hooks, tracee->hooks, error))
        return OUTCOME_REFUSED;
    enum outcome outcome = install(&installer);

    census_free(&installer.census);
    vector_free(&installer.stray_patches);
    return outcome;
}
