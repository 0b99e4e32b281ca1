/* Capabilities. */
#ifndef ABI_CALLS_IDENTITY_H
#define ABI_CALLS_IDENTITY_H

#include "abi/type.h"

extern const struct constant capabilities[];

extern const struct type type_capability_sets; /* of 32 capabilities */

type_show show_capability_sets;

#endif
