/* Positions in files. */
#ifndef ABI_CALLS_DESCRIPTOR_H
#define ABI_CALLS_DESCRIPTOR_H

#include "abi/type.h"

extern const struct constant seek_origins[];

#endif
