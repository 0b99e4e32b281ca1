/* strace's spellings: its -e expressions, and those of its options that sctrace lacks. */
#ifndef CLI_STRACE_COMPAT_H
#define CLI_STRACE_COMPAT_H

#include "base/diagnostic.h"

/* Gives the long option that -e EXPRESSION stands for, and leaves only its value. Null if there is
 * none. */
const char *strace_compat_expression(const char **expression, struct error *error);

/* Returns whether the option, with its dashes, is one of strace's, and if so sets the error. */
bool strace_compat_refuse(const char *typed, struct error *error);

#endif
