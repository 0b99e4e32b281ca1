/* Futexes and restartable sequences. */
#include "abi/row.h"

CALL(futex, CLASS_POLL, WAITS, UNTYPED(6));
CALL(futex_requeue, 0, 0, UNTYPED(4));
CALL(futex_time64, CLASS_POLL, WAITS, UNTYPED(6));
CALL(futex_wait, CLASS_POLL, WAITS, UNTYPED(6));
CALL(futex_waitv, CLASS_POLL, WAITS, UNTYPED(5));
CALL(futex_wake, 0, 0, UNTYPED(4));
CALL(get_robust_list, 0, 0, UNTYPED(3));
CALL(set_robust_list, 0, 0, UNTYPED(2));
CALL(rseq, 0, 0, UNTYPED(4));
CALL(rseq_slice_yield, 0, 0, NO_ARGUMENTS);
