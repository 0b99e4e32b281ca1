#include "report/reports.h"

#include "base/memory.h"
#include "event/event.h"
#include "filter/selection.h"
#include "table/render.h"

#include <stdlib.h>

#define REPORT(kind, descriptor) extern const struct report descriptor;
#include "report/common/list.def"
#undef REPORT

static const struct report *const registry[REPORT_COUNT] = {
#define REPORT(kind, descriptor) &(descriptor),
#include "report/common/list.def"
#undef REPORT
};

/* Of the calls that a report is given. */
struct paths_taken {
    uint64_t calls;
    uint64_t fast_calls;
};

struct chosen_report {
    const struct report *report;
    void *state;
    void *lately;            /* of this interval, if it is shown by interval; or null */
    struct selection *calls; /* null for all */
    struct paths_taken paths;
    struct paths_taken paths_before; /* the interval */
};

struct reports {
    struct report_options options;
    struct chosen_report chosen[REPORT_COUNT];
    struct model before; /* only its figures, as this interval began */
    size_t count;
    bool printed;
};

static const struct report *descriptor_for(const struct report_options *options,
                                           enum report_kind kind)
{
    return options->of_machine && registry[kind]->on_machine ? registry[kind]->on_machine
                                                             : registry[kind];
}

void reports_add_calls(const struct report_options *options, enum report_kind kind,
                       struct selection *calls)
{
    const struct report *report = descriptor_for(options, kind);
    const char *set = report->choose_calls ? report->choose_calls(options) : report->calls;
    bool all = !set || (report->calls_are_default && options->calls_chosen);
    struct selection *own = selection_create();
    struct error ignored;

    selection_apply(own, all ? "all" : set, NAMING_FUNCTIONS, &ignored);
    selection_unite(calls, own);
    if (report->add_calls)
        report->add_calls(options, calls);
    selection_free(own);
}

uint32_t reports_wants_of(const struct report_options *options, enum report_kind kind)
{
    return descriptor_for(options, kind)->wants(options);
}

const struct report *reports_descriptor(enum report_kind kind)
{
    return registry[kind];
}

static struct selection *own_calls(const struct report_options *options, enum report_kind kind)
{
    struct selection *calls = selection_create();

    reports_add_calls(options, kind, calls);
    if (!selection_is_all(calls))
        return calls;
    selection_free(calls);
    return NULL;
}

struct reports *reports_create(const struct report_options *options, struct error *error)
{
    struct reports *reports = memory_zeroed(1, sizeof *reports);

    reports->options = *options;
    for (enum report_kind kind = 0; kind < REPORT_COUNT; kind++) {
        if (!options->chosen[kind])
            continue;
        const struct report *report = descriptor_for(options, kind);
        bool is_by_interval =
            options->at_intervals && report->is_by_interval && report->is_by_interval(options);
        void *state = report->create(&reports->options, error);

        if (!state) {
            reports_free(reports);
            return NULL;
        }
        reports->chosen[reports->count++] = (struct chosen_report){
            report, state, is_by_interval ? report->create(&reports->options, error) : NULL,
            .calls = own_calls(options, kind)};
    }
    return reports;
}

void reports_free(struct reports *reports)
{
    for (size_t i = 0; reports && i < reports->count; i++) {
        reports->chosen[i].report->destroy(reports->chosen[i].state);
        if (reports->chosen[i].lately)
            reports->chosen[i].report->destroy(reports->chosen[i].lately);
        selection_free(reports->chosen[i].calls);
    }
    free(reports);
}

uint32_t reports_wants(const struct reports *reports)
{
    uint32_t wants = 0;

    for (size_t i = 0; i < reports->count; i++)
        wants |= reports->chosen[i].report->wants(&reports->options);
    return wants;
}

static bool is_among(const struct selection *calls, const struct observation *observation)
{
    const struct event_call *call = EVENT_AS(event_call, observation->event);
    struct evidence evidence = evidence_of_call(call);

    return selection_matches(calls, call, observation->row, &evidence);
}

void reports_observe(struct reports *reports, const struct observation *observation)
{
    for (size_t i = 0; i < reports->count; i++) {
        const struct selection *calls = reports->chosen[i].calls;
        const struct observation *seen = observation;
        struct observation unselected;

        if (calls && seen->selected && seen->event->kind == EVENT_CALL && !is_among(calls, seen)) {
            unselected = *observation;
            unselected.selected = false;
            seen = &unselected;
        }
        if (seen->selected && seen->event->kind == EVENT_CALL) {
            reports->chosen[i].paths.calls++;
            reports->chosen[i].paths.fast_calls += (seen->event->flags & CALL_FAST) != 0;
        }
        reports->chosen[i].report->observe(reports->chosen[i].state, seen);
        if (reports->chosen[i].lately)
            reports->chosen[i].report->observe(reports->chosen[i].lately, seen);
    }
}

static struct sheet empty_sheet(const struct report *report, bool final)
{
    return (struct sheet){
        .type = report->type, .name = report->name, .tab = report->tab, .final = final};
}

void reports_turn_to_page(struct reports *reports, bool unfolds)
{
    reports->options.on_page = true;
    reports->options.rows = unfolds ? ROWS_ALL : 0;
}

void reports_visit(struct reports *reports, const struct model *model, bool final,
                   void (*visit)(void *context, const struct sheet *sheet), void *context)
{
    for (size_t i = 0; i < reports->count; i++) {
        struct sheet sheet = empty_sheet(reports->chosen[i].report, final);
        struct model seen = *model;

        if (!reports->chosen[i].report->fill)
            continue;
        seen.gaps &= ~reports->chosen[i].report->unaffected_by;
        reports->chosen[i].report->fill(reports->chosen[i].state, &seen, &sheet);
        visit(context, &sheet);
        sheet_free(&sheet);
    }
}

static void fill_interval(const struct reports *reports, struct chosen_report *chosen,
                          struct model model, struct sheet *sheet)
{
    sheet->is_interval = true;
    sheet->start_ns = reports->before.time_ns;
    model.time_ns -= reports->before.time_ns;
    model.user_ticks -= reports->before.user_ticks;
    model.kernel_ticks -= reports->before.kernel_ticks;
    model.lost_records -= reports->before.lost_records;
    if (!model.lost_records)
        model.gaps &= ~(1U << GAP_LOST_RECORDS);
    chosen->report->fill(chosen->lately, &model, sheet);
}

/* Once its sheet is gone, since that may point into the state. */
static void begin_interval(const struct reports *reports, struct chosen_report *chosen)
{
    chosen->paths_before = chosen->paths;
    chosen->report->destroy(chosen->lately);
    chosen->lately = chosen->report->create(&reports->options, &(struct error){""});
}

static bool has_fact(const struct sheet *sheet, const char *key)
{
    for (size_t i = 0; i < sheet->item_count; i++)
        if (sheet->items[i].kind == ITEM_FACT && sheet->items[i].column.key &&
            strcmp(sheet->items[i].column.key, key) == 0)
            return true;
    return false;
}

/* A report that times calls gives its own figures, of just those. */
static void add_paths_taken(const struct chosen_report *chosen, const struct model *model,
                            struct sheet *sheet)
{
    struct paths_taken before = sheet->is_interval ? chosen->paths_before : (struct paths_taken){0};

    if (has_fact(sheet, "engine") && !has_fact(sheet, "fast_calls"))
        report_count_paths_taken(sheet, model, chosen->paths.calls - before.calls,
                                 chosen->paths.fast_calls - before.fast_calls);
}

void reports_print(struct reports *reports, const struct model *model, bool final,
                   struct writer *out)
{
    const struct report_options *options = &reports->options;
    struct text_style style = {.color = options->color, .terminal = options->terminal};
    /* Score blocks follow each other with only their rules between. */
    bool spaced =
        reports->count > 1U + options->chosen[REPORT_BUDGET] || !options->chosen[REPORT_SCORE];
    struct model seen = *model;
    uint32_t untold = model->gaps;

    spaced &= final || reports->count > 1 || !reports->chosen[0].report->is_a_line;

    reports->options.as_text = !options->json;
    for (size_t i = 0; model->start && i < reports->count; i++) {
        struct sheet sheet = empty_sheet(reports->chosen[i].report, final);

        seen.gaps = untold & ~reports->chosen[i].report->unaffected_by;
        if (!reports->chosen[i].report->fill ||
            (reports->chosen[i].report->is_silent && !options->json && !(final && seen.gaps)))
            continue;
        bool is_interval = reports->chosen[i].lately && !final;

        if (is_interval)
            fill_interval(reports, &reports->chosen[i], seen, &sheet);
        else
            reports->chosen[i].report->fill(reports->chosen[i].state, &seen, &sheet);
        if (options->json) {
            add_paths_taken(&reports->chosen[i], model, &sheet);
            render_json(&sheet, &out->pending);
        } else {
            if (reports->printed && spaced)
                buffer_add_char(&out->pending, '\n');
            render_text(&sheet, &style, &out->pending);
            /* Each JSON object stands alone, but a reader needs telling only once. */
            untold &= ~seen.gaps;
        }
        reports->printed = true;
        sheet_free(&sheet);
        if (is_interval)
            begin_interval(reports, &reports->chosen[i]);
    }
    reports->before = *model;
    writer_flush(out);
}

void reports_judge(struct reports *reports, const struct model *model, struct judgement *judgement)
{
    for (size_t i = 0; i < reports->count; i++)
        if (reports->chosen[i].report->judge)
            reports->chosen[i].report->judge(reports->chosen[i].state, model, judgement);
}

void reports_write(struct reports *reports, enum report_kind kind, struct buffer *out)
{
    for (size_t i = 0; i < reports->count; i++)
        if (reports->chosen[i].report == registry[kind])
            registry[kind]->write(reports->chosen[i].state, out);
}

unsigned reports_take(const struct report_options *options)
{
    unsigned taken = 0;

    for (enum report_kind kind = 0; kind < REPORT_COUNT; kind++) {
        const struct report *report = descriptor_for(options, kind);

        if (options->chosen[kind])
            taken |= (report->takes | (report->fill ? TAKES_INTERVAL : 0)) &
                     ~(report->ignores ? report->ignores(options) : 0);
    }
    return taken;
}
