/* Code that a tracee runs for us, and that ends by itself: it gives the thread its registers back
 * and jumps to where the thread was. It has no trap, and leaves the flags alone. Each host
 * architecture implements this. */
#ifndef ARCH_SNIPPET_H
#define ARCH_SNIPPET_H

#define SNIPPET_SIZE 256
#define SNIPPET_MASK 16
#define SNIPPET_SAVED 24
#define SNIPPET_SAVED_COUNT 11
#define SNIPPET_CODE (SNIPPET_SAVED + 8 * SNIPPET_SAVED_COUNT)

#ifndef __ASSEMBLER__

#include "arch/registers.h"

#include <stddef.h>

#define SNIPPET_NAME "sctrace"

enum snippet_kind { SNIPPET_REMOTE = 1, SNIPPET_SUM };

/* As it lies in the tracee, where a later tracer may find it. */
struct snippet {
    char name[sizeof SNIPPET_NAME];
    uint32_t kind;
    int32_t owner; /* the thread whose mask and registers these are */
    uint64_t mask;
    uint64_t saved[SNIPPET_SAVED_COUNT];
    uint8_t code[SNIPPET_SIZE - SNIPPET_CODE];
};

_Static_assert(offsetof(struct snippet, mask) == SNIPPET_MASK &&
                   offsetof(struct snippet, saved) == SNIPPET_SAVED &&
                   sizeof(struct snippet) == SNIPPET_SIZE,
               "the assembler knows this layout");

/* Whether a snippet at the address can jump to the target. */
bool snippet_reaches(uint64_t address, uint64_t target);
/* Whether the thread could be given all of its state back, after calls of ours. */
bool snippet_suits(pid_t tid, const struct registers *own, bool at_call_stop);

/* Fills in `saved` and `code`. The code makes one call, closes a descriptor, sets the signal mask,
 * and goes on as the thread would with these registers if no handler ran: an interrupted call is
 * restarted. It never touches the stack. */
void snippet_encode_remote(struct snippet *snippet, uint64_t address, const struct registers *own);

struct snippet_call {
    int32_t number;
    const uint64_t *args;
    int fd;        /* to be closed afterwards; or -1 */
    bool opens;    /* its result is to be closed instead */
    bool at_entry; /* it takes the place of the call that the thread is stopped at */
};

/* Points the registers at the snippet at `address`. */
void snippet_prepare_call(struct registers *registers, uint64_t address,
                          const struct snippet_call *call);

struct snippet_piece {
    int32_t number;
    const uint64_t *args;
    uint64_t done;           /* to which the result is added, unless it is an error */
    uint64_t length_address; /* of a 32-bit length to which the result is added instead; or 0 */
    /* The iovecs that follow, each to be moved by the same call until one comes up short. The end
     * is 0 if the transfer has no iovecs, and is the same for all of its pieces, as is the number.
     */
    uint64_t next_iovec;
    uint64_t iovecs_end;
};

/* Likewise for code that moves the rest of a transfer, of which this is the first piece. It goes on
 * as the thread would with these registers, but with a sum for the result. */
void snippet_encode_sum(struct snippet *snippet, const struct registers *own,
                        const struct snippet_piece *first);

void snippet_prepare_piece(struct registers *registers, uint64_t address,
                           const struct snippet_piece *piece);

#endif
#endif
