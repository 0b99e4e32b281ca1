/* Steps through the arguments that one use of a call has: those of its ABI and its command, with
 * register pairs joined. It reads no memory. */
#ifndef ABI_ARGUMENTS_H
#define ABI_ARGUMENTS_H

#include "abi/call.h"
#include "abi/type.h"

struct arguments {
    const struct member *next;
    const uint64_t *registers;
    enum abi abi;
    unsigned slot;
    /* If set, told of each switch, and of each member that is there only if its test holds. */
    void (*on_choice)(void *context, const struct member *member);
    void *context;
    /* Known once the last argument has been taken. Either may be null. */
    const struct member *result;
    const struct member *note;
};

struct argument {
    const struct member *member;
    unsigned slot; /* its first register */
    uint64_t value;
};

/* A call with no row has six untyped arguments. */
struct arguments arguments_of(const struct call_row *row, enum abi abi,
                              const uint64_t registers[CALL_MAX_ARGS]);
bool arguments_next(struct arguments *arguments, struct argument *argument);

#endif
