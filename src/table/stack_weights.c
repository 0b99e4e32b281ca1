#include "table/stack_weights.h"

#include "base/escape.h"
#include "base/hash.h"
#include "table/script_names.h"

struct stack_weight {
    const struct stack *stack;
    uint64_t weight;
    UT_hash_handle hh;
    char key[]; /* the root and the leaf, each with a NUL; then the stack's id */
};

struct path_weight {
    char *path;
    uint64_t weight;
};

void stack_weights_add(struct stack_weights *weights, const char *root, const struct stack *stack,
                       const char *leaf, uint64_t weight)
{
    struct buffer *key = &weights->key;
    struct stack_weight *entry;

    if (weight == 0)
        return;
    key->size = 0;
    buffer_add(key, root, strlen(root) + 1);
    buffer_add_text(key, leaf ?: "");
    buffer_add_char(key, '\0');
    buffer_add_unsigned(key, stack ? stack->id : 0);
    HASH_FIND(hh, weights->by_key, key->data, key->size, entry);
    if (!entry) {
        entry = memory_zeroed(1, sizeof *entry + key->size);
        entry->stack = stack;
        memcpy(entry->key, key->data, key->size);
        HASH_ADD_KEYPTR(hh, weights->by_key, entry->key, key->size, entry);
    }
    entry->weight += weight;
}

void stack_weights_free(struct stack_weights *weights)
{
    HASH_RELEASE(weights->by_key, free);
    buffer_free(&weights->key);
}

static void add_name(struct buffer *path, const char *name)
{
    if (path->size)
        buffer_add_char(path, ';');
    size_t start = path->size;

    escape_text(path, name, strlen(name));
    for (size_t i = start; i < path->size; i++)
        if (path->data[i] == ';')
            path->data[i] = ':';
}

static void add_scripts(struct script_names *scripts, const struct stack *stack)
{
    for (size_t i = 0; stack && i < stack->depth; i++)
        if (stack->frames[i]->flags & FRAME_INTERPRETED)
            script_names_add(scripts, stack->frames[i]->object);
}

static char *make_path(const struct stack_weight *entry, const struct script_names *scripts)
{
    const struct stack *stack = entry->stack;
    const char *leaf = entry->key + strlen(entry->key) + 1;
    struct buffer path = {0};
    SCOPED_BUFFER name = {0};

    add_name(&path, *entry->key ? entry->key : "[unnamed]");
    if (!stack || stack->flags & (STACK_CUT | STACK_BROKEN))
        add_name(&path, "[unknown]");
    for (size_t i = stack ? stack->depth : 0; i-- > 0;) {
        name.size = 0;
        if (stack->frames[i]->flags & FRAME_BOUNDED)
            frame_add_function(stack->frames[i], &name);
        else
            frame_add_name(stack->frames[i], &name);
        if (stack->frames[i]->flags & FRAME_INTERPRETED)
            buffer_add_format(&name, " (%s)", script_names_find(scripts, stack->frames[i]->object));
        add_name(&path, buffer_text(&name));
    }
    if (*leaf)
        add_name(&path, leaf);
    return buffer_text(&path);
}

static int compare_paths(const void *first, const void *second)
{
    return strcmp(((const struct path_weight *)first)->path,
                  ((const struct path_weight *)second)->path);
}

void stack_weights_visit(const struct stack_weights *weights, stack_weights_visitor *visit,
                         void *context)
{
    struct path_weight *paths = memory_zeroed(HASH_COUNT(weights->by_key) + 1, sizeof *paths);
    struct script_names scripts = {0};
    size_t count = 0;

    for (const struct stack_weight *entry = weights->by_key; entry; entry = entry->hh.next)
        add_scripts(&scripts, entry->stack);
    for (const struct stack_weight *entry = weights->by_key; entry; entry = entry->hh.next)
        paths[count++] = (struct path_weight){make_path(entry, &scripts), entry->weight};
    script_names_free(&scripts);
    qsort(paths, count, sizeof *paths, compare_paths);
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count && compare_paths(&paths[i], &paths[i + 1]) == 0)
            paths[i + 1].weight += paths[i].weight;
        else
            visit(context, paths[i].path, paths[i].weight);
        free(paths[i].path);
    }
    free(paths);
}

static void add_line(void *out, const char *path, uint64_t weight)
{
    buffer_add_text(out, path);
    buffer_add_char(out, ' ');
    buffer_add_unsigned(out, weight);
    buffer_add_char(out, '\n');
}

void stack_weights_fold(const struct stack_weights *weights, struct buffer *out)
{
    stack_weights_visit(weights, add_line, out);
}
