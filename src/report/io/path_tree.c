#include "report/io/path_tree.h"

#include "base/memory.h"
#include "base/vector.h"

#include <limits.h>

void path_tree_free(struct path_tree *tree)
{
    for (struct path_node *node = tree->newest; node; node = node->older)
        HASH_CLEAR(hh, node->children);
    for (struct path_node *node; (node = tree->newest); free(node))
        tree->newest = node->older;
}

static struct path_node *root_of(struct path_tree *tree)
{
    if (!tree->root)
        tree->root = tree->newest = memory_zeroed(1, sizeof *tree->root + 1);
    return tree->root;
}

static struct path_node *find_child(const struct path_node *parent, const char *name, size_t size)
{
    struct path_node *node;

    HASH_FIND(hh, parent->children, name, size, node);
    return node;
}

static struct path_node *get_child(struct path_tree *tree, struct path_node *parent,
                                   const char *name, size_t size)
{
    struct path_node *node = find_child(parent, name, size);

    if (node)
        return node;
    if (tree->count == PATH_TREE_MOST_NODES || tree->bytes > PATH_TREE_MOST_BYTES) {
        tree->is_full = true;
        return NULL;
    }
    node = memory_zeroed(1, sizeof *node + size + 1);
    memcpy(node->name, name, size);
    node->parent = parent;
    node->older = tree->newest;
    tree->newest = node;
    tree->count++;
    tree->bytes +=
        size + (parent->children ? 0 : sizeof(UT_hash_bucket) * HASH_INITIAL_NUM_BUCKETS);
    HASH_ADD_KEYPTR(hh, parent->children, node->name, size, node);
    return node;
}

static struct path_node *follow(struct path_tree *tree, struct path_node *start, const char *path,
                                size_t size, bool makes)
{
    struct path_node *node = size && *path == '/' ? root_of(tree) : start;
    bool is_after_name = false;

    for (size_t at = 0, length; node && at < size; at += length + 1) {
        const char *slash = memchr(path + at, '/', size - at);

        length = slash ? (size_t)(slash - path) - at : size - at;
        if (!length || (length == 1 && path[at] == '.'))
            continue;
        is_after_name |= length != 2 || memcmp(path + at, "..", 2) != 0;
        if (!is_after_name)
            node = node->parent ?: node;
        else
            node = makes ? get_child(tree, node, path + at, length)
                         : find_child(node, path + at, length);
    }
    return node;
}

struct path_node *path_tree_get(struct path_tree *tree, struct path_node *start, const char *path,
                                size_t size)
{
    return follow(tree, start, path, size, true);
}

struct path_node *path_tree_find(struct path_tree *tree, const char *path, size_t size)
{
    return follow(tree, NULL, path, size, false);
}

static bool lies_below(const struct path_node *node, const struct path_node *other)
{
    while (node->parent && node != other)
        node = node->parent;
    return node == other;
}

void path_tree_pin(struct path_node *node)
{
    for (; node && !node->is_pinned; node = node->parent)
        node->is_pinned = true;
}

struct move {
    struct path_node *from;
    struct path_node *to;
};

static void merge(struct path_tree *tree, struct move first, path_tree_mover *move_marks)
{
    SCOPED VECTOR(struct move) pending = {0};

    vector_add(&pending, first);
    while (pending.count) {
        struct move move = pending.items[--pending.count];

        for (struct path_node *child = move.from->children, *next, *same; child; child = next) {
            size_t size = child->hh.keylen;

            next = child->hh.next;
            same = find_child(move.to, child->name, size);
            if (!same && !child->is_pinned) {
                HASH_DEL(move.from->children, child); // NOLINT(clang-analyzer-unix.Malloc)
                child->parent = move.to;
                HASH_ADD_KEYPTR(hh, move.to->children, child->name, size, child);
            } else if ((same = get_child(tree, move.to, child->name, size))) {
                move_marks(child, same);
                vector_add(&pending, (struct move){child, same});
            }
        }
    }
}

void path_tree_move_children(struct path_tree *tree, struct path_node *from, struct path_node *to,
                             bool exchanges, path_tree_mover *move_marks)
{
    /* No path has an empty name in it. */
    struct path_node *aside = exchanges ? get_child(tree, tree->root, "", 0) : NULL;

    if (lies_below(from, to) || lies_below(to, from))
        return;
    if (aside)
        merge(tree, (struct move){to, aside}, move_marks);
    merge(tree, (struct move){from, to}, move_marks);
    if (aside)
        merge(tree, (struct move){aside, from}, move_marks);
}

static int compare_names(const struct path_node *first, const struct path_node *second)
{
    return strcmp(first->name, second->name);
}

void path_tree_visit(struct path_tree *tree,
                     void (*visit)(void *context, const struct buffer *path, unsigned marks),
                     void *context)
{
    struct step {
        struct path_node *node;
        size_t parent_size;
    };
    SCOPED VECTOR(struct step) pending = {0};
    SCOPED_BUFFER path = {0};

    vector_add(&pending, (struct step){root_of(tree), 0});
    while (pending.count) {
        struct step step = pending.items[--pending.count];
        bool is_root = step.node == tree->root;

        path.size = step.parent_size;
        buffer_add_format(&path, "/%s", step.node->name);
        if (step.node->marks)
            visit(context, &path, step.node->marks);
        if (step.node->hh.next)
            vector_add(&pending, (struct step){step.node->hh.next, step.parent_size});
        HASH_SORT(step.node->children, compare_names);
        if (step.node->children && path.size < 4 * (size_t)PATH_MAX)
            vector_add(&pending, (struct step){step.node->children, is_root ? 0 : path.size});
    }
}
