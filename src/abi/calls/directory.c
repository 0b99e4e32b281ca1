/* Reading directories. */
#include "abi/row.h"

CALL(getdents, CLASS_DESC, 0, UNTYPED(3));
CALL(getdents64, CLASS_DESC, 0, UNTYPED(3));
CALL(readdir, CLASS_DESC, 0, UNTYPED(3));
