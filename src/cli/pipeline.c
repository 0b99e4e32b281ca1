#include "cli/pipeline.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/status.h"
#include "cli/call_list.h"
#include "cli/last_events.h"
#include "cli/output_files.h"
#include "cli/views.h"
#include "event/event.h"
#include "filter/trim.h"
#include "model/operation.h"
#include "output/recorder.h"
#include "report/common/report.h"

#include <signal.h>
#include <unistd.h>

struct pipeline {
    const struct options *options;
    struct model model;
    struct output_files files;
    struct listing *listing; /* each of these three may be null */
    struct reports *reports;
    struct recorder *recorder;
    struct last_events *last_events; /* in place of the recorder; or null */
    struct trim *trim;               /* in front of either */
    struct views *views;             /* or null */
    uint64_t calls_passed;
    uint64_t next_report;
    bool selects_all;
    bool sifts_calls;
    bool task_file_failed;
    bool view_failed;
};

struct pipeline *pipeline_open(struct options *options, struct error *error)
{
    struct pipeline *pipeline = memory_zeroed(1, sizeof *pipeline);

    pipeline->options = options;
    pipeline->next_report = NEVER;
    pipeline->selects_all = selection_is_all(options->calls);
    pipeline->sifts_calls = event_filter_holds_back_calls(&options->event_filter);
    bool good = output_files_open(&pipeline->files, options, error);

    options->reports.terminal =
        !pipeline->files.task_files && isatty(pipeline->files.output.writer.fd);
    options->reports.color = options->listing.color =
        !options->json && options_want_color(options, options->reports.terminal);
    if (good && options_have_reports(options)) {
        pipeline->reports = reports_create(&options->reports, error);
        good = pipeline->reports != NULL;
    }
    if (good && views_are_chosen(options)) {
        pipeline->views = views_open(options, &pipeline->files, error);
        good = pipeline->views != NULL;
    }
    if (!good) {
        pipeline_close(pipeline, false);
        return NULL;
    }
    /* A limit on the size of files is to give an error. A command would inherit this, so the live
     * source does it later. */
    if (!options->live.command)
        sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    options->listing.owns_file =
        pipeline->files.task_files || destination_is_ours_alone(&pipeline->files.output);
    if (options_have_listing(options))
        pipeline->listing = listing_create(&options->listing, &pipeline->files.output.writer);
    if (pipeline->reports && options->interval_ns)
        pipeline->next_report = options->interval_ns;
    return pipeline;
}

uint32_t pipeline_wants(const struct pipeline *pipeline)
{
    const struct options *options = pipeline->options;
    uint32_t wants = pipeline->reports ? reports_wants(pipeline->reports) : 0;

    if (pipeline->views)
        wants |= views_wants(pipeline->views);
    if (pipeline->listing)
        wants |= WANT_CALLS | WANT_ARGUMENTS;
    if ((pipeline->listing || options->record_path) && options->listing.file_details)
        wants |=
            WANT_PATHS |
            (options->listing.file_details & (DETAIL_SOCKET | DETAIL_PIDFD) ? WANT_ENDPOINTS : 0);
    if (pipeline->listing && !options->replay_path && !options->hides_sleeping)
        wants |= WANT_BLOCKED_CALLS;
    if (options->record_path)
        wants |= WANT_CALLS | WANT_ARGUMENTS | WANT_TRAFFIC | WANT_FILE_KINDS | WANT_PATHS |
                 WANT_PROCESSES | WANT_DIRECTORIES | WANT_CAUSES;
    if (pipeline->listing && wants & WANT_FUNCTIONS)
        wants |= WANT_RETURNS;
    if (options->reports.stacks && (pipeline->listing || options->record_path))
        wants |= WANT_STACKS;
    if (options->reports.stacks == STACKS_LINES && wants & (WANT_STACKS | WANT_STALLS))
        wants |= WANT_LINES;
    if (options->reports.grouping == GROUP_PROCESS && wants & (WANT_CALLS | WANT_ALL_CALLS) &&
        !selection_is_empty(options->traced))
        wants |= WANT_TITLES;
    return wants | event_filter_wants(&options->event_filter);
}

static void record(struct pipeline *pipeline, const struct event *event)
{
    event = trim_event(pipeline->trim, event);
    if (pipeline->recorder)
        recorder_add(pipeline->recorder, event);
    else
        last_events_add(pipeline->last_events, event);
}

static void begin_output(struct pipeline *pipeline)
{
    destination_begin(&pipeline->files.output);
    if (pipeline->files.recording.is_file) {
        destination_begin(&pipeline->files.recording);
        pipeline->trim =
            trim_create(pipeline->options->listing.string_limit, &pipeline->options->detail);
        if (pipeline->options->keep_last)
            pipeline->last_events =
                last_events_create(&pipeline->files.recording, pipeline->options->keep_last);
        else
            pipeline->recorder = recorder_create(&pipeline->files.recording.writer);
    }
}

static void print_interval(struct pipeline *pipeline, uint64_t now)
{
    enum { PRINTING_SHARE = 4 };
    uint64_t interval = pipeline->options->interval_ns;
    uint64_t began = clock_read(CLOCK_THREAD_CPUTIME_ID);

    pipeline->model.time_ns = now - now % interval;
    pipeline->next_report = pipeline->model.time_ns + interval;
    if (pipeline->listing)
        listing_end_line(pipeline->listing);
    reports_print(pipeline->reports, &pipeline->model, false, &pipeline->files.output.writer);
    writer_flush(&pipeline->files.output.writer);
    /* No tracee is served meanwhile, so a long report at every interval would starve them all. */
    uint64_t rest = PRINTING_SHARE * (clock_read(CLOCK_THREAD_CPUTIME_ID) - began);

    if (!pipeline->options->replay_path)
        pipeline->next_report += rest - rest % interval;
}

static bool selects_like(const struct selection *calls, unsigned traits)
{
    enum call_id like = traits & OPERATION_READS    ? CALL_read
                        : traits & OPERATION_WRITES ? CALL_write
                                                    : CALL_fsync;

    return traits & (OPERATION_READS | OPERATION_WRITES | OPERATION_SYNCS) &&
           selection_may_match_row(calls, call_by_id(like));
}

/* It is selected with the call that submits it or the one that it is like, and sifted by its file
 * and its result. */
static void examine_operation(const struct pipeline *pipeline, struct observation *observation)
{
    const struct event_call *operation = EVENT_AS(event_call, observation->event);
    enum call_id submitter = operation->subcall == INTERFACE_AIO       ? CALL_io_submit
                             : operation->subcall == INTERFACE_MAPPING ? CALL_mmap
                                                                       : CALL_io_uring_enter;
    struct evidence evidence = evidence_of_call(operation);
    const struct event_filter *event_filter = &pipeline->options->event_filter;
    /* Its one argument is a descriptor. */
    const struct call_row *row = call_by_id(CALL_fsync);

    observation->selected =
        (pipeline->selects_all ||
         selects_like(pipeline->options->calls, operation_traits(operation)) ||
         selection_may_match_row(pipeline->options->calls, call_by_id(submitter))) &&
        (!pipeline->sifts_calls ||
         (event_filter_passes_result(event_filter, operation, row) &&
          operation->duration_ns >= event_filter->least_duration_ns &&
          event_filter_passes_files(event_filter, operation, row, &evidence)));
}

static void examine_call(struct pipeline *pipeline, struct observation *observation)
{
    const struct event_call *call = EVENT_AS(event_call, observation->event);

    observation->row = call_of_event(call);
    if (pipeline->model.stacks.stacks.count)
        observation->stack = stacks_of_call(&pipeline->model.stacks, call);
    if (!pipeline->selects_all) {
        struct evidence evidence = evidence_of_call(call);

        observation->selected =
            selection_matches(pipeline->options->calls, call, observation->row, &evidence);
    }
    if (pipeline->sifts_calls && observation->selected) {
        struct event_filter filter = pipeline->options->event_filter;

        /* Its path passed before it was written over. */
        if (call->head.flags & CALL_POKED && pipeline->options->injections.count) {
            filter.paths = (struct path_set){0};
            filter.by_descriptor = false;
        }
        observation->selected = event_filter_passes_call(&filter, call, observation->row);
    }
    pipeline->calls_passed += observation->selected && call->head.kind == EVENT_CALL;
}

static void examine_function(const struct pipeline *pipeline, struct observation *observation)
{
    _Static_assert(offsetof(struct event_function, frame) == offsetof(struct event_probe, frame),
                   "both events have their frame in one place");
    const struct report_options *options = &pipeline->options->reports;
    const struct frame *frame = stacks_find_frame(&pipeline->model.stacks,
                                                  EVENT_AS(event_probe, observation->event)->frame);

    observation->function = frame;
    observation->stack =
        observation->event->kind == EVENT_FUNCTION ? pipeline->model.visit.stack : NULL;
    observation->selected =
        options->chosen[REPORT_FUNCS] &&
        (!options->functions ||
         (frame->flags & FRAME_KERNEL ? function_set_has_in_kernel : function_set_has)(
             options->functions, frame->object, frame->symbol));
}

static void list(struct pipeline *pipeline, const struct observation *observation, bool shown)
{
    const struct event *event = observation->event;
    bool writes = shown || (event->kind == EVENT_EXIT &&
                            listing_has_open_file(pipeline->listing, event->task));

    if (pipeline->files.task_files && observation->task && writes) {
        struct writer *file = task_files_writer(pipeline->files.task_files, observation->task->tid);

        if (!file || file->error) {
            pipeline->task_file_failed = !task_files_flush(pipeline->files.task_files);
            return;
        }
        listing_redirect(pipeline->listing, file);
    }
    if (shown)
        listing_show(pipeline->listing, event, &pipeline->model, observation->task);
    else
        listing_skip(pipeline->listing, event);
}

bool pipeline_has_enough(const struct pipeline *pipeline)
{
    if (pipeline->views && views_are_dismissed(pipeline->views))
        return true;
    return pipeline->options->call_limit && pipeline->calls_passed >= pipeline->options->call_limit;
}

static enum pipeline_state check_output(struct pipeline *pipeline)
{
    if (!pipeline->files.output.writer.error && !pipeline->files.recording.writer.error &&
        !pipeline->view_failed && !pipeline->task_file_failed)
        return PIPELINE_OPEN;
    destination_check(&pipeline->files.output);
    destination_check(&pipeline->files.recording);
    return PIPELINE_OUTPUT_FAILED;
}

enum pipeline_state pipeline_take(struct pipeline *pipeline, const struct event *event)
{
    struct observation observation = {.event = event, .model = &pipeline->model, .selected = true};
    bool is_call = event->kind == EVENT_CALL || event->kind == EVENT_BLOCKED;
    bool past_limit = pipeline_has_enough(pipeline);
    bool passes = !past_limit &&
                  (is_call || event_filter_passes_signal(&pipeline->options->event_filter, event));

    if (past_limit && (is_call || event->kind == EVENT_SIGNAL))
        return PIPELINE_OPEN;
    if (event->time_ns >= pipeline->next_report && pipeline->model.start &&
        event->kind != EVENT_END)
        print_interval(pipeline, event->time_ns);
    if (!model_apply(&pipeline->model, event, &observation.task))
        return PIPELINE_CONTRADICTED;
    if (event->kind == EVENT_START)
        begin_output(pipeline);
    else if (is_call)
        examine_call(pipeline, &observation);
    else if (event->kind == EVENT_OPERATION)
        examine_operation(pipeline, &observation);
    else if (event->kind == EVENT_SIGNAL)
        observation.selected = passes;
    else if (event->kind == EVENT_FUNCTION || event->kind == EVENT_PROBE)
        examine_function(pipeline, &observation);
    else if (event->kind == EVENT_SAMPLE)
        observation.stack =
            stacks_find(&pipeline->model.stacks, EVENT_AS(event_sample, event)->stack);
    if (pipeline->trim && event->kind != EVENT_BLOCKED)
        record(pipeline, event);
    if (pipeline->listing)
        list(pipeline, &observation, passes && observation.selected);
    if (pipeline->reports)
        reports_observe(pipeline->reports, &observation);
    if (pipeline->views)
        pipeline->view_failed = !views_observe(pipeline->views, &observation, &pipeline->model);
    return check_output(pipeline);
}

enum pipeline_state pipeline_flush(struct pipeline *pipeline)
{
    if (pipeline->recorder) {
        recorder_flush(pipeline->recorder);
        writer_flush(&pipeline->files.recording.writer);
    }
    if (pipeline->files.task_files)
        pipeline->task_file_failed = !task_files_flush(pipeline->files.task_files);
    if (pipeline->views)
        pipeline->view_failed = !views_flush(pipeline->views);
    writer_flush(&pipeline->files.output.writer);
    return check_output(pipeline);
}

void pipeline_end_echoed_line(struct pipeline *pipeline)
{
    if (pipeline->reports && pipeline->options->reports.terminal && !pipeline->options->json)
        buffer_add_char(&pipeline->files.output.writer.pending, '\n');
}

void pipeline_save(struct pipeline *pipeline)
{
    if (pipeline->last_events)
        last_events_save(pipeline->last_events);
}

/* JSON on standard error has the verdict already, and must stay JSON. */
static void complain(const struct options *options, const struct buffer *complaints)
{
    if (options->json && !options->output_path && !options->replay_path)
        return;
    for (size_t at = 0; at < complaints->size; at += strlen(complaints->data + at) + 1)
        notice("%s", complaints->data + at);
}

bool pipeline_close(struct pipeline *pipeline, bool complete)
{
    return pipeline_conclude(pipeline, complete) != STATUS_FAILED;
}

int pipeline_conclude(struct pipeline *pipeline, bool complete)
{
    struct judgement judgement = {0};

    if (pipeline->listing)
        listing_end_line(pipeline->listing);
    complete = complete && pipeline->model.start && pipeline_flush(pipeline) == PIPELINE_OPEN;
    if (complete && pipeline->reports) {
        reports_print(pipeline->reports, &pipeline->model, true, &pipeline->files.output.writer);
        reports_judge(pipeline->reports, &pipeline->model, &judgement);
    }
    if (complete && pipeline->options->folded_path) {
        destination_begin(&pipeline->files.folded);
        reports_write(pipeline->reports, REPORT_FOLDED, &pipeline->files.folded.writer.pending);
    }
    if (pipeline->listing)
        listing_free(pipeline->listing);
    if (pipeline->reports)
        reports_free(pipeline->reports);
    if (pipeline->recorder) {
        recorder_flush(pipeline->recorder);
        recorder_free(pipeline->recorder);
    }
    if (pipeline->last_events)
        last_events_close(pipeline->last_events);
    trim_free(pipeline->trim);
    writer_flush(&pipeline->files.output.writer);
    if (pipeline->views)
        views_close(pipeline->views, &pipeline->model, complete);
    bool written = output_files_close(&pipeline->files);

    if (complete && options_filter_calls(pipeline->options) && !pipeline->calls_passed &&
        !selection_is_empty(pipeline->options->calls) &&
        !selection_find_missing(pipeline->options->calls, pipeline->options->traced))
        call_list_note_no_match(pipeline->options->calls, pipeline->options->exact_calls);
    complain(pipeline->options, &judgement.complaints);
    complain(pipeline->options, &judgement.doubts);
    int status = judgement.complaints.size &&
                         !(judgement.doubts.size && pipeline->options->reports.fails_over)
                     ? STATUS_EXCEEDED
                 : judgement.doubts.size ? STATUS_FAILED
                                         : 0;

    buffer_free(&judgement.complaints);
    buffer_free(&judgement.doubts);
    model_free(&pipeline->model);
    free(pipeline);
    return !written ? STATUS_FAILED : status;
}
