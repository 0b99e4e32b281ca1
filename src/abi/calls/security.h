/* Security modules. */
#ifndef ABI_CALLS_SECURITY_H
#define ABI_CALLS_SECURITY_H

#include "abi/type.h"

extern const struct type type_lsm_context; /* without the text that follows it */

type_show show_lsm_contexts;

#endif
