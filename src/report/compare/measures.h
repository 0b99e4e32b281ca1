/* All that --compare learns of one recording. */
#ifndef REPORT_COMPARE_MEASURES_H
#define REPORT_COMPARE_MEASURES_H

#include "report/common/keyed_table.h"
#include "report/common/scoring.h"
#include "report/compare/steadiness.h"

enum { MEASURES_RECENT_FILES = 64 };

struct file_measures {
    struct count calls;
    struct count bytes;
    uint64_t time_ns;
    bool made_private; /* as mkstemp and mkdtemp make theirs */
};

struct measures {
    struct scoring scoring;
    struct count parts[SCORE_KEYS];     /* of the calls and the four kinds of bytes */
    struct count calls[CALL_COUNT + 1]; /* by id, and then all that have none */
    uint64_t times[CALL_COUNT + 1];     /* likewise */
    struct keyed_table files;           /* of struct file_measures, by normalised name */
    struct keyed_table wakeups;         /* of struct count, as is the next */
    struct keyed_table symbols;         /* the weights of samples */
    uint64_t sampled;                   /* the sum of those */
    struct keyed_row *recent[MEASURES_RECENT_FILES]; /* by descriptor */
    struct buffer subject;
    struct buffer name;
};

void measures_init(struct measures *measures);
void measures_free(struct measures *measures);
void measures_observe(struct measures *measures, const struct observation *observation);

#endif
