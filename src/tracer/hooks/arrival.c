#include "tracer/hooks/arrival.h"

#include "os/ptrace/tracee_memory.h"
#include "tracer/core/code.h"
#include "tracer/functions/activation.h"
#include "tracer/hooks/coverage.h"
#include "tracer/hooks/position.h"
#include "tracer/hooks/stacks.h"

enum { KNOWN_SITES = 1024 };

struct known_site {
    uint64_t resume;
    uint64_t address;
    struct site_use use;
};

static struct repeat *find_repeat(struct hooks_thread *thread, uint64_t address, uint64_t stack)
{
    for (size_t i = 0; thread->has_repeats && i < MOST_NESTED; i++)
        if (thread->repeats[i].address == address && thread->repeats[i].stack == stack)
            return &thread->repeats[i];
    return NULL;
}

void arrival_note_repeat(struct hooks_thread *thread, const struct registers *registers)
{
    struct repeat repeat = {registers_instruction(registers), registers_stack(registers), true};
    struct repeat *place =
        find_repeat(thread, repeat.address, repeat.stack) ?: find_repeat(thread, 0, 0);

    if (!place) {
        memmove(thread->repeats + 1, thread->repeats, sizeof thread->repeats - sizeof repeat);
        place = thread->repeats;
    }
    *place = repeat;
    thread->has_repeats = true;
}

void arrival_note_signal(struct hooks_thread *thread, const struct registers *registers, int signal)
{
    struct repeat *repeat =
        find_repeat(thread, registers_instruction(registers), registers_stack(registers));
    struct procfs_status status;

    if (repeat && !repeat->is_due)
        *repeat = (struct repeat){0};
    else if (repeat)
        repeat->is_due =
            !procfs_status(thread->tracee->tid, &status) || !(status.caught & SIGNAL_BIT(signal));
}

void arrival_note_sigreturn(struct hooks_thread *thread)
{
    struct registers registers;

    if (!thread->has_repeats || !registers_get(thread->tracee->tid, &registers))
        return;
    struct repeat *repeat =
        find_repeat(thread, registers_instruction(&registers), registers_stack(&registers));

    if (repeat)
        repeat->is_due = true;
}

uint64_t arrival_due_repeat(const struct hooks_thread *thread)
{
    for (size_t i = 0; thread->has_repeats && i < MOST_NESTED; i++)
        if (thread->repeats[i].is_due)
            return thread->repeats[i].stack;
    return 0;
}

/* A repeat that is due is the very next arrival, or else has been passed while the hooks were out.
 */
static bool is_repeat(struct hooks_thread *thread, uint64_t address, uint64_t stack)
{
    bool is_found = false;

    thread->has_repeats = false;
    for (struct repeat *each = thread->repeats; each < thread->repeats + MOST_NESTED; each++) {
        bool matches = each->address == address && each->stack == stack;

        is_found |= matches && each->is_due;
        if (matches || each->is_due)
            *each = (struct repeat){0};
        thread->has_repeats |= each->address != 0;
    }
    return is_found;
}

static const struct site_use *use_of(const struct hooked *object, const struct function_site *site)
{
    return &object->choice->uses[site - hook_function_sites(object->layout.plan)->items];
}

/* Null if no hook goes back to that address. */
static const struct known_site *find_site(struct hooks_space *space, uint64_t resume)
{
    space->known_sites =
        space->known_sites ?: memory_zeroed(KNOWN_SITES, sizeof *space->known_sites);
    struct known_site *known = &space->known_sites[resume / 16 % KNOWN_SITES];

    if (known->resume == resume && resume)
        return known;
    const struct hooked *object = position_find_object(space, resume);
    const struct function_site *site =
        object ? hook_find_function_site(&object->layout, resume) : NULL;

    if (!site)
        return NULL;
    *known =
        (struct known_site){resume, site->address + object->layout.bias, *use_of(object, site)};
    return known;
}

static inline bool is_wanted(struct hooks_thread *thread, uint64_t address, uint64_t stack)
{
    return !(thread->has_repeats && is_repeat(thread, address, stack)) &&
           trace_reports_on(space_of(thread)->hooks->trace, thread->tracee);
}

static bool take_callers(struct hooks_thread *thread, const struct ring_function *record,
                         size_t size, uint64_t address, struct arrival *arrival)
{
    const uint64_t args[CALL_MAX_ARGS] = {arrival->values[0], arrival->values[1],
                                          arrival->values[2]};
    struct stack_copy copy;

    if (!stacks_split(record, sizeof *record, &size, args, address, arrival->stack, &copy))
        return false;
    arrival->callers = code_stack_of_copy(space_of(thread)->hooks->trace, thread->tracee, &copy,
                                          ADDRESS_INSTRUCTION);
    stacks_publish_rules(space_of(thread));
    return true;
}

bool arrival_take(struct hooks_thread *thread, const struct ring_function *record, size_t size,
                  bool has_stack)
{
    const volatile struct ring_function *seen = record;
    struct hooks_space *space = space_of(thread);
    struct trace *trace = space->hooks->trace;
    const struct known_site *site = size >= sizeof *record ? find_site(space, seen->resume) : NULL;

    if (!site)
        return false;
    uint64_t stack = seen->stack;

    if (!is_wanted(thread, site->address, stack))
        return true;
    if (activation_may_tally(trace, site->use.probe)) {
        activation_tally(trace, &thread->activations, site->use.probe);
        return true;
    }
    struct arrival arrival = {site->use.probe,
                              site->use.stack_moves,
                              .handlers = thread->signals,
                              .stack = stack,
                              .return_address = seen->return_address,
                              .values = {seen->values[0], seen->values[1], seen->values[2]}};

    if (has_stack && !take_callers(thread, record, size, site->address, &arrival))
        return false;
    activation_arrive(trace, &thread->activations, &arrival);
    return true;
}

static uint64_t read_word(const struct hooks_thread *thread, uint64_t address)
{
    uint64_t word = 0;
    bool denied;

    tracee_memory_read(thread->tracee->tid, address, &word, sizeof word, &denied);
    return word;
}

/* As the stub's record_function would. */
static void read_values(struct hooks_thread *thread, const struct function_site *site,
                        const struct registers *registers, struct arrival *arrival)
{
    struct stub_notes *notes = &thread->notes;

    if (!(site->flags & SITE_IS_RETURN)) {
        hook_read_arguments(registers, arrival->values);
        if (site->flags & SITE_GIVES_PLACE) {
            notes->result_place = arrival->values[0];
            notes->result_stack = arrival->stack;
        }
        return;
    }
    arrival->values[0] = (uint64_t)hook_result(registers);
    if (notes->result_stack != arrival->stack)
        return;
    notes->result_stack = 0;
    if ((uint32_t)arrival->values[0] == 0)
        arrival->values[1] = read_word(thread, notes->result_place);
}

void arrival_make(struct hooks_thread *thread, const struct hooked *object,
                  const struct function_site *site, const struct registers *registers)
{
    struct hooks *hooks = space_of(thread)->hooks;
    const struct site_use *use = use_of(object, site);
    struct arrival arrival = {use->probe, use->stack_moves, .handlers = thread->signals};
    struct registers at_site = *registers;

    registers_set_instruction(&at_site, site->address + object->layout.bias);
    arrival.stack = registers_stack(registers);
    if (!is_wanted(thread, registers_instruction(&at_site), arrival.stack))
        return;
    if (arrival.probe && arrival.probe->halts) {
        thread->halts_in = arrival.probe->name;
        return;
    }
    arrival.has_stopped = true;
    arrival.return_address = read_word(thread, arrival.stack);
    read_values(thread, site, registers, &arrival);
    if (site->flags & SITE_TAKES_STACK) {
        arrival.callers =
            code_stack_at_stop(hooks->trace, thread->tracee, &at_site, ADDRESS_INSTRUCTION);
        stacks_note_walk(hooks, thread, arrival.stack);
    }
    activation_arrive(hooks->trace, &thread->activations, &arrival);
    if (arrival.probe && arrival.probe->is_loader_hook)
        coverage_at_loader_hook(hooks, thread->tracee, object);
}

void arrival_finish(struct hooks_thread *thread, const struct registers *registers)
{
    uint64_t resume = registers_instruction(registers);
    const struct hooked *object = position_find_object(space_of(thread), resume);
    const struct function_site *site =
        object ? hook_find_function_site(&object->layout, resume) : NULL;

    if (site)
        arrival_make(thread, object, site, registers);
}
