#include "arch/x86_64/survey.h"

#include "base/array.h"
#include "base/memory.h"

#include <emmintrin.h>
#include <limits.h>
#include <stdlib.h>

enum {
    FUNCTION_ALIGNMENT = 16,
    LABEL_ALIGNMENT = 8,
    NEIGHBOURHOOD = 176, /* a short jump's reach, from the far end of the longest patch */
    TABLE_REACH = 2048,  /* how far a jump table is taken to lead, where functions are unknown */
    /* Random bytes decode as this many plausible instructions once in ten million times. */
    CONVINCING_STREAK = 64,
    SUGGESTIVE_STREAK = 16,
    NUMBER_REACH = 40,
};

/* From one function's start to the next. What follows the function may be code, or data. */
struct region {
    uint64_t start;
    uint64_t function_end;
    uint64_t end;
};

struct sweep {
    struct survey *survey;
    const struct code_range *functions;
    size_t count;
    struct u64_vector suspects; /* addresses whose bytes could be an instruction that matters */
    size_t next_suspect;
    size_t next_mark;
    struct u64_vector table_jumps;
    struct code_ranges inner_padding; /* dead unless the function jumps through a table */

    struct region region;
    struct site trail; /* what a site at the next instruction would have before it */
    unsigned streak;   /* of plausible instructions, since the known function ended */
    bool is_sure;      /* decoding has gone on unbroken from a known function's start */
    bool jumps_indirectly;
};

/* Also for items that begin with an address. */
static int compare_addresses(const void *first, const void *second)
{
    uint64_t one = *(const uint64_t *)first;
    uint64_t other = *(const uint64_t *)second;

    return (one > other) - (one < other);
}

static size_t count_below(const void *items, size_t count, size_t item_size, uint64_t address)
{
    size_t low = 0;

    while (low < count) {
        size_t middle = low + (count - low) / 2;

        if (compare_addresses((const char *)items + middle * item_size, &address) < 0)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static bool has_any_in(const struct u64_vector *sorted, struct code_range range)
{
    const uint64_t *addresses = sorted->items;
    size_t count = sorted->count;
    size_t first = count_below(addresses, count, sizeof *addresses, range.start);

    return first < count && addresses[first] < range.end;
}

static void add_target(struct survey *survey, uint64_t address)
{
    uint64_t offset = address - survey->code.address;

    if (offset < survey->code.size)
        survey->targets[offset / CHAR_BIT] |= (uint8_t)(1U << offset % CHAR_BIT);
}

/* The end of the code counts as a target. */
bool survey_is_targeted(const struct survey *survey, struct code_range range)
{
    for (uint64_t address = range.start; address < range.end; address++) {
        uint64_t offset = address - survey->code.address;

        if (offset >= survey->code.size ||
            survey->targets[offset / CHAR_BIT] >> offset % CHAR_BIT & 1)
            return true;
    }
    return false;
}

bool survey_decode(const struct survey *survey, uint64_t address, struct instruction *instruction)
{
    size_t offset = address - survey->code.address;

    return offset < survey->code.size &&
           instruction_decode(survey->code.bytes + offset, survey->code.size - offset, address,
                              instruction);
}

static bool is_syscall(const uint8_t *bytes, size_t size)
{
    return size >= 2 && bytes[0] == 0x0f && bytes[1] == 0x05;
}

static bool is_int80(const uint8_t *bytes, size_t size)
{
    return size >= 2 && bytes[0] == 0xcd && bytes[1] == 0x80;
}

/* rdgsbase or wrgsbase, of a whole register. */
static bool is_gs_access(const uint8_t *bytes, size_t size)
{
    return size >= 5 && bytes[0] == 0xf3 && (bytes[1] & 0xfe) == 0x48 && bytes[2] == 0x0f &&
           bytes[3] == 0xae && (bytes[4] & 0xe8) == 0xc8;
}

static void find_suspects(const struct code *code, struct u64_vector *suspects)
{
    /* Each is looked for by its rarest byte. */
    static const struct {
        bool (*matches)(const uint8_t *bytes, size_t size);
        uint8_t byte;
        uint8_t offset;
    } patterns[] = {{is_syscall, 0x05, 1}, {is_int80, 0xcd, 0}, {is_gs_access, 0xae, 3}};

    for (size_t i = 0; i < ARRAY_LENGTH(patterns); i++) {
        for (size_t at = patterns[i].offset; at < code->size; at++) {
            const uint8_t *found = memchr(code->bytes + at, patterns[i].byte, code->size - at);

            if (!found)
                break;
            at = (size_t)(found - code->bytes);
            size_t start = at - patterns[i].offset;

            if (patterns[i].matches(code->bytes + start, code->size - start))
                vector_add(suspects, code->address + start);
        }
    }
    vector_sort(suspects, compare_addresses);
}

bool survey_is_needed(const struct code *code)
{
    SCOPED struct u64_vector suspects = {0};

    find_suspects(code, &suspects);
    return suspects.count;
}

/* Zeros, ports, segments, far returns and the like, which tables decode as and programs lack. */
static bool is_implausible(const uint8_t *bytes, const struct instruction *instruction)
{
    static const uint8_t opcodes[] = {0x10, 0x12, 0x14, 0x15, 0x1a, 0x1d, 0x6c, 0x6d, 0x6e, 0x6f,
                                      0x8c, 0x8e, 0x9e, 0x9f, 0xa0, 0xa1, 0xa2, 0xa3, 0xc2, 0xc8,
                                      0xca, 0xcb, 0xcf, 0xd7, 0xe0, 0xe1, 0xe2, 0xe4, 0xe5, 0xe6,
                                      0xe7, 0xec, 0xed, 0xee, 0xef, 0xf1, 0xfa, 0xfb};

    return memchr(opcodes, bytes[0], sizeof opcodes) ||
           (instruction->size == 2 && !bytes[0] && !bytes[1]);
}

/* Whether the bytes shortly before the address load a call's number, as hardly any table's would.
 */
static bool follows_number(const struct survey *survey, uint64_t address)
{
    const uint8_t *end = survey_bytes(survey, address);

    for (size_t back = 3; back <= MIN(NUMBER_REACH, address - survey->code.address); back++) {
        const uint8_t *at = end - back;
        bool is_wide = back >= 7 && memcmp(at, "\x48\xc7\xc0", 3) == 0;
        const uint8_t *number = at + (is_wide ? 3 : 1);

        if ((is_wide || (back >= 5 && at[0] == 0xb8)) && number[1] < 4 && !number[2] && !number[3])
            return true;
        if (((at[0] & 0xfb) == 0x48 && at[1] == 0x89 && (at[2] & 0xc7) == 0xc0) ||
            memcmp(at, "\x31\xc0\xb0", 3) == 0)
            return true;
    }
    return address - survey->code.address >= 2 && memcmp(end - 2, "\x31\xc0", 2) == 0;
}

static bool is_trusted(const struct sweep *sweep)
{
    return sweep->is_sure || sweep->streak >= CONVINCING_STREAK;
}

/* Judges the suspects in an instruction, which is null if the byte there begins none. */
static void judge_suspects(struct sweep *sweep, uint64_t address,
                           const struct instruction *instruction)
{
    struct survey *survey = sweep->survey;
    const uint64_t *suspects = sweep->suspects.items;
    uint64_t end = address + (instruction ? instruction->size : 1);

    for (; sweep->next_suspect < sweep->suspects.count && suspects[sweep->next_suspect] < end;
         sweep->next_suspect++) {
        uint64_t suspect = suspects[sweep->next_suspect];
        const uint8_t *bytes = survey_bytes(survey, suspect);
        bool is_instruction = instruction && suspect == address;
        bool has_number = follows_number(survey, suspect);
        bool is_code = is_trusted(sweep) || (has_number && sweep->trail.before_count);

        if (is_instruction && is_code && is_syscall(bytes, SITE_SIZE)) {
            sweep->trail.address = address;
            vector_add(&survey->sites, sweep->trail);
        } else if (is_instruction && is_code) {
            *(is_int80(bytes, SITE_SIZE) ? &survey->may_make_bare_calls
                                         : &survey->uses_thread_slot) = true;
        } else if (is_syscall(bytes, SITE_SIZE)) {
            survey->may_make_bare_calls |=
                (instruction && instruction->kind == INSTRUCTION_SYSTEM_CALL && is_code) ||
                (!is_trusted(sweep) && (has_number || sweep->streak >= SUGGESTIVE_STREAK));
        }
    }
}

/* An indexed jump, or one to a register that has just been added to. */
static bool is_table_jump(const struct sweep *sweep, uint64_t address,
                          const struct instruction *jump)
{
    const uint8_t *bytes = survey_bytes(sweep->survey, address);

    return (bytes[jump->modrm_offset] & 0xc7) == 0x04 ||
           (sweep->trail.before_count && sweep->trail.before[0] == address - 3 &&
            bytes[-2] == 0x01);
}

static void note_jump(struct sweep *sweep, uint64_t address, const struct instruction *instruction)
{
    if (instruction->target) {
        add_target(sweep->survey, instruction->target);
    } else if (instruction->kind == INSTRUCTION_JUMP && !instruction->operand) {
        if (address < sweep->region.function_end)
            sweep->jumps_indirectly = true;
        else if (is_table_jump(sweep, address, instruction))
            vector_add(&sweep->table_jumps, address);
    }
}

/* Given the end of an instruction that nothing follows. Nops past an alignment may be the start of
 * something else, and one short nop may be a compiler's own at a label. */
static uint64_t pass_padding(struct sweep *sweep, uint64_t start, bool after_return)
{
    struct survey *survey = sweep->survey;
    struct code_range run = {start, start};
    struct instruction instruction;
    bool traps = true;

    while (survey_decode(survey, run.end, &instruction) &&
           run.end + instruction.size <= sweep->region.end) {
        bool is_trap = traps && instruction.kind == INSTRUCTION_BREAKPOINT;

        if (!is_trap && (instruction.kind != INSTRUCTION_NOP ||
                         run.end + instruction.size > align_up(start, FUNCTION_ALIGNMENT)))
            break;
        traps = is_trap;
        after_return |= run.end == start && instruction.size > 1;
        run.end += instruction.size;
    }
    /* The run has stopped at a nop that crosses the alignment, on its way to a larger one. */
    bool goes_on = survey_decode(survey, run.end, &instruction) &&
                   instruction.kind == INSTRUCTION_NOP &&
                   run.end + instruction.size > align_up(start, FUNCTION_ALIGNMENT);
    bool is_aligned = sweep->is_sure ? run.end % LABEL_ALIGNMENT == 0 || goes_on
                                     : after_return && run.end % FUNCTION_ALIGNMENT == 0;

    struct code_ranges *padding =
        !traps && start < sweep->region.function_end ? &sweep->inner_padding : &survey->padding;

    if (run.end > start && is_trusted(sweep) && (traps || is_aligned))
        vector_add(padding, run);
    return run.end;
}

static void extend_trail(struct site *trail, uint64_t address)
{
    memmove(trail->before + 1, trail->before, sizeof trail->before - sizeof *trail->before);
    trail->before[0] = address;
    trail->before_count = MIN(trail->before_count + 1, MOST_NEIGHBOURS);
}

/* A mark gets no trail unless decoding is trusted, and arrives just there. */
static void pass_marks(struct sweep *sweep, uint64_t address)
{
    struct sites *marks = &sweep->survey->marks;

    for (; sweep->next_mark < marks->count && marks->items[sweep->next_mark].address <= address;
         sweep->next_mark++) {
        sweep->trail.address = address;
        if (is_trusted(sweep) && marks->items[sweep->next_mark].address == address)
            marks->items[sweep->next_mark] = sweep->trail;
    }
}

/* A jump at a mark within an instruction would spoil that instruction, and none fits in a byte. */
static void bar_marks_before(const struct sweep *sweep, uint64_t end)
{
    const struct sites *marks = &sweep->survey->marks;

    for (size_t i = sweep->next_mark; i < marks->count && marks->items[i].address < end; i++)
        add_target(sweep->survey, marks->items[i].address + 1);
}

/* Returns the address of the next instruction. */
static uint64_t step(struct sweep *sweep, uint64_t address)
{
    struct instruction instruction;
    bool is_valid = survey_decode(sweep->survey, address, &instruction);
    uint64_t function_end = sweep->region.function_end;

    pass_marks(sweep, address);
    judge_suspects(sweep, address, is_valid ? &instruction : NULL);
    if (!is_valid ||
        (!sweep->is_sure && is_implausible(survey_bytes(sweep->survey, address), &instruction))) {
        sweep->jumps_indirectly |= address < function_end;
        sweep->is_sure = false;
        sweep->streak = sweep->trail.before_count = 0;
        return address + (is_valid ? instruction.size : 1);
    }
    uint64_t next = address + instruction.size;

    if (sweep->is_sure)
        bar_marks_before(sweep, next);
    note_jump(sweep, address, &instruction);
    extend_trail(&sweep->trail, address);
    sweep->streak += !sweep->is_sure;
    /* A function ends with a call only if that never returns. */
    if (instruction_ends_flow(&instruction) ||
        (instruction.kind == INSTRUCTION_CALL && next == function_end)) {
        next = pass_padding(sweep, next, instruction.kind == INSTRUCTION_RETURN);
        sweep->is_sure &= next < function_end;
        sweep->trail.before_count = 0;
    }
    return next;
}

/* Region 0 is what comes before the first function. */
static struct region region_at(const struct sweep *sweep, size_t index)
{
    const struct code *code = &sweep->survey->code;
    uint64_t end =
        index < sweep->count ? sweep->functions[index].start : code->address + code->size;

    if (index == 0)
        return (struct region){code->address, code->address, end};
    return (struct region){sweep->functions[index - 1].start,
                           MIN(sweep->functions[index - 1].end, end), end};
}

static size_t region_of(const struct sweep *sweep, uint64_t address)
{
    return count_below(sweep->functions, sweep->count, sizeof *sweep->functions, address + 1);
}

static void sweep_region(struct sweep *sweep, size_t index)
{
    struct survey *survey = sweep->survey;
    size_t first_site = survey->sites.count;

    sweep->region = region_at(sweep, index);
    size_t first_mark = sweep->next_mark = count_below(survey->marks.items, survey->marks.count,
                                                       sizeof(struct site), sweep->region.start);

    sweep->is_sure = index > 0;
    sweep->jumps_indirectly = false;
    sweep->streak = sweep->trail.before_count = 0;
    sweep->inner_padding.count = 0;
    sweep->next_suspect = count_below(sweep->suspects.items, sweep->suspects.count,
                                      sizeof(uint64_t), sweep->region.start);
    add_target(survey, sweep->region.start);
    add_target(survey, sweep->region.end);
    for (uint64_t address = sweep->region.start; address < sweep->region.end;)
        address = step(sweep, address);

    struct site *sites = survey->sites.items;

    for (size_t i = first_site; i < survey->sites.count; i++)
        sites[i].has_hidden_targets = sweep->jumps_indirectly;
    for (size_t i = first_mark; i < sweep->next_mark; i++)
        survey->marks.items[i].has_hidden_targets = sweep->jumps_indirectly;
    if (!sweep->jumps_indirectly)
        vector_add_all(&survey->padding, sweep->inner_padding.items, sweep->inner_padding.count);
}

static void sweep_once(struct sweep *sweep, struct code_range range, char *swept)
{
    for (size_t i = region_of(sweep, range.start); i <= region_of(sweep, range.end - 1); i++) {
        if (!swept[i])
            sweep_region(sweep, i);
        swept[i] = true;
    }
}

static struct code_range around(uint64_t address, uint64_t reach)
{
    return (struct code_range){address - MIN(address, reach), address + reach};
}

/* A bit for each of sixteen bytes that could be the last of the opcode of `jmp rel32`, `jcc rel32`
 * or, with `calls`, `call rel32`. */
static unsigned find_long_jumps(const uint8_t *bytes, bool calls)
{
    __m128i last = _mm_loadu_si128((const void *)bytes);
    __m128i jump = _mm_cmpeq_epi8(last | _mm_set1_epi8((char)calls), _mm_set1_epi8((char)0xe9));
    __m128i escape =
        _mm_cmpeq_epi8(_mm_loadu_si128((const void *)(bytes - 1)), _mm_set1_epi8(0x0f));
    __m128i condition = _mm_cmpeq_epi8(last & _mm_set1_epi8((char)0xf0), _mm_set1_epi8((char)0x80));

    return (unsigned)_mm_movemask_epi8(jump | (escape & condition));
}

/* A function's cold part jumps back from afar, so any bytes that could be a long jump count. */
static void note_long_jumps(struct survey *survey)
{
    enum { BLOCK = 256, STRIDE = sizeof(__m128i), JUMP_TAIL = 5 };
    const struct code *code = &survey->code;
    SCOPED_BUFFER is_near = {0};

    buffer_add_repeated(&is_near, false, code->size / BLOCK + 3);
    FOR_EACH (site, &survey->sites)
        memset(is_near.data + (site->address - code->address) / BLOCK, true, 3);
    FOR_EACH (mark, &survey->marks)
        memset(is_near.data + (mark->address - code->address) / BLOCK, true, 3);
    for (size_t start = 1; start < code->size; start += STRIDE) {
        uint8_t tail[1 + STRIDE] = {0};
        const uint8_t *bytes = code->bytes + start;

        if (code->size - start < STRIDE)
            bytes = (const uint8_t *)memcpy(tail, bytes - 1, code->size - start + 1) + 1;
        for (unsigned found = find_long_jumps(bytes, survey->marks.count); found;
             found &= found - 1) {
            size_t next = start + (size_t)__builtin_ctz(found) + JUMP_TAIL;
            int32_t distance;

            if (next > code->size)
                break;
            memcpy(&distance, code->bytes + next - sizeof distance, sizeof distance);
            size_t offset = next + (size_t)distance;

            if (offset < code->size && is_near.data[offset / BLOCK + 1])
                add_target(survey, code->address + offset);
        }
    }
}

static void drop_live_padding(const struct sweep *sweep)
{
    struct survey *survey = sweep->survey;
    struct code_range *runs = survey->padding.items;
    size_t kept = 0;

    for (size_t i = 0; i < survey->padding.count; i++)
        if (!survey_is_targeted(survey, runs[i]))
            runs[kept++] = runs[i];
    survey->padding.count = kept;
    vector_sort(&survey->padding, compare_addresses);
    /* From a symbol within an instruction, decoding could run on into a pad. */
    FOR_EACH (run, &survey->padding)
        add_target(survey, run->start);
}

/* No patch may cover an entry, since it is called from anywhere. */
static void add_marks(struct survey *survey, const struct hook_request *request)
{
    FOR_EACH (site, &request->sites) {
        vector_add(&survey->marks, (struct site){.address = site->address});
        if (!(site->flags & SITE_IS_RETURN))
            add_target(survey, site->address - site->lead);
    }
    FOR_EACH (address, &request->symbols)
        add_target(survey, *address);
}

void survey_code(struct survey *survey, const struct hook_request *request)
{
    const struct code *code = &request->code;
    const struct code_range *functions = request->functions->items;
    size_t count = request->functions->count;
    size_t first = count_below(functions, count, sizeof *functions, code->address);
    struct sweep sweep = {
        .survey = survey,
        .functions = count ? functions + first : NULL,
        .count =
            count_below(functions, count, sizeof *functions, code->address + code->size) - first,
    };
    SCOPED_BUFFER swept = {0};

    *survey = (struct survey){*code, .targets = memory_zeroed(code->size / CHAR_BIT + 1, 1)};
    add_marks(survey, request);
    buffer_add_repeated(&swept, false, sweep.count + 1);
    find_suspects(code, &sweep.suspects);
    const uint64_t *suspects = sweep.suspects.items;

    for (size_t i = 0; i < sweep.suspects.count; i++)
        sweep_once(&sweep, (struct code_range){suspects[i], suspects[i] + 1}, swept.data);
    vector_sort(&sweep.table_jumps, compare_addresses);
    /* The regions that are left have no suspects, so the sites stay as they are. */

    FOR_EACH (each, &survey->sites) {
        each->has_hidden_targets |=
            has_any_in(&sweep.table_jumps, around(each->address, TABLE_REACH));
    }
    FOR_EACH (each, &survey->sites)
        sweep_once(&sweep, around(each->address, NEIGHBOURHOOD), swept.data);
    FOR_EACH (each, &survey->marks)
        sweep_once(&sweep, around(each->address, NEIGHBOURHOOD), swept.data);
    vector_sort(&sweep.table_jumps, compare_addresses);
    FOR_EACH (each, &survey->marks)
        each->has_hidden_targets |=
            request->sites.items[each - survey->marks.items].has_hidden_targets ||
            has_any_in(&sweep.table_jumps, around(each->address, TABLE_REACH));
    if (survey->sites.count || survey->marks.count)
        note_long_jumps(survey);
    drop_live_padding(&sweep);
    vector_free(&sweep.suspects);
    vector_free(&sweep.table_jumps);
    vector_free(&sweep.inner_padding);
}

void survey_free(struct survey *survey)
{
    vector_free(&survey->sites);
    vector_free(&survey->marks);
    free(survey->targets);
    vector_free(&survey->padding);
}
