/* stopwatch getppid|sleep: prints the median nanoseconds of a call, by the program's own clock. */
#include "cases/check.h"
#include <time.h>

enum { SAMPLES = 501, BATCH = 1000 };

static long now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000L + time.tv_nsec;
}

static int compare(const void *first, const void *second)
{
    return (*(const long *)first > *(const long *)second) -
           (*(const long *)first < *(const long *)second);
}

int main(int argc, char **argv)
{
    long samples[SAMPLES];

    CHECK(argc == 2);
    int sleeps = strcmp(argv[1], "sleep") == 0;

    for (int i = 0; i < SAMPLES; i++) {
        long start = now();

        if (sleeps)
            usleep(1000);
        for (int call = 0; !sleeps && call < BATCH; call++)
            CHECK(getppid() > 0);
        samples[i] = (now() - start) / (sleeps ? 1 : BATCH);
    }
    qsort(samples, SAMPLES, sizeof *samples, compare);
    printf("%ld\n", samples[SAMPLES / 2]);
    return 0;
}
