/* Calls, errors and times, by call. A zeroed set of tallies is empty and ready. */
#ifndef REPORT_COMMON_TALLY_H
#define REPORT_COMMON_TALLY_H

#include "abi/call.h"
#include "base/histogram.h"

/* Each unknown number has a tally of its own until there are this many. Later ones share one. */
enum { TALLY_MAX_UNKNOWN = 1024 };

enum tally_kind { TALLY_KNOWN, TALLY_UNKNOWN, TALLY_OTHER_UNKNOWN };

/* How often an error or a signal came. */
struct occurrence {
    int number;
    uint64_t count;
};

struct tally {
    enum tally_kind kind;
    int32_t number; /* the id of a known call, or the number of an unknown one */
    uint64_t calls;
    uint64_t errors;
    uint64_t fast_calls;    /* timed in the tracee, without a stop */
    uint64_t blocked_ns;    /* of the times, that of calls which waited for somebody */
    struct histogram times; /* of all but the calls that never return */
    struct occurrence *errnos;
    size_t errno_count;
};

struct tallies {
    struct tally *items;
    size_t count;
    size_t unknown_count;
    uint16_t *places; /* for each call id, 1 + its place in the items; built when needed */
};

void tallies_free(struct tallies *tallies);
/* The row is null for an unknown call. */
void tallies_add(struct tallies *tallies, const struct event_call *call,
                 const struct call_row *row);
void tallies_merge(struct tallies *into, const struct tallies *from);
/* Gives back the memory that only adding needs, and returns how much is still held. */
size_t tallies_trim(struct tallies *tallies);
uint64_t tallies_calls(const struct tallies *tallies);

void tally_free(struct tally *tally);
void tally_merge(struct tally *into, const struct tally *from);
const char *tally_name(const struct tally *tally, char room[CALL_NAME_SIZE]);
/* Whether waiting is the purpose of the call, or took most of its time. */
bool tally_waits(const struct tally *tally);

#endif
