#include "source/fast/warm.h"

#include "source/fast/plans.h"
#include "source/fast/site.h"
#include "source/fast/space.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>

/* Each is about what the step that it guards costs, in stops. */
enum { WARM_SPACE = 64, WARM_SITE = 8, WARM_THREAD = 4 };
enum { SMALL_SLABS = 3 };

static bool send(struct fast_thread *thread, enum errand_kind kind, uint64_t address,
                 int32_t number, const uint64_t args[CALL_MAX_ARGS])
{
    struct space *space = thread->space;
    struct registers registers;

    space->frozen |= procfs_limits_address_space(thread->tracee->tid);
    if ((space->frozen && kind != ERRAND_KEEP_SLAB) ||
        !registers_get(thread->tracee->tid, &registers))
        return false;
    thread->errand = (struct errand){kind, address, registers};
    patch_replace_call(&registers, number, args);
    registers_set(thread->tracee->tid, &registers);
    space->on_errand = true;
    return true;
}

static bool map_segment(struct fast_thread *thread, enum errand_kind kind,
                        const struct segment *segment, uint64_t address, uint64_t flags)
{
    thread->space->frozen |= !segment_offer(segment, thread->tracee->tid);
    return send(thread, kind, address, SYS_shmat,
                (uint64_t[CALL_MAX_ARGS]){(uint64_t)segment->id, address, flags});
}

static bool map_page(struct fast_thread *thread, struct site *site)
{
    uint64_t address = site_place_for_page(site, thread->tracee->tid);

    if (!address) {
        site->state = SITE_HOPELESS;
        return false;
    }
    return send(thread, ERRAND_MAP_PAGE, address, SYS_mmap,
                (uint64_t[CALL_MAX_ARGS]){address, STUB_PAGE, PROT_READ | PROT_EXEC,
                                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE,
                                          UINT64_MAX});
}

static bool advance_site(struct fast *fast, struct fast_thread *thread, struct site *site)
{
    struct space *space = thread->space;
    pid_t tid = thread->tracee->tid;

    if (site->state == SITE_COLD)
        site_choose_pad(fast, space, site, tid);
    if (site->state != SITE_CHOSEN)
        return false;
    struct trampoline_page *page = site_find_page(space, site);

    if (space->has_stub && page) {
        site_patch(fast, space, site, page, tid);
        return false;
    }
    if (space->frozen)
        return false;
    if (!space->has_stub)
        return map_segment(thread, ERRAND_MAP_STUB, &fast->stub, fast->window,
                           SHM_RDONLY | SHM_EXEC);
    return map_page(thread, site);
}

/* Without the TSC, the stub reads the clock of its own time namespace. */
static bool keeps_our_time(const struct fast *fast, const struct fast_thread *thread)
{
    return fast->uses_tsc || procfs_shares_namespace(thread->tracee->tid, "ns/time");
}

static bool advance_thread(struct fast *fast, struct fast_thread *thread)
{
    struct slab *slab = space_find_slab(fast, thread->space);
    struct registers registers;

    if (!slab || (slab->state == SLAB_CREATED && thread->space->frozen))
        return false;
    if (slab->state == SLAB_CREATED)
        return map_segment(thread, ERRAND_MAP_SLAB, &slab->segment, slab->address, 0);
    if (slab->state == SLAB_MAPPED)
        return send(thread, ERRAND_KEEP_SLAB, 0, SYS_madvise,
                    (uint64_t[CALL_MAX_ARGS]){slab->address, slab->segment.size, MADV_DONTFORK});
    if (!registers_get(thread->tracee->tid, &registers))
        return false;
    thread->banned = patch_thread_slot(&registers) != 0 || !keeps_our_time(fast, thread);
    if (!thread->banned) {
        space_give_slot(thread, slab);
        patch_set_thread_slot(&registers, thread->slot_address);
        registers_set(thread->tracee->tid, &registers);
    }
    return false;
}

/* A child inherits its patches, and most children soon exec. A slot is kept until its thread ends,
 * so once they grow scarce, the fewer are left, the busier a thread must show itself to be. */
static unsigned stops_for_a_slot(const struct space *space)
{
    unsigned scarcity = space->slab_count > SMALL_SLABS ? space->slab_count : space->slab_count > 0;

    return WARM_THREAD * (1 + scarcity);
}

bool warm_at_entry(struct trace *trace, struct fast_thread *thread, const struct event_call *seen)
{
    struct space *space = thread->space;

    /* A filter is kept through exec, and may kill for a call of ours. */
    space->retired |= thread->tracee->process->own_filter && !space->has_stub;
    if (space->retired || thread->banned || seen->abi != ABI_NATIVE || !plans_provide(trace, seen))
        return false;
    struct site *site = site_at(space, seen->instruction - SITE_SIZE);

    if (!site || site->state == SITE_HOPELESS)
        return false;
    space->stops++;
    site->stops++;
    thread->stops += site->state == SITE_PATCHED && !thread->slot;
    if (space->holds || space->on_errand)
        return false;
    if (site->state != SITE_PATCHED && site->stops >= WARM_SITE &&
        (space->has_stub || space->stops >= WARM_SPACE) && advance_site(trace->fast, thread, site))
        return true;
    return site->state == SITE_PATCHED && !thread->slot &&
           thread->stops >= stops_for_a_slot(space) && space->stops >= WARM_SPACE / 2 &&
           advance_thread(trace->fast, thread);
}

void warm_finish_errand(struct fast_thread *thread, int64_t result)
{
    struct errand *errand = &thread->errand;
    struct space *space = thread->space;

    patch_repeat_call(&errand->registers);
    registers_set(thread->tracee->tid, &errand->registers);
    space->on_errand = false;
    space->changed_while_held |= space->holds != 0;
    if (errand->kind == ERRAND_KEEP_SLAB) {
        /* If that failed, a child merely has a mapping too many. */
        space->slabs[space->slab_count - 1].state = SLAB_READY;
    } else if ((uint64_t)result != errand->address) {
        /* Another thread may have just taken the place for a page, and there are others. */
        space->frozen |= errand->kind != ERRAND_MAP_PAGE || result != -EEXIST;
    } else if (errand->kind == ERRAND_MAP_STUB) {
        space->has_stub = true;
    } else if (errand->kind == ERRAND_MAP_PAGE) {
        buffer_add(&space->trampoline_pages, &(struct trampoline_page){.address = errand->address},
                   sizeof(struct trampoline_page));
    } else {
        space->slabs[space->slab_count - 1].state = SLAB_MAPPED;
    }
    errand->kind = ERRAND_NONE;
}
