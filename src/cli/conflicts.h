/* Options that do not go together, or that would do nothing. */
#ifndef CLI_CONFLICTS_H
#define CLI_CONFLICTS_H

#include "cli/options.h"

/* Refuses the former, and gives a notice of the latter. The selection of calls must be complete. */
bool conflicts_check(const struct options *options, struct error *error);

/* Once all reports have been chosen: refuses an option that no output would heed. */
bool conflicts_check_shaping(const struct options *options, struct error *error);

#endif
