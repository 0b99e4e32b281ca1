/* What one process has done with each file, as far as the rules of waste care, and their verdict.
 */
#ifndef REPORT_DIAGNOSE_FILE_USAGE_H
#define REPORT_DIAGNOSE_FILE_USAGE_H

#include "base/vector.h"
#include "report/diagnose/finding.h"

/* The figures of a row of files. */
struct file_use {
    struct symptom symptoms[RULE_DESCRIPTOR_LEAK];
    struct symptom retries; /* the EAGAINs since the last success or wait */
    struct symptom probes;  /* the identical ones since the last change */
    uint64_t uses;
    uint64_t written;
    uint64_t version;   /* as stat last saw it, or 0 */
    uint64_t opened_as; /* its inode and the writes to it, when it was last opened; or 0 */
    uint64_t naps_at_probe;
    uint64_t watches_at_retry;
    int probe_error;
    bool is_directory;
    bool is_exempt; /* it is of a kind for which small reads and writes are natural */
};

struct file_usage {
    int32_t pid;
    struct actor actor;
    struct keyed_table files; /* by path; or, where paths are not captured, by descriptor */
    VECTOR(struct keyed_row *) by_descriptor; /* of struct keyed_row *, in that case */
    struct symptom timeouts;
    uint64_t naps;    /* its own and its children's */
    uint64_t watches; /* its waits on descriptors */
    uint64_t start_ns;
    uint64_t cpu_ticks;
    UT_hash_handle hh;
};

enum { TINY_SIZE = 128, TINY_COUNT = 1000 };

/* The process has used that much CPU in that much time. */
void file_usage_judge(const struct file_usage *usage, uint64_t cpu_ns, uint64_t life_ns,
                      struct finding_list *list);
/* For a file that is about to be forgotten. */
void file_usage_judge_file(const struct file_usage *usage, struct keyed_row *file,
                           struct finding_list *list);

#endif
