#include "report/common/scoring.h"

#include "event/start.h"
#include "model/operation.h"

#include "event/event.h"
#include "model/traffic.h"
#include "report/common/report.h"

const char *const score_key_names[SCORE_KEYS] = {
    [SCORE_SYSCALLS] = "syscalls",
    [SCORE_KERNEL_TICKS] = "kernel_ticks",
    [SCORE_USER_TICKS] = "user_ticks",
    [SCORE_READ_BYTES] = "read_bytes",
    [SCORE_WRITTEN_BYTES] = "written_bytes",
    [SCORE_TRANSMITTED_BYTES] = "transmitted_bytes",
    [SCORE_RECEIVED_BYTES] = "received_bytes",
    [SCORE_POLLING] = "polling",
    [SCORE_TOTAL] = "score",
    [SCORE_REGULAR_FILE_BYTES] = "regular_file_bytes",
    [SCORE_NETWORK_BYTES] = "network_bytes",
};

uint32_t scoring_wants(const struct report_options *options)
{
    return WANT_ALL_CALLS | WANT_TRAFFIC |
           (options->formula == FORMULA_TUNED ? WANT_FILE_KINDS : 0);
}

enum score_key score_key_of_transfer(const struct transfer *end)
{
    if (end->kind == FILE_SOCKET)
        return end->outward ? SCORE_TRANSMITTED_BYTES : SCORE_RECEIVED_BYTES;
    return end->outward ? SCORE_WRITTEN_BYTES : SCORE_READ_BYTES;
}

static void add_transfer(struct scoring *scoring, const struct transfer *end)
{
    scoring->counts[score_key_of_transfer(end)] += end->bytes;
    if (end->kind == FILE_SOCKET) {
        scoring->counts[SCORE_NETWORK_BYTES] += end->network_bytes + end->unplaced_bytes;
        scoring->unplaced += end->unplaced_bytes;
    } else if (end->kind == FILE_REGULAR) {
        scoring->counts[SCORE_REGULAR_FILE_BYTES] += end->has_no_device ? 0 : end->bytes;
    } else if (end->kind == FILE_UNKNOWN) {
        scoring->unsorted += end->bytes;
    }
}

static void add_call(struct scoring *scoring, const struct event_call *call,
                     const struct call_row *row)
{
    struct evidence evidence = evidence_of_call(call);
    struct traffic traffic;

    scoring->counts[SCORE_SYSCALLS]++;
    scoring->has_submitted |= row && row->id == CALL_io_submit && call->result > 0;
    polling_add_call(&scoring->polling, call, row, &evidence);
    traffic_measure(call, row, &evidence, &traffic);
    for (unsigned i = 0; i < traffic.count; i++)
        add_transfer(scoring, &traffic.ends[i]);
    scoring->incomplete += traffic.incomplete;
}

static void add_operation(struct scoring *scoring, const struct event_call *operation)
{
    struct evidence evidence = evidence_of_call(operation);
    struct traffic traffic;

    scoring->has_operations = true;
    operation_measure(operation, &evidence, &traffic);
    for (unsigned i = 0; i < traffic.count; i++)
        add_transfer(scoring, &traffic.ends[i]);
}

void scoring_observe(struct scoring *scoring, const struct observation *observation)
{
    const struct event *event = observation->event;

    if (event->task)
        scoring->last_ns = MAX(scoring->last_ns, event->time_ns);
    if (event->kind == EVENT_TASK && !scoring->has_begun) {
        scoring->has_begun = true;
        scoring->first_ns = event->time_ns;
    } else if (event->kind == EVENT_CALL) {
        add_call(scoring, EVENT_AS(event_call, event), observation->row);
    } else if (event->kind == EVENT_OPERATION) {
        add_operation(scoring, EVENT_AS(event_call, event));
    } else if (event->kind == EVENT_MEMORY) {
        scoring->peak_memory = MAX(scoring->peak_memory, EVENT_AS(event_memory, event)->peak_bytes);
    } else if (event->kind == EVENT_SIGNAL) {
        polling_add_signal(&scoring->polling, EVENT_AS(event_signal, event));
    } else if (event->kind == EVENT_CPU || event->kind == EVENT_FAMILY_CPU) {
        scoring->counts[SCORE_USER_TICKS] += EVENT_AS(event_cpu, event)->user_ticks;
        scoring->counts[SCORE_KERNEL_TICKS] += EVENT_AS(event_cpu, event)->kernel_ticks;
    }
}

uint64_t scoring_figure(const struct scoring *scoring, enum score_key key, enum formula formula)
{
    const uint64_t *counts = scoring->counts;

    uint64_t polling = polling_timeouts(&scoring->polling) -
                       (formula == FORMULA_TUNED ? scoring->polling.zero_timeouts : 0);

    if (key == SCORE_POLLING)
        return polling;
    if (key != SCORE_TOTAL)
        return counts[key];
    if (formula == FORMULA_TUNED)
        return counts[SCORE_SYSCALLS] + 4 * polling + counts[SCORE_REGULAR_FILE_BYTES] / 5000 +
               25 * counts[SCORE_NETWORK_BYTES];
    return counts[SCORE_KERNEL_TICKS] + 2 * counts[SCORE_USER_TICKS] +
           10 * (counts[SCORE_READ_BYTES] + counts[SCORE_WRITTEN_BYTES]) +
           counts[SCORE_TRANSMITTED_BYTES] + counts[SCORE_RECEIVED_BYTES];
}

uint64_t scoring_cpu_ns(const struct scoring *scoring, const struct model *model)
{
    return (scoring->counts[SCORE_USER_TICKS] + scoring->counts[SCORE_KERNEL_TICKS]) *
           start_tick_ns(model->start);
}

bool scoring_ticks_are_rough(const struct model *model)
{
    enum { FEWEST_TICKS = 10 };

    return model->overhead.user_ticks + model->overhead.kernel_ticks >
           MAX(model->user_ticks + model->kernel_ticks, FEWEST_TICKS);
}

const char *scoring_doubt(const struct scoring *scoring, const struct model *model,
                          enum score_key key)
{
    const uint32_t of_calls = 1U << GAP_OUTER_FILTER | 1U << GAP_UNTRACED_CHILD |
                              1U << GAP_DAMAGED_RING | 1U << GAP_FOREIGN_PROGRAM |
                              1U << GAP_MISSED_CALL | 1U << GAP_LOST_RECORDS |
                              1U << GAP_OTHER_NAMESPACE;
    bool has_bytes = score_key_counts_bytes(key) || key == SCORE_TOTAL;
    bool has_files = has_bytes && key != SCORE_TRANSMITTED_BYTES && key != SCORE_RECEIVED_BYTES &&
                     key != SCORE_NETWORK_BYTES;
    uint32_t gaps = model->gaps &
                    (key == SCORE_USER_TICKS || key == SCORE_KERNEL_TICKS ? 1U << GAP_UNTRACED_CHILD
                                                                          : of_calls);

    if (has_bytes)
        gaps |= model->gaps & (1U << GAP_IO_URING | 1U << GAP_LOST_OPERATIONS);
    if (has_files)
        gaps |=
            model->gaps & 1U << (key == SCORE_WRITTEN_BYTES ? GAP_MAPPED_WRITES : GAP_MAPPED_FILE);
    if (gaps)
        return report_gap_text((enum gap)__builtin_ctz(gaps));
    if (has_bytes && scoring->has_submitted && !scoring->has_operations)
        return "the requests of io_submit were not recorded.";
    if ((key == SCORE_USER_TICKS || key == SCORE_KERNEL_TICKS) && scoring_ticks_are_rough(model))
        return ROUGH_TICKS;
    return has_bytes && (scoring->incomplete || (scoring->unsorted && key != SCORE_TOTAL))
               ? "the bytes of some calls could not be read or sorted."
               : NULL;
}
