#include "tracer/sampling/perf_tasks.h"

#include "symbols/code_maps.h"
#include "tracer/core/emit.h"
#include "tracer/sampling/machine.h"
#include "tracer/sampling/machine_calls.h"
#include "tracer/sampling/records.h"

#include <errno.h>
#include <signal.h>

#define AFTERLIFE (200 * MILLISECOND)

struct perf_task *perf_tasks_find(const struct profiler *profiler, pid_t tid)
{
    struct perf_task *perf_task;

    HASH_FIND(hh, profiler->perf_tasks, &tid, sizeof tid, perf_task);
    return perf_task;
}

static struct sampled_process *find_sampled_process(const struct profiler *profiler, pid_t pid)
{
    struct sampled_process *sampled_process;

    HASH_FIND(hh, profiler->sampled_processes, &pid, sizeof pid, sampled_process);
    return sampled_process;
}

static bool is_told_of(const struct profiler *profiler, const struct perf_task *perf_task)
{
    return profiler->trace->untraced && profiler->trace->stage == STAGE_TRACING &&
           !perf_task->sampled_process->hidden;
}

static void announce(struct profiler *profiler, struct perf_task *perf_task,
                     const struct perf_task *creator)
{
    struct sampled_process *sampled_process = perf_task->sampled_process;

    if (!is_told_of(profiler, perf_task))
        return;
    perf_task->serial = ++profiler->trace->serials;
    sampled_process->serial = sampled_process->serial ?: perf_task->serial;
    struct event_task event = {
        .head.flags = creator ? 0 : TASK_PREEXISTING,
        .process = sampled_process->serial,
        .creator = creator ? creator->serial : 0,
        .tid = perf_task->tid,
        .pid = sampled_process->pid,
        .parent_pid = sampled_process->parent,
    };

    memcpy(event.name, perf_task->name, sizeof event.name);
    emit_measured(profiler->trace, perf_task->serial, EVENT_TASK, &event, sizeof event);
}

void perf_tasks_announce(struct profiler *profiler)
{
    for (struct perf_task *perf_task = profiler->perf_tasks; perf_task;
         perf_task = perf_task->hh.next)
        announce(profiler, perf_task, NULL);
}

static void set_name(struct perf_task *perf_task, const char *name)
{
    memset(perf_task->name, 0, sizeof perf_task->name);
    memcpy(perf_task->name, name, strnlen(name, sizeof perf_task->name - 1));
    if (perf_task->tid == perf_task->sampled_process->pid || !perf_task->sampled_process->name[0])
        memcpy(perf_task->sampled_process->name, perf_task->name, sizeof perf_task->name);
}

static struct perf_task *add(struct profiler *profiler, pid_t pid, pid_t tid, const char *name)
{
    struct perf_task *perf_task = memory_zeroed(1, sizeof *perf_task);
    struct sampled_process *sampled_process = find_sampled_process(profiler, pid);

    if (!sampled_process) {
        sampled_process = memory_zeroed(1, sizeof *sampled_process);
        sampled_process->pid = pid;
        sampled_process->is_own = procfs_family_has(&profiler->machine.own_pids, pid);
        sampled_process->lost = profiler->losses[LOSS_RECORDS];
        HASH_ADD(hh, profiler->sampled_processes, pid, sizeof pid, sampled_process);
    }
    sampled_process->perf_tasks++;
    perf_task->tid = tid;
    perf_task->lost = sampled_process->lost;
    perf_task->sampled_process = sampled_process;
    set_name(perf_task, name);
    HASH_ADD(hh, profiler->perf_tasks, tid, sizeof tid, perf_task);
    return perf_task;
}

static void end(struct profiler *profiler, struct perf_task *perf_task, int status, uint16_t flags)
{
    struct sampled_process *sampled_process = perf_task->sampled_process;
    struct event_exit event = {.head.flags = flags, .status = status};

    machine_end_task(profiler, perf_task, flags & EXIT_RELEASED);
    if (perf_task->serial)
        emit_measured(profiler->trace, perf_task->serial, EVENT_EXIT, &event, sizeof event);
    HASH_DEL(profiler->perf_tasks, perf_task);
    free(perf_task);
    if (--sampled_process->perf_tasks)
        return;
    if (profiler->code_maps)
        code_maps_forget(profiler->code_maps, sampled_process->pid);
    HASH_DEL(profiler->sampled_processes, sampled_process);
    free(sampled_process);
}

struct perf_task *perf_tasks_add_running(struct profiler *profiler, pid_t pid, pid_t tid)
{
    char name[EVENT_NAME_SIZE];
    struct procfs_stat stat;

    procfs_name(tid, name);
    struct perf_task *perf_task = add(profiler, pid, tid,
                                      name[0] ? name
                                      : tid   ? "unknown"
                                              : "kernel");
    struct sampled_process *sampled_process = perf_task->sampled_process;

    if (sampled_process->perf_tasks == 1 && procfs_process_stat(pid, &stat)) {
        sampled_process->parent = stat.parent;
        if (tid != pid)
            procfs_name(pid, sampled_process->name);
    }
    /* Read now, since later records are to change it. A leader that has exited shows nothing. */
    if (profiler->code_maps && !sampled_process->has_code && procfs_thread_stat(tid, &stat) &&
        !stat.is_exiting) {
        struct code_map *map = code_maps_get(profiler->code_maps, pid, tid);

        code_map_invalidate(map);
        code_map_next(map, UINT64_MAX);
        sampled_process->has_code = true;
    }
    return perf_task;
}

struct perf_task *perf_tasks_get(struct profiler *profiler, pid_t pid, pid_t tid)
{
    /* A task that is being reaped has lost its ids, and one in another namespace has none here. */
    if (pid <= 0 || tid <= 0)
        pid = tid = 0;
    struct perf_task *perf_task = perf_tasks_find(profiler, tid);

    if (perf_task)
        return perf_task;
    bool is_stranger = !find_sampled_process(profiler, pid);

    perf_task = perf_tasks_add_running(profiler, pid, tid);
    if (is_stranger)
        perf_task->sampled_process->hidden = !profiler->trace->options->follow;
    announce(profiler, perf_task, NULL);
    return perf_task;
}

void perf_tasks_note_birth(struct profiler *profiler, const struct perf_task_record *record)
{
    struct perf_task *namesake = perf_tasks_find(profiler, record->tid);

    if (record->tid <= 0 || (namesake && !namesake->ended_at))
        return;
    if (namesake)
        end(profiler, namesake, 0, 0);
    const struct perf_task *creator =
        perf_tasks_get(profiler, record->parent_pid, record->parent_tid);
    struct perf_task *perf_task = add(profiler, record->pid, record->tid, creator->name);

    if (perf_task->sampled_process->perf_tasks == 1) {
        perf_task->sampled_process->parent = record->parent_pid;
        perf_task->sampled_process->has_code = true;
        perf_task->sampled_process->lost = creator->sampled_process->lost;
        perf_task->sampled_process->hidden = !profiler->trace->options->follow;
        if (profiler->code_maps)
            code_maps_fork(profiler->code_maps, record->parent_pid, record->pid);
    }
    announce(profiler, perf_task, creator);
}

/* A thread that execs takes the id of its leader, whose exit has been told. */
static void promote_survivor(struct profiler *profiler, pid_t pid)
{
    struct perf_task *leader = perf_tasks_find(profiler, pid);
    struct perf_task *survivor = profiler->perf_tasks;

    if (leader && !leader->ended_at)
        return;
    while (survivor && (survivor->sampled_process->pid != pid || survivor->ended_at))
        survivor = survivor->hh.next;
    if (!survivor)
        return;
    if (leader)
        end(profiler, leader, survivor->tid, EXIT_SUPERSEDED);
    HASH_DEL(profiler->perf_tasks, survivor);
    survivor->tid = pid;
    HASH_ADD(hh, profiler->perf_tasks, tid, sizeof pid, survivor);
}

void perf_tasks_note_name(struct profiler *profiler, pid_t pid, pid_t tid, const char *name,
                          bool by_exec)
{
    if (by_exec)
        promote_survivor(profiler, pid);
    if (by_exec && pid == profiler->machine.unborn)
        profiler->machine.unborn = 0;
    struct perf_task *perf_task = perf_tasks_get(profiler, pid, tid);
    struct event_name event = {0};

    set_name(perf_task, name);
    memcpy(event.name, perf_task->name, sizeof event.name);
    if (by_exec && profiler->code_maps)
        code_maps_forget(profiler->code_maps, pid);
    perf_task->sampled_process->awaits_code |= by_exec;
    _Static_assert(sizeof event == sizeof(struct event_exec), "both hold only a name");
    if (perf_task->serial)
        emit_measured(profiler->trace, perf_task->serial, by_exec ? EVENT_EXEC : EVENT_NAME, &event,
                      sizeof event);
}

void perf_tasks_note_code(struct profiler *profiler, struct perf_task *perf_task)
{
    perf_task->sampled_process->awaits_code = false;
    profiler->awaits_command = false;
}

void perf_tasks_make_up_for_losses(struct profiler *profiler, struct perf_task *perf_task)
{
    struct sampled_process *sampled_process = perf_task->sampled_process;
    uint64_t lost = profiler->losses[LOSS_RECORDS];
    char name[EVENT_NAME_SIZE];

    if (sampled_process->lost != lost && profiler->code_maps) {
        code_map_invalidate(
            code_maps_get(profiler->code_maps, sampled_process->pid, perf_task->tid));
        perf_tasks_note_code(profiler, perf_task);
    }
    if (perf_task->lost != lost) {
        procfs_name(perf_task->tid, name);
        if (name[0] && strcmp(name, perf_task->name) != 0)
            perf_tasks_note_name(profiler, sampled_process->pid, perf_task->tid, name, false);
    }
    sampled_process->lost = perf_task->lost = lost;
}

/* When an exec gains privilege, the kernel removes our perf events midway, and reports that as an
 * exit. */
static bool has_gained_privilege(const struct perf_task *perf_task)
{
    struct procfs_stat stat;

    return perf_task->sampled_process->awaits_code ||
           (perf_task->sampled_process->perf_tasks == 1 &&
            procfs_thread_stat(perf_task->tid, &stat) && !stat.is_exiting &&
            procfs_is_closed_to_us(perf_task->tid));
}

void perf_tasks_note_exit(struct profiler *profiler, const struct perf_task_record *record)
{
    struct perf_task *perf_task = perf_tasks_find(profiler, record->tid);

    if (!perf_task)
        return;
    if (sampling_covers_all_cpus(profiler)) {
        if (!machine_calls_is_in_exec(perf_task))
            machine_end_task(profiler, perf_task, false);
        perf_task->ended_at = profiler->trace->now;
        return;
    }
    if (!perf_task->sampled_process->hidden && has_gained_privilege(perf_task))
        profiler->losses[LOSS_THREADS]++;
    end(profiler, perf_task, 0, 0);
}

void perf_tasks_end(struct profiler *profiler, pid_t pid, int status, uint16_t flags)
{
    const struct sampled_process *sampled_process = find_sampled_process(profiler, pid);
    struct perf_task *perf_task;
    struct perf_task *next;

    if (sampled_process && sampled_process->awaits_code)
        profiler->losses[LOSS_THREADS]++;
    HASH_ITER (hh, profiler->perf_tasks, perf_task, next) {
        if (!pid || perf_task->sampled_process->pid == pid)
            end(profiler, perf_task, status, flags);
    }
}

/* An exit that was told may have been only an exec that gained privilege. */
static bool stays_ended(struct perf_task *perf_task)
{
    struct procfs_stat stat;

    if (procfs_thread_stat(perf_task->tid, &stat) && !stat.is_exiting)
        perf_task->ended_at = 0;
    return perf_task->ended_at;
}

void perf_tasks_sweep(struct profiler *profiler)
{
    struct perf_task *perf_task;
    struct perf_task *next;

    for (struct sampled_process *each = profiler->sampled_processes; each; each = each->hh.next)
        if (!each->gone_at && each->pid && kill(each->pid, 0) != 0 && errno == ESRCH)
            each->gone_at = clock_now();
    HASH_ITER (hh, profiler->perf_tasks, perf_task, next) {
        uint64_t gone_at = perf_task->sampled_process->gone_at;

        if ((gone_at && gone_at <= profiler->drained_until) ||
            (perf_task->ended_at && perf_task->ended_at + AFTERLIFE <= profiler->drained_until &&
             stays_ended(perf_task)))
            end(profiler, perf_task, 0, 0);
    }
}

static void add_ticks(const struct profiler *profiler, pid_t pid, struct ticks *sum)
{
    struct procfs_stat stat;

    if (!procfs_process_stat(pid, &stat))
        return;
    sum->user +=
        stat.user_ticks + (profiler->trace->options->follow ? stat.children_user_ticks : 0);
    sum->kernel +=
        stat.kernel_ticks + (profiler->trace->options->follow ? stat.children_kernel_ticks : 0);
}

/* The ticks of a process that has ended pass to the parent that reaps it, so the sum over those
 * that live takes in short-lived children too. A sum that falls has lost a process that an
 * unmeasured parent reaped. */
void perf_tasks_count_ticks(struct profiler *profiler, bool sent)
{
    struct ticks sum = {0};

    if (profiler->command)
        add_ticks(profiler, profiler->command, &sum);
    for (const struct sampled_process *each = profiler->sampled_processes; each;
         each = each->hh.next)
        if (!each->hidden && each->pid != profiler->command)
            add_ticks(profiler, each->pid, &sum);
    struct event_cpu event = {
        .user_ticks = MAX(sum.user, profiler->ticks.user) - profiler->ticks.user,
        .kernel_ticks = MAX(sum.kernel, profiler->ticks.kernel) - profiler->ticks.kernel,
    };

    profiler->ticks.user += event.user_ticks;
    profiler->ticks.kernel += event.kernel_ticks;
    if (sent && (event.user_ticks || event.kernel_ticks))
        emit_measured(profiler->trace, 0, EVENT_FAMILY_CPU, &event, sizeof event);
}

bool sampling_has_family(const void *state)
{
    const struct profiler *profiler = state;

    if (sampling_covers_all_cpus(profiler))
        return !profiler->trace->job;
    for (const struct sampled_process *each = profiler->sampled_processes; each;
         each = each->hh.next)
        if (!each->hidden && each->pid)
            return true;
    return false;
}

void sampling_visit_family(void *state, void (*visit)(void *context, pid_t pid, const char *name),
                           void *context)
{
    struct profiler *profiler = state;

    if (sampling_covers_all_cpus(profiler))
        return;
    /* The pid of a process that has ended may have been reused, so read its exit record first. */
    records_drain(profiler, profiler->trace->now);
    for (const struct sampled_process *each = profiler->sampled_processes; each;
         each = each->hh.next)
        if (!each->hidden && each->pid && !each->gone_at)
            visit(context, each->pid, each->name);
}
