/* The engine's account of an address space. Nothing here changes a tracee. */
#ifndef TRACER_HOOKS_SPACE_H
#define TRACER_HOOKS_SPACE_H

#include "tracer/hooks/state.h"

/* The parent is that of a fork, whose hooks it has inherited unarmed; or null. */
void space_create(struct hooks *hooks, struct address_space *space,
                  const struct hooks_space *parent);
void space_free(struct hooks *hooks, struct hooks_space *space);

/* Notes that the stub is mapped; or that nothing of ours is left to take out. */
void space_enlist(struct hooks *hooks, struct hooks_space *space);
void space_clear(struct hooks *hooks, struct hooks_space *space);

/* Its seccomp filters may be about to change. */
void space_forget_vetting(const struct hooks_space *space);

/* From now on no thread runs the program's code without stops, until the hooks are current again.
 */
void space_suspend(struct hooks_space *space);
void space_ask_to_unhook(struct hooks_space *space);
/* Asks to unhook, and never hooks the space again. The reason completes "process 12 (name) ...". */
void space_retire(struct hooks_space *space, const char *reason);
/* Like space_retire, but if functions have hooks, all stay in and only its system calls stop. */
void space_keep_to_stops(struct hooks_space *space, const char *reason);
/* Like space_retire, but only the jumps are removed: the mappings stay. */
void space_abandon(struct hooks_space *space, const char *reason);

#endif
