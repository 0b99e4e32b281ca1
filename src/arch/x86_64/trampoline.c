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
 * A jump may arrive just after the call. Only the call itself leaves that address in rcx. */
#include "arch/x86_64/trampoline.h"

#include "base/array.h"
#include "base/vector.h"

#include <stdlib.h>

enum { ENTER_OFFSET = 0, LEAVE_OFFSET = 8, FIRST_OFFSET = 16 };
enum { JUMP = 0xe9, SHORT_JUMP = 0xeb, CALL = 0xe8 };

enum fixup_kind { FIXUP_DISTANCE, FIXUP_LOW_HALF, FIXUP_NEGATED_LOW_HALF, FIXUP_ADDRESS };

/* A field of the trampolines that depends on where the object and they are. */
struct fixup {
    uint64_t address; /* as linked */
    uint32_t offset;
    uint32_t instruction_end;
    enum fixup_kind kind;
};

/* An instruction of the trampolines, and the program's place that matches it. */
struct landmark {
    uint32_t offset;
    bool is_covered;
    bool has_lowered_rcx;
    uint64_t address;
    uint64_t fallback; /* if that is covered: an earlier place that does as well; or 0 */
};

struct jump {
    struct code_patch patch;
    uint64_t origin;     /* of the jump that leads to a pad */
    uint32_t offsets[2]; /* of the trampolines that its first and its last bytes lead to; or 0 */
};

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

static void put_jump_to_hook(struct writer *writer, uint32_t pointer_offset)
{
    put_with(writer, "\xff\x25", pointer_offset - (here(writer) + 6));
}

/* The hook comes back to the instruction that follows. */
static void put_hook(struct writer *writer, uint32_t pointer_offset)
{
    put_with(writer, "\x4c\x8d\x1d", 6);
    put_jump_to_hook(writer, pointer_offset);
}

/* The condition of a conditional jump, or -1. */
static int condition_of(const uint8_t *bytes, const struct instruction *instruction)
{
    uint8_t opcode = bytes[instruction->distance_offset - 1];
    bool is_long = instruction->size - instruction->distance_offset > 1;

    return (opcode & 0xf0) == (is_long ? 0x80 : 0x70) ? opcode & 0x0f : -1;
}

bool trampoline_can_displace(const uint8_t *bytes, const struct instruction *instruction)
{
    if (instruction->target)
        return instruction->kind == INSTRUCTION_JUMP || bytes[0] == CALL ||
               condition_of(bytes, instruction) >= 0;
    /* Indirect jumps may be made to an endbr64, and a signal tells where a trap was. */
    return !instruction->has_short_addresses && bytes[0] != 0xcd &&
           !(instruction->size == 4 && memcmp(bytes, "\xf3\x0f\x1e\xfa", 4) == 0) &&
           (instruction->kind == INSTRUCTION_OTHER || instruction->kind == INSTRUCTION_NOP ||
            instruction->kind == INSTRUCTION_JUMP || instruction->kind == INSTRUCTION_RETURN);
}

/* The callee must find the program's own address on the stack. */
static void put_call(struct writer *writer, uint64_t target, uint64_t return_address)
{
    put_with(writer, "\xff\x35", JUMP_SIZE);
    move_to(writer, target);
    put_fixed_up(writer, "\xe9", FIXUP_DISTANCE, target);
    add_fixup(writer, FIXUP_ADDRESS, here(writer), return_address);
    buffer_add_repeated(&writer->plan->code, 0, sizeof return_address);
}

static void put_displaced(struct writer *writer, uint64_t address,
                          const struct instruction *instruction)
{
    const uint8_t *bytes = survey_bytes(writer->survey, address);
    uint32_t start = here(writer);

    if (!instruction->target) {
        put(writer, bytes, instruction->size);
        if (instruction->operand)
            add_fixup(writer, FIXUP_DISTANCE, start + instruction->distance_offset,
                      instruction->operand);
    } else if (instruction->kind == INSTRUCTION_CALL) {
        put_call(writer, instruction->target, address + instruction->size);
    } else if (instruction->kind == INSTRUCTION_JUMP) {
        put_fixed_up(writer, "\xe9", FIXUP_DISTANCE, instruction->target);
    } else {
        char opcode[] = {0x0f, (char)(0x80 | condition_of(bytes, instruction)), 0};

        put_fixed_up(writer, opcode, FIXUP_DISTANCE, instruction->target);
    }
}

struct register_use {
    uint32_t read;
    uint32_t written;
    bool is_unknown;
};

/* Knows only the moves and comparisons of registers and constants that surround most calls. */
static void note_registers(struct register_use *use, const uint8_t *bytes,
                           const struct instruction *instruction)
{
    uint8_t rex = (bytes[0] & 0xf0) == 0x40 ? bytes[0] : 0;
    uint8_t opcode = bytes[rex != 0];
    uint8_t modrm = instruction->modrm_offset ? bytes[instruction->modrm_offset] : 0;
    uint32_t reg = 1U << ((modrm >> 3 & 7) | (rex & 4) << 1);
    uint32_t other = 1U << ((modrm & 7) | (rex & 1) << 3);
    bool of_registers = modrm >= 0xc0;

    if ((opcode & 0xf8) == 0xb8) {
        use->written |= 1U << ((opcode & 7) | (rex & 1) << 3);
    } else if (of_registers && (opcode == 0x89 || opcode == 0x8b || opcode == 0x63)) {
        use->read |= reg == other ? 0 : opcode == 0x89 ? reg : other;
        use->written |= opcode == 0x89 ? other : reg;
    } else if (of_registers && opcode == 0x31 && reg == other) {
        use->written |= reg;
    } else if (of_registers && (opcode == 0x85 || opcode == 0x39)) {
        use->read |= reg | other;
    } else if (of_registers && opcode == 0x83 && (modrm >> 3 & 7) == 7) {
        use->read |= other;
    } else {
        use->is_unknown = true;
    }
}

/* Returns whether the flow goes on past the window. */
static bool put_window(struct writer *writer, struct code_range range, size_t patch_size)
{
    struct register_use use = {0};
    struct instruction instruction = {0};

    for (uint64_t address = range.start;
         address < range.end && survey_decode(writer->survey, address, &instruction);
         address += instruction.size) {
        move_to(writer, address);
        if (address > range.start && address < range.start + patch_size) {
            writer->place.is_covered = true;
            /* To run the first instructions again then changes nothing. */
            writer->place.fallback = use.is_unknown || use.read & use.written ? 0 : range.start;
            vector_add(&writer->plan->covered, address);
        }
        put_displaced(writer, address, &instruction);
        note_registers(&use, survey_bytes(writer->survey, address), &instruction);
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
    put_jump_to_hook(writer, ENTER_OFFSET);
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
    put_hook(writer, LEAVE_OFFSET);
    if (put_window(writer, window->range, patch_size))
        put_fixed_up(writer, "\xe9", FIXUP_DISTANCE, window->range.end);
}

/* For a call that is not at its own address, so that nothing else comes this way. */
static void put_plain_exit(struct writer *writer, uint64_t after)
{
    move_to(writer, after);
    put_fixed_up(writer, "\x4c\x8d\x1d", FIXUP_DISTANCE, after);
    put_jump_to_hook(writer, LEAVE_OFFSET);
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
    put_hook(writer, ENTER_OFFSET);
    put(writer, "\x0f\x05", SITE_SIZE);
    put_plain_exit(writer, bracket->site + SITE_SIZE);
}

void trampoline_add(struct hook_plan *plan, const struct survey *survey,
                    const struct bracket *bracket)
{
    struct writer writer = {.plan = plan, .survey = survey};

    if (!plan->code.size)
        buffer_add_repeated(&plan->code, 0, FIRST_OFFSET);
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
    plan->summary.sites++;
    plan->summary.trampoline_size = plan->code.size;
}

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

    memcpy(code + ENTER_OFFSET, &layout->stub_enter, sizeof layout->stub_enter);
    memcpy(code + LEAVE_OFFSET, &layout->stub_leave, sizeof layout->stub_leave);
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

enum hook_place hook_leave_trampoline(const struct hook_layout *layout, struct registers *registers,
                                      bool unhooked)
{
    struct user_regs_struct *raw = &registers->raw;
    const struct landmark *landmark = find_landmark(layout, raw->rip);
    uint64_t address = !landmark ? leave_patch(layout->plan, raw->rip - layout->bias)
                       : landmark->is_covered && !unhooked ? landmark->fallback
                                                           : landmark->address;

    if (!address)
        return landmark ? HOOK_STAYS : HOOK_OUTSIDE;
    raw->rip = address + layout->bias;
    if (landmark && landmark->has_lowered_rcx)
        raw->rcx += (unsigned long long)(int32_t)raw->rip;
    return HOOK_MOVED;
}
