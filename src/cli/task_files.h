/* -ff: a file for each task, named PATH.TID. Only a few are open at a time. */
#ifndef CLI_TASK_FILES_H
#define CLI_TASK_FILES_H

#include "base/diagnostic.h"
#include "base/writer.h"

struct task_files;

/* Makes no file yet, but sees that it could. The pattern must outlive the result. */
struct task_files *task_files_create(const char *pattern, bool appends, struct error *error);

/* Valid until the next call. Null if the file cannot be opened, and then a notice has said why. */
struct writer *task_files_writer(struct task_files *files, int32_t tid);

/* Each returns whether all output so far was written. The first failure gets a notice. */
bool task_files_flush(struct task_files *files);
bool task_files_close(struct task_files *files);

#endif
