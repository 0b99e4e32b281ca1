#include "tracer/sampling/records.h"

#include "tracer/core/code.h"
#include "tracer/core/emit.h"
#include "tracer/sampling/machine.h"
#include "tracer/sampling/perf_tasks.h"
#include "tracer/sampling/sampled_thread.h"
#include "tracer/sampling/tracepoints.h"
#include "unwind/interpreter.h"

#include <sys/sysmacros.h>

struct name_record {
    struct perf_event_header header;
    int32_t pid;
    int32_t tid;
    char name[];
};

struct mapping_record {
    struct perf_event_header header;
    int32_t pid;
    int32_t tid;
    uint64_t start;
    uint64_t size;
    uint64_t offset;
    uint32_t major;
    uint32_t minor;
    uint64_t inode;
    uint64_t generation;
    uint32_t protection;
    uint32_t flags;
    char path[];
};

struct lost_record {
    struct perf_event_header header;
    uint64_t id;
    uint64_t count;
};

static bool is_in_kernel(const struct perf_sample_record *sample)
{
    return perf_mode_of(&sample->header) == PERF_IN_KERNEL;
}

static void add_frame(struct profiler *profiler, uint32_t frame)
{
    vector_add(&profiler->frames, frame);
}

static void add_kernel_frame(struct profiler *profiler, uint64_t address, bool is_return)
{
    struct frame_text text = {.object = "[kernel]", .flags = FRAME_KERNEL};

    if (!profiler->kallsyms.text.data)
        kallsyms_read(&profiler->kallsyms);
    const struct kernel_symbol *symbol = kallsyms_find(&profiler->kallsyms, address - is_return);

    /* The address itself stays out of the stream, since a recording may be passed around. */
    if (symbol) {
        text.object = symbol->module;
        text.symbol = symbol->name;
    }
    add_frame(profiler, interner_frame_named(code_interner(profiler->trace), &text));
}

/* Returns false for a sample of the program's own code. */
static bool add_foreign_frame(struct profiler *profiler, const struct perf_sample_record *sample)
{
    static const struct frame_text guest = {.object = "[guest]", .flags = FRAME_KERNEL};
    enum perf_mode mode = perf_mode_of(&sample->header);

    if (mode == PERF_IN_GUEST)
        add_frame(profiler, interner_frame_named(code_interner(profiler->trace), &guest));
    else if (mode == PERF_IN_KERNEL)
        add_kernel_frame(profiler, sample->instruction, false);
    return mode != PERF_IN_USER;
}

/* Returns enum stack_flag. */
static uint16_t add_whole_stack(struct profiler *profiler, const struct perf_sample_record *sample,
                                const uint64_t *word, struct code_map *map)
{
    struct stack_memory memory;

    for (uint64_t depth = *word++; depth; depth--, word++)
        if (*word < PERF_CONTEXT_MAX && is_in_kernel(sample))
            add_kernel_frame(profiler, *word, profiler->frames.count != 0);
    if (!profiler->frames.count)
        add_foreign_frame(profiler, sample);
    uint64_t mode = *word++;

    if (mode == PERF_SAMPLE_REGS_ABI_NONE)
        return 0;
    /* A thread that entered the kernel by a call is behind it, but still in the same function. */
    struct unwinding unwinding = {
        .map = map,
        .memory = &memory,
        .registers = frame_of_sample(word, mode == PERF_SAMPLE_REGS_ABI_32),
        .kind = ADDRESS_INSTRUCTION,
    };

    word += __builtin_popcountll(profiler->sampling.attr.sample_regs_user);
    uint64_t room = *word++;

    stack_memory_of_copy(&memory, unwinding.registers.values[unwinding.registers.stack_pointer],
                         word, room ? word[room / sizeof *word] : 0);
    return unwind_frames(code_interner(profiler->trace), &unwinding, &profiler->frames);
}

static void advise_on_interpreter(struct profiler *profiler, const struct region *region)
{
    const struct live_options *options = profiler->trace->options;

    if (profiler->has_missed_interpreter || options->quiet || options->sampling.all_cpus ||
        options->sampling.event || options->sampling.sampler != SAMPLER_AUTO || !region ||
        !interpreter_may_be(region->mapping.path))
        return;
    notice("to see the Python functions in %s, add --sampler=ptrace",
           basename(region->mapping.path));
    profiler->has_missed_interpreter = true;
}

static uint32_t stack_of(struct profiler *profiler, const struct perf_sample_record *sample,
                         const struct perf_task *perf_task)
{
    struct code_map *map =
        code_maps_get(profiler->code_maps, perf_task->sampled_process->pid, perf_task->tid);
    uint16_t flags = 0;

    advise_on_interpreter(profiler, code_map_find_code(map, sample->instruction));
    profiler->frames.count = 0;
    if (sampling_wants(profiler, WANT_STACKS))
        flags = add_whole_stack(profiler, sample, sample->rest + profiler->sampling.attr.freq, map);
    else if (!add_foreign_frame(profiler, sample))
        add_frame(profiler, interner_frame_at(code_interner(profiler->trace), map,
                                              sample->instruction, ADDRESS_INSTRUCTION));
    return interner_stack(code_interner(profiler->trace), profiler->frames.items,
                          profiler->frames.count, flags);
}

/* The rest of it is the period, if that varies; then, for stacks, the kernel's, the registers and
 * the user's. */
static void take_sample(struct profiler *profiler, const struct perf_sample_record *sample)
{
    const struct tracee *tracee = tracees_find(&profiler->trace->tracees, sample->tid);
    struct sampled_thread *sampled = tracee ? sampled_thread_find(profiler, tracee) : NULL;

    if (profiler->trace->now < profiler->trace->origin || (!profiler->trace->untraced && !sampled))
        return;
    struct perf_task *perf_task = perf_tasks_get(profiler, sample->pid, sample->tid);

    if (!sampled && !perf_task->serial)
        return;
    perf_tasks_make_up_for_losses(profiler, perf_task);
    struct event_sample event = {
        .head.flags = is_in_kernel(sample) ? SAMPLE_KERNEL : 0,
        .weight = profiler->sampling.period ?: sample->rest[0],
        .stack = stack_of(profiler, sample, perf_task),
        .count = 1,
    };

    if (sampled)
        sampled_thread_send_running(profiler, sampled, &event);
    else
        emit_measured(profiler->trace, perf_task->serial, EVENT_SAMPLE, &event, sizeof event);
}

static void take_mapping(struct profiler *profiler, const struct mapping_record *record)
{
    struct perf_task *perf_task = perf_tasks_get(profiler, record->pid, record->tid);
    struct mapping mapping = {
        .start = record->start,
        .end = record->start + record->size,
        .offset = record->offset,
        .device = makedev(record->major, record->minor),
        .inode = record->inode,
        .permissions = "r-xp",
        .path = record->path,
    };

    perf_tasks_note_code(profiler, perf_task);
    if (profiler->code_maps)
        code_map_add_mapping(
            code_maps_get(profiler->code_maps, perf_task->sampled_process->pid, perf_task->tid),
            &mapping);
}

static void take_name(struct profiler *profiler, const struct name_record *record)
{
    bool by_exec = record->header.misc & PERF_RECORD_MISC_COMM_EXEC;
    struct tracee *tracee = tracees_find(&profiler->trace->tracees, record->tid);

    perf_tasks_note_name(profiler, record->pid, record->tid, record->name, by_exec);
    /* No stop at prctl has told us. */
    if (tracee && tracee->process && !by_exec)
        emit_name_if_changed(profiler->trace, tracee);
}

static void take_now(struct profiler *profiler, struct perf_record record)
{
    const void *bytes = record.header;

    switch (record.header->type) {
    case PERF_RECORD_SAMPLE:
        if (!tracepoints_take(profiler, bytes))
            take_sample(profiler, bytes);
        break;
    case PERF_RECORD_MMAP2:
        take_mapping(profiler, bytes);
        break;
    case PERF_RECORD_COMM:
        take_name(profiler, bytes);
        break;
    case PERF_RECORD_FORK:
        perf_tasks_note_birth(profiler, bytes);
        break;
    case PERF_RECORD_EXIT:
        perf_tasks_note_exit(profiler, bytes);
        break;
    case PERF_RECORD_LOST:
        profiler->losses[LOSS_RECORDS] += ((const struct lost_record *)bytes)->count;
        machine_note_loss(profiler);
        break;
    case PERF_RECORD_THROTTLE:
        profiler->losses[LOSS_THROTTLED]++;
        break;
    default:
        break;
    }
}

static void take_record(void *context, struct perf_record record)
{
    struct profiler *profiler = context;

    machine_pass_time(profiler, record.time);
    AT_TIME (profiler->trace, record.time)
        take_now(profiler, record);
}

void records_drain(struct profiler *profiler, uint64_t until)
{
    if (profiler->trace->stage != STAGE_TRACING)
        return;
    /* ftrace's tallies are read first, for the tasks that end here, and sent last, for those that
     * are born. */
    machine_read(profiler, until);
    if (profiler->rings)
        perf_rings_take(profiler->rings, until, take_record, profiler);
    machine_pass_time(profiler, until);
    machine_send_tallies(profiler);
    profiler->drained_until = until;
}
