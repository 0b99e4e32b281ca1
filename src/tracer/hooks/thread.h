/* Lets a thread run free, with a slot and no stops, and takes it back.
 *
 * A thread has a slot exactly while it runs free. It is let go only at the exit of a call, and is
 * taken back at any stop at all, so the core never meets a thread in the stub. */
#ifndef TRACER_HOOKS_THREAD_H
#define TRACER_HOOKS_THREAD_H

#include "tracer/hooks/state.h"

/* At the exit of a call, in a space whose hooks are current. Returns whether it now runs free. */
bool thread_set_free(struct hooks *hooks, struct hooks_thread *thread);

/* For a stopped thread: takes its last records and its slot, and moves it out of our code. If its
 * recorded call has returned, `has_returned` is set. Gives the registers that it is left with. */
bool thread_take_back(struct hooks *hooks, struct hooks_thread *thread,
                      struct registers *registers);
/* For one that is gone. */
void thread_drop_slot(struct hooks *hooks, struct hooks_thread *thread);

/* It will ask for a stop at its next hook. Returns whether it is in a call, and so runs none of
 * the program's code before that. */
bool thread_close(const struct hooks_thread *thread);

/* At its first stop: clears a slot that a killed tracer has left. Returns false if the register is
 * the program's own. */
bool thread_check_slot(const struct hooks_thread *thread);

/* At a signal's stop: whether we are the cause. The thread will then try again, with stops. */
bool thread_absorb_signal(struct hooks_thread *thread, int signal, bool was_in_stub);

#endif
