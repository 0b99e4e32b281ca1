/* A plan in one address space: its bytes, and the way between its trampolines and the program. */
#include "arch/x86_64/trampoline.h"
#include "base/array.h"

static void apply_fixup(const struct hook_layout *layout, const struct fixup *fixup, char *code)
{
    uint64_t value = fixup->address + layout->bias;

    if (fixup->kind == FIXUP_DISTANCE)
        value -= layout->trampolines + fixup->instruction_end;
    else if (fixup->kind == FIXUP_NEGATED_LOW_HALF)
        value = -value;
    memcpy(code + fixup->offset, &value,
           fixup->kind == FIXUP_ADDRESS ? sizeof(uint64_t) : sizeof(uint32_t));
}

static struct code_patch place_jump(const struct hook_layout *layout, const struct jump *jump)
{
    struct code_patch patch = jump->patch;

    patch.address += layout->bias;
    for (size_t i = 0; i < ARRAY_LENGTH(jump->offsets) && jump->offsets[i]; i++) {
        size_t at = i ? patch.size - JUMP_SIZE : 0;
        uint32_t distance =
            (uint32_t)(layout->trampolines + jump->offsets[i] - (patch.address + at + JUMP_SIZE));

        patch.replacement[at] = JUMP;
        memcpy(patch.replacement + at + 1, &distance, sizeof distance);
    }
    return patch;
}

static int compare_patches(const void *first, const void *second)
{
    const struct code_patch *one = first;
    const struct code_patch *other = second;

    return (one->address > other->address) - (one->address < other->address);
}

void hook_encode(const struct hook_layout *layout, struct buffer *trampolines,
                 struct code_patches *patches)
{
    const struct hook_plan *plan = layout->plan;
    const struct fixup *fixups = plan->fixups.items;
    const struct jump *jumps = plan->jumps.items;
    size_t count = plan->jumps.count;

    if (!count)
        return;
    buffer_add(trampolines, plan->code.data, plan->code.size);
    char *code = trampolines->data + trampolines->size - plan->code.size;

    memcpy(code, layout->stub, sizeof layout->stub);
    for (size_t i = 0; i < plan->fixups.count; i++)
        apply_fixup(layout, &fixups[i], code);
    for (size_t i = 0; i < count; i++) {
        struct code_patch patch = place_jump(layout, &jumps[i]);

        vector_add(patches, patch);
    }
    qsort(patches->items + patches->count - count, count, sizeof(struct code_patch),
          compare_patches);
}

static int compare_landmark(const void *offset, const void *item)
{
    uint64_t wanted = *(const uint64_t *)offset;
    const struct landmark *landmark = item;

    return (wanted > landmark->offset) - (wanted < landmark->offset);
}

static const struct landmark *find_landmark(const struct hook_layout *layout, uint64_t address)
{
    const struct landmarks *landmarks = &layout->plan->landmarks;
    uint64_t offset = address - layout->trampolines;

    return offset < layout->plan->code.size ? bsearch(&offset, landmarks->items, landmarks->count,
                                                      sizeof(struct landmark), compare_landmark)
                                            : NULL;
}

static int compare_bracket(const void *call, const void *item)
{
    uint64_t wanted = *(const uint64_t *)call;
    const struct bracket *bracket = item;

    return (wanted > bracket->site) - (wanted < bracket->entry.range.start);
}

uint64_t hook_find_site(const struct hook_layout *layout, uint64_t after_call)
{
    const struct brackets *brackets = &layout->plan->brackets;
    const struct landmark *landmark = find_landmark(layout, after_call);
    uint64_t call = (landmark ? landmark->address : after_call - layout->bias) - SITE_SIZE;
    const struct bracket *bracket =
        brackets->count
            ? bsearch(&call, brackets->items, brackets->count, sizeof *bracket, compare_bracket)
            : NULL;

    return bracket && (call == bracket->site || (bracket->form == FORM_SHIFTED &&
                                                 call == bracket->entry.range.start + JUMP_SIZE))
               ? bracket->site + SITE_SIZE + layout->bias
               : 0;
}

const struct function_site *hook_find_function_site(const struct hook_layout *layout,
                                                    uint64_t resume)
{
    const struct hook_plan *plan = layout->plan;
    uint64_t offset = resume - layout->trampolines;
    uint32_t word;

    if (offset < sizeof word || offset > plan->code.size)
        return NULL;
    memcpy(&word, plan->code.data + offset - sizeof word, sizeof word);
    uint32_t index = word >> SITE_INDEX_SHIFT;

    return index < plan->function_sites.count && plan->function_sites.items[index].resume == offset
               ? &plan->function_sites.items[index]
               : NULL;
}

uint64_t hook_find_copy(const struct hook_layout *layout, uint64_t address)
{
    FOR_EACH (each, &layout->plan->landmarks)
        if ((each->is_covered || each->precedes_return) && each->address + layout->bias == address)
            return layout->trampolines + each->offset;
    return 0;
}

bool hook_covers(const struct hook_layout *layout, uint64_t address)
{
    FOR_EACH (each, &layout->plan->covered)
        if (*each + layout->bias == address)
            return true;
    return false;
}

/* For a pad, or the rest of a shifted call's patch. Returns 0 for any other address. */
static uint64_t leave_patch(const struct hook_plan *plan, uint64_t address)
{
    FOR_EACH (each, &plan->jumps) {
        uint64_t offset = address - each->patch.address;

        if (each->patch.role == PATCH_PAD && offset == 0)
            return each->origin;
        if (each->offsets[1] && (offset == JUMP_SIZE || offset == JUMP_SIZE + SITE_SIZE))
            return each->origin + offset - JUMP_SIZE;
    }
    return 0;
}

static struct hook_departure leave_landmark(const struct hook_layout *layout,
                                            const struct landmark *landmark,
                                            struct user_regs_struct *raw,
                                            const struct hook_spill *spill,
                                            enum hook_leaving leaving)
{
    const struct function_site *site =
        landmark->site ? &layout->plan->function_sites.items[landmark->site - 1] : NULL;
    bool returns = site && site->flags & SITE_IS_RETURN;
    bool falls_back = (landmark->is_covered && leaving != LEAVE_UNHOOKED) ||
                      (landmark->precedes_return && leaving == LEAVE_HOOKED);
    uint64_t address = falls_back ? landmark->fallback : landmark->address;

    if (!address && !returns)
        return (struct hook_departure){HOOK_STAYS, NULL};
    raw->rcx = landmark->has_spilled_rcx ? spill->below[1] : raw->rcx;
    raw->r11 = landmark->has_spilled_r11 ? spill->below[0] : raw->r11;
    /* It cannot go back, since the hook has written over what the epilogue popped. */
    if (returns) {
        raw->rip = spill->return_address;
        raw->rsp += sizeof spill->return_address;
        return (struct hook_departure){landmark->has_passed_hook ? HOOK_MOVED : HOOK_SKIPS, site};
    }
    raw->rip = address + layout->bias;
    raw->rsp += (uint64_t)(falls_back ? landmark->stack_growth : 0) +
                (landmark->has_pushed ? sizeof(uint64_t) : 0);
    if (landmark->has_lowered_rcx)
        raw->rcx += (unsigned long long)(int32_t)raw->rip;
    if (!site)
        return (struct hook_departure){HOOK_MOVED, NULL};
    bool meets_hook = address == site->address - site->lead;

    return (struct hook_departure){meets_hook == landmark->has_passed_hook
                                       ? meets_hook ? HOOK_REPEATS : HOOK_SKIPS
                                       : HOOK_MOVED,
                                   site};
}

struct hook_departure hook_leave_trampoline(const struct hook_layout *layout,
                                            struct registers *registers,
                                            const struct hook_spill *spill,
                                            enum hook_leaving leaving)
{
    struct user_regs_struct *raw = &registers->raw;
    const struct landmark *landmark = find_landmark(layout, raw->rip);

    if (landmark)
        return leave_landmark(layout, landmark, raw, spill, leaving);
    uint64_t address = leave_patch(layout->plan, raw->rip - layout->bias);

    if (address)
        raw->rip = address + layout->bias;
    return (struct hook_departure){address ? HOOK_MOVED : HOOK_OUTSIDE, NULL};
}
