/* The plans of the objects that tracees have mapped. Each is made once, and by another thread, so
 * that no tracee waits for it. */
#ifndef TRACER_HOOKS_CATALOG_H
#define TRACER_HOOKS_CATALOG_H

#include "os/proc/maps.h"
#include "symbols/syscall_sites.h"

struct catalog;

enum lookup { LOOKUP_FOUND, LOOKUP_PENDING, LOOKUP_LARGE, LOOKUP_FAILED };

struct catalog *catalog_create(void);

/* For an executable mapping of a file, or the vDSO. One whose file is out of reach is planned from
 * the tracee's memory, if that `is_pristine`. The answer is never freed. */
enum lookup catalog_find(struct catalog *catalog, pid_t tid, const struct mapping *mapping,
                         bool is_pristine, bool may_plan_large, const struct object_sites **sites);

/* Starts a thread that plans the pending objects; or, with `waits`, plans them at once. */
void catalog_work(struct catalog *catalog, bool waits);
bool catalog_is_working(struct catalog *catalog);

#endif
