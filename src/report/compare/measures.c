#include "report/compare/measures.h"

#include "base/array.h"
#include "event/event.h"
#include "filter/call_subject.h"
#include "model/operation.h"
#include "model/waiting.h"
#include "report/common/report.h"
#include "report/compare/file_names.h"

#include <fcntl.h>

void measures_init(struct measures *measures)
{
    measures->files.figures_size = sizeof(struct file_measures);
    measures->wakeups.figures_size = measures->symbols.figures_size = sizeof(struct count);
}

void measures_free(struct measures *measures)
{
    keyed_table_free(&measures->files);
    keyed_table_free(&measures->wakeups);
    keyed_table_free(&measures->symbols);
    buffer_free(&measures->subject);
    buffer_free(&measures->name);
}

static void *figures_of_name(struct keyed_table *table, const struct buffer *name)
{
    return keyed_row_figures(keyed_table_get(table, 0, name->data, name->size));
}

static struct keyed_row *find_file(struct measures *measures, const char *path, size_t size)
{
    measures->name.size = 0;
    file_names_normalise(path, size, &measures->name);
    return keyed_table_get(&measures->files, 0, measures->name.data, measures->name.size);
}

static bool makes_private(const struct event_call *call, const struct call_row *row)
{
    enum { EXCLUSIVE = O_CREAT | O_EXCL, PRIVATE_FILE = 0600, PRIVATE_FOLDER = 0700 };
    const uint64_t *rest = call->args + (row->id == CALL_openat || row->id == CALL_mkdirat ? 2 : 1);

    if (row->id == CALL_mkdir || row->id == CALL_mkdirat)
        return (uint16_t)rest[0] == PRIVATE_FOLDER;
    return (row->id == CALL_open || row->id == CALL_openat) && (rest[0] & EXCLUSIVE) == EXCLUSIVE &&
           (uint16_t)rest[1] == PRIVATE_FILE;
}

static void add_wakeup(struct measures *measures, const struct observation *observation,
                       struct evidence *evidence)
{
    enum waker waker =
        waiting_of(EVENT_AS(event_call, observation->event), observation->row, evidence).waker;

    if (waker == WAKER_NONE)
        return;
    measures->name.size = 0;
    buffer_add_format(&measures->name, "%s: %s, by %s", observation->task->name,
                      observation->row->name, waker_name(waker));
    count_add(figures_of_name(&measures->wakeups, &measures->name), TIMED, 1);
}

/* Go interrupts a thread that has run for long with getpid and then tgkill. */
static void excuse_preemption(struct measures *measures)
{
    if (!measures->calls[CALL_getpid].steady)
        return;
    measures->calls[CALL_getpid].steady--;
    measures->parts[SCORE_SYSCALLS].steady--;
}

static void add_transfer(struct measures *measures, const struct transfer *end,
                         enum steadiness of_call, struct file_facts facts, uint64_t time_ns)
{
    struct keyed_row **recent = &measures->recent[(unsigned)end->fd % MEASURES_RECENT_FILES];

    if (!*recent || !keyed_row_is(*recent, 0, facts.path, facts.path_size))
        *recent = find_file(measures, facts.path, facts.path_size);
    struct file_measures *file = keyed_row_figures(*recent);
    enum steadiness of_bytes = steadiness_of_bytes(end, &facts);

    file->time_ns += time_ns;
    count_add(&file->calls, of_call, 1);
    count_add(&file->bytes, of_bytes, end->bytes);
    count_add(&measures->parts[score_key_of_transfer(end)], of_bytes, end->bytes);
}

static void add_call(struct measures *measures, const struct observation *observation)
{
    const struct event_call *call = EVENT_AS(event_call, observation->event);
    const struct call_row *row = observation->row;
    struct evidence evidence = evidence_of_call(call);
    struct buffer *subject = &measures->subject;
    struct traffic traffic;

    traffic_measure(call, row, &evidence, &traffic);
    enum steadiness steadiness = steadiness_of_call(observation, &traffic);

    count_add(&measures->parts[SCORE_SYSCALLS], steadiness, 1);
    count_add(&measures->calls[row ? row->id : CALL_COUNT], steadiness, 1);
    measures->times[row ? row->id : CALL_COUNT] += call->duration_ns;
    if (!row)
        return;
    if (row->id == CALL_tgkill)
        excuse_preemption(measures);
    for (unsigned i = 0; i < traffic.count; i++)
        add_transfer(measures, &traffic.ends[i], steadiness, report_file_of(call, &traffic.ends[i]),
                     call->duration_ns / traffic.count);
    if (!traffic.count && call_subject(call, row, &evidence, subject) && subject->size) {
        struct file_measures *file =
            keyed_row_figures(find_file(measures, subject->data, subject->size));

        count_add(&file->calls, steadiness, 1);
        file->time_ns += call->duration_ns;
        file->made_private |= makes_private(call, row);
    }
    add_wakeup(measures, observation, &evidence);
}

static void add_operation(struct measures *measures, const struct event_call *operation)
{
    struct evidence evidence = evidence_of_call(operation);
    struct traffic traffic;

    operation_measure(operation, &evidence, &traffic);
    for (unsigned i = 0; i < traffic.count; i++)
        add_transfer(measures, &traffic.ends[i], STEADY,
                     report_file_of(operation, &traffic.ends[i]),
                     operation->duration_ns / traffic.count);
}

/* An address would differ from one build to the next, so code with no symbol goes by its object. */
static void add_sample(struct measures *measures, const struct event_sample *sample,
                       const struct stack *stack)
{
    const struct frame *frame = stack && stack->depth ? stack->frames[0] : NULL;
    struct buffer *name = &measures->name;

    name->size = 0;
    if (sample->head.flags & SAMPLE_KERNEL && !(frame && frame->flags & FRAME_KERNEL))
        buffer_add_text(name, "[kernel]");
    else if (frame && *frame->symbol)
        buffer_add_text(name, frame->symbol);
    else
        buffer_add_format(name, "[%s]",
                          frame && *frame->object ? frame_object_name(frame) : "unknown");
    count_add(figures_of_name(&measures->symbols, name), TIMED, sample->weight);
    measures->sampled += sample->weight;
}

void measures_observe(struct measures *measures, const struct observation *observation)
{
    const struct event *event = observation->event;

    scoring_observe(&measures->scoring, observation);
    if (event->kind == EVENT_CALL && observation->selected)
        add_call(measures, observation);
    else if (event->kind == EVENT_OPERATION && observation->selected)
        add_operation(measures, EVENT_AS(event_call, event));
    else if (event->kind == EVENT_SAMPLE && !(event->flags & SAMPLE_OFF_CPU))
        add_sample(measures, EVENT_AS(event_sample, event), observation->stack);
}
