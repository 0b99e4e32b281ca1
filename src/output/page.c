#include "output/page.h"

#include "base/clock.h"
#include "base/json.h"
#include "event/start.h"
#include "output/flames.h"
#include "output/page_sheet.h"
#include "output/page_text.h"
#include "output/timeline.h"

#include <stdlib.h>

#define DATA_MARK "@DATA@"

extern const char page_template[];

struct page {
    struct timeline *timeline;
    struct flames flames;
    struct buffer sheets; /* the elements of a JSON array */
};

struct page *page_create(const struct listing_options *options)
{
    struct page *page = memory_zeroed(1, sizeof *page);

    page->timeline = timeline_create(options);
    return page;
}

void page_free(struct page *page)
{
    timeline_free(page->timeline);
    flames_free(&page->flames);
    buffer_free(&page->sheets);
    free(page);
}

void page_add_event(struct page *page, const struct event *event, const struct model *model,
                    const struct task *task)
{
    timeline_add(page->timeline, event, model, task);
    flames_add(&page->flames, event, model, task);
}

void page_add_sheet(struct page *page, const struct sheet *sheet)
{
    page_sheet_add(sheet, &page->sheets);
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
    json_boolean(out, "filtered", filtered);
    json_boolean(out, "partial", model_is_partial(model));
    json_unsigned(out, "epochMs", start->epoch_ns / MILLISECOND);
    json_unsigned(out, "elapsed", model->time_ns);
    json_unsigned(out, "threads", model->tasks_seen);
    json_open_array(out, "sheets");
    buffer_add(out, page->sheets.data, page->sheets.size);
    json_close_array(out);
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
