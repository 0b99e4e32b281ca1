#include "model/model.h"

#include "base/array.h"
#include "event/event.h"

static struct task *find_task(const struct model *model, uint64_t serial)
{
    struct task *task = model->recent;

    if (!task || task->serial != serial)
        HASH_FIND(hh, model->tasks, &serial, sizeof serial, task);
    return task;
}

static void rename_task(struct task *task, const char name[EVENT_NAME_SIZE])
{
    memcpy(task->name, name, EVENT_NAME_SIZE - 1);
    if (task->tid == task->process->pid || !task->process->name[0])
        memcpy(task->process->name, name, EVENT_NAME_SIZE - 1);
}

static struct task *add_task(struct model *model, const struct event_task *event)
{
    struct task *task = memory_zeroed(1, sizeof *task);
    size_t depth = (event->head.size - sizeof *event) / sizeof(struct inner_id);
    struct process *process;

    HASH_FIND(hh, model->processes, &event->process, sizeof event->process, process);
    if (!process) {
        process = memory_zeroed(1, sizeof *process);
        process->serial = event->process;
        process->pid = event->pid;
        process->parent_pid = event->parent_pid;
        HASH_ADD(hh, model->processes, serial, sizeof process->serial, process);
    }
    if (depth && event->tid == event->pid)
        process->inner_pid = ((const struct inner_id *)(event + 1))[depth - 1].tid;
    process->tasks++;
    task->serial = event->head.task;
    task->tid = event->tid;
    task->process = process;
    rename_task(task, event->name);
    HASH_ADD(hh, model->tasks, serial, sizeof task->serial, task);
    model->tasks_seen++;
    return task;
}

static void remove_task(struct model *model, struct task *task)
{
    if (--task->process->tasks == 0) {
        HASH_DEL(model->processes, task->process);
        free(task->process);
    }
    HASH_DEL(model->tasks, task);
    function_stack_free(&task->functions);
    free(task);
    model->recent = NULL;
    model->recent_has_ended = false;
}

static void add_ticks(struct model *model, const struct event_cpu *event)
{
    model->user_ticks += event->user_ticks;
    model->kernel_ticks += event->kernel_ticks;
}

static void add_unseen_bytes(struct model *model, const struct event_call *operation)
{
    if (operation->subcall == INTERFACE_MAPPING)
        model->mapped_bytes += (uint64_t)operation->result;
    else if (operation->subcall == INTERFACE_DISK)
        model->disk_bytes[operation->number != 0] += (uint64_t)operation->result;
}

static void apply_to_task(struct model *model, const struct event *event, struct task *task)
{
    switch (event->kind) {
    case EVENT_NAME:
        rename_task(task, EVENT_AS(event_name, event)->name);
        break;
    case EVENT_TITLE:
        memcpy(task->process->title, EVENT_AS(event_title, event)->text, EVENT_TITLE_SIZE - 1);
        break;
    case EVENT_EXEC:
        task->process->title[0] = '\0';
        task->tid = task->process->pid;
        rename_task(task, EVENT_AS(event_exec, event)->name);
        break;
    case EVENT_SIGNAL:
        fatal_signal_note(task->process, EVENT_AS(event_signal, event), model->start);
        break;
    case EVENT_CPU:
        add_ticks(model, EVENT_AS(event_cpu, event));
        break;
    case EVENT_OVERHEAD:
        model->overhead.user_ticks += EVENT_AS(event_cpu, event)->user_ticks;
        model->overhead.kernel_ticks += EVENT_AS(event_cpu, event)->kernel_ticks;
        break;
    case EVENT_OPERATION:
        add_unseen_bytes(model, EVENT_AS(event_call, event));
        break;
    case EVENT_EXIT:
        model->recent_has_ended = true;
        break;
    default:
        break;
    }
}

bool model_apply(struct model *model, const struct event *event, const struct task **task)
{
    *task = NULL;
    if (model->recent_has_ended)
        remove_task(model, model->recent);
    if ((event->kind == EVENT_START) == (model->start != NULL))
        return false;
    model->time_ns = MAX(model->time_ns, event->time_ns);
    switch (event->kind) {
    case EVENT_START:
        model->start = memcpy(memory_zeroed(1, event->size), event, event->size);
        return true;
    case EVENT_GAP:
        if (EVENT_AS(event_gap, event)->gap < GAP_COUNT)
            model->gaps |= 1U << EVENT_AS(event_gap, event)->gap;
        return true;
    case EVENT_LOSS:
        if (EVENT_AS(event_loss, event)->loss == LOSS_RECORDS)
            model->lost_records += EVENT_AS(event_loss, event)->count;
        return true;
    case EVENT_FRAME:
        return stacks_add_frame(&model->stacks, EVENT_AS(event_frame, event));
    case EVENT_STACK:
        return stacks_add_stack(&model->stacks, EVENT_AS(event_stack, event));
    case EVENT_PROBE:
        return stacks_find_frame(&model->stacks, EVENT_AS(event_probe, event)->frame);
    case EVENT_FUNCTION:
        *task = model->recent = find_task(model, event->task);
        if (!*task || !stacks_find_frame(&model->stacks, EVENT_AS(event_function, event)->frame))
            return false;
        model->visit = function_stack_apply(&model->recent->functions, &model->stacks,
                                            EVENT_AS(event_function, event));
        return true;
    case EVENT_TASK:
        if (find_task(model, event->task))
            return false;
        *task = model->recent = add_task(model, EVENT_AS(event_task, event));
        return true;
    case EVENT_FAMILY_CPU:
        add_ticks(model, EVENT_AS(event_cpu, event));
        return true;
    case EVENT_READING:
        *task = model->recent = find_task(model, event->task);
        return model->recent || !event->task;
    case EVENT_SAMPLE:
        *task = model->recent = find_task(model, event->task);
        return model->recent && (!EVENT_AS(event_sample, event)->stack ||
                                 stacks_find(&model->stacks, EVENT_AS(event_sample, event)->stack));
    case EVENT_NAME:
    case EVENT_EXEC:
    case EVENT_EXIT:
    case EVENT_CALL:
    case EVENT_BLOCKED:
    case EVENT_SIGNAL:
    case EVENT_STOP:
    case EVENT_COMMAND:
    case EVENT_CPU_TIME:
    case EVENT_CPU:
    case EVENT_OVERHEAD:
    case EVENT_OPERATION:
    case EVENT_MEMORY:
    case EVENT_SCHEDULE:
    case EVENT_PENDING:
    case EVENT_HOLD:
    case EVENT_BLOCK:
    case EVENT_STALL:
    case EVENT_TITLE:
    case EVENT_REQUEST:
    case EVENT_WAIT:
        *task = model->recent = find_task(model, event->task);
        if (model->recent)
            apply_to_task(model, event, model->recent);
        return model->recent != NULL;
    default:
        return true;
    }
}

const char *model_name_of_task(const struct model *model, int32_t tid)
{
    for (const struct task *task = model->tasks; task; task = task->hh.next)
        if (task->tid == tid)
            return task->name;
    return NULL;
}

void model_free(struct model *model)
{
    while (model->tasks)
        remove_task(model, model->tasks);
    stacks_free(&model->stacks);
    free(model->start);
    *model = (struct model){0};
}
