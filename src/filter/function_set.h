/* A choice of functions: globs for a name, each with an optional glob for the object, as in
 * "malloc" and "libc:str*". */
#ifndef FILTER_FUNCTION_SET_H
#define FILTER_FUNCTION_SET_H

#include "base/buffer.h"
#include "base/diagnostic.h"

#include <stddef.h>

/* The most functions that may match in a process at the start, and in each object later. */
enum { FUNCTION_LIMIT = 10000 };

struct function_glob {
    char *text;   /* as it was typed */
    char *object; /* or null */
    const char *name;
};

/* A zeroed set is empty and ready. */
struct function_set {
    struct function_glob *globs;
    size_t count;
};

/* Adds each of a comma-separated list. */
bool function_set_add(struct function_set *set, const char *list, struct error *error);
void function_set_free(struct function_set *set);
/* Appends the globs as they were typed, each after a comma unless `out` is empty. */
void function_set_describe(const struct function_set *set, struct buffer *out);
/* Moves the glob at that index to the end of the other set. */
void function_set_move(struct function_set *from, size_t index, struct function_set *to);
/* The module is "kernel" for what is built in. That object stands for every module too. */
bool function_set_has_in_kernel(const struct function_set *set, const char *module,
                                const char *name);
/* The name may be several, joined by "=". */
bool function_set_has(const struct function_set *set, const char *path, const char *name);

/* An object goes by its path, its file's name, or that without ".so" and a version. */
bool function_glob_has_object(const struct function_glob *glob, const char *path);
/* Any name matches itself, as "operator[]" does. */
bool function_glob_has_name(const struct function_glob *glob, const char *name);

#endif
