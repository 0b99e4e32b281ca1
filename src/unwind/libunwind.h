/* Steps out of a frame with libunwind-ptrace, where our cached rules end. It reads the tables from
 * the process, which must still be there. It knows only the host's own ABI. */
#ifndef UNWIND_LIBUNWIND_H
#define UNWIND_LIBUNWIND_H

#include "unwind/unwind.h"

/* Each turns the registers into the caller's, or returns false and leaves them as they were. The
 * first follows the region's unwind table. The second is for code that has none, and trusts the
 * frame pointer, which may be an outer function's or no frame pointer at all. */
bool libunwind_follow_table(struct unwinding *unwinding, const struct region *region);
bool libunwind_guess(struct unwinding *unwinding);

#endif
