/* Looks for the caller of code that has no unwind table, such as musl's, and for a frame pointer
 * that is not known. A guess may be wrong. */
#ifndef UNWIND_GUESS_H
#define UNWIND_GUESS_H

#include "unwind/unwind.h"

/* Turns the registers into the likely caller's, or returns false. It reads the process's code. */
bool guess_caller(struct unwinding *unwinding);
/* Sets the frame pointer of a function whose rules need it, if its code leaves no doubt of it. */
bool deduce_frame_pointer(struct unwinding *unwinding);
/* Sets the likely frame pointer of a function that keeps one, or returns false. */
bool guess_frame_pointer(struct unwinding *unwinding);

#endif
