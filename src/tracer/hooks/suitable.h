/* Whether hooks would work in a process, and do it no harm. Errors complete "process 12 (name)
 * ...". */
#ifndef TRACER_HOOKS_SUITABLE_H
#define TRACER_HOOKS_SUITABLE_H

#include "tracer/hooks/state.h"

#define SUPPLIES_PAGES "supplies its own pages, for which a hook would wait"
#define SHARES_MEMORY "shares its memory with a task that is not traced"

/* Whether hooks read memory that the kernel may not have. */
bool suitable_copies_memory(const struct hooks *hooks);

/* Whether a stopped thread may make our calls. A yes is remembered until the space is unhooked. */
bool suitable_thread(const struct hooks *hooks, struct hooks_thread *thread, struct error *error);

/* Whether it is a good moment for them. If we were killed in one, a pending signal would find the
 * thread in the snippet, through which its handler cannot unwind. */
bool suitable_moment(const struct tracee *tracee);

/* For the whole of its process, which is to get this many bytes of mappings. */
bool suitable_process(const struct hooks *hooks, const struct tracee *tracee, size_t size,
                      struct error *error);
/* Whether its system calls could be recorded, which its functions do not need. */
bool suitable_calls(const struct hooks *hooks, const struct tracee *tracee, struct error *error);

#endif
