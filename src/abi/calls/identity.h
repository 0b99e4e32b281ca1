/* Capabilities. */
#ifndef ABI_CALLS_IDENTITY_H
#define ABI_CALLS_IDENTITY_H

#include "abi/type.h"

extern const struct constant capabilities[];

#endif
