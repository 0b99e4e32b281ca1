#include "tracer/sampling/perf_tasks.h"

#include "symbols/code_maps.h"
#include "tracer/core/emit.h"
#include "tracer/sampling/records.h"

#include <errno.h>
#include <signal.h>

#define AFTERLIFE (200 * MILLISECOND)

struct member *members_find(const struct meter *meter, pid_t tid)
{
    struct member *member;

    HASH_FIND(hh, meter->members, &tid, sizeof tid, member);
    return member;
}

static struct household *find_household(const struct meter *meter, pid_t pid)
{
    struct household *household;

    HASH_FIND(hh, meter->households, &pid, sizeof pid, household);
    return household;
}

static bool is_told_of(const struct trace *trace, const struct member *member)
{
    return trace->untraced && trace->stage == STAGE_TRACING && !member->household->hidden;
}

static void announce(struct trace *trace, struct member *member, const struct member *creator)
{
    struct household *household = member->household;

    if (!is_told_of(trace, member))
        return;
    member->serial = ++trace->serials;
    household->serial = household->serial ?: member->serial;
    struct event_task event = {
        .head.flags = creator ? 0 : TASK_PREEXISTING,
        .process = household->serial,
        .creator = creator ? creator->serial : 0,
        .tid = member->tid,
        .pid = household->pid,
        .parent_pid = household->parent,
    };

    memcpy(event.name, member->name, sizeof event.name);
    emit_measured(trace, member->serial, EVENT_TASK, &event, sizeof event);
}

void members_announce(struct trace *trace)
{
    for (struct member *member = trace->meter->members; member; member = member->hh.next)
        announce(trace, member, NULL);
}

static void set_name(struct member *member, const char *name)
{
    memset(member->name, 0, sizeof member->name);
    memcpy(member->name, name, strnlen(name, sizeof member->name - 1));
    if (member->tid == member->household->pid || !member->household->name[0])
        memcpy(member->household->name, member->name, sizeof member->name);
}

static struct member *add(struct meter *meter, pid_t pid, pid_t tid, const char *name)
{
    struct member *member = memory_zeroed(1, sizeof *member);
    struct household *household = find_household(meter, pid);

    if (!household) {
        household = memory_zeroed(1, sizeof *household);
        household->pid = pid;
        household->lost = meter->losses[LOSS_RECORDS];
        HASH_ADD(hh, meter->households, pid, sizeof pid, household);
    }
    household->members++;
    member->tid = tid;
    member->lost = household->lost;
    member->household = household;
    set_name(member, name);
    HASH_ADD(hh, meter->members, tid, sizeof tid, member);
    return member;
}

static void end(struct trace *trace, struct member *member, int status, uint16_t flags)
{
    struct meter *meter = trace->meter;
    struct household *household = member->household;
    struct event_exit event = {.head.flags = flags, .status = status};

    if (member->serial)
        emit_measured(trace, member->serial, EVENT_EXIT, &event, sizeof event);
    HASH_DEL(meter->members, member);
    free(member);
    if (--household->members)
        return;
    if (meter->atlas)
        atlas_forget(meter->atlas, household->pid);
    HASH_DEL(meter->households, household);
    free(household);
}

struct member *members_add_running(struct trace *trace, pid_t pid, pid_t tid)
{
    struct meter *meter = trace->meter;
    char name[EVENT_NAME_SIZE];
    struct procfs_stat stat;

    procfs_name(tid, name);
    struct member *member = add(meter, pid, tid, name[0] ? name : tid ? "unknown" : "kernel");
    struct household *household = member->household;

    if (household->members == 1 && procfs_process_stat(pid, &stat)) {
        household->parent = stat.parent;
        if (tid != pid)
            procfs_name(pid, household->name);
    }
    /* Read now, since later records are to change it. A leader that has exited shows nothing. */
    if (meter->atlas && !household->has_code && procfs_thread_stat(tid, &stat) &&
        !stat.is_exiting) {
        struct code_map *map = atlas_get(meter->atlas, pid, tid);

        code_map_invalidate(map);
        code_map_next(map, UINT64_MAX);
        household->has_code = true;
    }
    return member;
}

struct member *members_get(struct trace *trace, pid_t pid, pid_t tid)
{
    /* A task that is being reaped has lost its ids, and one in another namespace has none here. */
    if (pid <= 0 || tid <= 0)
        pid = tid = 0;
    struct member *member = members_find(trace->meter, tid);

    if (member)
        return member;
    bool is_stranger = !find_household(trace->meter, pid);

    member = members_add_running(trace, pid, tid);
    if (is_stranger)
        member->household->hidden = !trace->options->follow;
    announce(trace, member, NULL);
    return member;
}

void members_note_birth(struct trace *trace, const struct perf_task_record *record)
{
    struct meter *meter = trace->meter;
    struct member *namesake = members_find(meter, record->tid);

    if (record->tid <= 0 || (namesake && !namesake->ended_at))
        return;
    if (namesake)
        end(trace, namesake, 0, 0);
    const struct member *creator = members_get(trace, record->parent_pid, record->parent_tid);
    struct member *member = add(meter, record->pid, record->tid, creator->name);

    if (member->household->members == 1) {
        member->household->parent = record->parent_pid;
        member->household->has_code = true;
        member->household->lost = creator->household->lost;
        member->household->hidden = !trace->options->follow;
        if (meter->atlas)
            atlas_fork(meter->atlas, record->parent_pid, record->pid);
    }
    announce(trace, member, creator);
}

/* A thread that execs takes the id of its leader, whose exit has been told. */
static void promote_survivor(struct trace *trace, pid_t pid)
{
    struct meter *meter = trace->meter;
    struct member *leader = members_find(meter, pid);
    struct member *survivor = meter->members;

    if (leader && !leader->ended_at)
        return;
    while (survivor && (survivor->household->pid != pid || survivor->ended_at))
        survivor = survivor->hh.next;
    if (!survivor)
        return;
    if (leader)
        end(trace, leader, survivor->tid, EXIT_SUPERSEDED);
    HASH_DEL(meter->members, survivor);
    survivor->tid = pid;
    HASH_ADD(hh, meter->members, tid, sizeof pid, survivor);
}

void members_note_name(struct trace *trace, pid_t pid, pid_t tid, const char *name, bool by_exec)
{
    if (by_exec)
        promote_survivor(trace, pid);
    struct member *member = members_get(trace, pid, tid);
    struct event_name event = {0};

    set_name(member, name);
    memcpy(event.name, member->name, sizeof event.name);
    if (by_exec && trace->meter->atlas)
        atlas_forget(trace->meter->atlas, pid);
    member->household->awaits_code |= by_exec;
    _Static_assert(sizeof event == sizeof(struct event_exec), "both hold only a name");
    if (member->serial)
        emit_measured(trace, member->serial, by_exec ? EVENT_EXEC : EVENT_NAME, &event,
                      sizeof event);
}

void members_note_code(struct meter *meter, struct member *member)
{
    member->household->awaits_code = false;
    meter->awaits_command = false;
}

void members_make_up_for_losses(struct trace *trace, struct member *member)
{
    struct meter *meter = trace->meter;
    struct household *household = member->household;
    uint64_t lost = meter->losses[LOSS_RECORDS];
    char name[EVENT_NAME_SIZE];

    if (household->lost != lost) {
        code_map_invalidate(atlas_get(meter->atlas, household->pid, member->tid));
        members_note_code(meter, member);
    }
    if (member->lost != lost) {
        procfs_name(member->tid, name);
        if (name[0] && strcmp(name, member->name) != 0)
            members_note_name(trace, household->pid, member->tid, name, false);
    }
    household->lost = member->lost = lost;
}

/* The kernel then takes our events away in the middle of the exec, as if the task had exited. */
static bool has_gained_privilege(const struct member *member)
{
    struct procfs_stat stat;

    return member->household->awaits_code ||
           (member->household->members == 1 && procfs_thread_stat(member->tid, &stat) &&
            !stat.is_exiting && procfs_is_closed_to_us(member->tid));
}

void members_note_exit(struct trace *trace, const struct perf_task_record *record)
{
    struct member *member = members_find(trace->meter, record->tid);

    if (!member)
        return;
    if (meter_covers_all_cpus(trace)) {
        member->ended_at = trace->now;
        return;
    }
    if (!member->household->hidden && has_gained_privilege(member))
        trace->meter->losses[LOSS_THREADS]++;
    end(trace, member, 0, 0);
}

void members_end(struct trace *trace, pid_t pid, int status, uint16_t flags)
{
    const struct household *household = find_household(trace->meter, pid);
    struct member *member;
    struct member *next;

    if (household && household->awaits_code)
        trace->meter->losses[LOSS_THREADS]++;
    HASH_ITER (hh, trace->meter->members, member, next) {
        if (!pid || member->household->pid == pid)
            end(trace, member, status, flags);
    }
}

void members_sweep(struct trace *trace)
{
    struct meter *meter = trace->meter;
    struct member *member;
    struct member *next;

    for (struct household *each = meter->households; each; each = each->hh.next)
        if (!each->gone_at && each->pid && kill(each->pid, 0) != 0 && errno == ESRCH)
            each->gone_at = clock_now();
    HASH_ITER (hh, meter->members, member, next) {
        uint64_t gone_at = member->household->gone_at;

        if ((gone_at && gone_at <= meter->drained_until) ||
            (member->ended_at && member->ended_at + AFTERLIFE <= meter->drained_until))
            end(trace, member, 0, 0);
    }
}

static void add_ticks(const struct trace *trace, pid_t pid, struct ticks *sum)
{
    struct procfs_stat stat;

    if (!procfs_process_stat(pid, &stat))
        return;
    sum->user += stat.user_ticks + (trace->options->follow ? stat.children_user_ticks : 0);
    sum->kernel += stat.kernel_ticks + (trace->options->follow ? stat.children_kernel_ticks : 0);
}

/* The ticks of a process that has ended pass to the parent that reaps it, so the sum over those
 * that live takes in short-lived children too. A sum that falls has lost a process to a stranger.
 */
void members_count_ticks(struct trace *trace, bool sent)
{
    struct meter *meter = trace->meter;
    struct ticks sum = {0};

    if (meter->command)
        add_ticks(trace, meter->command, &sum);
    for (const struct household *each = meter->households; each; each = each->hh.next)
        if (!each->hidden && each->pid != meter->command)
            add_ticks(trace, each->pid, &sum);
    struct event_cpu event = {
        .user_ticks = MAX(sum.user, meter->ticks.user) - meter->ticks.user,
        .kernel_ticks = MAX(sum.kernel, meter->ticks.kernel) - meter->ticks.kernel,
    };

    meter->ticks.user += event.user_ticks;
    meter->ticks.kernel += event.kernel_ticks;
    if (sent && (event.user_ticks || event.kernel_ticks))
        emit_measured(trace, 0, EVENT_FAMILY_CPU, &event, sizeof event);
}

bool meter_has_family(const struct trace *trace)
{
    if (meter_covers_all_cpus(trace))
        return !trace->job;
    for (const struct household *each = trace->meter->households; each; each = each->hh.next)
        if (!each->hidden && each->pid)
            return true;
    return false;
}

void meter_visit_family(struct trace *trace,
                        void (*visit)(void *context, pid_t pid, const char *name), void *context)
{
    if (meter_covers_all_cpus(trace))
        return;
    /* The id of one that has ended may already be a stranger's. */
    records_drain(trace, trace->now);
    for (const struct household *each = trace->meter->households; each; each = each->hh.next)
        if (!each->hidden && each->pid && !each->gone_at)
            visit(context, each->pid, each->name);
}
