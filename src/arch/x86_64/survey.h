/* What must be known of a stretch of code to patch it: where it makes system calls, where jumps
 * arrive near those, and which padding is dead. Only code near a call's bytes or a mark is decoded.
 */
#ifndef ARCH_X86_64_SURVEY_H
#define ARCH_X86_64_SURVEY_H

#include "arch/hook.h"
#include "arch/instruction.h"
#include "base/buffer.h"
#include "base/vector.h"

enum { SITE_SIZE = 2, MOST_NEIGHBOURS = 6 };

struct site {
    uint64_t address;
    uint64_t before[MOST_NEIGHBOURS]; /* the instructions that run into it, the nearest first */
    unsigned before_count;
    bool has_hidden_targets; /* a jump through a table may arrive anywhere near */
};

struct sites VECTOR_OF(struct site);

struct survey {
    struct code code;
    struct sites sites; /* the system calls; these, the marks and the padding are in order */
    struct sites marks; /* one for each function site of the request */
    uint8_t *targets;   /* a bit for each byte of the code */
    struct code_ranges padding; /* no jump reaches it, and nothing falls into it */
    bool may_make_bare_calls;
    bool uses_thread_slot;
};

/* Whether a survey could find anything, which takes no knowledge of functions. */
bool survey_is_needed(const struct code *code);
void survey_code(struct survey *survey, const struct hook_request *request);
void survey_free(struct survey *survey);

bool survey_decode(const struct survey *survey, uint64_t address, struct instruction *instruction);
bool survey_is_targeted(const struct survey *survey, struct code_range range);

static inline const uint8_t *survey_bytes(const struct survey *survey, uint64_t address)
{
    return survey->code.bytes + (address - survey->code.address);
}

static inline bool instruction_ends_flow(const struct instruction *instruction)
{
    return instruction->kind == INSTRUCTION_RETURN || instruction->kind == INSTRUCTION_JUMP ||
           instruction->kind == INSTRUCTION_FAULT || instruction->kind == INSTRUCTION_BREAKPOINT;
}

#endif
