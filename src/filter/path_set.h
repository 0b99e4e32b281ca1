/* The paths that -P chooses. Matching compares text, and never looks at a file system. */
#ifndef FILTER_PATH_SET_H
#define FILTER_PATH_SET_H

#include "base/diagnostic.h"
#include "base/vector.h"

/* A zeroed set is empty. */
struct path_set {
    VECTOR(struct pattern) patterns;
};

/* Adds a path or a glob, with all that lies below it; or after =, just that path. A relative one
 * starts at our working directory, and one through symbolic links also stands for where they lead.
 */
bool path_set_add(struct path_set *set, const char *text, struct error *error);
void path_set_free(struct path_set *set);

/* A relative path starts at the directory, which is empty if it is not known. */
bool path_set_matches(const struct path_set *set, const char *directory, size_t directory_size,
                      const char *path, size_t path_size);

#endif
