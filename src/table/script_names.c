#include "table/script_names.h"

#include "base/hash.h"
#include "base/memory.h"

#include <stdbool.h>

/* Paths that are alike for longer are given whole. */
enum { MOST_COMPONENTS = 8 };

struct path_ending {
    const char *path; /* the first that had it */
    bool is_shared;
    UT_hash_handle hh;
};

/* With one more component. */
static const char *lengthen(const char *path, const char *ending)
{
    const char *slash = ending > path ? memrchr(path, '/', (size_t)(ending - 1 - path)) : NULL;

    return slash ? slash + 1 : path;
}

static struct path_ending *find_ending(const struct script_names *names, const char *text)
{
    struct path_ending *ending;

    HASH_FIND(hh, names->endings, text, strlen(text), ending);
    return ending;
}

void script_names_add(struct script_names *names, const char *path)
{
    const char *text = basename(path);

    for (size_t i = 0; i < MOST_COMPONENTS; i++, text = lengthen(path, text)) {
        struct path_ending *ending = find_ending(names, text);

        if (!ending) {
            ending = memory_zeroed(1, sizeof *ending);
            ending->path = path;
            HASH_ADD_KEYPTR(hh, names->endings, text, strlen(text), ending);
        } else if (strcmp(ending->path, path) == 0) {
            return;
        } else {
            ending->is_shared = true;
        }
    }
}

const char *script_names_find(const struct script_names *names, const char *path)
{
    const char *text = basename(path);
    bool is_package = strcmp(text, "__init__.py") == 0 || strcmp(text, "__main__.py") == 0;

    for (size_t i = 0; i < MOST_COMPONENTS; i++, text = lengthen(path, text)) {
        const struct path_ending *ending = find_ending(names, text);

        if (!(ending && ending->is_shared) && (i || !is_package))
            return text;
    }
    return path;
}

void script_names_free(struct script_names *names)
{
    HASH_RELEASE(names->endings, free);
}
