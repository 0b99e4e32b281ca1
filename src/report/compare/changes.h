/* The rows of a comparison: each figure of two runs side by side, the largest change first. */
#ifndef REPORT_COMPARE_CHANGES_H
#define REPORT_COMPARE_CHANGES_H

#include "report/compare/measures.h"

/* Less growth than this never fails a run, whatever its share. The few calls that pass would fail
 * by what they carry, if bytes had the same floor. */
enum { LEAST_GROWTH = 100, LEAST_GROWTH_IN_BYTES = 1000 * LEAST_GROWTH };

enum { BEFORE, AFTER, SIDES };

enum topic {
    TOPIC_SCORE,
    TOPIC_CALLS,
    TOPIC_FILE_CALLS,
    TOPIC_FILE_BYTES,
    TOPIC_CALL_TIME, /* these two are only for the page */
    TOPIC_FILE_TIME,
    TOPIC_WAKEUPS,
    TOPIC_PROFILE,
    TOPICS
};

static inline bool topic_is_time(enum topic topic)
{
    return topic == TOPIC_CALL_TIME || topic == TOPIC_FILE_TIME;
}

/* The figures of a row, whose path is its name or pattern. */
struct change {
    struct count counts[SIDES];
    const struct keyed_row *busiest; /* of the files that a pattern stands for; or null */
    uint64_t busiest_total;
    size_t files;
    double shares[SIDES]; /* of a profile, in percent */
    uint64_t weight;
    bool counts_bytes;
    bool over;  /* the limit of --fail-over */
    bool worse; /* by enough for the page to point at it */
};

struct changes {
    struct keyed_table topics[TOPICS];
    bool too_many_files; /* so their rows are not judged */
};

/* The measures must outlive the result. */
void changes_find(struct changes *changes, struct measures measures[SIDES],
                  const struct report_options *options);
void changes_free(struct changes *changes);

/* A pattern that stands for one file alone gives way to that file's name. */
const struct keyed_row *change_name(struct keyed_row *row);
/* Whether the row stands for several files, whose names are not its own. */
bool change_is_pattern(struct keyed_row *row);

#endif
