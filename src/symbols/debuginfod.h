/* Fetches debug files from the servers in DEBUGINFOD_URLS, through libdebuginfod and its cache.
 * Until debuginfod_enable, nothing reaches the network. */
#ifndef SYMBOLS_DEBUGINFOD_H
#define SYMBOLS_DEBUGINFOD_H

#include "base/diagnostic.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

bool debuginfod_enable(bool is_quiet, struct error *error);
/* Fetches for all that the processes have mapped, and with `descendants` for theirs too. */
void debuginfod_fetch_for_processes(const pid_t *pids, size_t count, bool descendants);
/* Fetches for the program that a command names, though not for its libraries. */
void debuginfod_fetch_for_command(const char *name);
/* The time spent on the servers since those two, in which nothing else was done. */
uint64_t debuginfod_delay_ns(void);
/* From now on only what has been fetched is given, since a download would hold a tracee up. */
void debuginfod_stop_fetching(void);

/* The path of the debug file with that build id, or null. `object` names it in the progress. */
const char *debuginfod_path(const void *id, size_t id_size, const char *object);
/* That file is not what was asked for. The cache would keep it for good, so it is removed. */
void debuginfod_reject(const void *id, size_t id_size, const char *object);

#endif
