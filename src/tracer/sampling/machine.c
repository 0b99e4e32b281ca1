#include "tracer/sampling/machine.h"

#include "os/perf/trace_files.h"
#include "tracer/core/emit.h"
#include "tracer/sampling/block_requests.h"
#include "tracer/sampling/kernel_functions.h"
#include "tracer/sampling/machine_calls.h"
#include "tracer/sampling/page_cache.h"

#include <unistd.h>

/* A replay can have any interval that is a multiple of this. */
#define TOTALS_TIME (100 * MILLISECOND)
/* Reading /proc for each missed interval that is shorter might never catch up. */
#define SHORTEST_TOTALS_TIME (10 * MILLISECOND)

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

static uint64_t take_share(uint64_t *taken, uint64_t total, double share)
{
    uint64_t part = (uint64_t)((double)(total - MIN(total, *taken)) * share + 0.5);

    *taken += part;
    return part;
}

/* /proc tells only of the present, and records are taken later than they were made. So this takes
 * that share of the new ticks which falls before the time. */
static struct event_cpu take_ticks(struct machine *machine, uint64_t time)
{
    struct ticks total = read_ticks();
    uint64_t since = machine->ticks_time;

    machine->ticks_time = MAX(time, since);
    double share = (double)(machine->ticks_time - since) / (double)MAX(clock_now() - since, 1);

    return (struct event_cpu){.user_ticks = take_share(&machine->ticks.user, total.user, share),
                              .kernel_ticks =
                                  take_share(&machine->ticks.kernel, total.kernel, share)};
}

/* Totals are dated just before a boundary, so this finds the first one after that. */
static void plan_totals(struct profiler *profiler, uint64_t last)
{
    uint64_t interval = profiler->trace->options->interval_ns;
    uint64_t elapsed = MAX(last + 1, profiler->trace->origin) - profiler->trace->origin;
    uint64_t wait = TOTALS_TIME - elapsed % TOTALS_TIME;

    if (interval >= SHORTEST_TOTALS_TIME)
        wait = MIN(wait, interval - elapsed % interval);
    profiler->machine.next_totals = profiler->trace->origin + elapsed + wait;
}

/* Where tracefs is closed too, a lower perf_event_paranoid would not help. */
bool machine_is_allowed(const struct live_options *options, struct error *error)
{
    struct error reason;

    if (perf_allows_all_cpus(error))
        return true;
    if (live_watches_machine(options) && geteuid() != 0 && !trace_files_directory(&reason))
        error_set(error, "--all-cpus needs root, since %s", reason.text);
    return false;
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
    profiler->machine.ticks_time = clock_now();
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
    if (!live_watches_machine(profiler->trace->options))
        return;
    take_ticks(&profiler->machine, profiler->trace->origin);
    plan_totals(profiler, profiler->trace->origin);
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
    if (!profiler->machine.next_totals)
        return;
    if (profiler->machine.cache)
        page_cache_send(profiler->machine.cache);
    struct event_cpu event = take_ticks(&profiler->machine, profiler->trace->now);

    emit_measured(profiler->trace, 0, EVENT_FAMILY_CPU, &event, sizeof event);
    plan_totals(profiler, profiler->trace->now);
}

void machine_pass_time(struct profiler *profiler, uint64_t time)
{
    while (profiler->machine.next_totals && profiler->machine.next_totals <= time)
        AT_TIME (profiler->trace, profiler->machine.next_totals - 1)
            machine_send_totals(profiler);
}

void machine_note_loss(struct profiler *profiler)
{
    if (!profiler->machine.watches.count)
        return;
    for (struct perf_task *task = profiler->perf_tasks; task; task = task->hh.next) {
        task->call_state = TASK_BETWEEN_CALLS;
        task->read = (struct cached_read){0};
    }
    block_requests_forget(profiler->machine.requests);
    profiler->machine.unborn = 0;
}

uint64_t machine_count_lost(const struct profiler *profiler, enum loss loss)
{
    const struct machine *machine = &profiler->machine;

    return ftrace_count_lost(loss == LOSS_FUNCTIONS ? kernel_functions_ftrace(machine->functions)
                             : loss == LOSS_RECORDS ? page_cache_ftrace(machine->cache)
                                                    : NULL);
}
