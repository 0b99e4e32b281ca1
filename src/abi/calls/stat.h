/* The status of files. */
#ifndef ABI_CALLS_STAT_H
#define ABI_CALLS_STAT_H

#include "abi/type.h"

extern const struct constant file_systems[];

type_show show_stat;

#endif
