/* Limits and usage of resources. */
#include "abi/row.h"

CALL(getrlimit, 0, 0, UNTYPED(2));
CALL(setrlimit, 0, 0, UNTYPED(2));
CALL(ugetrlimit, 0, 0, UNTYPED(2));
CALL(prlimit64, 0, 0, UNTYPED(4));
CALL(getrusage, 0, 0, UNTYPED(2));
CALL(times, 0, 0, UNTYPED(1));
