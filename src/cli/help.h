/* The text of --help, made from the rows of the options. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "base/buffer.h"

#include <stdbool.h>

/* Without `all`, it has only the common options, and fits two screens of 24 lines. */
void help_add(struct buffer *out, bool all);

#endif
