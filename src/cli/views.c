#include "cli/views.h"

#include "base/clock.h"
#include "output/page.h"
#include "output/perfetto.h"
#include "ui/publisher.h"
#include "ui/viewer.h"

#include <stdlib.h>

enum { TOP_ROWS = 1000 };

struct views {
    const struct options *options;
    struct output_files *files;
    struct reports *reports; /* each of these three may be null */
    struct page *page;
    struct perfetto *perfetto;
    struct publisher publisher; /* in use if it has a feed */
};

bool views_are_chosen(const struct options *options)
{
    return options->views.page_path || options->views.perfetto_path || options->views.top;
}

void views_choose_reports(struct options *options)
{
    struct report_options *own = &options->views.reports;
    bool has_page = options->views.page_path;

    *own = options->reports;
    own->rows = own->rows ?: TOP_ROWS;
    own->at_intervals = own->json = own->color = own->terminal = false;
    if (own->chosen[REPORT_COMPARE])
        return;
    for (enum report_kind kind = 0; kind < REPORT_COUNT; kind++) {
        const struct report *report = reports_descriptor(kind);

        own->chosen[kind] |=
            (has_page && report->is_on_page) || (options->views.top && report->tab);
    }
    own->chosen[REPORT_LOCKS] |= has_page;
    own->chosen[REPORT_SCORE] =
        options->score_chosen || (has_page && !options_filter_calls(options));
    own->chosen[REPORT_RUNS] = own->recording_count > 1;
    if (own->of_machine) {
        memcpy(own->chosen, options->reports.chosen, sizeof own->chosen);
        own->chosen[REPORT_SUMMARY] |= !options_have_reports(options);
    }
    own->chosen[REPORT_FOLDED] = own->chosen[REPORT_BUDGET] = false;
}

bool views_start_top(struct options *options, struct error *error)
{
    struct viewer_options viewer = {
        .target = options->live.command  ? TARGET_COMMAND
                  : options->replay_path ? TARGET_RECORDING
                                         : TARGET_PROCESSES,
        .color = options_want_color(options, true),
        .lingers = !options->duration_ns,
        .end_as = live_end_as,
    };

    options->views.feed = viewer_start(&viewer, error);
    return options->views.feed;
}

struct views *views_open(struct options *options, struct output_files *files, struct error *error)
{
    const struct view_options *own = &options->views;
    struct views *views = memory_zeroed(1, sizeof *views);

    views->options = options;
    views->files = files;
    /* A recording may have narrowed the calls since the options were read. */
    views_choose_reports(options);
    if ((own->page_path || own->top) && !(views->reports = reports_create(&own->reports, error))) {
        free(views);
        return NULL;
    }
    if (own->page_path)
        views->page = page_create((struct page_options){&options->listing, options->reports.rows,
                                                        options->reports.chosen[REPORT_COMPARE]});
    if (own->perfetto_path)
        views->perfetto = perfetto_create(&options->listing, &views->files->perfetto.writer);
    views->publisher = (struct publisher){.feed = own->feed,
                                          .reports = views->reports,
                                          .row_limit = own->reports.rows,
                                          .interval_ns = options->interval_ns ?: SECOND,
                                          .replays = options->replay_path};
    return views;
}

/* Stacks and the names of locks cost a stop for each call, so they come only with the reports that
 * the user chose, which ask for themselves. */
uint32_t views_wants(const struct views *views)
{
    const uint32_t dear = WANT_STACKS | WANT_LOCKS;
    uint32_t wants = views->reports ? reports_wants(views->reports) & ~dear : 0;

    if (views->page)
        wants |= PAGE_WANTS;
    if (views->page && (views->options->reports.stacks || wants & WANT_SAMPLES))
        wants |= WANT_STACKS;
    if (views->perfetto && views->options->reports.chosen[REPORT_FUNCS])
        wants |= WANT_RETURNS;
    return wants | (views->perfetto ? PERFETTO_WANTS : 0);
}

bool views_are_dismissed(const struct views *views)
{
    return views->publisher.feed && feed_is_abandoned(views->publisher.feed);
}

bool views_observe(struct views *views, const struct observation *observation,
                   const struct model *model)
{
    const struct event *event = observation->event;

    if (views->publisher.feed)
        publisher_observe(&views->publisher, observation, model);
    if (views->reports)
        reports_observe(views->reports, observation);
    if (views->page)
        page_add_event(views->page, event, model, observation->task, observation->selected);
    if (!views->perfetto || !observation->selected)
        return true;
    if (event->kind == EVENT_START)
        destination_begin(&views->files->perfetto);
    perfetto_add(views->perfetto, event, model, observation->task);
    return destination_check(&views->files->perfetto);
}

bool views_flush(struct views *views)
{
    writer_flush(&views->files->perfetto.writer);
    return destination_check(&views->files->perfetto);
}

static bool has_rows(const struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->item_count; i++)
        if (sheet->items[i].table && sheet->items[i].table->row_count)
            return true;
    return false;
}

/* Most programs never wait for a lock, and then that section is only for those who ask. */
static void add_to_page(void *context, const struct sheet *sheet)
{
    const struct views *views = context;

    if (strcmp(sheet->type, reports_descriptor(REPORT_LOCKS)->type) != 0 || has_rows(sheet) ||
        views->options->reports.chosen[REPORT_LOCKS])
        page_add_sheet(views->page, sheet);
}

void views_close(struct views *views, const struct model *model, bool complete)
{
    if (views->publisher.feed)
        publisher_finish(&views->publisher, complete ? model : NULL);
    if (views->page && complete) {
        reports_turn_to_page(views->reports, views->options->reports.rows);
        reports_visit(views->reports, model, true, add_to_page, views);
        destination_begin(&views->files->page);
        page_write(views->page, model, options_filter_calls(views->options),
                   &views->files->page.writer.pending);
    }
    if (views->page)
        page_free(views->page);
    if (views->perfetto)
        perfetto_close(views->perfetto, model);
    reports_free(views->reports);
    free(views);
}
