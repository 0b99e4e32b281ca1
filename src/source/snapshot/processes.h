/* The processes that a user might name with -p. */
#ifndef SOURCE_SNAPSHOT_PROCESSES_H
#define SOURCE_SNAPSHOT_PROCESSES_H

#include <sys/types.h>

/* Visits the user's own, or all for root, but for this one. The name is untrusted. */
void processes_visit(void (*visit)(void *context, pid_t pid, const char *name), void *context);

#endif
