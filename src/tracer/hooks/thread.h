/* Gives a thread a slot, and takes it back.
 *
 * A thread that runs free has a slot and no syscall-stops; it is set free only at a
 * syscall-exit-stop or in a function's hook. If functions have hooks, any other thread has a slot
 * too, whenever it runs the program's code. A thread loses its slot at any ptrace-stop, so the core
 * never meets one in the stub. */
#ifndef TRACER_HOOKS_THREAD_H
#define TRACER_HOOKS_THREAD_H

#include "tracer/hooks/state.h"

/* These leave the stop for the core to serve. The second is true for a thread that has ended too.
 */
bool thread_is_stopped(const struct tracee *tracee);
bool thread_await_stop(const struct tracee *tracee, uint64_t deadline);

/* At the exit of a call, in a space whose hooks are current. Returns whether it now runs free. */
bool thread_set_free(struct hooks *hooks, struct hooks_thread *thread);

/* For a thread that goes on with syscall-stops: gives it a slot for the hooks of functions. */
bool thread_watch(struct hooks *hooks, struct hooks_thread *thread);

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
