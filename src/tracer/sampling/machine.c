#include "tracer/sampling/machine.h"

#include "os/perf/trace_files.h"
#include "tracer/core/emit.h"
#include "tracer/sampling/block_requests.h"
#include "tracer/sampling/kernel_functions.h"
#include "tracer/sampling/machine_calls.h"
#include "tracer/sampling/page_cache.h"

#include <unistd.h>

/* The proxy process and the live view are forks, and so are ancestors that run our program. */
static void find_own_processes(struct pid_vector *pids)
{
    SCOPED_BUFFER ours = {0};
    SCOPED_BUFFER theirs = {0};
    struct procfs_stat stat = {.parent = getpid()};

    procfs_read_link(getpid(), "exe", &ours);
    do
        vector_add(pids, stat.parent);
    while (procfs_process_stat(stat.parent, &stat) &&
           procfs_read_link(stat.parent, "exe", &theirs) &&
           strcmp(buffer_text(&ours), theirs.data) == 0);
}

static bool wants_calls(const struct profiler *profiler)
{
    return sampling_covers_all_cpus(profiler) &&
           sampling_wants(profiler, WANT_CALLS | WANT_ALL_CALLS);
}

/* Niced time is the user's, and interrupts are the kernel's. */
static struct ticks read_ticks(void)
{
    enum { USER, NICE, SYSTEM, IDLE, IO_WAIT, IRQ, SOFT_IRQ, COLUMNS };
    uint64_t ticks[COLUMNS] = {0};
    SCOPED_BUFFER text = {0};

    if (procfs_read_path("/proc/stat", &text)) {
        char *next = strchrnul(text.data, ' ');

        for (size_t i = 0; i < COLUMNS; i++)
            ticks[i] = strtoull(next, &next, 10);
    }
    return (struct ticks){ticks[USER] + ticks[NICE], ticks[SYSTEM] + ticks[IRQ] + ticks[SOFT_IRQ]};
}

static bool explain(const char *what, const struct error *reason, struct error *error)
{
    return error_set(error, "cannot count %s: %s%s", what, reason->text,
                     strcmp(reason->text, TRACE_FILES_CLOSED) == 0 ? "; run as root" : "");
}

bool machine_open(struct profiler *profiler, struct error *error)
{
    struct error reason;

    if (sampling_covers_all_cpus(profiler))
        find_own_processes(&profiler->machine.own_pids);
    if (profiler->trace->options->sampling.kernel_functions.count &&
        !kernel_functions_open(profiler, &reason))
        return explain("kernel functions", &reason, error);
    if (wants_calls(profiler) && !machine_calls_open(profiler, &reason))
        return explain("the machine's calls", &reason, error);
    if (sampling_wants(profiler, WANT_REQUESTS) && !block_requests_open(profiler, &reason))
        return explain("block requests", &reason, error);
    if (sampling_wants(profiler, WANT_PAGES) && !page_cache_open(profiler, &reason))
        return explain("the page cache's hits", &reason, error);
    if (!sampling_covers_all_cpus(profiler))
        return true;
    /* A command runs before the trace has started. */
    if (profiler->machine.watches.count)
        perf_rings_enable(profiler->rings);
    if (profiler->machine.functions)
        ftrace_start(kernel_functions_ftrace(profiler->machine.functions));
    profiler->machine.ticks = read_ticks();
    return true;
}

bool machine_add_process(struct profiler *profiler, pid_t pid, bool is_command, struct error *error)
{
    if (live_watches_machine(profiler->trace->options))
        profiler->machine.unborn = pid;
    if (sampling_covers_all_cpus(profiler) || !profiler->machine.functions)
        return true;
    struct ftrace *ftrace = kernel_functions_ftrace(profiler->machine.functions);

    return (ftrace_follow(ftrace, pid) && (!is_command || ftrace_start_at_exec(ftrace, pid))) ||
           error_set(error, "ftrace cannot follow process %d", pid);
}

void machine_start(struct profiler *profiler)
{
    struct kernel_functions *functions = profiler->machine.functions;

    if (functions && !profiler->trace->job)
        ftrace_start(kernel_functions_ftrace(functions));
    if (functions)
        AT_TIME (profiler->trace, profiler->trace->origin)
            kernel_functions_announce(functions);
}

void machine_close(struct profiler *profiler)
{
    struct machine *machine = &profiler->machine;

    kernel_functions_free(machine->functions);
    page_cache_free(machine->cache);
    block_requests_free(machine->requests);
    FOR_EACH (watch, &machine->watches)
        free(*watch);
    vector_free(&machine->watches);
    vector_free(&machine->own_pids);
}

void machine_read(struct profiler *profiler, uint64_t until)
{
    if (profiler->machine.functions)
        ftrace_read(kernel_functions_ftrace(profiler->machine.functions), until);
    if (page_cache_ftrace(profiler->machine.cache))
        ftrace_read(page_cache_ftrace(profiler->machine.cache), until);
}

void machine_send_tallies(struct profiler *profiler)
{
    if (profiler->machine.functions)
        kernel_functions_send(profiler->machine.functions, PERF_ANY);
    if (profiler->machine.cache)
        page_cache_take_tallies(profiler->machine.cache);
}

void machine_end_task(struct profiler *profiler, struct perf_task *task, bool is_released)
{
    machine_calls_abandon(profiler, task, is_released);
    if (profiler->machine.cache)
        page_cache_end_read(profiler->machine.cache, &task->read);
    if (profiler->machine.functions && profiler->trace->untraced && !is_released)
        kernel_functions_send(profiler->machine.functions, task->tid);
}

void machine_send_totals(struct profiler *profiler)
{
    if (profiler->machine.cache)
        page_cache_send(profiler->machine.cache);
    if (!live_watches_machine(profiler->trace->options))
        return;
    struct ticks *last = &profiler->machine.ticks;
    struct ticks now = read_ticks();
    struct event_cpu event = {.user_ticks = now.user - MIN(now.user, last->user),
                              .kernel_ticks = now.kernel - MIN(now.kernel, last->kernel)};

    *last = now;
    emit_measured(profiler->trace, 0, EVENT_FAMILY_CPU, &event, sizeof event);
}

uint64_t machine_count_lost(const struct profiler *profiler)
{
    const struct machine *machine = &profiler->machine;

    return ftrace_count_lost(kernel_functions_ftrace(machine->functions)) +
           ftrace_count_lost(page_cache_ftrace(machine->cache));
}
