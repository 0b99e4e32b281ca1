/* The misses of a failure log, taken together by the name that was sought. */
#ifndef REPORT_DIAGNOSE_SEARCHES_H
#define REPORT_DIAGNOSE_SEARCHES_H

#include "report/diagnose/failure_log.h"

enum miss_kind {
    MISS_ALONE,      /* no part of a search, as far as can be told */
    MISS_ENDED_WELL, /* the file was found elsewhere, or was created */
    MISS_IN_VAIN,    /* it was sought in several directories, and found in none */
};

struct search {
    VECTOR(struct keyed_row *) misses; /* rows of failures, in the order of their first calls */
};

/* By actor and name. The caller frees it with searches_free. */
struct keyed_table searches_gather(const struct failure_log *log);
void searches_free(struct keyed_table *searches);

/* The search that a row of failures belongs to, or null. */
const struct search *searches_find(const struct keyed_table *searches, struct keyed_row *miss);
enum miss_kind searches_judge(const struct keyed_table *searches, const struct failure_log *log,
                              struct keyed_row *miss);
/* With a comma between each two, and no more than `most`. */
void search_add_directories(const struct search *search, size_t most, struct buffer *out);

#endif
