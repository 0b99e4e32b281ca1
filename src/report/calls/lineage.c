#include "report/calls/lineage.h"

#include "base/clock.h"
#include "event/event.h"

void lineage_free(struct lineage *lineage)
{
    HASH_CLEAR(by_pid, lineage->alive);
    HASH_RELEASE(lineage->all, free);
    buffer_free(&lineage->words);
}

static uint64_t pid_key(const struct process *process, int32_t pid)
{
    return serial_run(process->serial) << SERIAL_RUN_SHIFT | (uint32_t)pid;
}

static void add_process(struct lineage *lineage, const struct process *process,
                        const struct event *event)
{
    if (lineage->count == LINEAGE_MAX_PROCESSES) {
        lineage->uncounted += process->tasks == 1;
        return;
    }
    struct relative *child = memory_zeroed(1, sizeof *child);
    uint64_t parent_key = pid_key(process, process->parent_pid);

    *child = (struct relative){
        .serial = process->serial,
        .pid_key = pid_key(process, process->pid),
        .pid = process->pid,
        .parent_pid = process->parent_pid,
        .start_ns = event->time_ns,
        .end_ns = NEVER,
        .index = lineage->count++,
    };
    memcpy(child->name, process->name, sizeof child->name);
    HASH_FIND(by_pid, lineage->alive, &parent_key, sizeof parent_key, child->parent);
    if (child->parent && !(event->flags & TASK_PREEXISTING)) {
        child->words_at = child->parent->words_at;
        child->words_size = child->parent->words_size;
        child->words_cut = child->parent->words_cut;
        child->forked_only = true;
    }
    HASH_ADD(hh, lineage->all, serial, sizeof child->serial, child);
    HASH_ADD(by_pid, lineage->alive, pid_key, sizeof child->pid_key, child);
}

static void set_command(struct lineage *lineage, struct relative *relative,
                        const struct event_command *command)
{
    if (lineage->words.size + command->size > LINEAGE_MAX_WORDS) {
        lineage->words_lost = true;
        return;
    }
    relative->words_at = lineage->words.size;
    relative->words_size = command->size;
    relative->words_cut = command->head.flags & COMMAND_CUT;
    buffer_add(&lineage->words, command->words, command->size);
}

static void end_process(struct lineage *lineage, struct relative *relative,
                        const struct event_exit *exit)
{
    relative->ended = !(exit->head.flags & EXIT_RELEASED);
    relative->status = exit->status;
    relative->end_ns = exit->head.time_ns;
    HASH_DELETE(by_pid, lineage->alive, relative);
}

void lineage_observe(struct lineage *lineage, const struct observation *observation)
{
    const struct event *event = observation->event;
    struct relative *relative;

    if (!observation->task || event->kind == EVENT_CALL)
        return;
    const struct process *process = observation->task->process;

    HASH_FIND(hh, lineage->all, &process->serial, sizeof process->serial, relative);
    if (!relative && event->kind == EVENT_TASK)
        add_process(lineage, process, event);
    if (!relative || relative->end_ns != NEVER)
        return;
    if (event->kind == EVENT_EXEC) {
        memcpy(relative->name, process->name, sizeof relative->name);
        relative->words_size = 0;
        relative->words_cut = relative->forked_only = false;
    } else if (event->kind == EVENT_COMMAND) {
        set_command(lineage, relative, EVENT_AS(event_command, event));
    } else if (event->kind == EVENT_CPU_TIME) {
        relative->cpu_ns += EVENT_AS(event_cpu_time, event)->used_ns;
    } else if (event->kind == EVENT_EXIT && process->tasks == 1) {
        end_process(lineage, relative, EVENT_AS(event_exit, event));
    }
}
