#include "source/fast/site.h"

#include "os/remote.h"

#include <sys/resource.h>

#define LIBRARY_AREA UINT64_C(0x700000000000)
#define USER_AREA_END UINT64_C(0x800000000000)
#define STACK_CLEARANCE (UINT64_C(256) << 20)

enum {
    MOST_SITES = 1024,
    LARGEST_FUNCTION = 256 << 10,
    /* Enough to finish the instruction, or the run of padding, at the edge of a site's reach. */
    MARGIN = 32,
    FARTHEST_PAD = SITE_MAX_PADS * PAD_REACH,
};

#define FOR_EACH_SITE(each, owner)                        \
    for (struct site *each = (void *)(owner)->sites.data; \
         (size_t)((char *)(each) - (owner)->sites.data) < (owner)->sites.size; (each)++)

static bool overlaps(struct code_range range, uint64_t start, size_t size)
{
    return start < range.end && start + size > range.start;
}

struct site *site_at(struct space *space, uint64_t address)
{
    FOR_EACH_SITE (known, space) {
        if (known->address == address && known->state != SITE_UNPATCHED)
            return known;
    }
    if (space->sites.size >= MOST_SITES * sizeof(struct site))
        return NULL;
    buffer_add(&space->sites, &(struct site){.address = address}, sizeof(struct site));
    return (struct site *)(void *)(space->sites.data + space->sites.size) - 1;
}

static bool has_pad_in(const struct site *site, struct code_range range)
{
    for (size_t i = 0; i < site->pad_count; i++)
        if (overlaps(range, site->pads[i].address, site->pads[i].size))
            return true;
    return false;
}

/* Once its site is restored, the program may put anything in a pad's place. */
static bool is_intact(const struct site *site, const struct pad *pad, pid_t tid)
{
    uint8_t bytes[PAD_SIZE];
    bool denied;

    return site->state == SITE_PATCHED ||
           (remote_read(tid, pad->address, bytes, pad->size, &denied) == pad->size &&
            memcmp(bytes, pad->jump, pad->size) == 0);
}

static bool has_pad_at(const struct site *site, uint64_t address, pid_t tid)
{
    for (size_t i = 0; i < site->pad_count; i++)
        if (site->pads[i].address == address)
            return is_intact(site, &site->pads[i], tid);
    return false;
}

const struct site *site_leading_through(const struct space *space, uint64_t address, pid_t tid)
{
    FOR_EACH_SITE (known, space) {
        if (known->trampoline &&
            (has_pad_at(known, address, tid) || address - known->trampoline < TRAMPOLINE_SIZE))
            return known;
    }
    return NULL;
}

static void undo_in_copy(const struct code *code, uint64_t address, const uint8_t *bytes,
                         size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (address + i - code->address < code->size)
            ((uint8_t *)code->bytes)[address + i - code->address] = bytes[i];
}

/* The code as the program has it, without our patches. */
static bool read_code(const struct space *space, struct code_range range, pid_t tid,
                      struct buffer *room, struct code *code)
{
    size_t size = range.end - range.start;
    uint8_t *bytes = (uint8_t *)buffer_reserve(room, size);
    bool denied;

    *code = (struct code){bytes, range.start, size};
    if (remote_read(tid, range.start, bytes, size, &denied) != size)
        return false;
    FOR_EACH_SITE (known, space) {
        if (known->state == SITE_PATCHED)
            undo_in_copy(code, known->address, patch_call_instruction, SITE_SIZE);
        for (const struct pad *pad = known->pads; pad < known->pads + known->pad_count; pad++)
            if (known->trampoline && overlaps(range, pad->address, pad->size) &&
                is_intact(known, pad, tid))
                undo_in_copy(code, pad->address, pad->padding, pad->size);
    }
    return true;
}

static bool is_free(const struct space *space, struct code_range range)
{
    FOR_EACH_SITE (known, space) {
        if (has_pad_in(known, range) ||
            (known->forced_trampoline && overlaps(range, known->address, PAD_SIZE)))
            return false;
    }
    return true;
}

/* Finds a way of exactly `count` more pads from the site's last jump. */
/* NOLINTNEXTLINE(misc-no-recursion): at most SITE_MAX_PADS deep. */
static bool add_pads(const struct space *space, struct site *site, const struct buffer *runs,
                     size_t count)
{
    const struct code_range *ranges = (const void *)runs->data;
    uint64_t from =
        (site->pad_count ? site->pads[site->pad_count - 1].address : site->address) + SITE_SIZE;
    uint8_t size = count > 1 ? SITE_SIZE : PAD_SIZE;

    for (size_t i = 0; i < runs->size / sizeof *ranges; i++) {
        uint64_t place = MAX(ranges[i].start, from - PAD_REACH);

        while (place + size <= ranges[i].end &&
               !is_free(space, (struct code_range){place, place + size}))
            place++;
        if (place + size > ranges[i].end || place >= from + PAD_REACH)
            continue;
        site->pads[site->pad_count++] = (struct pad){.address = place, .size = size};
        if (count == 1 || add_pads(space, site, runs, count - 1))
            return true;
        site->pad_count--;
    }
    return false;
}

/* Widens the range to whole functions. Returns false if it cannot. */
static bool cover_functions(struct code_range *range, const struct buffer *functions,
                            const struct mapping *mapping)
{
    const struct code_range *ranges = (const void *)functions->data;
    size_t count = functions->size / sizeof *ranges;

    if (count) {
        range->start = MIN(range->start, ranges[0].start);
        range->end = MAX(range->end, ranges[count - 1].end);
    }
    return range->start >= mapping->start && range->end <= mapping->end &&
           range->end - range->start <= LARGEST_FUNCTION;
}

/* Generated code may be edited, copied or moved at any time, so only a file's is patched. */
static bool is_file_text(const struct mapping *mapping)
{
    return mapping && strcmp(mapping->permissions, "r-xp") == 0 && mapping->inode &&
           mapping->path[0] == '/' && !strstr(mapping->path, " (deleted)");
}

static bool find_functions(struct fast *fast, pid_t tid, const struct mapping *mapping,
                           struct code_range range, struct buffer *functions)
{
    if (!fast->objects)
        fast->objects = objects_create(READ_FUNCTIONS);
    struct object *object = objects_open(fast->objects, tid, mapping);
    bool found = object_add_functions(object, mapping, range, functions);

    object_release(object);
    return found;
}

void site_choose_pad(struct fast *fast, struct space *space, struct site *site, pid_t tid)
{
    SCOPED_MAPS maps = {0};
    SCOPED_BUFFER functions = {0};
    SCOPED_BUFFER room = {0};
    SCOPED_BUFFER runs = {0};
    struct code code;
    const struct mapping *mapping = maps_read(tid, &maps) ? maps_find(&maps, site->address) : NULL;

    site->state = SITE_HOPELESS;
    if (!is_file_text(mapping))
        return;
    struct code_range range = {MAX(site->address - FARTHEST_PAD, mapping->start),
                               MIN(site->address + FARTHEST_PAD + MARGIN, mapping->end)};

    if (!find_functions(fast, tid, mapping, range, &functions) ||
        !cover_functions(&range, &functions, mapping) ||
        !read_code(space, range, tid, &room, &code))
        return;
    if (!padding_find(&code, (const void *)functions.data,
                      functions.size / sizeof(struct code_range), site->address, &runs))
        return;
    for (size_t count = 1; count <= SITE_MAX_PADS && site->state != SITE_CHOSEN; count++)
        if (add_pads(space, site, &runs, count))
            site->state = SITE_CHOSEN;
    for (struct pad *pad = site->pads; pad < site->pads + site->pad_count; pad++)
        memcpy(pad->padding, code.bytes + (pad->address - code.address), pad->size);
    if (site->state != SITE_CHOSEN && site->address + PAD_SIZE <= range.end &&
        is_free(space, (struct code_range){site->address, site->address + PAD_SIZE})) {
        site->forced_trampoline =
            patch_overlapping_target(site->address, code.bytes + (site->address - code.address));
        site->state = site->forced_trampoline ? SITE_CHOSEN : SITE_HOPELESS;
    }
}

static bool is_in_reach(const struct site *site, uint64_t page)
{
    return page &&
           (page < site->address ? site->address - page : page - site->address) < TRAMPOLINE_REACH;
}

struct trampoline_page *site_find_page(const struct space *space, const struct site *site)
{
    struct trampoline_page *pages = (void *)space->trampoline_pages.data;

    for (size_t i = 0; i < space->trampoline_pages.size / sizeof *pages; i++) {
        uint64_t offset =
            site->forced_trampoline ? site->forced_trampoline - pages[i].address : pages[i].used;

        if (offset >= pages[i].used && offset <= STUB_PAGE - TRAMPOLINE_SIZE &&
            is_in_reach(site, pages[i].address))
            return &pages[i];
    }
    return NULL;
}

/* Only among the libraries, far from the heap, and only where no stack may grow. */
static bool is_out_of_the_way(const struct maps *maps, uint64_t page, pid_t tid)
{
    const struct mapping *next = maps_next(maps, page);
    struct rlimit stack;

    if (page < LIBRARY_AREA || !next || next->start <= page || next->start > USER_AREA_END)
        return false;
    return strcmp(next->path, "[stack]") != 0 ||
           (prlimit(tid, RLIMIT_STACK, NULL, &stack) == 0 && next->start - page > STACK_CLEARANCE &&
            next->start - page - STACK_CLEARANCE > stack.rlim_cur);
}

uint64_t site_place_for_page(const struct site *site, pid_t tid)
{
    SCOPED_MAPS maps = {0};
    uint64_t page = site->forced_trampoline & ~(uint64_t)(STUB_PAGE - 1);

    if (!maps_read(tid, &maps) || (page && !is_out_of_the_way(&maps, page, tid)))
        return 0;
    /* Right under another mapping, where the kernel would put one. */
    if (!page)
        page = maps_free_page_below(&maps, site->address, STUB_PAGE);
    return is_in_reach(site, page) ? page : 0;
}

void site_patch(const struct fast *fast, const struct space *space, struct site *site,
                struct trampoline_page *page, pid_t tid)
{
    uint8_t trampoline[TRAMPOLINE_SIZE];
    uint8_t jump[PAD_SIZE];

    site->state = SITE_HOPELESS;
    /* Another thread could run into the site between two writes. */
    if (space->users > 1 && !remote_is_one_store(site->address, SITE_SIZE))
        return;
    site->trampoline =
        site->forced_trampoline ? site->forced_trampoline : page->address + page->used;
    page->used = site->trampoline + TRAMPOLINE_SIZE - page->address;
    patch_encode_trampoline(trampoline, site->trampoline, site->address,
                            fast->window + fast->labels.entry);
    bool good = remote_write(tid, site->trampoline, trampoline, sizeof trampoline);
    uint64_t target = site->trampoline;

    /* From the far end, so that each jump leads somewhere before anything leads to it. */
    for (size_t i = site->pad_count; good && i--; target = site->pads[i].address) {
        struct pad *pad = &site->pads[i];

        patch_encode_jump(pad->jump, pad->size, pad->address, target);
        good = remote_write(tid, pad->address, pad->jump, pad->size);
    }
    patch_encode_jump(jump, site->pad_count ? SITE_SIZE : PAD_SIZE, site->address, target);
    if (good && remote_write(tid, site->address, jump, SITE_SIZE))
        site->state = SITE_PATCHED;
}

static void forget(const struct space *space, struct site *site, pid_t tid)
{
    if (site->state != SITE_PATCHED) {
        *site = (struct site){.address = site->address};
        return;
    }
    remote_write(tid, site->address, patch_call_instruction, SITE_SIZE);
    site->state = SITE_UNPATCHED;
    /* Another thread may be at a pad this very moment. */
    while (space->users == 1 && site->pad_count) {
        const struct pad *pad = &site->pads[--site->pad_count];

        remote_write(tid, pad->address, pad->padding, pad->size);
    }
}

bool site_forget_range(struct space *space, struct code_range range, pid_t tid)
{
    bool found = false;

    FOR_EACH_SITE (known, space) {
        if (!overlaps(range, known->address, PAD_SIZE) && !has_pad_in(known, range))
            continue;
        found = true;
        /* Whatever is there now, it is no pad of ours to reason about. */
        if (known->state == SITE_UNPATCHED)
            known->pad_count = 0;
        else
            forget(space, known, tid);
    }
    return found;
}
