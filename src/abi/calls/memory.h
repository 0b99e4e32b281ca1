/* The address space. */
#ifndef ABI_CALLS_MEMORY_H
#define ABI_CALLS_MEMORY_H

#include "abi/type.h"

type_show show_page_offset;
type_show show_residence;

#endif
