/* Taking a thread past a breakpoint. Slots are in read-only areas that the process is made to map
 * near its code when one is first needed. They are never reused, so a thread may stay in one. */
#ifndef TRACER_FUNCTIONS_SLOT_H
#define TRACER_FUNCTIONS_SLOT_H

#include "tracer/functions/state.h"

enum { AREA_SIZE = 64 << 10 };

/* Has the stopped thread make a call, through tracer/remote/remote_syscall.h. */
int64_t slot_run_errand(struct stepper *stepper, int32_t number,
                        const uint64_t args[CALL_MAX_ARGS]);

/* Changes the registers so that the thread runs the displaced instruction, or has run it. Returns
 * false if there is no way. */
bool slot_step(struct stepper *stepper, struct breakpoint *breakpoint, struct registers *registers);

/* Whether one begins there, as we wrote it. */
bool slot_is_at(const struct image *image, uint64_t address);

enum slot_exit { SLOT_NOT_IN_ONE, SLOT_BEFORE, SLOT_AFTER };

/* Moves the registers of a thread that is in a slot to before or after the breakpoint. */
enum slot_exit slot_leave(const struct image *image, struct registers *registers);
/* At a SIGSEGV. The same, if it came only because the program has taken away the thread's slot. */
enum slot_exit slot_leave_lost(const struct stepper *stepper, struct registers *registers);

#endif
