/* Buffered output to a descriptor. Callers add whole lines or records to `pending`, then commit.
 * After a failed write, the error is kept and all later output is dropped. */
#ifndef BASE_WRITER_H
#define BASE_WRITER_H

#include "base/buffer.h"

#include <stdbool.h>

struct writer {
    struct buffer pending;
    int fd;
    int error;  /* the errno of the first failed write, or 0 */
    bool eager; /* write at each commit, to keep in step with the program's own output */
};

/* Writes if the writer is eager, or if enough is pending. */
void writer_commit(struct writer *writer);

/* A signal may end the attempt, and leave the rest pending. */
void writer_flush(struct writer *writer);

/* From now on no writer writes before it is finished. A signal handler may call this. */
void writer_defer_all(void);
void writer_resume_all(void);

/* Writes all that is pending, however long that takes. Returns whether all output was written. */
bool writer_finish(struct writer *writer);

#endif
