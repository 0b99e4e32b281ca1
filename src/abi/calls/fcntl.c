/* fcntl and its commands. */
#include "abi/row.h"

CALL(fcntl, CLASS_DESC, 0, UNTYPED(3));
CALL(fcntl64, CLASS_DESC, 0, UNTYPED(3));
