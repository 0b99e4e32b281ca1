#include "tracer/sampling/tracepoints.h"

#include "arch/host.h"

#include <errno.h>

static bool open_watch(struct profiler *profiler, struct watch watch, struct error *reason)
{
    struct machine *machine = &profiler->machine;
    uint64_t first_id;

    if (!tracepoint_find(watch.name, watch.fields, &watch.point, reason))
        return watch.is_optional && errno == ENOENT;
    /* The ABI comes with the registers, of which at least one must be asked for. */
    struct perf_event_attr attr = {
        .type = PERF_TYPE_TRACEPOINT,
        .config = watch.point.id,
        .sample_period = 1,
        .sample_type = PERF_SAMPLE_RAW | (watch.asks_width ? PERF_SAMPLE_REGS_USER : 0),
        .sample_regs_user = watch.asks_width,
    };

    if (!perf_rings_add_tracepoint(profiler->rings, &attr, watch.filter, &first_id))
        return error_set(reason, "%s cannot be opened: %s", watch.name,
                         errno == EACCES || errno == EPERM
                             ? "it needs root, CAP_PERFMON or kernel.perf_event_paranoid = -1"
                             : strerror(errno));
    struct watch *kept = memcpy(memory_zeroed(1, sizeof watch), &watch, sizeof watch);

    kept->first_id = first_id;
    vector_add(&machine->watches, kept);
    return true;
}

bool tracepoints_watch(struct profiler *profiler, const struct watch *watches, size_t count,
                       struct error *reason)
{
    for (size_t i = 0; i < count; i++)
        if (!open_watch(profiler, watches[i], reason))
            return false;
    return true;
}

bool tracepoints_take(struct profiler *profiler, const struct perf_sample_record *sample)
{
    const struct machine *machine = &profiler->machine;
    size_t index = machine->watches.count;

    while (index && machine->watches.items[index - 1]->first_id > sample->id)
        index--;
    if (!index || profiler->trace->now < profiler->trace->origin)
        return index != 0;
    const struct watch *watch = machine->watches.items[index - 1];
    /* The record follows its size, and is padded so that the registers are aligned. */
    uint32_t size = (uint32_t)sample->rest[0];
    struct perf_task *task = perf_tasks_get(profiler, sample->pid, sample->tid);

    perf_tasks_make_up_for_losses(profiler, task);
    watch->take(&(struct hit){
        .profiler = profiler,
        .task = task,
        .point = &watch->point,
        .record = (const uint8_t *)sample->rest + sizeof size,
        .is_narrow =
            watch->asks_width &&
            sample->rest[(sizeof size + size) / sizeof *sample->rest] == PERF_SAMPLE_REGS_ABI_32,
    });
    return true;
}

void tracepoints_add_call(struct buffer *filter, enum call_id id)
{
    for (enum abi abi = 0; abi < ABI_COUNT; abi++)
        for (int32_t number = 0; host_runs(abi) && number < call_number_limit(abi); number++)
            if (call_by_number(abi, number) == call_by_id(id))
                buffer_add_format(filter, "%sid==%d", filter->size ? "||" : "", number);
}
