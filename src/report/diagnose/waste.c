#include "report/diagnose/waste.h"

#include "base/array.h"
#include "base/clock.h"
#include "event/event.h"
#include "report/diagnose/waste_calls.h"

/* Less than fills one table, so that none ever has a row for "other". */
enum { MOST_BYTES = KEYED_TABLE_MAX_BYTES / 4 * 3 };

void waste_init(struct waste *waste, enum waste_depth depth, enum grouping grouping)
{
    waste->depth = depth;
    waste->grouping =
        grouping == GROUP_THREAD || grouping == GROUP_PROCESS ? GROUP_PROCESS : GROUP_COMMAND;
    finding_list_init(&waste->of_ended, waste->grouping);
}

static void forget_process(struct waste *waste, struct file_usage *usage)
{
    waste->bytes -= usage->files.bytes;
    waste->recent = NULL;
    HASH_DEL(waste->processes, usage);
    keyed_table_free(&usage->files);
    vector_free(&usage->by_descriptor);
    free(usage);
}

void waste_free(struct waste *waste)
{
    while (waste->processes)
        forget_process(waste, waste->processes);
    finding_list_free(&waste->of_ended);
    finding_list_free(&waste->shown);
    buffer_free(&waste->subject);
}

static void keep_files_used_more(struct waste *waste, struct file_usage *usage, uint64_t uses)
{
    struct keyed_table kept = {.figures_size = sizeof(struct file_use)};

    for (size_t i = 0; i < usage->files.count; i++) {
        struct keyed_row *file = usage->files.rows[i];
        const struct file_use *use = keyed_row_figures(file);

        if (use->uses > uses)
            memcpy(keyed_row_figures(keyed_table_get(&kept, 0, file->path, file->path_size)), use,
                   sizeof *use);
        else
            file_usage_judge_file(usage, file, &waste->of_ended);
    }
    waste->bytes -= usage->files.bytes - kept.bytes;
    keyed_table_free(&usage->files);
    usage->files = kept;
    usage->by_descriptor.count = 0;
}

/* Waste is repetition, so the files that were used least are the ones to lose. */
static void make_room(struct waste *waste)
{
    for (uint64_t uses = 4; waste->bytes > MOST_BYTES / 2; uses *= 4) {
        for (struct file_usage *usage = waste->processes; usage; usage = usage->hh.next)
            keep_files_used_more(waste, usage, uses);
    }
    waste->forgetful = true;
}

static struct file_usage *find_process(const struct waste *waste, int32_t pid)
{
    struct file_usage *usage = waste->recent;

    if (!usage || usage->pid != pid)
        HASH_FIND(hh, waste->processes, &pid, sizeof pid, usage);
    return usage;
}

static struct file_usage *file_usage_of(struct waste *waste, const struct observation *observation)
{
    struct file_usage *usage = find_process(waste, observation->task->process->pid);

    if (!usage) {
        usage = memory_zeroed(1, sizeof *usage);
        usage->pid = observation->task->process->pid;
        usage->actor = actor_of(observation->task, waste->grouping);
        usage->files.figures_size = sizeof(struct file_use);
        usage->start_ns = observation->event->time_ns;
        HASH_ADD(hh, waste->processes, pid, sizeof usage->pid, usage);
    }
    return waste->recent = usage;
}

static void judge(const struct waste *waste, const struct file_usage *usage, uint64_t now,
                  struct finding_list *list)
{
    file_usage_judge(usage, usage->cpu_ticks * (SECOND / MAX(waste->ticks_per_second, 1)),
                     MAX(now, usage->start_ns) - usage->start_ns, list);
}

static void end_process(struct waste *waste, struct file_usage *usage,
                        const struct observation *observation)
{
    struct file_usage *parent = find_process(waste, observation->task->process->parent_pid);

    /* A shell sleeps by running sleep. */
    if (parent)
        parent->naps += usage->naps != 0;
    judge(waste, usage, observation->event->time_ns, &waste->of_ended);
    forget_process(waste, usage);
}

void waste_observe(struct waste *waste, const struct observation *observation)
{
    const struct event *event = observation->event;

    if (event->kind == EVENT_START)
        waste->ticks_per_second = EVENT_AS(event_start, event)->ticks_per_second;
    if (!observation->task)
        return;
    struct file_usage *usage = file_usage_of(waste, observation);

    if (event->kind == EVENT_CALL) {
        if (observation->selected && observation->row && !(event->flags & CALL_UNFINISHED))
            waste_calls_add(waste, usage, observation);
        if (waste->bytes > MOST_BYTES)
            make_room(waste);
    } else if (event->kind == EVENT_EXEC || event->kind == EVENT_NAME) {
        usage->actor = actor_of(observation->task, waste->grouping);
    } else if (event->kind == EVENT_CPU) {
        usage->cpu_ticks +=
            EVENT_AS(event_cpu, event)->user_ticks + EVENT_AS(event_cpu, event)->kernel_ticks;
    } else if (event->kind == EVENT_EXIT && observation->task->process->tasks == 1) {
        end_process(waste, usage, observation);
    }
}

struct finding_list *waste_judge(struct waste *waste, const struct model *model)
{
    finding_list_free(&waste->shown);
    finding_list_init(&waste->shown, waste->grouping);
    finding_list_merge(&waste->shown, &waste->of_ended);
    for (const struct file_usage *usage = waste->processes; usage; usage = usage->hh.next)
        judge(waste, usage, model->time_ns, &waste->shown);
    return &waste->shown;
}
