#include "report/common/owners.h"

void owners_free(struct owners *owners)
{
    keyed_table_free(&owners->named);
}

uint32_t owners_find_named(struct owners *owners, const struct task *task)
{
    struct actor actor = actor_of(task, owners->grouping);

    owners->named.figures_size = sizeof actor;
    struct keyed_row *row =
        (owners->named.count < OWNERS_MAX ? keyed_table_get(&owners->named, actor.key, "", 0)
                                          : keyed_table_find(&owners->named, actor.key, "", 0));

    if (!row) {
        owners->overflowed = true;
        return 0;
    }
    struct actor *known = keyed_row_figures(row);

    /* A thread that execs takes its leader's id, and is still shown under its first. */
    actor.tid = known->tid ?: actor.tid;
    *known = actor;
    return row->order + 1;
}

const char *owners_title(const struct owners *owners, uint32_t owner, struct buffer *room)
{
    return actor_title(owner ? keyed_row_figures(owners->named.rows[owner - 1]) : NULL,
                       owners->grouping, room);
}

void owners_name_row(const struct owners *owners, uint32_t owner, struct cell cells[3])
{
    if (owner)
        actor_set_owner_cells(keyed_row_figures(owners->named.rows[owner - 1]), cells);
}

void owners_add_note(const struct owners *owners, struct sheet *sheet)
{
    if (owners->overflowed)
        sheet_add_text(sheet, ITEM_NOTE, "%s after the first %d are merged.",
                       actor_plural(owners->grouping), OWNERS_MAX);
}
