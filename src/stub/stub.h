/* What the parts of the stub share. It is freestanding, runs on a stack of about 3 KiB, touches no
 * vector register, and must never fault: a fault would reset a handler that the program blocks. */
#ifndef STUB_STUB_H
#define STUB_STUB_H

#include "sctrace/ring.h"

/* A record that is being written. */
struct draft {
    uint8_t *next;
    uint8_t *end;
    uint64_t readable_page; /* the last one that was found to be */
    uint64_t result;
    uint64_t transfer; /* how many of the bytes that the call moved are yet to be placed */
    enum phase phase;
};

/* These two return whether they wrote their record. If not, the tracer takes over. */
bool stub_enter(struct stub_thread *thread);
bool stub_leave(struct stub_thread *thread);

/* Each adds chunks, and returns false if they do not fit or cannot be had. */
bool stub_capture(struct draft *draft, const struct plan *plan, const uint64_t *args);
/* With a `name`, the chunk may hold that in place of the whole path, for the tracer to complete. */
bool stub_describe(struct draft *draft, int fd, uint64_t name);

/* Returns the length of the string, or 0 if it cannot be read whole. */
size_t stub_copy_string(struct draft *draft, char *out, uint64_t address, size_t room);

/* Pads the chunk, whose size is set, and moves past it. */
static inline void stub_end_chunk(struct draft *draft, const struct chunk *chunk)
{
    draft->next += chunk->size;
    while ((uintptr_t)draft->next % EVENT_ALIGNMENT)
        *draft->next++ = 0;
}

static inline long stub_call(long number, long first, long second, long third, long fourth,
                             long fifth)
{
    register long r10 __asm__("r10") = fourth;
    register long r8 __asm__("r8") = fifth;

    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third), "r"(r10), "r"(r8)
                     : "rcx", "r11", "memory");
    return number;
}

#endif
