/* Takes what the hooks of functions have seen. Each entry and return is taken exactly once: from
 * the ring, or from the registers of a thread that was stopped before its record was whole. */
#ifndef TRACER_HOOKS_ARRIVAL_H
#define TRACER_HOOKS_ARRIVAL_H

#include "tracer/hooks/state.h"

/* The tracee may be writing over the record. Returns false if it makes no sense. */
bool arrival_take(struct hooks_thread *thread, const struct ring_function *record, size_t size,
                  bool has_stack);

/* For a stopped thread at the site, with the program's registers but for the instruction. */
void arrival_make(struct hooks_thread *thread, const struct hooked *object,
                  const struct function_site *site, const struct registers *registers);
/* Likewise for one that has been taken out of the stub. */
void arrival_finish(struct hooks_thread *thread, const struct registers *registers);

/* The thread has been put back at an entry that has been taken. */
void arrival_note_repeat(struct hooks_thread *thread, const struct registers *registers);
/* At a signal's delivery, and after rt_sigreturn: a repeat comes only if the handler returns. */
void arrival_note_signal(struct hooks_thread *thread, const struct registers *registers,
                         int signal);
void arrival_note_sigreturn(struct hooks_thread *thread);
/* The stack pointer of the repeat that is due; or 0. */
uint64_t arrival_due_repeat(const struct hooks_thread *thread);

#endif
