#include "report/common/report.h"

#include "base/array.h"
#include "base/units.h"
#include "event/start.h"
#include "model/operation.h"

#include <inttypes.h>

bool report_is_of_machine(const struct report_options *options)
{
    return options->of_machine;
}

const char *report_execname(const struct model *model)
{
    const char *name = start_property(model->start, PROPERTY_EXECNAME);

    return name ? name : "unknown";
}

void report_add_title(struct sheet *sheet, const struct model *model, const char *subject,
                      bool shows_times)
{
    const char *engine = engine_name(model->start->engine);
    SCOPED_BUFFER when = {0};

    if (sheet->is_interval) {
        buffer_add_text(&when, sheet->start_ns ? " from " : " up");
        if (sheet->start_ns)
            units_add_duration(&when, sheet->start_ns);
        buffer_add_text(&when, " to ");
        units_add_duration(&when, sheet->start_ns + model->time_ns);
    } else if (!sheet->final) {
        buffer_add_text(&when, " so far");
    }
    sheet_add_text(sheet, ITEM_TITLE, "%s of %s%s (%s%s engine)", subject, report_execname(model),
                   buffer_text(&when), shows_times ? "wall time, " : "", engine);
    sheet_add_name(sheet, "engine", NULL, engine);
}

void report_add_elapsed(struct sheet *sheet, const struct model *model)
{
    if (sheet->is_interval)
        sheet_add_number(sheet, "start_ns", NULL, CELL_DURATION, sheet->start_ns);
    sheet_add_number(sheet, "elapsed_ns", "elapsed", CELL_DURATION, model->time_ns);
}

void report_find_file(struct evidence *evidence, int fd, struct file_facts *facts)
{
    if (evidence_file(evidence, PHASE_ENTRY, fd, facts) && facts->path_size)
        return;
    facts->path = "unknown";
    facts->path_size = strlen(facts->path);
}

void report_set_bar(struct cell *cell, double share, size_t width)
{
    SCOPED_BUFFER bar = {0};

    buffer_add_repeated(&bar, '#', (size_t)(MIN(share, 1) * (double)width + 0.5));
    cell_set_bytes(cell, bar.data, bar.size);
}

void report_count_paths_taken(struct sheet *sheet, const struct model *model, uint64_t calls,
                              uint64_t fast_calls)
{
    if (model->start->engine != ENGINE_FAST)
        return;
    sheet_add_number(sheet, "fast_calls", NULL, CELL_COUNT, fast_calls);
    sheet_add_number(sheet, "stopped_calls", NULL, CELL_COUNT, calls - fast_calls);
}

void report_add_paths_taken(struct sheet *sheet, const struct model *model, uint64_t calls,
                            uint64_t fast_calls)
{
    SCOPED_BUFFER share = {0};

    report_count_paths_taken(sheet, model, calls, fast_calls);
    if (model->start->engine != ENGINE_FAST || fast_calls == 0 || fast_calls == calls)
        return;
    units_add_percent(&share, 100 * (double)(calls - fast_calls) / (double)calls);
    sheet_add_text(sheet, ITEM_NOTE,
                   "%" PRIu64 " calls (%s) stopped for tracing, which adds to their times.",
                   calls - fast_calls, buffer_text(&share));
}

void report_add_tracing_cost(struct sheet *sheet, const struct model *model, uint64_t calls,
                             uint64_t fast_calls)
{
    report_add_paths_taken(sheet, model, calls, fast_calls);
    if (calls && fast_calls == 0 && !model_is_of_machine(model))
        sheet_add_text(sheet, ITEM_NOTE,
                       "each call's time includes a stop for tracing, which takes microseconds.");
}

bool report_calls_were_spared(const struct model *model)
{
    const char *calls = start_property(model->start, PROPERTY_CALLS);
    uint32_t wants = model->start->wants;

    return wants & (WANT_SAMPLES | WANT_COUNTERS | WANT_PROCESSES) && !(wants & WANT_ALL_CALLS) &&
           (!calls || strcmp(calls, "none") == 0);
}

void report_add_calls_stopped(struct sheet *sheet, const struct model *model)
{
    if (model->start->engine == ENGINE_PERF)
        return;
    if (model->start->wants & (WANT_SAMPLES | WANT_COUNTERS) && !report_calls_were_spared(model))
        sheet_add_text(sheet, ITEM_NOTE,
                       "calls were traced too, and the figures include that work.");
    if (model->start->wants & (WANT_SAMPLES | WANT_COUNTERS) &&
        model->start->wants & (WANT_FUNCTIONS | WANT_LOCK_HOLDS | WANT_HEAP))
        sheet_add_text(sheet, ITEM_NOTE, "functions had hooks, and the figures include that work.");
}

void report_add_rows_left_out(struct sheet *sheet, size_t count)
{
    if (count)
        sheet_add_text(sheet, ITEM_LINE, "(%zu more; see --rows)", count);
}

const char *report_gap_text(enum gap gap)
{
    static const char *const notes[GAP_COUNT] = {
        [GAP_IO_URING] = "the operations and bytes of some io_uring are not seen.",
        [GAP_LOST_OPERATIONS] =
            "the results of some asynchronous operations are missing or mixed up.",
        [GAP_MAPPED_FILE] =
            "the program maps files, whose bytes are not among those read or written.",
        [GAP_MAPPED_WRITES] = "it may have written to some of the files that it maps.",
        [GAP_OUTER_FILTER] = "calls that an outer seccomp filter refuses may be missing.",
        [GAP_UNREADABLE_MEMORY] =
            "a process is not dumpable, so its memory and files are not seen.",
        [GAP_DAMAGED_RING] = "the program wrote over the records of some calls, which are lost.",
        [GAP_MISSED_CALL] = "the program jumped past the hooks to a call, which is not counted.",
        [GAP_FOREIGN_PROGRAM] = "a 32-bit Arm program's calls have no names, bytes or waits.",
        [GAP_EARLIER_EVENTS] = "this is only the last part of a run (--keep-last), not its totals.",
        [GAP_LATER_EVENTS] = "this was written on request, while the run was still going on.",
        [GAP_MISSED_FUNCTIONS] =
            "some functions could not have hooks, and their calls are not seen.",
        [GAP_LOST_RECORDS] =
            "the kernel dropped records that came too fast, so the figures are incomplete.",
        [GAP_OTHER_NAMESPACE] = "calls made outside sctrace's pid namespace are not counted.",
        [GAP_UNTRACED_CHILD] = "a child made with CLONE_UNTRACED is not counted.",
    };

    return notes[gap];
}

static void add_size(struct buffer *text, const char *before, uint64_t bytes)
{
    buffer_add_format(text, "%s%.1f MiB", before, (double)bytes / (1 << 20));
}

void report_add_gaps(struct sheet *sheet, const struct model *model)
{
    if (model->start->head.flags & (START_MACHINE | START_KERNEL_FUNCTIONS))
        sheet_add_number(sheet, "lost_records", NULL, CELL_COUNT, model->lost_records);
    for (enum gap gap = 0; gap < GAP_COUNT; gap++) {
        SCOPED_BUFFER total = {0};

        if (!(model->gaps & 1U << gap) || !report_gap_text(gap))
            continue;
        if (gap == GAP_MAPPED_FILE && model->mapped_bytes) {
            add_size(&total, " It touched ", model->mapped_bytes);
            buffer_add_text(&total, " of them.");
        } else if (gap == GAP_LOST_RECORDS) {
            buffer_add_format(&total, " It dropped %" PRIu64 ".", model->lost_records);
        } else if (gap == GAP_IO_URING && (model->disk_bytes[0] || model->disk_bytes[1])) {
            add_size(&total, " Its process read ", model->disk_bytes[0]);
            add_size(&total, " from disks, and wrote ", model->disk_bytes[1]);
            buffer_add_char(&total, '.');
        }
        sheet_add_text(sheet, ITEM_NOTE, "%s%s", report_gap_text(gap), buffer_text(&total));
    }
}

struct file_facts report_file_of(const struct event_call *call, const struct transfer *end)
{
    struct evidence evidence = evidence_of_call(call);
    struct file_facts facts;

    if (call->head.kind != EVENT_OPERATION || !operation_file(call, end, &evidence, &facts) ||
        !facts.path_size)
        report_find_file(&evidence, end->fd, &facts);
    return facts;
}
