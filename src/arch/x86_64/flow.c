#include "arch/flow.h"

#include "arch/x86_64/survey.h"
#include "base/array.h"
#include "base/memory.h"

#include <limits.h>

enum { LONGEST_RESOLVER = 1024, LONGEST_STACK_CHECK = 32 };

void flow_free(struct flow *flow)
{
    free(flow->visited);
    vector_free(&flow->returns);
    vector_free(&flow->words);
}

static bool decode(const struct code *code, uint64_t address, struct instruction *instruction)
{
    size_t offset = address - code->address;

    return offset < code->size &&
           instruction_decode(code->bytes + offset, code->size - offset, address, instruction);
}

static bool begins_with(const struct code *code, uint64_t address, const char *bytes)
{
    size_t offset = address - code->address;

    return offset < code->size && code->size - offset >= strlen(bytes) &&
           memcmp(code->bytes + offset, bytes, strlen(bytes)) == 0;
}

static int compare_function(const void *address, const void *item)
{
    uint64_t wanted = *(const uint64_t *)address;
    const struct code_range *function = item;

    return (wanted >= function->end) - (wanted < function->start);
}

static const struct code_range *function_at(const struct flow *flow, uint64_t address)
{
    return vector_search(flow->functions, &address, compare_function);
}

/* The limit is at 16(%r14). It is compared with %rsp, or for a large frame with %r12. Go preempts
 * no goroutine at the branch that follows, so a jump at the comparison may cover that. */
static struct function_site pass_stack_check(const struct code *code, uint64_t start)
{
    bool is_large = begins_with(code, start, "\x4c\x8d\x64\x24") ||
                    begins_with(code, start, "\x4c\x8d\xa4\x24") ||
                    begins_with(code, start, "\x49\x89\xe4");
    const char *comparison = is_large ? "\x4d\x3b\x66\x10" : "\x49\x3b\x66\x10";
    struct instruction instruction;
    uint64_t at = start;

    while (is_large && at < start + LONGEST_STACK_CHECK && !begins_with(code, at, comparison) &&
           decode(code, at, &instruction))
        at += instruction.size;
    uint64_t branch = at + strlen(comparison);

    if (!begins_with(code, at, comparison) || !decode(code, branch, &instruction) ||
        !(begins_with(code, branch, "\x76") || begins_with(code, branch, "\x0f\x86")))
        return (struct function_site){.address = start};
    return (struct function_site){branch + instruction.size,
                                  .lead = (uint8_t)(branch + instruction.size - at)};
}

struct function_site flow_find_entry(const struct flow *flow, uint64_t function)
{
    static const char endbr64[] = "\xf3\x0f\x1e\xfa";

    return begins_with(flow->code, function, endbr64)
               ? (struct function_site){.address = function + strlen(endbr64)}
               : pass_stack_check(flow->code, function);
}

/* Returns whether the address is in the code, and had not been visited. */
static bool visit(struct flow *flow, uint64_t address)
{
    uint64_t offset = address - flow->code->address;
    uint8_t bit = (uint8_t)(1U << offset % CHAR_BIT);

    if (offset >= flow->code->size || flow->visited[offset / CHAR_BIT] & bit)
        return false;
    flow->visited[offset / CHAR_BIT] |= bit;
    return true;
}

/* A jump table may lead to any block of its function. */
static void add_blocks(const struct flow *flow, const struct code_range *function,
                       struct u64_vector *pending)
{
    size_t count = pending->count;
    struct instruction instruction;
    bool follows_end = false;

    for (uint64_t at = function->start; at < function->end; at += instruction.size) {
        if (!decode(flow->code, at, &instruction)) {
            pending->count = count;
            return;
        }
        if (instruction.kind == INSTRUCTION_NOP)
            continue;
        if (follows_end)
            vector_add(pending, at);
        follows_end = instruction_ends_flow(&instruction) || instruction.kind == INSTRUCTION_CALL;
    }
}

/* A function ends with a call only if that never returns. */
static bool goes_on(const struct flow *flow, uint64_t address,
                    const struct instruction *instruction)
{
    const struct code_range *function =
        instruction->kind == INSTRUCTION_CALL ? function_at(flow, address) : NULL;

    return function ? address + instruction->size < function->end
                    : !instruction_ends_flow(instruction);
}

static bool is_near_return(const struct code *code, uint64_t address)
{
    return begins_with(code, address, "\xc3") || begins_with(code, address, "\xf3\xc3") ||
           begins_with(code, address, "\xf2\xc3");
}

void flow_find_returns(struct flow *flow, uint64_t function)
{
    SCOPED struct u64_vector pending = {0};
    const struct code_range *swept = NULL;
    size_t first = flow->returns.count;
    struct instruction instruction;

    flow->visited = flow->visited ?: memory_zeroed(flow->code->size / CHAR_BIT + 1, 1);
    for (vector_add(&pending, function); pending.count;) {
        uint64_t at = pending.items[--pending.count];

        if (!visit(flow, at) || !decode(flow->code, at, &instruction))
            continue;
        if (is_near_return(flow->code, at)) {
            vector_add(&flow->returns, (struct function_site){at, .flags = SITE_IS_RETURN});
        } else if (instruction.target && instruction.kind != INSTRUCTION_CALL) {
            vector_add(&pending, instruction.target);
        } else if (instruction.kind == INSTRUCTION_JUMP && instruction.operand) {
            vector_add(&flow->words, instruction.operand);
        } else if (instruction.kind == INSTRUCTION_JUMP && function_at(flow, at) &&
                   function_at(flow, at) != swept) {
            swept = function_at(flow, at);
            add_blocks(flow, swept, &pending);
        }
        if (goes_on(flow, at, &instruction))
            vector_add(&pending, at + instruction.size);
    }
    /* A table leads into its function's cold part too, which lies apart and has no such jump. */
    for (size_t i = first; swept && i < flow->returns.count; i++)
        flow->returns.items[i].has_hidden_targets = true;
}

/* The address that `lea X(%rip)` or `mov $X` gives a register; or 0. */
static uint64_t loaded_address(const struct code *code, uint64_t address,
                               const struct instruction *instruction)
{
    const uint8_t *bytes = code->bytes + (address - code->address);
    uint32_t value = 0;

    if (instruction->operand && bytes[instruction->modrm_offset - 1] == 0x8d)
        return instruction->operand;
    if (instruction->size == 1 + sizeof value && (bytes[0] & 0xf8) == 0xb8)
        memcpy(&value, bytes + 1, sizeof value);
    return value;
}

static void add_once(struct u64_vector *addresses, uint64_t address)
{
    FOR_EACH (each, addresses)
        if (*each == address)
            return;
    vector_add(addresses, address);
}

static void read_resolver(const struct flow *flow, uint64_t resolver, bool follows_calls,
                          struct u64_vector *choices)
{
    SCOPED struct u64_vector places = {0};
    struct instruction instruction;

    vector_add(&places, resolver);
    for (size_t i = 0; i < MIN(places.count, LONGEST_RESOLVER); i++) {
        uint64_t at = places.items[i];

        if (!decode(flow->code, at, &instruction))
            continue;
        uint64_t loaded = loaded_address(flow->code, at, &instruction);
        const struct code_range *function = loaded ? function_at(flow, loaded) : NULL;

        if (function && function->start == loaded)
            add_once(choices, loaded);
        if (instruction.target && (follows_calls || instruction.kind != INSTRUCTION_CALL))
            add_once(&places, instruction.target);
        if (goes_on(flow, at, &instruction))
            add_once(&places, at + instruction.size);
    }
}

/* What a resolver calls may load the addresses of other functions, so that is read only if it does
 * all of the choosing. */
void flow_find_choices(const struct flow *flow, uint64_t resolver, struct u64_vector *choices)
{
    SCOPED struct u64_vector found = {0};

    read_resolver(flow, resolver, false, &found);
    if (!found.count)
        read_resolver(flow, resolver, true, &found);
    vector_add_all(choices, found.items, found.count);
}
