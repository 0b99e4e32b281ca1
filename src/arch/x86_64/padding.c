#include "arch/padding.h"

#include "arch/instruction.h"
#include "arch/patch.h"
#include "base/array.h"

enum { FUNCTION_ALIGNMENT = 16, LABEL_ALIGNMENT = 8 };

struct run {
    struct code_range range;
    bool traps; /* all int3, so no working program gets there */
    bool after_return;
    bool starts_long; /* as only an alignment does: a compiler's own nop at a label is one byte */
    bool between_functions;
};

/* What decoding from one known instruction onwards has shown. */
struct survey {
    struct instruction instruction; /* the last one */
    const struct code *code;
    uint64_t site;
    struct buffer runs;    /* of the current function */
    struct buffer targets; /* of all direct jumps */
    struct buffer *dead;
    bool jumps_indirectly;
    bool met_site;
};

static bool decode_at(struct survey *survey, uint64_t address)
{
    size_t offset = address - survey->code->address;

    return offset < survey->code->size &&
           instruction_decode(survey->code->bytes + offset, survey->code->size - offset, address,
                              &survey->instruction);
}

static bool is_padding(enum instruction_kind kind)
{
    return kind == INSTRUCTION_BREAKPOINT || kind == INSTRUCTION_NOP;
}

static bool ends_flow(enum instruction_kind kind)
{
    return kind == INSTRUCTION_RETURN || kind == INSTRUCTION_JUMP || kind == INSTRUCTION_FAULT;
}

static void note_instruction(struct survey *survey, uint64_t address)
{
    const struct instruction *instruction = &survey->instruction;

    if (address == survey->site && instruction->kind == INSTRUCTION_SYSTEM_CALL &&
        instruction->size == SITE_SIZE)
        survey->met_site = true;
    if (instruction->target)
        buffer_add(&survey->targets, &instruction->target, sizeof instruction->target);
    else if (instruction->kind == INSTRUCTION_JUMP)
        survey->jumps_indirectly = true;
}

/* Nops past an alignment may be the start of something else. Returns the end of the run. */
static uint64_t follow_padding(struct survey *survey, struct run *run, uint64_t limit)
{
    uint64_t aligned = align_up(run->range.start, FUNCTION_ALIGNMENT);

    run->range.end = run->range.start;
    run->traps = true;
    while (run->range.end < limit && decode_at(survey, run->range.end) &&
           is_padding(survey->instruction.kind)) {
        bool trap = survey->instruction.kind == INSTRUCTION_BREAKPOINT;

        if (!(trap && run->traps) && run->range.end + survey->instruction.size > aligned)
            break;
        run->traps &= trap;
        run->starts_long |= run->range.end == run->range.start && survey->instruction.size > 1;
        run->range.end += survey->instruction.size;
    }
    if (run->range.end > run->range.start && run->range.end <= limit)
        buffer_add(&survey->runs, run, sizeof *run);
    return run->range.end;
}

/* Returns whether all of it could be decoded. `limit` is where the next function starts. */
static bool survey_function(struct survey *survey, struct code_range function, uint64_t limit)
{
    uint64_t address = function.start;

    survey->runs.size = 0;
    survey->jumps_indirectly = false;
    while (address < function.end) {
        if (!decode_at(survey, address))
            return false;
        note_instruction(survey, address);
        address += survey->instruction.size;
        /* A function ends with a call only if that never returns. */
        if (ends_flow(survey->instruction.kind) ||
            (survey->instruction.kind == INSTRUCTION_CALL && address == function.end))
            address = follow_padding(
                survey,
                &(struct run){.range.start = address,
                              .after_return = survey->instruction.kind == INSTRUCTION_RETURN,
                              .between_functions = address >= function.end},
                limit);
    }
    return true;
}

static void keep_dead_runs(struct survey *survey)
{
    const struct run *runs = (const void *)survey->runs.data;

    for (size_t i = 0; i < survey->runs.size / sizeof *runs; i++)
        if (runs[i].traps || (runs[i].range.end % LABEL_ALIGNMENT == 0 &&
                              (runs[i].between_functions || !survey->jumps_indirectly)))
            buffer_add(survey->dead, &runs[i].range, sizeof runs[i].range);
}

/* Code before the site cannot be decoded, so every byte that could be a jump is taken for one. */
static void note_possible_jumps(struct survey *survey)
{
    const struct code *code = survey->code;

    for (size_t at = 0; code->address + at < survey->site && at + 5 <= code->size; at++) {
        uint8_t opcode = code->bytes[at];
        int32_t distance;

        memcpy(&distance, code->bytes + at + 1, sizeof distance);
        uint64_t target = code->address + at + 5 + (uint64_t)(int64_t)distance;

        if (opcode == 0xeb || (opcode & 0xf0) == 0x70 || (opcode & 0xfc) == 0xe0)
            target = code->address + at + 2 + (uint64_t)(int64_t)(int8_t)distance;
        else if (opcode != 0xe8 && opcode != 0xe9 && (opcode & 0xf0) != 0x80)
            continue;
        buffer_add(&survey->targets, &target, sizeof target);
    }
}

/* In a stripped program, the site is the one place that is known to start an instruction. Only what
 * a linker puts between functions will do: traps, or nops up to an alignment. */
static void survey_from_site(struct survey *survey, uint64_t limit)
{
    survey_function(survey, (struct code_range){survey->site, limit}, limit);
    note_possible_jumps(survey);

    const struct run *runs = (const void *)survey->runs.data;

    for (size_t i = 0; i < survey->runs.size / sizeof *runs; i++)
        if (runs[i].traps || ((runs[i].after_return || runs[i].starts_long) &&
                              runs[i].range.end % FUNCTION_ALIGNMENT == 0))
            buffer_add(survey->dead, &runs[i].range, sizeof runs[i].range);
}

static bool is_targeted(const struct survey *survey, struct code_range range)
{
    const uint64_t *targets = (const void *)survey->targets.data;

    for (size_t i = 0; i < survey->targets.size / sizeof *targets; i++)
        if (targets[i] >= range.start && targets[i] < range.end)
            return true;
    return false;
}

static void survey_all(struct survey *survey, const struct code_range *functions, size_t count)
{
    uint64_t end = survey->code->address + survey->code->size;
    bool in_function = false;

    for (size_t i = 0; i < count; i++) {
        if (survey_function(survey, functions[i], i + 1 < count ? functions[i + 1].start : end))
            keep_dead_runs(survey);
        in_function |= survey->site >= functions[i].start && survey->site < functions[i].end;
        if (functions[i].start > survey->site && !in_function) {
            survey_from_site(survey, functions[i].start);
            in_function = true;
        }
    }
    if (!in_function)
        survey_from_site(survey, end);
}

bool padding_find(const struct code *code, const struct code_range *functions, size_t count,
                  uint64_t site, struct buffer *runs)
{
    SCOPED_BUFFER dead = {0};
    struct survey survey = {.code = code, .site = site, .dead = &dead};

    survey_all(&survey, functions, count);

    const struct code_range *ranges = (const void *)dead.data;

    bool sound =
        survey.met_site && !is_targeted(&survey, (struct code_range){site + 1, site + SITE_SIZE});

    for (size_t i = 0; i < dead.size / sizeof *ranges; i++)
        if (!is_targeted(&survey, ranges[i]))
            buffer_add(runs, &ranges[i], sizeof ranges[i]);
    buffer_free(&survey.runs);
    buffer_free(&survey.targets);
    return sound;
}
