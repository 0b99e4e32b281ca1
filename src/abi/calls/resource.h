/* Limits and usage of resources. */
#ifndef ABI_CALLS_RESOURCE_H
#define ABI_CALLS_RESOURCE_H

#include "abi/type.h"

extern const struct type type_rusage;

type_show show_limit;

#endif
