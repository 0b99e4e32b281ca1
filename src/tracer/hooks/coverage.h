/* Keeps the hooks of functions in. A system call that passes no hook still stops, but a function's
 * call is lost. So a process is hooked before it runs any code, and a thread waits while the hooks
 * are out. Where that fails, the trace gets a gap. */
#ifndef TRACER_HOOKS_COVERAGE_H
#define TRACER_HOOKS_COVERAGE_H

#include "tracer/hooks/state.h"

/* Whether the globs suit the processes to attach to. This plans their objects, which is slow and so
 * comes before any is seized. */
void coverage_study(struct hooks *hooks);
bool coverage_judge_seized(struct hooks *hooks, struct error *error);
/* For a launched command, they are judged once the loader has mapped its libraries. */
void coverage_at_loader_hook(struct hooks *hooks, const struct tracee *tracee,
                             const struct hooked *loader);

/* For a thread that is about to run the program's code: hooks its space, or sets `delayed_until`.
 */
void coverage_prepare(struct hooks *hooks, struct tracee *tracee);
/* Then, unless it runs free. */
void coverage_watch(struct hooks *hooks, struct tracee *tracee);
void coverage_check_task(struct hooks *hooks, struct tracee *tracee);
/* As we begin to leave. */
void coverage_conclude(struct hooks *hooks);

#endif
