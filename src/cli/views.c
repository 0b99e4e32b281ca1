#include "cli/views.h"

#include "base/array.h"
#include "cli/destination.h"
#include "cli/file_name.h"
#include "output/page.h"
#include "output/perfetto.h"

#include <stdlib.h>

enum { VIEW_ROWS = 300 };

struct views {
    const struct options *options;
    struct destination page_file;
    struct destination perfetto_file;
    struct reports *reports; /* each of these three may be null */
    struct page *page;
    struct perfetto *perfetto;
};

bool views_are_chosen(const struct options *options)
{
    return options->views.page_path || options->views.perfetto_path;
}

void views_choose_reports(struct options *options)
{
    static const enum report_kind of_page[] = {REPORT_SUMMARY, REPORT_IO,    REPORT_LATENCY,
                                               REPORT_WAKEUPS, REPORT_PROCS, REPORT_FAILURES,
                                               REPORT_FINDINGS};
    struct report_options *own = &options->views.reports;

    if (!options->views.page_path)
        return;
    *own = options->reports;
    own->rows = own->rows ?: VIEW_ROWS;
    own->at_intervals = own->json = own->color = own->terminal = false;
    for (size_t i = 0; i < ARRAY_LENGTH(of_page); i++)
        own->chosen[of_page[i]] = true;
    own->chosen[REPORT_BUDGET] = false;
    own->chosen[REPORT_RUNS] = own->recording_count > 1;
    own->chosen[REPORT_SCORE] = options->score_chosen || !options_filter_calls(options);
}

/* Both files show what the program read and wrote, as a recording does. */
static bool open_file(struct destination *file, const char *option, const char *path,
                      const struct views *views, struct error *error)
{
    const struct options *options = views->options;
    const char *const outputs[] = {options->output_path, options->record_path,
                                   options->folded_path};

    if (!path)
        return true;
    if (!destination_open(file, path, DESTINATION_PRIVATE, error))
        return false;
    bool clashes = destination_find_same(file, options->reports.recordings,
                                         options->reports.recording_count) ||
                   (file != &views->page_file && views->page_file.is_file &&
                    destination_is_same_file(file, views->page_file.name));

    for (size_t i = 0; i < ARRAY_LENGTH(outputs); i++) {
        SCOPED_BUFFER name = {0};

        clashes |= outputs[i] && file_name_expand(outputs[i], &name, error) &&
                   destination_is_same_file(file, buffer_text(&name));
    }
    return !clashes || error_set(error, "%s would overwrite '%s', which another option names",
                                 option, file->name);
}

struct views *views_open(struct options *options, struct error *error)
{
    const struct view_options *own = &options->views;
    struct views *views = memory_zeroed(1, sizeof *views);

    views->options = options;
    /* A recording may have narrowed the calls since the options were read. */
    views_choose_reports(options);
    if (!open_file(&views->page_file, "--html", own->page_path, views, error) ||
        !open_file(&views->perfetto_file, "--perfetto", own->perfetto_path, views, error) ||
        (own->page_path && !(views->reports = reports_create(&own->reports, error)))) {
        views_close(views, NULL, false);
        return NULL;
    }
    if (own->page_path)
        views->page = page_create(&options->listing);
    if (own->perfetto_path)
        views->perfetto = perfetto_create(&options->listing, &views->perfetto_file.writer);
    return views;
}

uint32_t views_wants(const struct views *views)
{
    return (views->reports ? reports_wants(views->reports) : 0) | (views->page ? PAGE_WANTS : 0) |
           (views->perfetto ? PERFETTO_WANTS : 0) |
           (views->page && views->options->reports.stacks ? WANT_STACKS : 0);
}

bool views_observe(struct views *views, const struct observation *observation,
                   const struct model *model)
{
    const struct event *event = observation->event;

    if (views->reports)
        reports_observe(views->reports, observation);
    if (views->page && observation->selected)
        page_add_event(views->page, event, model, observation->task);
    if (!views->perfetto || !observation->selected)
        return true;
    if (event->kind == EVENT_START)
        destination_begin(&views->perfetto_file);
    perfetto_add(views->perfetto, event, model, observation->task);
    return destination_check(&views->perfetto_file);
}

bool views_flush(struct views *views)
{
    writer_flush(&views->perfetto_file.writer);
    return destination_check(&views->perfetto_file);
}

static void add_to_page(void *page, const struct sheet *sheet)
{
    page_add_sheet(page, sheet);
}

bool views_close(struct views *views, const struct model *model, bool complete)
{
    if (views->page && complete) {
        reports_visit(views->reports, model, true, add_to_page, views->page);
        destination_begin(&views->page_file);
        page_write(views->page, model, options_filter_calls(views->options),
                   &views->page_file.writer.pending);
    }
    if (views->page)
        page_free(views->page);
    if (views->perfetto)
        perfetto_close(views->perfetto, model);
    reports_free(views->reports);
    bool written = destination_close(&views->page_file);

    written = destination_close(&views->perfetto_file) && written;
    free(views);
    return written;
}
