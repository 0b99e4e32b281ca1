/* busy_threads THREADS CALLS: each thread writes a byte to /dev/null that many times. */
#include "cases/check.h"

static long calls;

static void *write_bytes(void *unused)
{
    int sink = open("/dev/null", O_WRONLY);

    for (long i = 0; i < calls; i++)
        CHECK_EQ(write(sink, "x", 1), 1);
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t threads[64];

    CHECK(argc == 3);
    long count = strtol(argv[1], NULL, 10);

    calls = strtol(argv[2], NULL, 10);
    CHECK(count <= COUNT(threads));
    for (long i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], NULL, write_bytes, NULL) == 0);
    for (long i = 0; i < count; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    return 0;
}
