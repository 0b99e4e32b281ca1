/* Debugging and tracing. */
#include "abi/row.h"

CALL(ptrace, 0, 0, UNTYPED(4));
CALL(bpf, CLASS_DESC, 0, UNTYPED(3));
CALL(perf_event_open, CLASS_DESC, RETURNS_FD, UNTYPED(5));
CALL(kcmp, 0, 0, UNTYPED(5));
CALL(uprobe, 0, NEVER_FAILS, NO_ARGUMENTS);
CALL(uretprobe, 0, NEVER_FAILS, NO_ARGUMENTS);
