/* Memory policy. */
#ifndef ABI_CALLS_NUMA_H
#define ABI_CALLS_NUMA_H

#include "abi/type.h"

type_show show_node_word;
type_show show_page_status; /* a node, or a negative error */

#endif
