#include "report/common/actor.h"

#include "base/checksum.h"

uint64_t actor_key(const struct task *task, enum grouping grouping)
{
    const struct process *process = task->process;
    uint64_t key = grouping == GROUP_THREAD    ? task->serial
                   : grouping == GROUP_PROCESS ? process->serial
                   : grouping == GROUP_COMMAND ? checksum(process->name, strlen(process->name))
                                               : 0;

    return key & ((UINT64_C(1) << ACTOR_KEY_BITS) - 1);
}

struct actor actor_of(const struct task *task, enum grouping grouping)
{
    struct actor actor = {.key = actor_key(task, grouping)};

    if (grouping == GROUP_NONE)
        return actor;
    actor.tid = grouping == GROUP_THREAD ? task->tid : 0;
    actor.pid = grouping == GROUP_COMMAND ? 0 : task->process->pid;
    memcpy(actor.name, grouping == GROUP_THREAD ? task->name : task->process->name,
           sizeof actor.name);
    if (grouping == GROUP_PROCESS)
        memcpy(actor.title, task->process->title, sizeof actor.title);
    return actor;
}

const char *actor_plural(enum grouping grouping)
{
    static const char *const plurals[] = {
        [GROUP_THREAD] = "threads", [GROUP_PROCESS] = "processes", [GROUP_COMMAND] = "commands"};

    return plurals[grouping];
}

const char *actor_title(const struct actor *actor, enum grouping grouping, struct buffer *room)
{
    room->size = 0;
    if (grouping == GROUP_NONE)
        return NULL;
    if (!actor)
        buffer_add_format(room, "Other %s", actor_plural(grouping));
    else if (grouping == GROUP_COMMAND)
        buffer_add_format(room, "Command %s", actor->name);
    else if (grouping == GROUP_PROCESS)
        buffer_add_format(room, "Process %d (%s)", actor->pid,
                          *actor->title ? actor->title : actor->name);
    else
        buffer_add_format(room, "Thread %d (%s) of process %d", actor->tid, actor->name,
                          actor->pid);
    return buffer_text(room);
}

void actor_set_owner_cells(const struct actor *actor, struct cell cells[3])
{
    if (actor->tid)
        cell_set_number(&cells[0], (uint32_t)actor->tid);
    if (actor->pid)
        cell_set_number(&cells[1], (uint32_t)actor->pid);
    cell_set_text(&cells[2], actor->name);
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
    columns[1] =
        (struct column){"pid", grouping == GROUP_PROCESS ? "pid" : NULL, CELL_COUNT, COLUMN_IS_ID};
    columns[2] =
        (struct column){"tid", grouping == GROUP_THREAD ? "tid" : NULL, CELL_COUNT, COLUMN_IS_ID};
}
