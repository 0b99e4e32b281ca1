#include "report/common/owners.h"

struct label {
    int32_t tid; /* the first, since a thread that execs takes its leader's */
    int32_t pid;
    char name[EVENT_NAME_SIZE]; /* the latest */
};

static const char *const plurals[] = {NULL, "threads", "processes", "commands"};

void owners_free(struct owners *owners)
{
    keyed_table_free(&owners->named);
}

uint32_t owners_find_named(struct owners *owners, const struct task *task)
{
    bool by_thread = owners->grouping == GROUP_THREAD;
    const char *name = by_thread ? task->name : task->process->name;
    uint64_t serial = by_thread ? task->serial : task->process->serial;
    size_t size = 0;

    if (owners->grouping == GROUP_COMMAND) {
        serial = 0;
        size = strlen(name);
    }
    owners->named.figures_size = sizeof(struct label);
    struct path_row *row = owners->named.count < OWNERS_MAX
                               ? keyed_table_get(&owners->named, serial, name, size)
                               : keyed_table_find(&owners->named, serial, name, size);

    if (!row) {
        owners->overflowed = true;
        return 0;
    }
    struct label *label = path_row_figures(row);

    if (!label->tid)
        label->tid = task->tid;
    label->pid = task->process->pid;
    memcpy(label->name, name, sizeof label->name);
    return row->order + 1;
}

const char *owners_title(const struct owners *owners, uint32_t owner, struct buffer *room)
{
    const struct label *label = owner ? path_row_figures(owners->named.rows[owner - 1]) : NULL;

    room->size = 0;
    if (owners->grouping == GROUP_NONE)
        return NULL;
    if (!label)
        buffer_add_format(room, "Other %s", plurals[owners->grouping]);
    else if (owners->grouping == GROUP_COMMAND)
        buffer_add_format(room, "Command %s", label->name);
    else if (owners->grouping == GROUP_PROCESS)
        buffer_add_format(room, "Process %d (%s)", label->pid, label->name);
    else
        buffer_add_format(room, "Thread %d (%s) of process %d", label->tid, label->name,
                          label->pid);
    return buffer_text(room);
}

void owners_name_row(const struct owners *owners, uint32_t owner, struct cell cells[3])
{
    if (!owner)
        return;
    const struct label *label = path_row_figures(owners->named.rows[owner - 1]);

    if (owners->grouping == GROUP_THREAD)
        cell_set_number(&cells[0], (uint32_t)label->tid);
    if (owners->grouping != GROUP_COMMAND)
        cell_set_number(&cells[1], (uint32_t)label->pid);
    cell_set_text(&cells[2], label->name);
}

void owners_add_note(const struct owners *owners, struct sheet *sheet)
{
    if (owners->overflowed)
        sheet_add_text(sheet, ITEM_NOTE, "%s after the first %d are merged.",
                       plurals[owners->grouping], OWNERS_MAX);
}
