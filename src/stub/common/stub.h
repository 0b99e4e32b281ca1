/* What the parts of the stub share. The stub must never fault while SIGSEGV or SIGBUS is blocked,
 * since the kernel would reset the program's handler. It touches no vector register and has no
 * stack: see stackless.sed. */
#ifndef STUB_COMMON_STUB_H
#define STUB_COMMON_STUB_H

#include "sctrace/ring.h"

/* A record that is being written. */
struct draft {
    uint8_t *next;
    uint8_t *end;
    struct readable_pages *readable;
    bool can_populate;
    bool has_failed; /* process_vm_readv failed, other than with EFAULT */
    uint64_t result;
    uint64_t transfer; /* how many of the bytes that the call moved are yet to be placed */
    enum phase phase;
};

/* Placed by the linker script. */
extern struct stub_shared stub_shared __attribute__((visibility("hidden")));

/* Everything is inlined into these. */
void stub_enter(struct stub_thread *thread);
void stub_leave(struct stub_thread *thread);
void stub_function(struct stub_thread *thread);

#define INLINE static inline __attribute__((always_inline))
#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)

/* Pads the chunk, whose size is set, and moves past it. */
INLINE void stub_end_chunk(struct draft *draft, const struct chunk *chunk)
{
    draft->next += chunk->size;
    while ((uintptr_t)draft->next % EVENT_ALIGNMENT)
        *draft->next++ = 0;
}

INLINE long stub_call(long number, long first, long second, long third, long fourth, long fifth)
{
    register long r10 __asm__("r10") = fourth;
    register long r8 __asm__("r8") = fifth;
    register long r9 __asm__("r9") = 0;

    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

#endif
