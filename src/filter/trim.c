#include "filter/trim.h"

#include "base/memory.h"
#include "event/event.h"
#include "event/marks.h"
#include "event/start.h"
#include "filter/call_data.h"
#include "filter/call_form.h"
#include "filter/call_subject.h"
#include "filter/event_filter.h"
#include "model/awaited.h"
#include "model/locking.h"
#include "model/peers.h"
#include "model/polling.h"
#include "model/traffic.h"
#include "model/version.h"
#include "model/waiting.h"

#include <stdlib.h>

struct trim {
    uint32_t string_limit;
    uint32_t wants;
    const struct detail *dumps;
    struct detail exec;
    struct selection *listed;
    struct selection *verbose;
    struct buffer marks;
    struct buffer event;
    uint8_t registers[ABI_COUNT][CALL_COUNT]; /* 1 + how many the call takes; 0 until known */
};

struct trim *trim_create(uint32_t string_limit, const struct detail *dumps)
{
    struct trim *trim = memory_zeroed(1, sizeof *trim);

    trim->string_limit = string_limit;
    trim->dumps = dumps;
    return trim;
}

void trim_free(struct trim *trim)
{
    if (!trim)
        return;
    selection_free(trim->listed);
    selection_free(trim->verbose);
    buffer_free(&trim->marks);
    buffer_free(&trim->event);
    free(trim);
}

static void *copy_event(struct trim *trim, const void *event, size_t size)
{
    trim->event.size = 0;
    buffer_add(&trim->event, event, size);
    return trim->event.data;
}

static const struct event *trim_start(struct trim *trim, const struct event_start *start)
{
    struct event_start *copy = copy_event(trim, start, start->head.size);

    copy->head.flags |= START_TRIMMED;
    copy->string_limit = trim->string_limit = MIN(trim->string_limit, start->string_limit);
    trim->wants = start->wants;
    trim->listed = selection_of_property(start, PROPERTY_CALLS);
    trim->verbose = selection_of_property(start, PROPERTY_VERBOSE);
    trim->exec = detail_of_start(start);
    return &copy->head;
}

static const struct event *trim_signal(struct trim *trim, const struct event_signal *signal)
{
    struct event_signal *copy = copy_event(trim, signal, signal->head.size);
    uint8_t marks[sizeof signal->info] = {0};

    decode_mark_signal(signal, marks);
    for (size_t i = 0; i < sizeof marks; i++)
        copy->info[i] = marks_keep_byte(signal->info[i], marks[i]);
    return &copy->head;
}

static void mark_for_listing(const struct trim *trim, const struct event_call *call,
                             const struct call_row *row, struct evidence *evidence)
{
    struct decode_depth depth = {.string_limit = trim->string_limit};

    if (!selection_matches(trim->listed, call, row, evidence))
        return;
    depth.verbose = selection_matches(trim->verbose, call, row, evidence);
    detail_deepen(&trim->exec, row, &depth);
    decode_mark(call, row, evidence, &depth);
    if (detail_dumps(trim->dumps, call, row, evidence))
        call_data_visit(call, row, evidence, NULL, NULL);
}

/* Everything but the listing that asks the evidence for memory must be asked here too. */
static void mark_for_reports(const struct trim *trim, const struct event_call *call,
                             const struct call_row *row, struct evidence *evidence)
{
    SCOPED_BUFFER subject = {0};
    struct traffic traffic;

    call_form_of(call, row->id, evidence);
    event_filter_capture_files(call, row, evidence);
    call_subject(call, row, evidence, &subject);
    traffic_measure(call, row, evidence, &traffic);
    polling_add_call(&(struct polling){0}, call, row, evidence);
    awaited_file(call, row, evidence, &(struct transfer){0});
    waiting_of(call, row, evidence);
    if (event_call_succeeded(call))
        version_seen(call, row, evidence);
    if (trim->wants & WANT_PEERS)
        peers_capture(call, row, evidence);
    if (trim->wants & WANT_LOCKS)
        locking_of(call, row, evidence, NULL);
}

static size_t count_registers(struct trim *trim, const struct event_call *call,
                              const struct call_row *row)
{
    /* Those of a subcall were unpacked from memory, and some have more than their row shows. */
    if (!row || call->subcall)
        return CALL_MAX_ARGS;
    uint8_t *known = &trim->registers[call->abi][row->id];

    if (!*known)
        *known = (uint8_t)(1 + decode_count_registers(row, call->abi));
    return *known - 1U;
}

static const struct event *trim_call(struct trim *trim, const struct event_call *call)
{
    const struct call_row *row = call_of_event(call);
    struct evidence evidence = evidence_of_call(call);
    struct event_call *copy = copy_event(trim, call, sizeof *call);

    for (size_t slot = count_registers(trim, call, row); slot < CALL_MAX_ARGS; slot++)
        copy->args[slot] = 0;
    evidence.marks = memset(buffer_reserve(&trim->marks, evidence.size), MARK_NONE, evidence.size);
    if (!marks_cover_all(&evidence))
        mark_for_listing(trim, call, row, &evidence);
    if (marks_cover_all(&evidence)) {
        buffer_add(&trim->event, evidence.chunks, evidence.size);
    } else {
        if (row)
            mark_for_reports(trim, call, row, &evidence);
        marks_copy_chunks(&evidence, &trim->event);
    }
    return event_seal(&trim->event, 0);
}

const struct event *trim_event(struct trim *trim, const struct event *event)
{
    if (event_holds_call(event))
        return trim_call(trim, EVENT_AS(event_call, event));
    if (event->kind == EVENT_SIGNAL)
        return trim_signal(trim, EVENT_AS(event_signal, event));
    return event->kind == EVENT_START ? trim_start(trim, EVENT_AS(event_start, event)) : event;
}
