/* Every process of a trace, those that have ended too, each with its parent and command line. */
#ifndef REPORT_CALLS_LINEAGE_H
#define REPORT_CALLS_LINEAGE_H

#include "base/buffer.h"
#include "report/common/input.h"

/* Later processes are only counted, and later command lines give way to names. */
enum { LINEAGE_MAX_PROCESSES = 100000, LINEAGE_MAX_WORDS = 32 << 20 };

struct relative {
    uint64_t serial;
    struct relative *parent; /* null if that is not traced */
    uint64_t pid_key;        /* with its run, since merged ones may be from several hosts */
    int32_t pid;
    int32_t parent_pid;
    char name[EVENT_NAME_SIZE];
    size_t words_at; /* in the lineage's words */
    size_t words_size;
    bool words_cut;
    bool forked_only; /* its command line is its parent's */
    bool ended;
    int status;
    uint64_t start_ns;
    uint64_t end_ns; /* when it ended or was released; otherwise NEVER */
    uint64_t cpu_ns;
    size_t index; /* in the order of birth */
    UT_hash_handle hh;
    UT_hash_handle by_pid;
};

/* A zeroed lineage is empty and ready. */
struct lineage {
    struct relative *all;   /* by serial, in the order of birth */
    struct relative *alive; /* by pid */
    size_t count;
    uint64_t uncounted;
    struct buffer words;
    bool words_lost;
};

void lineage_free(struct lineage *lineage);
void lineage_observe(struct lineage *lineage, const struct observation *observation);

#endif
