/* The filters other than the selection of calls: by outcome, time, file and signal. Each is a pure
 * function of an event and its evidence. A zeroed event filter passes everything. */
#ifndef FILTER_EVENT_FILTER_H
#define FILTER_EVENT_FILTER_H

#include "abi/call.h"
#include "event/evidence.h"
#include "filter/number_set.h"
#include "filter/path_set.h"

enum call_status {
    STATUS_OF_SUCCESS = 1 << 0,
    STATUS_OF_FAILURE = 1 << 1,
    STATUS_OF_UNFINISHED = 1 << 2,
    STATUS_OF_DETACHED = 1 << 3,
    STATUS_OF_ANY = (1 << 4) - 1,
};

struct event_filter {
    uint32_t hidden_statuses; /* enum call_status */
    bool by_errno;
    bool by_descriptor;
    struct number_set errnos;
    uint64_t least_duration_ns;
    /* A call passes if it has one of these descriptors, or one of these paths. */
    struct number_set descriptors;
    struct path_set paths;
    struct number_set hidden_signals;
};

void event_filter_free(struct event_filter *event_filter);

bool event_filter_holds_back_calls(const struct event_filter *event_filter);
bool event_filter_looks_at_files(const struct event_filter *event_filter);
/* enum want */
uint32_t event_filter_wants(const struct event_filter *event_filter);

/* Known at a call's entry. The row is null for an unknown call. */
bool event_filter_passes_files(const struct event_filter *event_filter,
                               const struct event_call *call, const struct call_row *row,
                               struct evidence *evidence);
/* Asks for all that any event filter could need of a call's files, for a recording. */
void event_filter_capture_files(const struct event_call *call, const struct call_row *row,
                                struct evidence *evidence);

bool event_filter_passes_result(const struct event_filter *event_filter,
                                const struct event_call *call, const struct call_row *row);

/* All of the above and the time, for a call that is over or blocked. */
bool event_filter_passes_call(const struct event_filter *event_filter,
                              const struct event_call *call, const struct call_row *row);
/* Whether an event of any other kind passes. One that tells of a hidden signal does not. */
bool event_filter_passes_signal(const struct event_filter *event_filter, const struct event *event);

#endif
