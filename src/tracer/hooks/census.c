#include "tracer/hooks/census.h"

#include "arch/snippet.h"
#include "os/ptrace/tracee_memory.h"
#include "tracer/core/emit.h"
#include "tracer/hooks/catalog.h"

/* Above the highest vm.mmap_min_addr in use. */
#define LOWEST_AREA UINT64_C(0x20000)
#define KERNEL_START (UINT64_C(1) << 63)

struct choices VECTOR_OF(struct choice *);

struct taker {
    struct hooks *hooks;
    const struct hooks_space *space;
    pid_t tid;
    struct census *census;
    uint64_t old_areas;    /* how many of the directory's were there before */
    size_t most_sites;     /* of an object that has a sigreturn */
    struct choices placed; /* the functions of each mapping that can have hooks */
    struct choices unplaced;
    bool is_planning;
    bool has_large;
    struct error *error;
};

static const struct mapping *following(const struct maps *maps, const struct mapping *mapping)
{
    return maps_next(maps, mapping->end);
}

static bool is_plain_code(const struct mapping *mapping)
{
    return strcmp(mapping->permissions, "r-xp") == 0;
}

/* Returns the end of the area of ours that holds the address, or 0. */
static uint64_t end_of_area(const struct directory *directory, uint64_t address)
{
    for (size_t i = 0; i < directory->count; i++)
        if (address - directory->areas[i].address < directory->areas[i].size)
            return directory->areas[i].address + directory->areas[i].size;
    return 0;
}

/* The kernel merges adjacent mappings, so one mapping may hold several trampoline areas. */
static bool is_ours(const struct census *census, const struct mapping *mapping)
{
    uint64_t address = mapping->start;

    while (address && address < mapping->end)
        address = end_of_area(&census->directory, address);
    return address || (census->has_window && mapping->start == WINDOW_START);
}

static bool is_mapped_whole(const struct maps *maps, const struct mapping *like,
                            const struct code_segment *segment, uint64_t bias)
{
    uint64_t start = segment->address + bias;

    for (uint64_t address = start; address < start + segment->size;) {
        const struct mapping *mapping = maps_find(maps, address);

        if (!mapping || !is_plain_code(mapping) || mapping->inode != like->inode ||
            mapping->start - mapping->offset != start - segment->offset)
            return false;
        address = mapping->end;
    }
    return true;
}

/* Fails unless all of the object's code is there, as a loader would have put it. */
static bool locate(const struct maps *maps, const struct mapping *mapping,
                   const struct object_sites *sites, struct hooked *object)
{
    const struct code_segment *end = sites->segments + sites->segment_count;
    const struct code_segment *segment = sites->segments;

    while (segment < end && segment->offset + segment->size <= mapping->offset)
        segment++;
    if (segment == end)
        return false;
    uint64_t bias = mapping->start - mapping->offset + segment->offset - segment->address;

    for (segment = sites->segments; segment < end; segment++)
        if (!is_mapped_whole(maps, mapping, segment, bias))
            return false;
    *object = (struct hooked){
        .layout = {.plan = sites->plan, .bias = bias},
        .code = {(sites->segments->address + bias) & ~(uint64_t)(STUB_PAGE - 1),
                 align_up(end[-1].address + end[-1].size + bias, STUB_PAGE)},
        .area_size = text_area_size(sites->plan),
    };
    return true;
}

/* The highest place in a gap that no new area has taken; or 0. */
static uint64_t place_in_gap(const struct directory *directory, struct code_range gap,
                             uint64_t size)
{
    for (size_t i = 0; i < directory->count && gap.end >= gap.start + size; i++) {
        struct code_range area = {directory->areas[i].address,
                                  directory->areas[i].address + directory->areas[i].size};

        if (ranges_meet(area, (struct code_range){gap.end - size, gap.end})) {
            gap.end = area.start;
            i = SIZE_MAX;
        }
    }
    return gap.end >= gap.start + size ? gap.end - size : 0;
}

/* The kernel puts nothing between its highest mapping and the stack, so no hole of the program's
 * is there. The stack has at least 128 MiB. */
static uint64_t find_room_under_stack(const struct census *census, struct code_range reached,
                                      uint64_t size)
{
    enum { LEAST_GAP = 64 << 20 };
    uint64_t start = 0;

    for (const struct mapping *mapping = maps_next(&census->maps, 0); mapping;
         start = mapping->end, mapping = following(&census->maps, mapping)) {
        if (strcmp(mapping->path, "[stack]") != 0 || mapping->start - start < LEAST_GAP)
            continue;
        for (uint64_t end; (end = end_of_area(&census->directory, start));)
            start = end;
        return start >= reached.end && start + size - reached.start < HOOK_REACH ? start : 0;
    }
    return 0;
}

/* The nearest gap below, or else above. The heap and the stack must be left room to grow. */
static uint64_t find_room(const struct census *census, struct code_range reached, uint64_t size)
{
    uint64_t below = 0;
    struct code_range gap = {LOWEST_AREA, 0};
    bool follows_heap = false;

    for (const struct mapping *mapping = maps_next(&census->maps, 0);
         mapping && mapping->start < KERNEL_START; mapping = following(&census->maps, mapping)) {
        gap.end = mapping->start;
        uint64_t place = place_in_gap(&census->directory, gap, size);
        bool is_near = place < reached.start ? reached.end - place < HOOK_REACH
                                             : place + size - reached.start < HOOK_REACH;

        if (place && is_near && strcmp(mapping->path, "[stack]") != 0 &&
            strcmp(mapping->path, "[heap]") != 0 && place - WINDOW_START >= WINDOW_SIZE &&
            (!follows_heap || place - gap.start > HOOK_REACH)) {
            if (place > reached.start)
                return below ?: place;
            below = place;
        }
        gap.start = MAX(mapping->end, LOWEST_AREA);
        follows_heap = strcmp(mapping->path, "[heap]") == 0;
    }
    return below;
}

static bool find_area(struct taker *taker, const struct object_sites *sites, struct hooked *object)
{
    struct directory *directory = &taker->census->directory;
    uint64_t bias = object->layout.bias;

    if (taker->space->objects.count + taker->census->objects.count == MOST_HOOKED)
        return false;
    for (size_t i = 0; i < taker->old_areas; i++)
        if (text_area_suits(&directory->areas[i], object))
            object->layout.trampolines = directory->areas[i].address;
    if (object->layout.trampolines)
        return true;
    struct code_range reached = {sites->start + bias, sites->end + bias};
    uint64_t address = find_room_under_stack(taker->census, reached, object->area_size)
                           ?: find_room(taker->census, reached, object->area_size);

    if (!address)
        return false;
    object->layout.trampolines = address;
    directory->areas[directory->count++] = text_area_of(object);
    return true;
}

static const struct hooked *find_hooked(const struct hooked_objects *objects, uint64_t address)
{
    for (size_t i = 0; i < objects->count; i++) {
        const struct hooked *object = objects->items + i;

        if (range_has(object->code, address))
            return object;
    }
    return NULL;
}

static void note_plan(struct taker *taker, const struct hook_layout *layout)
{
    struct hook_summary summary = hook_summarize(layout->plan);

    taker->census->needs_dispatch |= summary.may_make_bare_calls;
    if (summary.sigreturn && summary.sites >= taker->most_sites) {
        taker->most_sites = summary.sites;
        taker->census->sigreturn = summary.sigreturn + layout->bias;
    }
}

static bool is_object(const struct mapping *mapping)
{
    return is_plain_code(mapping) && (mapping->inode || strcmp(mapping->path, "[vdso]") == 0);
}

/* An object may be mapped a second time in part, as V8 does with its builtins. */
static void tell_of_unplaced(const struct taker *taker)
{
    FOR_EACH (unplaced, &taker->unplaced) {
        bool is_placed = false;

        FOR_EACH (placed, &taker->placed)
            is_placed |= *placed == *unplaced;
        if (!is_placed)
            choice_tell(taker->hooks->trace, *unplaced, false);
    }
}

static void note_choice(struct taker *taker, const struct catalog_item *item, bool is_placed)
{
    if (!item || !item->choice)
        return;
    struct choices *choices = is_placed ? &taker->placed : &taker->unplaced;

    vector_add(choices, item->choice);
    if (is_placed)
        choice_tell(taker->hooks->trace, item->choice, true);
}

/* Returns false if the process can have no hooks. Code that only lacks them is left to Syscall User
 * Dispatch. */
static bool add_code(struct taker *taker, const struct mapping *mapping)
{
    struct census *census = taker->census;
    const struct hooked *known = find_hooked(&taker->space->objects, mapping->start)
                                     ?: find_hooked(&census->objects, mapping->start);
    const struct catalog_item *item = NULL;
    enum lookup lookup = LOOKUP_FAILED;
    struct hooked object;

    if (is_object(mapping) && (!known || known->choice))
        lookup = catalog_find(taker->hooks->catalog, taker->tid, mapping,
                              !census->has_window || taker->space->has_stub,
                              taker->space->may_plan_large || hooks_are_eager(taker->hooks), &item);
    taker->has_large |= lookup == LOOKUP_LARGE;
    taker->is_planning |= lookup == LOOKUP_PENDING;
    if (known) {
        census->is_outdated |= lookup == LOOKUP_FOUND && item->sites.plan != known->layout.plan;
        note_plan(taker, &known->layout);
        note_choice(taker, lookup == LOOKUP_FOUND ? item : NULL, true);
        return true;
    }
    if (lookup != LOOKUP_FOUND || !locate(&census->maps, mapping, &item->sites, &object)) {
        census->needs_dispatch = true;
        if (lookup != LOOKUP_PENDING)
            note_choice(taker, item, false);
        if (!item && lookup == LOOKUP_FAILED && is_object(mapping) && taker->hooks->chooser)
            emit_gap(taker->hooks->trace, GAP_MISSED_FUNCTIONS);
        return true;
    }
    struct hook_summary summary = hook_summarize(item->sites.plan);

    if (summary.uses_thread_slot)
        return error_set(taker->error, "uses the GS register");
    note_plan(taker, &object.layout);
    object.choice = item->choice;
    bool has_room = !summary.patch_count || find_area(taker, &item->sites, &object);

    if (summary.patch_count && has_room)
        vector_add(&census->objects, object);
    census->needs_dispatch |= !has_room && summary.sites;
    note_choice(taker, item, has_room);
    return true;
}

static bool is_in_use(const struct hooked_objects *objects, const struct text_area *area)
{
    FOR_EACH (object, objects)
        if (object->layout.trampolines == area->address)
            return true;
    return false;
}

static void part_strays(const struct hooks_space *space, struct census *census)
{
    struct directory *directory = &census->directory;
    size_t kept = 0;

    for (size_t i = 0; i < directory->count; i++) {
        const struct text_area *area = &directory->areas[i];

        if (is_in_use(&space->objects, area) || is_in_use(&census->objects, area))
            directory->areas[kept++] = *area;
        else
            vector_add(&census->strays, *area);
    }
    directory->count = kept;
}

static bool read_directory(pid_t tid, struct census *census)
{
    const struct mapping *first = maps_next(&census->maps, WINDOW_START);
    bool denied;

    if (!first || first->start >= WINDOW_START + WINDOW_SIZE)
        return true;
    census->has_window = true;
    return first->start == WINDOW_START && first->end == WINDOW_START + WINDOW_ARMED &&
           is_plain_code(first) && !first->inode &&
           tracee_memory_read(tid, WINDOW_START + WINDOW_DIRECTORY, &census->directory,
                              sizeof census->directory, &denied) == sizeof census->directory &&
           census->directory.count <= MOST_HOOKED;
}

enum outcome census_take(struct hooks *hooks, const struct tracee *tracee, struct census *census,
                         struct error *error)
{
    struct taker taker = {hooks, tracee->space->hooks, tracee->tid, census, .error = error};
    bool is_suitable = true;

    *census = (struct census){0};
    if (!maps_read(tracee->tid, &census->maps))
        return OUTCOME_LATER;
    if (!read_directory(tracee->tid, census)) {
        error_set(error, "has memory of its own where the hooks would go");
        return OUTCOME_REFUSED;
    }
    taker.old_areas = census->directory.count;
    for (const struct mapping *mapping = maps_next(&census->maps, 0);
         is_suitable && mapping && mapping->start < KERNEL_START;
         mapping = following(&census->maps, mapping))
        if (mapping->permissions[2] == 'x' && !is_ours(census, mapping))
            is_suitable = add_code(&taker, mapping);
    part_strays(taker.space, census);
    if (is_suitable && !taker.is_planning)
        tell_of_unplaced(&taker);
    vector_free(&taker.placed);
    vector_free(&taker.unplaced);
    if (taker.is_planning)
        catalog_work(hooks->catalog, hooks_are_eager(hooks));
    if (!is_suitable)
        return OUTCOME_REFUSED;
    return taker.has_large ? OUTCOME_LARGE : taker.is_planning ? OUTCOME_PLANNING : OUTCOME_DONE;
}

void census_prepare(struct hooks *hooks, pid_t tid)
{
    SCOPED_MAPS maps = {0};
    const struct catalog_item *ignored;

    maps_read(tid, &maps);
    FOR_EACH (mapping, &maps.mappings)
        if (is_plain_code(mapping) && mapping->inode && strstr(mapping->path, ".so"))
            catalog_find(hooks->catalog, tid, mapping, false, false, &ignored);
    catalog_work(hooks->catalog, false);
}

size_t census_count_matches(struct hooks *hooks, pid_t tid)
{
    SCOPED_MAPS maps = {0};
    size_t matches = 0;

    maps_read(tid, &maps);
    FOR_EACH (mapping, &maps.mappings) {
        const struct catalog_item *item = NULL;

        if (is_object(mapping))
            catalog_find(hooks->catalog, tid, mapping, !maps_find(&maps, WINDOW_START), true,
                         &item);
        matches += item ? item->choice->matches : 0;
        if (matches <= FUNCTION_LIMIT)
            catalog_work(hooks->catalog, true);
    }
    return matches;
}

void census_free(struct census *census)
{
    vector_free(&census->strays);
    maps_free(&census->maps);
    vector_free(&census->objects);
}

uint64_t census_shared_size(const struct maps *maps)
{
    const uint64_t start = WINDOW_START + WINDOW_SHARED;
    uint64_t end = start;

    for (const struct mapping *mapping;
         (mapping = maps_find(maps, end)) && strstr(mapping->path, "memfd:" SNIPPET_NAME);)
        end = mapping->end;
    return end - start;
}
