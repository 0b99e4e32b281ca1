/* The names of all the ioctl requests in the kernel's headers. */
#ifndef ABI_IOCTL_NAMES_H
#define ABI_IOCTL_NAMES_H

#include "sctrace/event.h"

/* "A or B" if drivers share the number; null if it has no name. */
const char *ioctl_name(enum abi abi, uint32_t request);

#endif
