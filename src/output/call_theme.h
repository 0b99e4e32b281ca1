/* The few broad kinds of calls by which a timeline is coloured. */
#ifndef OUTPUT_CALL_THEME_H
#define OUTPUT_CALL_THEME_H

#include "abi/call.h"

enum call_theme {
    THEME_IO,
    THEME_FILE,
    THEME_NETWORK,
    THEME_MEMORY,
    THEME_PROCESS,
    THEME_WAIT,
    THEME_OTHER,
    THEME_COUNT
};

/* The row is null for an unknown call. */
enum call_theme call_theme_of(const struct call_row *row);
const char *call_theme_name(enum call_theme theme);

#endif
