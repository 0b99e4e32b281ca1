/* Vectors of buffers. */
#ifndef ABI_CALLS_TRANSFER_H
#define ABI_CALLS_TRANSFER_H

#include "abi/type.h"

/* An array of struct iovec. After a call, its buffers hold only the bytes that were moved. */
extern const struct type type_iovecs;
extern const struct type type_unfilled_iovecs; /* their buffers are not followed */

extern const struct constant transfer_flags[];

type_show show_spliced_vector;

#endif
