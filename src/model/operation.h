/* What an EVENT_OPERATION did. */
#ifndef MODEL_OPERATION_H
#define MODEL_OPERATION_H

#include "model/traffic.h"

enum operation_trait {
    OPERATION_ON_FILE = 1 << 0, /* it has a descriptor */
    OPERATION_READS = 1 << 1,
    OPERATION_WRITES = 1 << 2,
    OPERATION_SYNCS = 1 << 3,
    OPERATION_COPIES = 1 << 4,        /* it reads another descriptor, which is its address */
    OPERATION_RECEIVES = 1 << 5,      /* its flags are those of recv */
    OPERATION_CHANGES_FILES = 1 << 6, /* perhaps the ring's registered ones */
};

unsigned operation_traits(const struct event_call *operation);
/* Its opcode, as IORING_OP_READ. Only for one that was submitted. */
void operation_add_name(struct buffer *out, const struct event_call *operation);
/* The same opcode on the same descriptor. */
bool operations_are_alike(const struct event_call *first, const struct event_call *second);

/* As traffic_measure. A sync has one end and no bytes, and so has an operation that failed. */
void operation_measure(const struct event_call *operation, struct evidence *evidence,
                       struct traffic *traffic);
/* The file at one of those ends. */
bool operation_file(const struct event_call *operation, const struct transfer *end,
                    struct evidence *evidence, struct file_facts *facts);

/* Whether it is one that the program submitted, and not a total of ours. */
static inline bool operation_was_submitted(const struct event_call *operation)
{
    return operation->subcall == INTERFACE_AIO || operation->subcall == INTERFACE_URING;
}

#endif
