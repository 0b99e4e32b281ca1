#include "report/common/actor.h"

#include "base/checksum.h"

struct actor actor_of(const struct task *task, enum grouping grouping)
{
    const struct process *process = task->process;
    struct actor actor = {0};

    if (grouping == GROUP_NONE)
        return actor;
    if (grouping == GROUP_THREAD)
        actor = (struct actor){.key = task->serial, .tid = task->tid, .pid = process->pid};
    else if (grouping == GROUP_PROCESS)
        actor = (struct actor){.key = process->serial, .pid = process->pid};
    else
        actor.key = checksum(process->name, strlen(process->name));
    actor.key &= (UINT64_C(1) << ACTOR_KEY_BITS) - 1;
    memcpy(actor.name, grouping == GROUP_THREAD ? task->name : process->name, sizeof actor.name);
    return actor;
}

void actor_set_cells(const struct actor *actor, struct cell *cells)
{
    if (actor->name[0])
        cell_set_text(&cells[0], actor->name);
    if (actor->pid)
        cell_set_number(&cells[1], (uint32_t)actor->pid);
    if (actor->tid)
        cell_set_number(&cells[2], (uint32_t)actor->tid);
}

void actor_set_columns(enum grouping grouping, struct column *columns)
{
    const char *name = grouping == GROUP_THREAD ? "thread" : "command";

    columns[0] = (struct column){name, grouping == GROUP_NONE ? NULL : name, CELL_TEXT, 0};
    columns[1] = (struct column){"pid", grouping == GROUP_PROCESS ? "pid" : NULL, CELL_COUNT, 0};
    columns[2] = (struct column){"tid", grouping == GROUP_THREAD ? "tid" : NULL, CELL_COUNT, 0};
}
