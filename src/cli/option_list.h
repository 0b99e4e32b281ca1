/* Every option, by group: the tables of option.h, and a switch for each report that has one. */
#ifndef CLI_OPTION_LIST_H
#define CLI_OPTION_LIST_H

#include "cli/option.h"

struct option_group {
    const char *title;        /* in --help=all */
    const char *common_title; /* in the short --help; null to go on under the one above */
    const struct option *options;
};

/* These two give null past the last. */
const struct option_group *option_group_at(size_t index);
const struct option *option_at(size_t index);
/* By its name with its dashes, or if that is null by its letter. Null if there is none. */
const struct option *option_find(char letter, const char *name);

#endif
