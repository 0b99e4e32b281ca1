#include "tracer/core/code.h"

#include "base/memory.h"
#include "tracer/core/emit.h"
#include "unwind/interpreter.h"
#include "unwind/quick.h"

#include <sys/mman.h>

/* An answer of code_frame_of_data. */
struct named_data {
    uint64_t process;
    uint64_t address;
    uint64_t stamp;
    uint32_t frame;
};

enum { NAMED_DATA_SLOTS = 251 };

struct known_code {
    struct stack_interner *interner;
    struct code_maps *maps;
    uint64_t changes;
    struct named_data named_data[NAMED_DATA_SLOTS];
};

static void send_definition(void *trace, const struct event *event)
{
    emit_definition(trace, event);
}

struct stack_interner *code_interner(struct trace *trace)
{
    const struct live_options *options = trace->options;

    if (!trace->code) {
        trace->code = memory_zeroed(1, sizeof *trace->code);
        trace->code->interner = interner_create(send_definition, trace, options->wants & WANT_LINES,
                                                options->frame_limit);
        trace->code->maps =
            code_maps_create(interner_objects(trace->code->interner), CODE_MAPS_READ);
    }
    return trace->code->interner;
}

struct code_map *code_map_of(struct trace *trace, const struct tracee *tracee)
{
    code_interner(trace);
    return code_maps_get(trace->code->maps, tracee->process->pid, tracee->tid);
}

struct code_map *code_map_of_process(struct trace *trace, pid_t pid)
{
    code_interner(trace);
    return code_maps_get(trace->code->maps, pid, pid);
}

void code_free(struct trace *trace)
{
    if (!trace->code)
        return;
    code_maps_free(trace->code->maps);
    interner_free(trace->code->interner);
    free(trace->code);
    trace->code = NULL;
}

void code_forget(struct trace *trace, pid_t pid)
{
    if (!trace->code)
        return;
    trace->code->changes++;
    code_maps_forget(trace->code->maps, pid);
}

/* A lookup reads /proc, so it is cached. Entries expire, since we do not see a library being
 * unloaded. */
uint32_t code_frame_of_data(struct trace *trace, const struct tracee *tracee, uint64_t address)
{
    code_interner(trace);
    struct named_data fresh = {tracee->process->serial, address,
                               trace->now / (100 * MILLISECOND) + trace->code->changes, 0};
    struct named_data *kept =
        &trace->code->named_data[(address + fresh.process) % NAMED_DATA_SLOTS];

    if (kept->process != fresh.process || kept->address != address || kept->stamp != fresh.stamp) {
        fresh.frame =
            interpreter_name_lock(code_interner(trace), code_map_of(trace, tracee), address);
        *kept = fresh;
    }
    return kept->frame;
}

bool code_may_be_mapped_by(const struct live_options *options, const struct call_row *row)
{
    return options->wants & WANT_STACKS && row &&
           (row->id == CALL_mmap || row->id == CALL_mmap2 || row->id == CALL_mprotect ||
            row->id == CALL_pkey_mprotect);
}

bool code_may_need_stack(const struct live_options *options, const struct call_row *row)
{
    return options->wants & WANT_STACKS && selection_may_match_row(options->stack_calls, row);
}

static uint32_t unwind(struct trace *trace, struct tracee *tracee, struct unwinding *unwinding)
{
    unwinding->walked = &tracee->space->walked;
    unwinding->walked->count = 0;
    return unwind_stack(code_interner(trace), unwinding);
}

uint32_t code_stack_of_copy(struct trace *trace, struct tracee *tracee,
                            const struct stack_copy *copy, enum address_kind kind)
{
    struct stack_memory memory;
    struct unwinding unwinding = {code_map_of(trace, tracee), &memory, copy->registers,
                                  .kind = kind};

    if (!copy->start)
        return quick_name_stack(code_interner(trace), &unwinding, copy->bytes,
                                copy->size / sizeof(uint64_t));
    stack_memory_of_copy(&memory, copy->start, copy->bytes, copy->size);
    memory.tid = tracee->tid;
    return unwind(trace, tracee, &unwinding);
}

uint64_t code_end_of_copies(struct trace *trace, const struct tracee *tracee)
{
    return tracee->stack_end && !interpreter_of(code_interner(trace), code_map_of(trace, tracee))
               ? tracee->stack_end
               : 0;
}

/* Without unwind tables, as under musl, no frame is known to be the outermost. */
static uint64_t end_of_mapping(pid_t tid, uint64_t stack)
{
    SCOPED_MAPS maps = {0};
    const struct mapping *mapping = maps_read(tid, &maps) ? maps_find(&maps, stack) : NULL;

    return mapping ? mapping->end : 0;
}

uint32_t code_stack_at_stop(struct trace *trace, struct tracee *tracee,
                            const struct registers *registers, enum address_kind kind)
{
    struct stack_memory memory;
    struct unwinding unwinding = {code_map_of(trace, tracee), &memory,
                                  frame_of_registers(registers), .kind = kind};

    stack_memory_of_thread(&memory, tracee->tid);
    uint32_t stack = unwind(trace, tracee, &unwinding);

    tracee->stack_end = unwinding.stack_end ?: tracee->stack_end;
    if (!tracee->stack_end && unwinding.is_guessed)
        tracee->stack_end = end_of_mapping(tracee->tid, registers_stack(registers));
    return stack;
}

/* Returns 0 if the thread is gone. */
static uint32_t unwind_call(struct trace *trace, struct tracee *tracee,
                            const struct stack_copy *copy)
{
    struct registers registers;

    if (copy)
        return code_stack_of_copy(trace, tracee, copy, ADDRESS_RETURN);
    return registers_get(tracee->tid, &registers)
               ? code_stack_at_stop(trace, tracee, &registers, ADDRESS_RETURN)
               : 0;
}

void code_enter_call(struct trace *trace, struct tracee *tracee, struct evidence *evidence,
                     const struct stack_copy *copy)
{
    struct pending_call *call = &tracee->call;

    if ((call->recorded && !copy) || !trace_reports_on(trace, tracee) ||
        !selection_matches(trace->options->stack_calls, &call->event, call->row, evidence))
        return;
    struct chunk_stack chunk = {.head = {sizeof chunk, CHUNK_STACK, PHASE_ENTRY, 0},
                                .stack = unwind_call(trace, tracee, copy)};

    if (chunk.stack)
        buffer_add(&call->chunks, &chunk, sizeof chunk);
}

uint32_t code_stack_at_signal(struct trace *trace, const struct tracee *tracee)
{
    struct event_call call = {.abi = ABI_NATIVE};
    struct registers registers;

    if (!trace->options->signal_stacks || !trace_reports_on(trace, tracee) ||
        !registers_get(tracee->tid, &registers))
        return 0;
    return unwind_thread(code_interner(trace), code_map_of(trace, tracee), tracee->tid, &registers,
                         registers_read_call(&registers, &call) ? ADDRESS_RETURN
                                                                : ADDRESS_INSTRUCTION);
}

bool code_needs_exit(const struct trace *trace, const struct tracee *tracee)
{
    return code_may_be_mapped_by(trace->options, tracee->call.row) &&
           tracee->call.event.args[2] & PROT_EXEC;
}

void code_leave_call(struct trace *trace, const struct tracee *tracee)
{
    if (!code_needs_exit(trace, tracee))
        return;
    code_map_invalidate(code_map_of(trace, tracee));
    trace->code->changes++;
}
