/* Settings of a process or thread. */
#include "abi/row.h"

CALL(prctl, CLASS_CREDS, 0, UNTYPED(5));
CALL(arch_prctl, 0, 0, UNTYPED(2));
CALL(personality, 0, 0, UNTYPED(1));
CALL(get_thread_area, 0, 0, UNTYPED(1));
CALL(set_thread_area, 0, 0, UNTYPED(1));
CALL(modify_ldt, 0, 0, UNTYPED(3));
