#include "source/fast/space.h"

/* Slabs begin here in the window, well clear of the stub. */
#define FIRST_SLAB (UINT64_C(16) << 20)

/* Each is one of the 4096 segments that a system usually allows, and others need them too. */
enum { MOST_SLABS = 512 };

/* A process with few busy threads gets little address space from us. */
static const uint8_t slots_in_slab[SPACE_MAX_SLABS] = {1, 3, 12, 48, 64, 64, 64};

struct fast_thread *space_thread(struct tracee *tracee)
{
    if (!tracee->fast)
        space_join(tracee, memory_zeroed(1, sizeof(struct space)));
    return tracee->fast;
}

void space_join(struct tracee *tracee, struct space *space)
{
    tracee->fast = memory_zeroed(1, sizeof *tracee->fast);
    tracee->fast->tracee = tracee;
    tracee->fast->space = space;
    space->users++;
}

struct space *space_copy(const struct space *space)
{
    struct space *copy = memory_zeroed(1, sizeof *copy);

    buffer_add(&copy->sites, space->sites.data, space->sites.size);
    buffer_add(&copy->trampoline_pages, space->trampoline_pages.data, space->trampoline_pages.size);
    copy->has_stub = space->has_stub;
    copy->vacated = space->vacated;
    /* The kernel may have copied it before or after that change. */
    copy->retired = space->retired || space->changed_while_held;
    return copy;
}

void space_leave(struct fast *fast, struct tracee *tracee)
{
    struct fast_thread *thread = tracee->fast;
    struct space *space = thread->space;

    space_release_hold(thread);
    space_set_closing(thread, false);
    free(thread);
    tracee->fast = NULL;
    if (--space->users)
        return;
    for (unsigned i = 0; i < space->slab_count; i++)
        segment_release(&space->slabs[i].segment);
    fast->slab_count -= space->slab_count;
    buffer_free(&space->sites);
    buffer_free(&space->trampoline_pages);
    free(space);
}

void space_hold(struct fast_thread *thread)
{
    thread->space->holds += !thread->holds_space;
    thread->holds_space = true;
}

void space_release_hold(struct fast_thread *thread)
{
    if (thread->holds_space && --thread->space->holds == 0)
        thread->space->changed_while_held = false;
    thread->holds_space = false;
}

void space_set_closing(struct fast_thread *thread, bool closing)
{
    thread->space->closings += (unsigned)(closing - thread->closing);
    thread->closing = closing;
}

static struct slab *add_slab(struct fast *fast, struct space *space)
{
    struct slab *slab = &space->slabs[space->slab_count];

    *slab = (struct slab){.first_slot = space->slab_count ? 0 : STUB_DESCRIPTORS,
                          .slots = slots_in_slab[space->slab_count]};
    size_t size = slab->first_slot + slab->slots * sizeof(struct stub_thread);

    if (!segment_create(&slab->segment, size, 0600))
        return NULL;
    /* Each gets a new place, since a child may have inherited one that was not yet kept from it. */
    if (fast->next_slab < FIRST_SLAB || fast->next_slab + size > WINDOW_SIZE)
        fast->next_slab = FIRST_SLAB;
    slab->address = fast->window + fast->next_slab;
    fast->next_slab += size;
    space->slab_count++;
    fast->slab_count++;
    return slab;
}

struct slab *space_find_slab(struct fast *fast, struct space *space)
{
    for (unsigned i = 0; i < space->slab_count; i++)
        if ((unsigned)__builtin_popcountll(space->slabs[i].taken) < space->slabs[i].slots)
            return &space->slabs[i];
    if (space->frozen || space->slab_count == SPACE_MAX_SLABS || fast->slab_count >= MOST_SLABS)
        return NULL;
    struct slab *slab = add_slab(fast, space);

    space->frozen = !slab;
    return slab;
}

void space_give_slot(struct fast_thread *thread, struct slab *slab)
{
    unsigned index = (unsigned)__builtin_ctzll(~slab->taken);
    size_t offset = slab->first_slot + index * sizeof(struct stub_thread);

    slab->taken |= UINT64_C(1) << index;
    thread->slab = slab;
    thread->slot = (void *)((char *)slab->segment.memory + offset);
    thread->slot_address = slab->address + offset;
    thread->head = thread->tail = thread->discarded_at = 0;
    memset(thread->slot, 0, offsetof(struct stub_thread, ring));
    thread->slot->known = thread->space->slabs[0].address;
}

void space_take_slot(struct fast_thread *thread)
{
    struct slab *slab = thread->slab;
    size_t index =
        (thread->slot_address - slab->address - slab->first_slot) / sizeof(struct stub_thread);

    segment_discard(thread->slot, sizeof *thread->slot);
    slab->taken &= ~(UINT64_C(1) << index);
    thread->slab = NULL;
    thread->slot = NULL;
    thread->slot_address = 0;
}

uint8_t *space_known_files(const struct space *space)
{
    return space->slab_count ? space->slabs[0].segment.memory : NULL;
}
