#include "output/call_theme.h"

enum call_theme call_theme_of(const struct call_row *row)
{
    if (!row)
        return THEME_OTHER;
    if (row->traits & WAITS)
        return THEME_WAIT;
    if (row->classes & CLASS_NET)
        return THEME_NETWORK;
    if (row->classes & CLASS_IO)
        return THEME_IO;
    if (row->classes & CLASS_PROCESS)
        return THEME_PROCESS;
    if (row->classes & CLASS_MEMORY)
        return THEME_MEMORY;
    return row->classes & (CLASS_FILE | CLASS_DESC) ? THEME_FILE : THEME_OTHER;
}

const char *call_theme_name(enum call_theme theme)
{
    static const char *const names[THEME_COUNT] = {
        [THEME_IO] = "io",         [THEME_FILE] = "file",       [THEME_NETWORK] = "network",
        [THEME_MEMORY] = "memory", [THEME_PROCESS] = "process", [THEME_WAIT] = "wait",
        [THEME_OTHER] = "other",
    };

    return names[theme];
}
