/* ioctl and its requests. */
#include "abi/row.h"

CALL(ioctl, CLASS_DESC, 0, UNTYPED(3));
