/* The architecture that sctrace is built for. What a recording says never depends on this. */
#ifndef ARCH_HOST_H
#define ARCH_HOST_H

#include "sctrace/event.h"

#include <stdbool.h>

/* ABI_NARROW: that of its 32-bit programs, or ABI_COUNT if we do not decode them.
 * HOST_FORGETS_CALL: by a signal's stop, the kernel no longer says that the thread was in a call.
 * HOST_RESULT_IN_ARGUMENT: a call's result takes the place of its first argument.
 * HOST_PTHREAD_TID_OFFSETS: where glibc's and musl's struct pthread have the thread's id.
 * STACK_RED_ZONE: what lies less far below the stack pointer may be in use. */
#if defined(__x86_64__)
#define HOST_NAME "x86-64"
#define ABI_NATIVE ABI_X86_64
#define ABI_NARROW ABI_I386
#define HOST_FORGETS_CALL false
#define HOST_RESULT_IN_ARGUMENT false
#define HOST_PTHREAD_TID_OFFSETS 0x2d0, 0x30
enum { STACK_RED_ZONE = 128 };
#elif defined(__aarch64__)
#define HOST_NAME "aarch64"
#define ABI_NATIVE ABI_AARCH64
#define ABI_NARROW ABI_COUNT
#define HOST_FORGETS_CALL true
#define HOST_RESULT_IN_ARGUMENT true
#define HOST_PTHREAD_TID_OFFSETS 0xd0, 0x20
enum { STACK_RED_ZONE = 0 };
#endif

/* A call of a 32-bit Arm program has this bit added to its number, and so has no row. */
enum { FOREIGN_CALL_BIT = 0x20000000 };

static inline bool host_runs(enum abi abi)
{
    return abi == ABI_NATIVE || abi == ABI_NARROW;
}

/* The processor's own count of time. */
static inline uint64_t host_read_counter(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    uint64_t count;

    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
    return count;
#endif
}

#endif
