/* Watching files. */
#include "abi/row.h"

CALL(inotify_add_watch, CLASS_FILE | CLASS_DESC, 0, UNTYPED(3));
CALL(inotify_init, CLASS_DESC, RETURNS_FD, NO_ARGUMENTS);
CALL(inotify_init1, CLASS_DESC, RETURNS_FD, UNTYPED(1));
CALL(inotify_rm_watch, CLASS_DESC, 0, UNTYPED(2));
CALL(fanotify_init, CLASS_DESC, RETURNS_FD, UNTYPED(2));
CALL(fanotify_mark, CLASS_FILE | CLASS_DESC, 0, UNTYPED(5));
