/* Lets a thread run free, with a slot and no stops, and takes it back.
 *
 * A thread has a slot exactly while it runs free. It gets the slot only at a syscall-exit-stop, and
 * loses it at any ptrace-stop, so the core never meets a thread in the stub. */
#ifndef TRACER_HOOKS_THREAD_H
#define TRACER_HOOKS_THREAD_H

#include "tracer/hooks/state.h"

/* At the exit of a call, in a space whose hooks are current. Returns whether it now runs free. */
bool thread_set_free(struct hooks *hooks, struct hooks_thread *thread);

/* For a stopped thread: takes its last records and its slot, and moves it out of our code. If its
 * recorded call has returned, `has_returned` is set. Gives the registers that it is left with. */
bool thread_take_back(struct hooks *hooks, struct hooks_thread *thread,
                      struct registers *registers);
/* Takes the last records and the slot of a thread that is gone. */
void thread_drop_slot(struct hooks *hooks, struct hooks_thread *thread);

/* Makes the thread ask for a stop at its next hook. Returns whether it is in a call, so that its
 * exit hook comes before any of the program's code. */
bool thread_close(const struct hooks_thread *thread);

/* At a thread's first ptrace-stop: clears a GS base and Syscall User Dispatch that a killed tracer
 * has left. Returns false if the GS base is the program's own. */
bool thread_check_slot(const struct hooks_thread *thread);

/* At a signal-delivery-stop: whether the signal is a fault in the stub, or the SIGSYS of our
 * Syscall User Dispatch. If so it is to be suppressed, and the thread goes on with ptrace-stops. */
bool thread_absorb_signal(struct hooks_thread *thread, int signal, bool was_in_stub);

#endif
