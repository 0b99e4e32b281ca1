/* Asynchronous input and output. */
#include "abi/row.h"

CALL(io_cancel, 0, 0, UNTYPED(3));
CALL(io_destroy, CLASS_MEMORY, 0, UNTYPED(1));
CALL(io_getevents, 0, WAITS, UNTYPED(5));
CALL(io_pgetevents, 0, WAITS, UNTYPED(6));
CALL(io_pgetevents_time64, 0, WAITS, UNTYPED(6));
CALL(io_setup, CLASS_MEMORY, 0, UNTYPED(2));
CALL(io_submit, 0, 0, UNTYPED(3));
CALL(io_uring_enter, CLASS_DESC | CLASS_SIGNAL, 0, UNTYPED(6));
CALL(io_uring_register, CLASS_DESC | CLASS_MEMORY, 0, UNTYPED(4));
CALL(io_uring_setup, CLASS_DESC, RETURNS_FD, UNTYPED(2));
