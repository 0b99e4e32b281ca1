/* Requests for asynchronous input and output. */
#ifndef ABI_CALLS_AIO_H
#define ABI_CALLS_AIO_H

#include "abi/type.h"

/* A struct iocb, with the members that this operation uses. */
const struct type *aio_request_type(uint16_t operation);

type_show show_aio_request;
type_show show_new_ring; /* a descriptor, or an index among the registered rings */

/* The opcodes of io_submit and of io_uring. */
extern const struct constant aio_operations[];
extern const struct constant uring_operations[];
extern const struct constant uring_registrations[];

#endif
