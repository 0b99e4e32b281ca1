/* Socket options. */
#include "abi/row.h"

CALL(getsockopt, CLASS_NET, 0, UNTYPED(5));
CALL(setsockopt, CLASS_NET, 0, UNTYPED(5));
