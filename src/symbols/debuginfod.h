/* Fetches debug files from the servers in DEBUGINFOD_URLS, through libdebuginfod and its cache.
 * Until debuginfod_enable, nothing reaches the network. */
#ifndef SYMBOLS_DEBUGINFOD_H
#define SYMBOLS_DEBUGINFOD_H

#include "base/diagnostic.h"

#include <stdbool.h>
#include <sys/types.h>

bool debuginfod_enable(bool is_quiet, struct error *error);
/* Fetches for all that the process has mapped. */
void debuginfod_fetch_for(pid_t pid);
/* From now on only what has been fetched is given, since a download would hold a tracee up. */
void debuginfod_stop_fetching(void);

/* The path of the debug file with that build id, or null. `object` names it in the progress. */
const char *debuginfod_path(const void *id, size_t id_size, const char *object);

#endif
