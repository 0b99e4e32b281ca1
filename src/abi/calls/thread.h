/* The segments of a thread. */
#ifndef ABI_CALLS_THREAD_H
#define ABI_CALLS_THREAD_H

#include "abi/type.h"

extern const struct type type_user_desc;

type_show show_segment_entry;

#endif
