/* Sleeps for known times in nested functions, and prints the nanoseconds that they all took. */
#include "cases/check.h"

#include <time.h>

#define APART __attribute__((noinline, used))

static volatile int depth;
static volatile int dive_levels = 3;

static long now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

APART static void timed_nap(void)
{
    usleep(10000);
}

APART static void timed_dive(int levels) /* NOLINT(misc-no-recursion) */
{
    if (levels > 1)
        timed_dive(levels - 1);
    else
        timed_nap();
    depth++;
}

APART static void timed_outer(void)
{
    timed_nap();
    timed_nap();
    for (int i = 0; i < 3; i++)
        timed_dive(dive_levels);
    depth++;
}

APART static void timed_exit(void)
{
    exit(0);
}

int main(void)
{
    long began = now();

    timed_outer();
    printf("%ld\n", now() - began);
    timed_exit();
}
