/* The rules of waste, and a list of what they have found, with the words for it. */
#ifndef REPORT_DIAGNOSE_FINDING_H
#define REPORT_DIAGNOSE_FINDING_H

#include "report/common/actor.h"
#include "report/common/callers.h"

enum rule {
    RULE_SYNC_STORM,
    RULE_FILE_POLLING,
    RULE_BUSY_RETRY,
    RULE_REOPEN,
    RULE_MISSING_PATH,
    RULE_REPEATED_STAT,
    RULE_TINY_READS,
    RULE_TINY_WRITES,
    RULE_TIMER_POLLING,
    RULE_DESCRIPTOR_LEAK, /* from here on, no file has the symptom */
    RULE_STALL,
    RULE_SPIN,
    RULE_COUNT
};

/* The calls that count towards a rule. */
struct symptom {
    uint64_t count;
    uint64_t amount; /* bytes; but paths for repeated-stat, all descriptors held for a leak, and
                      * the time of stalls */
    uint64_t first_ns;
    uint64_t last_ns;
    struct caller_vote caller;
};

enum { FINDING_COLUMNS = 12 };

struct finding_list {
    struct keyed_table found;
    struct column columns[FINDING_COLUMNS];
};

void finding_list_init(struct finding_list *list, enum grouping grouping);
void finding_list_free(struct finding_list *list);

/* Findings of one rule, actor and path become one. `also` has a bit for each rule whose symptoms
 * this one explains. */
void finding_list_add(struct finding_list *list, enum rule rule, const struct actor *actor,
                      const char *path, const struct symptom *symptom, unsigned also);
/* A file that `into` has a leak of is not also said to be reopened. */
void finding_list_merge(struct finding_list *into, const struct finding_list *from);

/* The worst first, and at most `rows` of them. The list must outlive the sheet. */
void finding_list_add_table(struct finding_list *list, struct sheet *sheet, const char *key,
                            size_t rows, enum stack_level stacks);

static inline void symptom_add(struct symptom *symptom, uint64_t time_ns, uint64_t amount,
                               const struct frame *caller)
{
    caller_vote_add(&symptom->caller, caller, 1);
    if (symptom->count++ == 0)
        symptom->first_ns = time_ns;
    symptom->last_ns = time_ns;
    symptom->amount += amount;
}

void symptom_merge(struct symptom *into, const struct symptom *from);
uint64_t symptom_span(const struct symptom *symptom);

#endif
