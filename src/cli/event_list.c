#include "cli/event_list.h"

#include "base/array.h"
#include "table/render.h"
#include "tracer/sampling_options.h"

struct event_list {
    struct sheet sheet;
    struct table *table;
};

static void add_event(void *context, const char *name, const char *kind, const char *remark)
{
    struct cell *cells = table_add_row(((struct event_list *)context)->table, 0, ROW_DATA);

    cell_set_text(&cells[0], name);
    cell_set_text(&cells[1], kind);
    cell_set_text(&cells[2], remark);
}

static void note_lack(void *context, const char *kind, const char *reason)
{
    sheet_add_text(&((struct event_list *)context)->sheet, ITEM_NOTE, "no %s events: %s.", kind,
                   reason);
}

void event_list_add(struct buffer *out, const char *glob, bool json)
{
    static const struct column columns[] = {{"event", "event", CELL_TEXT, 0},
                                            {"kind", "kind", CELL_TEXT, 0},
                                            {"limit", "limit", CELL_TEXT, 1}};
    struct event_list list = {.sheet = {.type = "events", .final = true}};

    list.table = sheet_add_table(&list.sheet, "rows", columns, ARRAY_LENGTH(columns));
    sampling_list_events(glob, &(struct event_lister){add_event, note_lack, &list});
    if (!list.table->row_count)
        sheet_add_text(&list.sheet, ITEM_LINE, "No event%s can be counted.",
                       glob ? " that matches" : "");
    if (json)
        render_json(&list.sheet, out);
    else
        render_text(&list.sheet, &(struct text_style){0}, out);
    sheet_free(&list.sheet);
}
