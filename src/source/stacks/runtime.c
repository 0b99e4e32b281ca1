#include "source/stacks/runtime.h"

#include "base/array.h"

static const char *const libraries[] = {
    "libc.so", "libc-2.",   "libpthread", "ld-linux", "ld-2.",
    "ld-musl", "libstdc++", "libgcc_s",   "[vdso]",
};

bool runtime_has(const struct region *region, const struct symbol *symbol, const char *name)
{
    const char *slash = strrchr(region->mapping.path, '/');
    const char *file = slash ? slash + 1 : region->mapping.path;

    (void)symbol, (void)name;
    for (size_t i = 0; i < ARRAY_LENGTH(libraries); i++)
        if (strncmp(file, libraries[i], strlen(libraries[i])) == 0)
            return true;
    return false;
}
