/* Command lines that make sense only as truss's or as strace's, and what they are here. */
#ifndef CLI_DIALECTS_H
#define CLI_DIALECTS_H

#include "base/diagnostic.h"

/* For words that were refused, or whose command cannot be run: adds the equivalent to the error,
 * if there is one that would be accepted. */
void dialects_advise(char *const *words, struct error *error);

#endif
