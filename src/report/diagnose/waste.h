/* Watches each process for waste, in bounded memory, and judges it when it ends or when asked. */
#ifndef REPORT_DIAGNOSE_WASTE_H
#define REPORT_DIAGNOSE_WASTE_H

#include "report/diagnose/file_usage.h"

enum waste_depth {
    /* With only WANT_TRAFFIC, but of every call. Files are known by their descriptors, until they
     * are closed, and the rules that need paths are left out. */
    WASTE_BY_DESCRIPTOR,
    WASTE_BY_PATH,
};

enum { WASTE_WRITE_SLOTS = 4096 };

struct waste {
    enum waste_depth depth;
    enum grouping grouping;
    struct file_usage *processes; /* by pid */
    struct file_usage *recent;
    struct finding_list of_ended;
    struct finding_list shown;
    uint32_t ticks_per_second;
    size_t bytes;   /* that the files of all processes hold */
    bool forgetful; /* seldom used files have been forgotten to save memory */
    struct buffer subject;
    uint32_t
        writes[WASTE_WRITE_SLOTS]; /* by inode, so that any process's write counts as a change */
};

/* Findings belong to processes, so a grouping by thread is by process. */
void waste_init(struct waste *waste, enum waste_depth depth, enum grouping grouping);
void waste_free(struct waste *waste);
void waste_observe(struct waste *waste, const struct observation *observation);

/* All that has been found so far. The list is valid until this is called again. */
struct finding_list *waste_judge(struct waste *waste, const struct model *model);

#endif
