/* The descriptors, blocks of the heap and mappings that each process has made during the trace and
 * has not given back, summed by the site that made them. What a process holds when it ends stays in
 * the sums; what it holds when it execs does not, since the code that made it is gone. */
#ifndef REPORT_DIAGNOSE_HOLDINGS_H
#define REPORT_DIAGNOSE_HOLDINGS_H

#include "filter/selection.h"
#include "report/common/owners.h"

enum holding_kind { HOLDING_DESCRIPTOR, HOLDING_HEAP, HOLDING_MAPPING, HOLDING_KINDS };

extern const char *const holding_kind_names[HOLDING_KINDS];

enum { HOLDINGS_MAX = 1 << 20, HOLDINGS_MAX_BLOCKS = 1 << 22 };

#define HOLDINGS_WANTS (WANT_CALLS | WANT_ARGUMENTS | WANT_PATHS | WANT_DIRECTORIES)

/* The figures of a row of `sites`: one stack, or where there is none, one file or call. */
struct holding_site {
    enum holding_kind kind;
    const struct stack *stack;   /* or null */
    const struct call_row *call; /* null on the heap */
    char *path;                  /* of the first that it made; or null */
    bool has_other_paths;
    uint64_t count;
    uint64_t bytes;
    uint64_t shown_count; /* these two are the report's to use */
    uint64_t shown_bytes;
};

/* Zeroed but for `kinds` and the owners' grouping, it is empty and ready. */
struct holdings {
    unsigned kinds; /* a bit for each that is followed */
    struct owners owners;
    struct keyed_table sites;
    struct holder *holders;
    size_t count; /* of descriptors and mappings */
    size_t block_count;
    uint64_t unfollowed; /* made while there were the most of their kind, or the sites were full */
};

void holdings_free(struct holdings *holdings);

/* Whether the options let a report see every call. If a close may be missing, nothing can be said.
 */
bool holdings_can_be_followed(const struct report_options *options);
void holdings_add_calls(unsigned kinds, struct selection *calls);
void holdings_observe(struct holdings *holdings, const struct observation *observation);

struct descriptor_leak {
    uint64_t count;                  /* of the descriptors that the process holds */
    const struct holding_site *site; /* which has made most of them */
    uint64_t site_count;
};

/* For a call that has been observed: whether it is the first to fail with EMFILE in its process,
 * and most of that process's descriptors were made during the trace. */
bool holdings_explain_failure(struct holdings *holdings, const struct observation *observation,
                              struct descriptor_leak *leak);

#endif
