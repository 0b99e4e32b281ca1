/* The plans of the objects that tracees have mapped. Each is made once, and by another thread, so
 * that no tracee waits for it; but one with functions is made at once. */
#ifndef TRACER_HOOKS_CATALOG_H
#define TRACER_HOOKS_CATALOG_H

#include "os/proc/maps.h"
#include "symbols/hook_sites.h"
#include "tracer/functions/choice.h"

struct catalog;

enum lookup { LOOKUP_FOUND, LOOKUP_PENDING, LOOKUP_LARGE, LOOKUP_FAILED };

struct catalog_item {
    struct object_sites sites;
    struct choice *choice; /* or null */
};

/* The chooser is null if no function is wanted. */
struct catalog *catalog_create(struct chooser *chooser);

/* For an executable mapping of a file, or the vDSO. One whose file is out of reach is planned from
 * the tracee's memory, if that `is_pristine`. The item is never freed. It has its choice
 * even while it is pending. */
enum lookup catalog_find(struct catalog *catalog, pid_t tid, const struct mapping *mapping,
                         bool is_pristine, bool may_plan_large, const struct catalog_item **item);

/* Starts a thread that plans the pending objects; or, with `waits`, plans them at once. */
void catalog_work(struct catalog *catalog, bool waits);
bool catalog_is_working(struct catalog *catalog);

#endif
