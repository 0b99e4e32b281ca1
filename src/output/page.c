#include "output/page.h"

#include "base/clock.h"
#include "base/json.h"
#include "event/start.h"
#include "output/flames.h"
#include "output/page_leads.h"
#include "output/page_outcome.h"
#include "output/page_sheet.h"
#include "output/page_text.h"
#include "output/timeline.h"

#include <stdlib.h>

#define DATA_MARK "@DATA@"

extern const char page_template[];

struct page {
    struct page_options options;
    struct timeline *timeline; /* empty in a comparison */
    struct outcome *outcome;
    struct flames flames;
    struct buffer sheets; /* the elements of a JSON array */
    struct buffer leads;  /* likewise */
};

struct page *page_create(struct page_options options)
{
    struct page *page = memory_zeroed(1, sizeof *page);

    page->options = options;
    page->timeline = timeline_create(options.listing);
    page->outcome = outcome_create();
    page->flames.compares = options.compares;
    return page;
}

void page_free(struct page *page)
{
    timeline_free(page->timeline);
    flames_free(&page->flames);
    outcome_free(page->outcome);
    buffer_free(&page->sheets);
    buffer_free(&page->leads);
    free(page);
}

void page_add_event(struct page *page, const struct event *event, const struct model *model,
                    const struct task *task, bool selected)
{
    if (!model_is_of_machine(model))
        outcome_add(page->outcome, event, model, task);
    if (selected && !page->options.compares)
        timeline_add(page->timeline, event, model, task);
    if (selected)
        flames_add(&page->flames, event, model, task);
}

void page_add_sheet(struct page *page, const struct sheet *sheet)
{
    page_sheet_add(sheet, page->options.rows, &page->sheets);
    page_leads_add(sheet, &page->leads);
}

static void add_data(const struct page *page, const struct model *model, bool filtered,
                     struct buffer *out)
{
    const struct event_start *start = model->start;
    const char *program = start_property(start, PROPERTY_EXECNAME) ?: "unknown";

    json_open_object(out, NULL);
    page_text_add(out, "program", program, strlen(program));
    json_text(out, "engine", engine_name(start->engine));
    json_boolean(out, "attached", start->head.flags & START_ATTACHED);
    json_boolean(out, "machine", model_is_of_machine(model));
    json_boolean(out, "compares", page->options.compares);
    json_boolean(out, "namesLocks", start->wants & WANT_LOCKS);
    json_boolean(out, "filtered", filtered && start->wants & WANT_CALLS);
    json_boolean(out, "partial", model_is_partial(model));
    json_unsigned(out, "epochMs", start->epoch_ns / MILLISECOND);
    json_unsigned(out, "elapsed", model->time_ns);
    json_unsigned(out, "threads", model->tasks_seen);
    json_open_array(out, "sheets");
    buffer_add(out, page->sheets.data, page->sheets.size);
    json_close_array(out);
    json_open_array(out, "leads");
    buffer_add(out, page->leads.data, page->leads.size);
    json_close_array(out);
    outcome_add_json(page->outcome, out);
    timeline_add_json(page->timeline, model, out);
    flames_add_json(&page->flames, model, out);
    json_close_object(out);
}

void page_write(const struct page *page, const struct model *model, bool filtered,
                struct buffer *out)
{
    const char *mark = strstr(page_template, DATA_MARK);
    SCOPED_BUFFER data = {0};

    add_data(page, model, filtered, &data);
    buffer_add(out, page_template, (size_t)(mark - page_template));
    /* Only a "<" can end a script element, or change how the rest of it is read. */
    for (size_t i = 0; i < data.size; i++) {
        if (data.data[i] == '<')
            buffer_add_text(out, "\\u003c");
        else
            buffer_add_char(out, data.data[i]);
    }
    buffer_add_text(out, mark + strlen(DATA_MARK));
}
