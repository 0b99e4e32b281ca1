/* The ids that a task has in the pid namespaces below ours. */
#ifndef OS_PROC_INNER_IDS_H
#define OS_PROC_INNER_IDS_H

#include "base/buffer.h"

#include <sys/types.h>

/* Adds a struct inner_id for each, outermost first. A namespace that cannot be told is 0. */
void inner_ids_add(pid_t tid, struct buffer *out);

#endif
