#include "report/diagnose/waste.h"

#include "base/array.h"
#include "base/clock.h"
#include "event/event.h"
#include "report/diagnose/waste_calls.h"

/* Less than fills one table, so that none ever has a row for "other". */
enum { MOST_BYTES = PATH_TABLE_MAX_BYTES / 4 * 3 };

void waste_init(struct waste *waste, enum waste_depth depth, enum grouping grouping)
{
    waste->depth = depth;
    waste->grouping =
        grouping == GROUP_THREAD || grouping == GROUP_PROCESS ? GROUP_PROCESS : GROUP_COMMAND;
    finding_list_init(&waste->of_ended, waste->grouping);
}

static void forget_process(struct waste *waste, struct habits *habits)
{
    waste->bytes -= habits->files.bytes;
    waste->recent = NULL;
    HASH_DEL(waste->processes, habits);
    path_table_free(&habits->files);
    buffer_free(&habits->by_descriptor);
    free(habits);
}

void waste_free(struct waste *waste)
{
    while (waste->processes)
        forget_process(waste, waste->processes);
    finding_list_free(&waste->of_ended);
    finding_list_free(&waste->shown);
    buffer_free(&waste->subject);
}

static void keep_files_used_more(struct waste *waste, struct habits *habits, uint64_t uses)
{
    struct path_table kept = {.figures_size = sizeof(struct habit)};

    for (size_t i = 0; i < habits->files.count; i++) {
        struct path_row *file = habits->files.rows[i];
        const struct habit *habit = path_row_figures(file);

        if (habit->uses > uses)
            memcpy(path_row_figures(path_table_get(&kept, 0, file->path, file->path_size)), habit,
                   sizeof *habit);
        else
            habits_judge_file(habits, file, &waste->of_ended);
    }
    waste->bytes -= habits->files.bytes - kept.bytes;
    path_table_free(&habits->files);
    habits->files = kept;
    habits->by_descriptor.size = 0;
}

/* Waste is repetition, so the files that were used least are the ones to lose. */
static void make_room(struct waste *waste)
{
    for (uint64_t uses = 4; waste->bytes > MOST_BYTES / 2; uses *= 4) {
        for (struct habits *habits = waste->processes; habits; habits = habits->hh.next)
            keep_files_used_more(waste, habits, uses);
    }
    waste->forgetful = true;
}

static struct habits *find_process(const struct waste *waste, int32_t pid)
{
    struct habits *habits = waste->recent;

    if (!habits || habits->pid != pid)
        HASH_FIND(hh, waste->processes, &pid, sizeof pid, habits);
    return habits;
}

static struct habits *habits_of(struct waste *waste, const struct observation *observation)
{
    struct habits *habits = find_process(waste, observation->task->process->pid);

    if (!habits) {
        habits = memory_zeroed(1, sizeof *habits);
        habits->pid = observation->task->process->pid;
        habits->actor = actor_of(observation->task, waste->grouping);
        habits->files.figures_size = sizeof(struct habit);
        habits->start_ns = observation->event->time_ns;
        HASH_ADD(hh, waste->processes, pid, sizeof habits->pid, habits);
    }
    return waste->recent = habits;
}

static void judge(const struct waste *waste, const struct habits *habits, uint64_t now,
                  struct finding_list *list)
{
    habits_judge(habits, habits->cpu_ticks * (SECOND / MAX(waste->ticks_per_second, 1)),
                 MAX(now, habits->start_ns) - habits->start_ns, list);
}

static void end_process(struct waste *waste, struct habits *habits,
                        const struct observation *observation)
{
    struct habits *parent = find_process(waste, observation->task->process->parent_pid);

    /* A shell sleeps by running sleep. */
    if (parent)
        parent->naps += habits->naps != 0;
    judge(waste, habits, observation->event->time_ns, &waste->of_ended);
    forget_process(waste, habits);
}

void waste_observe(struct waste *waste, const struct observation *observation)
{
    const struct event *event = observation->event;

    if (event->kind == EVENT_START)
        waste->ticks_per_second = EVENT_AS(event_start, event)->ticks_per_second;
    if (!observation->task)
        return;
    struct habits *habits = habits_of(waste, observation);

    if (event->kind == EVENT_CALL) {
        if (observation->selected && observation->row && !(event->flags & CALL_UNFINISHED))
            waste_calls_add(waste, habits, observation);
        if (waste->bytes > MOST_BYTES)
            make_room(waste);
    } else if (event->kind == EVENT_EXEC || event->kind == EVENT_NAME) {
        habits->actor = actor_of(observation->task, waste->grouping);
    } else if (event->kind == EVENT_CPU) {
        habits->cpu_ticks +=
            EVENT_AS(event_cpu, event)->user_ticks + EVENT_AS(event_cpu, event)->kernel_ticks;
    } else if (event->kind == EVENT_EXIT && observation->task->process->tasks == 1) {
        end_process(waste, habits, observation);
    }
}

struct finding_list *waste_judge(struct waste *waste, const struct model *model)
{
    finding_list_free(&waste->shown);
    finding_list_init(&waste->shown, waste->grouping);
    finding_list_merge(&waste->shown, &waste->of_ended);
    for (const struct habits *habits = waste->processes; habits; habits = habits->hh.next)
        judge(waste, habits, model->time_ns, &waste->shown);
    return &waste->shown;
}
