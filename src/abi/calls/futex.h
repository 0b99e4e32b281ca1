/* Futexes. */
#ifndef ABI_CALLS_FUTEX_H
#define ABI_CALLS_FUTEX_H

#include "abi/type.h"

extern const struct constant futex_wake_operations[];
extern const struct constant futex_wake_comparisons[];

type_show show_futex_wake_operation;

#endif
