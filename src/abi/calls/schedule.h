/* Sets of CPUs. */
#ifndef ABI_CALLS_SCHEDULE_H
#define ABI_CALLS_SCHEDULE_H

#include "abi/type.h"

type_show show_cpu_set;

#endif
