/* One run: a source feeding the pipeline. Each returns the exit status, if it returns. */
#ifndef CLI_RUN_H
#define CLI_RUN_H

#include "cli/options.h"

int run_live(struct options *options);
int run_snapshot(struct options *options);
int run_replay(struct options *options);

/* Does what --debuginfod asks, if it was given, before any process is touched. */
bool run_prepare_debug_files(const struct options *options, uint32_t wants, struct error *error);

#endif
