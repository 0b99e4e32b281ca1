/* Finds why a path failed, by following it as the tracee would: from its root and its directory.
 * Nothing is opened for reading but directories and programs, and only on local file systems. */
#ifndef OS_PROC_PATH_DIAGNOSIS_H
#define OS_PROC_PATH_DIAGNOSIS_H

#include "base/buffer.h"
#include "os/proc/mounts.h"
#include "sctrace/event.h"

struct path_question {
    pid_t tid;
    int directory;            /* the tracee's descriptor, or AT_FDCWD */
    uint64_t directory_inode; /* as it was at the call; 0 if that is not known */
    const char *path;
    int error;
    int access;         /* what the call needs of the file: R_OK, W_OK and X_OK */
    bool creates;       /* the file need not exist */
    bool changes_entry; /* it needs to write to the directory, even if the file exists */
    bool keeps_link;    /* a link in last place is not followed */
    bool executes;
    bool resolves; /* if the file is there, the culprit is its path without links */
    bool suggests; /* a similar name is worth reading a directory for */
};

struct path_diagnosis {
    struct buffer culprit;
    struct buffer detail;
    bool moved_on; /* the descriptor is no longer that directory */
    struct chunk_cause cause;
};

/* Fills a zeroed diagnosis. Returns false unless what it finds would give just that error. */
bool path_diagnosis_find(const struct path_question *question, struct mounts *mounts,
                         struct path_diagnosis *diagnosis);
void path_diagnosis_free(struct path_diagnosis *diagnosis);

#endif
