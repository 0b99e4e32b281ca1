/* Looks for the caller of code that has no unwind table, such as musl's. It may be wrong. */
#ifndef UNWIND_GUESS_H
#define UNWIND_GUESS_H

#include "unwind/unwind.h"

/* Turns the registers into the likely caller's, or returns false. It reads the process's code. */
bool guess_caller(struct unwinding *unwinding);
/* Sets the likely frame pointer of a function that keeps one, or returns false. */
bool guess_frame_pointer(struct unwinding *unwinding);

#endif
