/* Sets of CPUs, and priorities. */
#ifndef ABI_CALLS_SCHEDULE_H
#define ABI_CALLS_SCHEDULE_H

#include "abi/type.h"

extern const struct constant io_priority_classes[];

extern const struct type type_cpu_set;

type_show show_cpu_set;
type_show show_io_priority;

#endif
