#include "unwind/unwind.h"

#include "os/proc/procfs.h"
#include "os/proc/sleeper.h"
#include "unwind/guess.h"
#include "unwind/libunwind.h"
#include "unwind/quick.h"
#include "unwind/weave.h"

#include <string.h>

enum { USUAL_DEPTH = 64, FOLDED_FOR_EACH = 8 };

static uint64_t stack_pointer(const struct frame_registers *registers)
{
    return registers->values[registers->stack_pointer];
}

static const struct region *region_of(const struct unwinding *unwinding)
{
    return code_map_find_code(unwinding->map, unwinding->registers.instruction -
                                                  (unwinding->kind == ADDRESS_RETURN));
}

static const struct frame_rules *find_rules(const struct unwinding *unwinding,
                                            const struct region *region, bool innermost)
{
    /* libc's table for clone ends just before the system call, from which two threads return. */
    enum { CLONE_GAP = 5 };

    if (!region || !region->object)
        return NULL;
    uint64_t address = unwinding->registers.instruction - region->bias;
    bool returns = unwinding->kind == ADDRESS_RETURN;
    const struct frame_rules *rules = object_find_rules(region->object, address - returns);

    return rules || !innermost || !returns ? rules
                                           : object_find_rules(region->object, address - CLONE_GAP);
}

/* If the frame pointer were an outer function's, a return address would lie on the way to it. */
static bool passes_no_frame(const struct unwinding *unwinding, uint64_t frame)
{
    enum { LARGEST_FRAME = 4096 };
    const struct frame_registers *registers = &unwinding->registers;
    uint64_t word;

    if (frame - stack_pointer(registers) > LARGEST_FRAME)
        return false;
    for (uint64_t at = stack_pointer(registers); at < frame; at += registers->word_size)
        if (!stack_memory_read(unwinding->memory, at, registers->word_size, &word) ||
            code_map_find_code(unwinding->map, frame_code_address(word)))
            return false;
    return true;
}

/* V8 generates its builtins when it is built, so they lie in a file, between C++ and JavaScript. */
static bool is_in_generated_code(const struct unwinding *unwinding, const struct region *region)
{
    static const char builtin[] = "Builtins_";
    uint64_t within = unwinding->registers.instruction - (unwinding->kind == ADDRESS_RETURN);
    const struct symbol *symbol =
        region->object ? symbols_find(object_symbols(region->object), within - region->bias) : NULL;

    return !region->mapping.inode ||
           (symbol && strncmp(symbol->name, builtin, strlen(builtin)) == 0);
}

/* For code that has no table. Generated code is taken to keep a frame pointer. */
static enum step follow_frame_pointer(struct unwinding *unwinding, bool is_generated)
{
    struct frame_registers *registers = &unwinding->registers;
    uint64_t *frame = &registers->values[registers->frame_pointer];
    uint64_t record = *frame;
    uint64_t size = registers->word_size;
    uint64_t saved;

    if (!(registers->known & 1U << registers->frame_pointer))
        return STEP_NEEDS_REGISTER;
    if (record < stack_pointer(registers) || record % size ||
        (!is_generated && !passes_no_frame(unwinding, record)) ||
        !stack_memory_read(unwinding->memory, record, size, frame) ||
        !stack_memory_read(unwinding->memory, record + size, size, &saved))
        return STEP_FAILED;
    registers->instruction = frame_code_address(saved);
    registers->values[registers->stack_pointer] = record + 2 * size;
    registers->known = 1U << registers->stack_pointer | 1U << registers->frame_pointer;
    return STEP_TAKEN;
}

/* A call through a null pointer has done nothing but leave its return address. */
static bool is_after_null_call(const struct unwinding *unwinding)
{
    return unwinding->kind == ADDRESS_INSTRUCTION && unwinding->registers.instruction == 0;
}

static enum step step_without_rules(struct unwinding *unwinding, const struct region *region)
{
    if (is_after_null_call(unwinding))
        return rules_undo_call(unwinding->memory, &unwinding->registers);
    if (!region)
        return STEP_FAILED;
    if (region->object && unwinding->kind == ADDRESS_RETURN &&
        object_follows_no_code(region->object, unwinding->registers.instruction - region->bias))
        return STEP_OUTERMOST;
    struct frame_registers callee = unwinding->registers;
    bool is_generated = is_in_generated_code(unwinding, region);
    enum step step = follow_frame_pointer(unwinding, is_generated);

    if (step == STEP_TAKEN &&
        code_map_find_code(unwinding->map, unwinding->registers.instruction - 1))
        return step;
    unwinding->registers = callee;
    /* The frames of generated code are full of stale addresses. */
    if (step == STEP_NEEDS_REGISTER || is_generated || !guess_caller(unwinding))
        return step == STEP_TAKEN ? STEP_FAILED : step;
    unwinding->is_guessed = true;
    return STEP_TAKEN;
}

static enum step step_by_rules(struct unwinding *unwinding, const struct region *region,
                               const struct frame_rules *rules)
{
    struct frame_registers callee = unwinding->registers;
    enum step step = rules_apply(rules, unwinding->memory, &unwinding->registers);

    /* Go moves its stacks, so the end of one says nothing of the next. */
    if (step == STEP_OUTERMOST && !unwinding->is_guessed && !object_is_go(region->object))
        unwinding->stack_end = stack_pointer(&callee);
    if (step != STEP_FAILED)
        return step;
    unwinding->registers = callee;
    return libunwind_follow_table(unwinding, region) ? STEP_TAKEN : STEP_FAILED;
}

static enum step step_out(struct unwinding *unwinding, bool innermost)
{
    struct frame_registers *registers = &unwinding->registers;
    const struct region *region = region_of(unwinding);
    const struct frame_rules *rules = find_rules(unwinding, region, innermost);
    bool ends_signal = rules && rules_end_signal(rules);
    bool may_be_leaf = innermost || unwinding->kind == ADDRESS_INSTRUCTION;
    uint64_t below = stack_pointer(registers);

    enum step step =
        rules ? step_by_rules(unwinding, region, rules) : step_without_rules(unwinding, region);

    unwinding->kind = ends_signal ? ADDRESS_INSTRUCTION : ADDRESS_RETURN;
    if (step != STEP_TAKEN)
        return step;
    /* A handler may have a stack of its own, and a leaf may use none. */
    if (!ends_signal && stack_pointer(registers) < below + !may_be_leaf)
        return STEP_FAILED;
    /* Code that starts a stack of its own may mark its end so. */
    if (rules && !ends_signal && registers->instruction == 0)
        return STEP_OUTERMOST;
    return region_of(unwinding) || is_after_null_call(unwinding) ? STEP_TAKEN : STEP_FAILED;
}

static bool supply_frame_pointer(struct unwinding *unwinding)
{
    if (unwinding->deduces_frame && deduce_frame_pointer(unwinding))
        return true;
    unwinding->is_guessed = true;
    return unwinding->guesses_frame && guess_frame_pointer(unwinding);
}

static uint16_t walk(struct stack_interner *interner, struct unwinding *unwinding,
                     const struct interpreter *interpreter, struct native_stack *native)
{
    size_t limit = interner_frame_limit(interner) * (interpreter ? FOLDED_FOR_EACH : 1);
    SCOPED struct u32_vector ids = {0};
    enum step step = STEP_TAKEN;

    for (bool innermost = true; step == STEP_TAKEN && native->frames.count < limit;
         innermost = false) {
        uint64_t address = unwinding->registers.instruction;
        enum native_role role =
            interpreter ? interpreter_role(interpreter, region_of(unwinding),
                                           address - (unwinding->kind == ADDRESS_RETURN))
                        : NATIVE_FOREIGN;

        ids.count = 0;
        interner_add_frames_at(interner, unwinding->map, address, unwinding->kind,
                               unwinding->is_guessed, &ids);
        for (size_t i = 0; i < ids.count; i++)
            vector_add(&native->frames,
                       (struct native_frame){ids.items[i],
                                             role == NATIVE_LOOP && i ? NATIVE_OWN : role,
                                             stack_pointer(&unwinding->registers)});
        struct unwinding callee = *unwinding;

        step = step_out(unwinding, innermost);
        if (step == STEP_NEEDS_REGISTER && supply_frame_pointer(&callee)) {
            *unwinding = callee;
            step = step_out(unwinding, innermost);
        }
    }
    unwinding->needs_registers = step == STEP_NEEDS_REGISTER;
    return step == STEP_TAKEN ? STACK_CUT : step == STEP_OUTERMOST ? 0 : STACK_BROKEN;
}

static bool may_be_interpreting(const struct native_stack *native)
{
    FOR_EACH (frame, &native->frames)
        if (frame->role != NATIVE_FOREIGN)
            return true;
    return native->flags;
}

static struct stack_span span_of(const struct native_stack *native)
{
    const struct native_frame *frames = native->frames.items;
    size_t count = native->frames.count;

    return (struct stack_span){count ? frames->stack : 0,
                               count && !native->flags ? frames[count - 1].stack : UINT64_MAX};
}

uint16_t unwind_frames(struct stack_interner *interner, struct unwinding *unwinding,
                       struct u32_vector *frames)
{
    size_t limit = frames->count + interner_frame_limit(interner);
    struct interpreter *interpreter =
        unwinding->memory->is_copy ? NULL : interpreter_of(interner, unwinding->map);
    struct native_stack native = {0};
    struct interpreted_stack interpreted = {0};

    if (!interpreter && quick_walk(interner, unwinding, frames))
        return 0;
    native.flags = walk(interner, unwinding, interpreter, &native);
    if (interpreter && may_be_interpreting(&native))
        interpreted =
            interpreter_walk(interner, interpreter, unwinding->memory->tid, span_of(&native));
    uint16_t flags = weave_stacks(&native, &interpreted, frames);

    vector_free(&native.frames);
    vector_free(&interpreted.frames);
    if (frames->count <= limit)
        return flags;
    frames->count = limit;
    return STACK_CUT;
}

uint32_t unwind_leaf(struct stack_interner *interner, struct unwinding *unwinding)
{
    SCOPED struct u32_vector frames = {0};

    if (interpreter_of(interner, unwinding->map))
        unwind_frames(interner, unwinding, &frames);
    else
        vector_add(&frames, interner_frame_at(interner, unwinding->map,
                                              unwinding->registers.instruction, unwinding->kind));
    return interner_stack(interner, frames.items, 1, 0);
}

uint32_t unwind_stack(struct stack_interner *interner, struct unwinding *unwinding)
{
    SCOPED struct u32_vector frames = {0};

    vector_reserve(&frames, USUAL_DEPTH);
    uint16_t flags = unwind_frames(interner, unwinding, &frames);

    return interner_stack(interner, frames.items, frames.count, flags);
}

uint32_t unwind_sleeper(struct stack_interner *interner, struct code_map *map, pid_t tid,
                        const struct event_call *call, bool *needs_registers)
{
    struct procfs_status before;
    struct procfs_status after;
    struct event_call now;
    struct stack_memory memory;
    SCOPED struct u32_vector frames = {0};

    if (!procfs_status(tid, &before) || !sleeper_read_call(tid, &now) ||
        now.instruction != call->instruction || now.stack != call->stack)
        return 0;
    struct unwinding unwinding = {
        .map = map,
        .memory = &memory,
        .registers = frame_of_pointers(now.instruction, now.stack, now.abi == ABI_I386),
        .kind = ADDRESS_RETURN,
        .deduces_frame = true,
        .guesses_frame = !needs_registers,
    };

    stack_memory_of_thread(&memory, tid);
    uint16_t flags = unwind_frames(interner, &unwinding, &frames);

    if (!procfs_status(tid, &after) || after.switches != before.switches ||
        after.state != before.state)
        return 0;
    if (needs_registers)
        *needs_registers = unwinding.needs_registers;
    return interner_stack(interner, frames.items, frames.count, flags);
}

uint32_t unwind_thread(struct stack_interner *interner, struct code_map *map, pid_t tid,
                       const struct registers *registers, enum address_kind kind)
{
    struct stack_memory memory;

    stack_memory_of_thread(&memory, tid);
    return unwind_stack(
        interner, &(struct unwinding){map, &memory, frame_of_registers(registers), .kind = kind});
}
