/* Sets of descriptors to wait for. */
#ifndef ABI_CALLS_POLL_H
#define ABI_CALLS_POLL_H

#include "abi/type.h"

extern const struct constant poll_events[];

type_show show_fd_set;
/* The notes on the results. */
type_show show_poll_outcome;
type_show show_select_outcome;

#endif
