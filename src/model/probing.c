#include "model/probing.h"

#include "base/array.h"

#include <string.h>

enum probing probing_of(const char *path)
{
    static const char *const optional[] = {
        "/etc/ld.so.", "/etc/ld-musl-", "/lib/locale/", "/share/locale", "/LC_MESSAGES/", "/gconv/",
    };
    const char *suffix = strstr(basename(path), ".so");

    for (size_t i = 0; i < ARRAY_LENGTH(optional); i++)
        if (strstr(path, optional[i]))
            return PROBING_OPTIONAL;
    return suffix && (suffix[3] == '\0' || suffix[3] == '.') ? PROBING_LIBRARY : PROBING_NONE;
}
