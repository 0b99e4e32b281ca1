/* The status of files. */
#ifndef ABI_CALLS_STAT_H
#define ABI_CALLS_STAT_H

#include "abi/type.h"

type_show show_stat;

#endif
