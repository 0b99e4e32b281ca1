/* Sandboxes, keys and security modules. */
#include "abi/row.h"

CALL(seccomp, 0, 0, UNTYPED(3));
CALL(landlock_add_rule, CLASS_DESC, 0, UNTYPED(4));
CALL(landlock_create_ruleset, CLASS_DESC, 0, UNTYPED(3));
CALL(landlock_restrict_self, CLASS_DESC, 0, UNTYPED(2));
CALL(lsm_get_self_attr, 0, 0, UNTYPED(4));
CALL(lsm_list_modules, 0, 0, UNTYPED(3));
CALL(lsm_set_self_attr, 0, 0, UNTYPED(4));
CALL(add_key, 0, 0, UNTYPED(5));
CALL(request_key, 0, 0, UNTYPED(4));
CALL(keyctl, 0, 0, UNTYPED(5));
