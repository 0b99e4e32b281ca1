/* Extended attributes. */
#include "abi/row.h"

CALL(fgetxattr, CLASS_DESC, 0, UNTYPED(4));
CALL(flistxattr, CLASS_DESC, 0, UNTYPED(3));
CALL(fremovexattr, CLASS_DESC, 0, UNTYPED(2));
CALL(fsetxattr, CLASS_DESC, 0, UNTYPED(5));
CALL(getxattr, CLASS_FILE, 0, UNTYPED(4));
CALL(getxattrat, CLASS_FILE | CLASS_DESC, 0, UNTYPED(6));
CALL(lgetxattr, CLASS_FILE, 0, UNTYPED(4));
CALL(listxattr, CLASS_FILE, 0, UNTYPED(3));
CALL(listxattrat, CLASS_FILE | CLASS_DESC, 0, UNTYPED(5));
CALL(llistxattr, CLASS_FILE, 0, UNTYPED(3));
CALL(lremovexattr, CLASS_FILE, 0, UNTYPED(2));
CALL(lsetxattr, CLASS_FILE, 0, UNTYPED(5));
CALL(removexattr, CLASS_FILE, 0, UNTYPED(2));
CALL(removexattrat, CLASS_FILE | CLASS_DESC, 0, UNTYPED(4));
CALL(setxattr, CLASS_FILE, 0, UNTYPED(5));
CALL(setxattrat, CLASS_FILE | CLASS_DESC, 0, UNTYPED(6));
CALL(file_getattr, CLASS_FILE | CLASS_DESC, 0, UNTYPED(5));
CALL(file_setattr, CLASS_FILE | CLASS_DESC, 0, UNTYPED(5));
