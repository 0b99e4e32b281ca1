/* The names of output files, in which a few marks keep many runs apart. */
#ifndef CLI_FILE_NAME_H
#define CLI_FILE_NAME_H

#include "base/buffer.h"
#include "base/diagnostic.h"

/* Adds the pattern with %p as our process id, %h as the host's name, %q{VAR} as that variable and
 * %% as one percent sign. Any other percent sign stays. */
bool file_name_expand(const char *pattern, struct buffer *name, struct error *error);

#endif
