/* Reads vectors and socket messages from a call's evidence, in the layout of the call's ABI and as
 * they were at its exit. Each function returns whether the memory was there. */
#ifndef MODEL_MESSAGE_H
#define MODEL_MESSAGE_H

#include "base/vector.h"
#include "event/evidence.h"

#include <netinet/in.h>
#include <sys/un.h>

/* An array of struct iovec. */
struct iovecs {
    uint64_t address;
    uint64_t count;
};

/* A struct msghdr. */
struct message {
    uint64_t name;
    uint32_t name_size;
    struct iovecs buffers;
    uint32_t length; /* the bytes moved, in an element of a batch */
};

struct messages VECTOR_OF(struct message);

union socket_address {
    struct sockaddr_un local;
    struct sockaddr_in ipv4;
    struct sockaddr_in6 ipv6;
};

bool iovecs_capacity(struct evidence *evidence, enum abi abi, struct iovecs vector,
                     uint64_t *capacity);
/* Copies from the buffers as if they were one. */
bool iovecs_copy(struct evidence *evidence, enum abi abi, struct iovecs vector, uint64_t offset,
                 void *out, size_t size);

bool message_read(struct evidence *evidence, enum abi abi, uint64_t address,
                  struct message *message);
/* Adds a struct message to the buffer for each element of an array of struct mmsghdr. */
bool message_read_batch(struct evidence *evidence, enum abi abi, uint64_t address, uint64_t count,
                        struct messages *messages);

/* A socket address, in either phase. Only its family, an IP address and port, and a Unix socket's
 * path may be relied on: a recording does not keep what follows them. */
bool message_read_address(struct evidence *evidence, enum phase phase, uint64_t address,
                          size_t size, union socket_address *name);
/* Appends "HOST:PORT". Returns false, and adds nothing, for any other family. */
bool message_add_internet_address(const union socket_address *name, struct buffer *out);

#endif
