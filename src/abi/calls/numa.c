/* Memory policy. */
#include "abi/calls/numa.h"

#include "abi/calls/forms.h"
#include "abi/row.h"

static const struct constant modes[] = {
    FIELD(0x1fff, 0, MPOL_DEFAULT),
    FIELD(0x1fff, 1, MPOL_PREFERRED),
    FIELD(0x1fff, 2, MPOL_BIND),
    FIELD(0x1fff, 3, MPOL_INTERLEAVE),
    FIELD(0x1fff, 4, MPOL_LOCAL),
    FIELD(0x1fff, 5, MPOL_PREFERRED_MANY),
    FIELD(0x1fff, 6, MPOL_WEIGHTED_INTERLEAVE),
    NAMED(0x8000, MPOL_F_STATIC_NODES),
    NAMED(0x4000, MPOL_F_RELATIVE_NODES),
    NAMED(0x2000, MPOL_F_NUMA_BALANCING),
    END("MPOL_???"),
};
static const struct constant move_flags[] = {
    NAMED(0x1, MPOL_MF_STRICT),
    NAMED(0x2, MPOL_MF_MOVE),
    NAMED(0x4, MPOL_MF_MOVE_ALL),
    END("MPOL_MF_???"),
};
static const struct constant query_flags[] = {
    NAMED(0x1, MPOL_F_NODE),
    NAMED(0x2, MPOL_F_ADDR),
    NAMED(0x4, MPOL_F_MEMS_ALLOWED),
    END("MPOL_F_???"),
};

enum { ASKS_FOR_NODE = 0x1 };

static const struct type node_words = {.kind = TYPE_ARRAY,
                                       .target = SHOWN_BY(WORD, show_node_word)};

#define NODES(id, when, position) VALUE(id, MEASURED(when, &node_words, position, show_per_node))

CALL(mbind, CLASS_MEMORY, 0, ADDRESS(addr), SIZE(len), FLAGS(mode, modes), NODES(nodemask, IN, 4),
     SIZE(maxnode), FLAGS(flags, move_flags));
CALL(get_mempolicy, CLASS_MEMORY, 0,
     VALUE(mode, POINTER(OUT, FLAGS_OF(4, modes)), IF_EQUAL(4, ASKS_FOR_NODE, 0)),
     VALUE(node, POINTER(OUT, &type_int), AT(0), IF_SET(4, ASKS_FOR_NODE)), NODES(nodemask, OUT, 2),
     SIZE(maxnode), ADDRESS(addr), VALUE(flags, FLAGS_OF(WORD, query_flags)));
CALL(set_mempolicy, CLASS_MEMORY, 0, FLAGS(mode, modes), NODES(nodemask, IN, 2), SIZE(maxnode));
CALL(set_mempolicy_home_node, CLASS_MEMORY, 0, ADDRESS(start), SIZE(len), SIZE(home_node),
     RAW(flags));
CALL(migrate_pages, CLASS_MEMORY, 0, PID(pid), SIZE(maxnode), NODES(old_nodes, IN, 1),
     NODES(new_nodes, IN, 1));
CALL(move_pages, CLASS_MEMORY, 0, PID(pid), SIZE(count),
     IN(pages, ARRAY_OF(&type_address, 0), LEN(1)), IN(nodes, ARRAY_OF(&type_int, 0), LEN(1)),
     OUT(status, ARRAY_OF(SHOWN_BY(4, show_page_status), 0), LEN(1)), FLAGS(flags, move_flags));
