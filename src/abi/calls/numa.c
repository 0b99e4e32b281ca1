/* Memory policy. */
#include "abi/row.h"

CALL(mbind, CLASS_MEMORY, 0, UNTYPED(6));
CALL(get_mempolicy, CLASS_MEMORY, 0, UNTYPED(5));
CALL(set_mempolicy, CLASS_MEMORY, 0, UNTYPED(3));
CALL(set_mempolicy_home_node, CLASS_MEMORY, 0, UNTYPED(4));
CALL(migrate_pages, CLASS_MEMORY, 0, UNTYPED(4));
CALL(move_pages, CLASS_MEMORY, 0, UNTYPED(6));
