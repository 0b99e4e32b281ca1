#include "tracer/sampling/kernel_functions.h"

#include "tracer/core/code.h"
#include "tracer/core/emit.h"
#include "tracer/sampling/perf_tasks.h"

#include <unistd.h>

struct kernel_functions {
    struct profiler *profiler;
    struct ftrace *ftrace;
};

bool sampling_glob_is_of_kernel(const struct function_glob *glob, char *const *command,
                                const struct pid_vector *pids)
{
    SCOPED_BUFFER path = {0};

    if (!glob->object || strcmp(glob->object, "kernel") == 0)
        return glob->object;
    if (strchr(glob->object, '/') || (command && function_glob_has_object(glob, command[0])))
        return false;
    FOR_EACH (pid, pids)
        if (procfs_read_link(*pid, "exe", &path) && function_glob_has_object(glob, path.data))
            return false;
    path.size = 0;
    buffer_add_format(&path, "/sys/module/%s/initstate", glob->object);
    return access(buffer_text(&path), F_OK) == 0;
}

static bool is_chosen(void *set, const char *module, const char *name)
{
    return function_set_has_in_kernel(set, module, name);
}

bool kernel_functions_read_symbols(struct profiler *profiler, struct error *reason)
{
    if (!profiler->kallsyms.text.data)
        kallsyms_read(&profiler->kallsyms);
    return profiler->kallsyms.symbols.count ||
           error_set(reason, "/proc/kallsyms hides the kernel's addresses; run as root, with "
                             "kernel.kptr_restrict below 2");
}

bool kernel_functions_open(struct profiler *profiler, struct error *reason)
{
    struct ftrace_choice choice = {"functions", is_chosen,
                                   (void *)&profiler->trace->options->sampling.kernel_functions,
                                   FUNCTION_LIMIT, false};
    struct kernel_functions *functions = profiler->machine.functions =
        memory_zeroed(1, sizeof *functions);

    *functions = (struct kernel_functions){profiler, ftrace_create(&choice, reason)};
    return functions->ftrace && kernel_functions_read_symbols(profiler, reason);
}

void kernel_functions_free(struct kernel_functions *functions)
{
    ftrace_free(kernel_functions_ftrace(functions));
    free(functions);
}

struct ftrace *kernel_functions_ftrace(const struct kernel_functions *functions)
{
    return functions ? functions->ftrace : NULL;
}

static uint32_t frame_of(const struct profiler *profiler, const char *module, const char *name)
{
    return interner_frame_named(
        code_interner(profiler->trace),
        &(struct frame_text){.object = module, .symbol = name, .flags = FRAME_KERNEL});
}

static bool send_probe(void *context, const char *module, const char *name)
{
    struct profiler *profiler = context;
    struct event_probe event = {.frame = frame_of(profiler, module, name), .state = PROBE_WATCHED};

    emit_measured(profiler->trace, 0, EVENT_PROBE, &event, sizeof event);
    return false;
}

void kernel_functions_announce(struct kernel_functions *functions)
{
    ftrace_visit_functions(functions->ftrace, send_probe, functions->profiler);
}

/* 0 for a task that is left out. An exiting task goes on in the kernel after its end has been told,
 * and those calls are the task "kernel"'s, as an idle CPU's are. */
static uint64_t serial_of(struct profiler *profiler, pid_t tid)
{
    const struct tracee *tracee = tracees_find(&profiler->trace->tracees, tid);
    const struct perf_task *task = perf_tasks_find(profiler, tid);
    struct procfs_status status;

    if (!profiler->trace->untraced)
        return tracee && tracee->process && trace_reports_on(profiler->trace, tracee)
                   ? tracee->serial
                   : 0;
    if (!task)
        task = sampling_covers_all_cpus(profiler) && procfs_status(tid, &status)
                   ? perf_tasks_get(profiler, status.pid, tid)
                   : perf_tasks_get(profiler, 0, 0);
    return task->sampled_process->is_own ? 0 : task->serial;
}

static void send_tally(void *context, struct ftrace_tally tally)
{
    struct profiler *profiler = context;
    const struct kernel_symbol *symbol = kallsyms_find(&profiler->kallsyms, tally.address);
    uint64_t serial = serial_of(profiler, tally.tid);
    SCOPED_BUFFER module = {0};

    if (!symbol || !serial)
        return;
    buffer_add(&module, symbol->module + 1, strcspn(symbol->module + 1, "]"));
    struct event_function event = {.head.flags = FUNCTION_TALLY,
                                   .frame = frame_of(profiler, buffer_text(&module), symbol->name),
                                   .values = {tally.count}};

    emit_measured(profiler->trace, serial, EVENT_FUNCTION, &event, sizeof event);
}

void kernel_functions_send(struct kernel_functions *functions, pid_t tid)
{
    ftrace_take(functions->ftrace, tid, send_tally, functions->profiler);
}
