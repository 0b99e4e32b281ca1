/* Marks on paths, kept as a tree so that renaming a directory moves all that is in it. */
#ifndef REPORT_IO_PATH_TREE_H
#define REPORT_IO_PATH_TREE_H

#include "base/buffer.h"
#include "base/hash.h"

#include <stdbool.h>

enum { PATH_TREE_MOST_NODES = 1 << 19, PATH_TREE_MOST_BYTES = 32 << 20 };

struct path_node {
    struct path_node *parent;
    struct path_node *children;
    struct path_node *older; /* every node is on one list, to the end */
    unsigned marks;
    bool is_pinned; /* or something below it is */
    UT_hash_handle hh;
    char name[];
};

/* Zeroed, it is empty and ready. */
struct path_tree {
    struct path_node *root;
    struct path_node *newest;
    size_t count;
    size_t bytes;
    bool is_full;
};

void path_tree_free(struct path_tree *tree);

/* Makes it if need be. Null if the tree is full, or the path is relative and `start` is null. A
 * ".." that follows a name is kept as a name, since the other may be a link's. */
struct path_node *path_tree_get(struct path_tree *tree, struct path_node *start, const char *path,
                                size_t size);
/* Likewise for an absolute path, but null if it has no node yet. */
struct path_node *path_tree_find(struct path_tree *tree, const char *path, size_t size);
/* Its path is to outlast the renaming of a directory above it. */
void path_tree_pin(struct path_node *node);

typedef void path_tree_mover(struct path_node *from, struct path_node *to);

/* Moves or exchanges what lies below the two, unless one lies below the other. A node that is
 * pinned, or whose new path has a node, stays: `move_marks` is given the two. */
void path_tree_move_children(struct path_tree *tree, struct path_node *from, struct path_node *to,
                             bool exchanges, path_tree_mover *move_marks);
/* Calls `visit` for each node that has marks, in the order of their paths. */
void path_tree_visit(struct path_tree *tree,
                     void (*visit)(void *context, const struct buffer *path, unsigned marks),
                     void *context);

#endif
