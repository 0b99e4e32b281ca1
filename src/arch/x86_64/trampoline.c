/* The trampolines of one call, where `enter` and `leave` hold the addresses of the stub's hooks,
 * each of which ends with `jmp *%r11`:
 *
 *     entry:  (displaced)                exit:  lea -AFTER(%rcx), %rcx
 *             lea CALL(%rip), %r11              jecxz 1f
 *             jmp *enter(%rip)                  lea AFTER(%rcx), %rcx
 *                                               jmp 2f
 *                                           1:  lea 2f(%rip), %r11
 *                                               jmp *leave(%rip)
 *                                           2:  (displaced)
 *                                               jmp back
 *
 * A jump may arrive just after the call. Only the call itself leaves that address in rcx.
 *
 * A function's entry or return is a displaced instruction with this before it. No register is free
 * there: gcc's -fipa-ra keeps values in any that a callee leaves alone, and Go passes one in r11.
 *
 *             mov %rcx, -8(%rsp)
 *             mov %r11, -16(%rsp)
 *             lea 1f(%rip), %r11
 *             jmp *function(%rip)
 *             .long INDEX << SITE_INDEX_SHIFT | FLAGS
 *         1:  mov -8(%rsp), %rcx
 *             mov -16(%rsp), %r11 */
#include "arch/x86_64/trampoline.h"

#include "arch/x86_64/reversal.h"
#include "base/array.h"
#include "base/hash.h"
#include "base/vector.h"

#include <stdlib.h>

enum { SHORT_JUMP = 0xeb, CALL = 0xe8, WORD = sizeof(uint64_t) };

struct writer {
    struct hook_plan *plan;
    const struct survey *survey;
    struct landmark place; /* for the next instruction */
};

static uint32_t here(const struct writer *writer)
{
    return (uint32_t)writer->plan->code.size;
}

static void move_to(struct writer *writer, uint64_t address)
{
    writer->place = (struct landmark){.address = address};
}

static void put(struct writer *writer, const void *bytes, size_t size)
{
    writer->place.offset = here(writer);
    vector_add(&writer->plan->landmarks, writer->place);
    buffer_add(&writer->plan->code, bytes, size);
}

static void add_fixup(struct writer *writer, enum fixup_kind kind, uint32_t offset,
                      uint64_t address)
{
    struct fixup fixup = {address, offset, here(writer), kind};

    vector_add(&writer->plan->fixups, fixup);
}

/* An instruction that ends with a field of four bytes. */
static void put_with(struct writer *writer, const char *opcode, uint32_t field)
{
    put(writer, opcode, strlen(opcode));
    buffer_add(&writer->plan->code, &field, sizeof field);
}

static void put_fixed_up(struct writer *writer, const char *opcode, enum fixup_kind kind,
                         uint64_t address)
{
    put_with(writer, opcode, 0);
    add_fixup(writer, kind, here(writer) - (uint32_t)sizeof(int32_t), address);
}

static void put_jump_to_hook(struct writer *writer, uint32_t hook)
{
    put_with(writer, "\xff\x25", hook * WORD - (here(writer) + 6));
}

/* The hook comes back to the instruction that follows. */
static void put_hook(struct writer *writer, uint32_t hook)
{
    put_with(writer, "\x4c\x8d\x1d", 6);
    put_jump_to_hook(writer, hook);
}

/* The condition of a conditional jump, or -1. */
static int condition_of(const uint8_t *bytes, const struct instruction *instruction)
{
    uint8_t opcode = bytes[instruction->distance_offset - 1];
    bool is_long = instruction->size - instruction->distance_offset > 1;

    return (opcode & 0xf0) == (is_long ? 0x80 : 0x70) ? opcode & 0x0f : -1;
}

static bool is_call_through_word(const uint8_t *bytes, const struct instruction *instruction)
{
    return instruction->size == 6 && bytes[0] == 0xff && bytes[1] == 0x15;
}

bool trampoline_can_displace(const uint8_t *bytes, const struct instruction *instruction)
{
    if (is_call_through_word(bytes, instruction))
        return true;
    /* A branch to address 0 is to a weak symbol that has no definition. */
    if (instruction->distance_offset && !instruction->has_operand && !instruction->target)
        return false;
    if (instruction->target)
        return instruction->kind == INSTRUCTION_JUMP || bytes[0] == CALL ||
               condition_of(bytes, instruction) >= 0;
    /* Indirect jumps may be made to an endbr64, and a signal tells where a trap was, as after a
     * popf that sets the trap flag. */
    return !instruction->has_short_addresses && bytes[0] != 0xcd && bytes[0] != 0x9d &&
           !(instruction->size == 4 && memcmp(bytes, "\xf3\x0f\x1e\xfa", 4) == 0) &&
           (instruction->kind == INSTRUCTION_OTHER || instruction->kind == INSTRUCTION_NOP ||
            instruction->kind == INSTRUCTION_JUMP || instruction->kind == INSTRUCTION_RETURN);
}

/* The callee must find the program's own address on the stack. */
static void put_call(struct writer *writer, const struct instruction *call, uint64_t return_address)
{
    put_with(writer, "\xff\x35", call->target ? JUMP_SIZE : JUMP_SIZE + 1);
    if (call->target)
        move_to(writer, call->target);
    writer->place.has_pushed = !call->target;
    put_fixed_up(writer, call->target ? "\xe9" : "\xff\x25", FIXUP_DISTANCE,
                 call->target ?: call->operand);
    add_fixup(writer, FIXUP_ADDRESS, here(writer), return_address);
    buffer_add_repeated(&writer->plan->code, 0, sizeof return_address);
}

static void put_displaced(struct writer *writer, uint64_t address,
                          const struct instruction *instruction)
{
    const uint8_t *bytes = survey_bytes(writer->survey, address);
    uint32_t start = here(writer);

    if (instruction->kind == INSTRUCTION_CALL) {
        put_call(writer, instruction, address + instruction->size);
    } else if (!instruction->target) {
        put(writer, bytes, instruction->size);
        if (instruction->has_operand)
            add_fixup(writer, FIXUP_DISTANCE, start + instruction->distance_offset,
                      instruction->operand);
    } else if (instruction->kind == INSTRUCTION_JUMP) {
        put_fixed_up(writer, "\xe9", FIXUP_DISTANCE, instruction->target);
    } else {
        char opcode[] = {0x0f, (char)(0x80 | condition_of(bytes, instruction)), 0};

        put_fixed_up(writer, opcode, FIXUP_DISTANCE, instruction->target);
    }
}

static void put_function_hook(struct writer *writer, struct function_site *site)
{
    struct landmark *place = &writer->place;
    uint32_t index = (uint32_t)(site - writer->plan->function_sites.items);
    uint32_t word = index << SITE_INDEX_SHIFT | site->flags;

    place->site = index + 1;
    place->has_passed_hook = false;
    put(writer, "\x48\x89\x4c\x24\xf8", 5);
    put(writer, "\x4c\x89\x5c\x24\xf0", 5);
    put_with(writer, "\x4c\x8d\x1d", 6 + sizeof word);
    place->has_spilled_r11 = true;
    put_jump_to_hook(writer, HOOK_FUNCTION);
    buffer_add(&writer->plan->code, &word, sizeof word);
    site->resume = here(writer);
    place->has_passed_hook = place->has_spilled_rcx = true;
    put(writer, "\x48\x8b\x4c\x24\xf8", 5);
    place->has_spilled_rcx = false;
    put(writer, "\x4c\x8b\x5c\x24\xf0", 5);
    place->has_spilled_r11 = false;
}

/* The first of the plan's function sites that is not below the address. */
static size_t find_function_site(const struct hook_plan *plan, uint64_t address)
{
    size_t low = 0;

    for (size_t high = plan->function_sites.count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (plan->function_sites.items[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Returns whether the flow goes on past the window. */
static bool put_window(struct writer *writer, struct code_range range, size_t patch_size)
{
    struct function_sites *sites = &writer->plan->function_sites;
    size_t next_site = find_function_site(writer->plan, range.start);
    struct register_use use = {0};
    struct instruction instruction = {0};
    size_t end_site = find_function_site(writer->plan, range.end);
    bool has_return = end_site > next_site && sites->items[end_site - 1].flags & SITE_IS_RETURN;
    uint32_t passed = 0;

    for (uint64_t address = range.start;
         address < range.end && survey_decode(writer->survey, address, &instruction);
         address += instruction.size) {
        writer->place = (struct landmark){
            .site = passed,
            .is_covered =
                address > range.start &&
                address<range.start + patch_size, .precedes_return = address> range.start &&
                has_return,
            .has_passed_hook = passed,
            .stack_growth = use.stack_growth,
            .address = address,
            .fallback = reversal_can_repeat(&use) ? range.start : 0,
        };
        if (writer->place.is_covered)
            vector_add(&writer->plan->covered, address);
        for (; next_site < sites->count && sites->items[next_site].address <= address; next_site++)
            if (sites->items[next_site].address == address)
                put_function_hook(writer, &sites->items[next_site]);
        passed = writer->place.site;
        put_displaced(writer, address, &instruction);
        reversal_note(&use, survey_bytes(writer->survey, address), &instruction);
    }
    move_to(writer, range.end);
    return !instruction_ends_flow(&instruction) && instruction.kind != INSTRUCTION_CALL;
}

static void add_jump(struct writer *writer, struct jump jump)
{
    memcpy(jump.patch.original, survey_bytes(writer->survey, jump.patch.address), jump.patch.size);
    vector_add(&writer->plan->jumps, jump);
}

/* To the trampoline that comes next. Returns the size of the patch in the window. */
static size_t add_jumps(struct writer *writer, const struct window *window)
{
    uint64_t start = window->range.start;
    struct jump jump = {
        .patch = {.address = window->pad ?: start,
                  .size = JUMP_SIZE,
                  .role = window->pad ? PATCH_PAD : PATCH_JUMP},
        .origin = start,
        .offsets = {here(writer)},
    };

    add_jump(writer, jump);
    if (!window->pad)
        return JUMP_SIZE;
    uint8_t distance = (uint8_t)(window->pad - (start + SHORT_JUMP_SIZE));

    add_jump(writer, (struct jump){.patch = {.address = start,
                                             .replacement = {SHORT_JUMP, distance},
                                             .size = SHORT_JUMP_SIZE,
                                             .role = PATCH_JUMP}});
    return SHORT_JUMP_SIZE;
}

static void put_entry(struct writer *writer, struct code_range range, size_t patch_size,
                      uint64_t call)
{
    put_window(writer, range, patch_size);
    put_fixed_up(writer, "\x4c\x8d\x1d", FIXUP_DISTANCE, call);
    put_jump_to_hook(writer, HOOK_ENTER);
}

static void put_exit(struct writer *writer, const struct window *window)
{
    uint64_t after = window->range.start;
    size_t patch_size = add_jumps(writer, window);

    move_to(writer, after);
    put_fixed_up(writer, "\x48\x8d\x89", FIXUP_NEGATED_LOW_HALF, after);
    writer->place.has_lowered_rcx = true;
    put(writer, "\x67\xe3\x09", 3);
    put_fixed_up(writer, "\x48\x8d\x89", FIXUP_LOW_HALF, after);
    writer->place.has_lowered_rcx = false;
    put(writer, "\xeb\x0d", 2);
    put_hook(writer, HOOK_LEAVE);
    if (put_window(writer, window->range, patch_size))
        put_fixed_up(writer, "\xe9", FIXUP_DISTANCE, window->range.end);
}

/* For a call that is not at its own address, so that nothing else comes this way. */
static void put_plain_exit(struct writer *writer, uint64_t after)
{
    move_to(writer, after);
    put_fixed_up(writer, "\x4c\x8d\x1d", FIXUP_DISTANCE, after);
    put_jump_to_hook(writer, HOOK_LEAVE);
}

static void put_shifted(struct writer *writer, const struct bracket *bracket)
{
    struct code_range range = bracket->entry.range;
    struct jump jump = {
        .patch = {.address = range.start,
                  .replacement = {[JUMP_SIZE] = 0x0f, 0x05},
                  .size = SHIFTED_SIZE,
                  .role = PATCH_JUMP},
        .origin = bracket->site,
        .offsets = {here(writer)},
    };

    put_entry(writer, range, SHIFTED_SIZE, range.start + JUMP_SIZE);
    jump.offsets[1] = here(writer);
    add_jump(writer, jump);
    put_plain_exit(writer, bracket->site + SITE_SIZE);
}

static void put_moved(struct writer *writer, const struct bracket *bracket)
{
    struct code_range range = bracket->entry.range;
    size_t patch_size = add_jumps(writer, &bracket->entry);

    put_window(writer, range, patch_size);
    if (range.start < bracket->site && range.start + patch_size > bracket->site) {
        /* A thread that sleeps in the call may go back to its instruction. */
        uint64_t covered[] = {bracket->site, bracket->site + SITE_SIZE};

        vector_add_all(&writer->plan->covered, covered, ARRAY_LENGTH(covered));
        writer->place.is_covered = true;
    }
    put_hook(writer, HOOK_ENTER);
    put(writer, "\x0f\x05", SITE_SIZE);
    put_plain_exit(writer, bracket->site + SITE_SIZE);
}

static struct writer begin(struct hook_plan *plan, const struct survey *survey)
{
    if (!plan->code.size)
        buffer_add_repeated(&plan->code, 0, HOOK_KINDS * sizeof(uint64_t));
    return (struct writer){.plan = plan, .survey = survey};
}

void trampoline_add_bracket(struct hook_plan *plan, const struct survey *survey,
                            const struct bracket *bracket)
{
    struct writer writer = begin(plan, survey);

    if (bracket->form == FORM_SHIFTED)
        put_shifted(&writer, bracket);
    else if (bracket->form == FORM_MOVED)
        put_moved(&writer, bracket);
    else
        put_entry(&writer, bracket->entry.range, add_jumps(&writer, &bracket->entry),
                  bracket->site);
    if (bracket->exit.range.end)
        put_exit(&writer, &bracket->exit);
    vector_add(&plan->brackets, *bracket);
}

void trampoline_add_window(struct hook_plan *plan, const struct survey *survey,
                           const struct window *window)
{
    struct writer writer = begin(plan, survey);

    if (put_window(&writer, window->range, add_jumps(&writer, window)))
        put_fixed_up(&writer, "\xe9", FIXUP_DISTANCE, window->range.end);
}

void trampoline_sum_up(struct hook_plan *plan)
{
    struct hook_summary *summary = &plan->summary;

    summary->sites = plan->brackets.count;
    summary->trampoline_size = plan->code.size;
    summary->patch_count = plan->jumps.count;
    summary->digest = plan->code.size;
    FOR_EACH (jump, &plan->jumps)
        summary->digest =
            hash_mix(hash_mix(summary->digest, jump->patch.address), jump->offsets[0]);
    FOR_EACH (site, &plan->function_sites)
        summary->digest = hash_mix(hash_mix(summary->digest, site->address), site->flags);
}
