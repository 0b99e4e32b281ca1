/* Spends its time in copies that the limit on file size cuts short. They raise no signal, but one
 * that went on from there would raise SIGXFSZ. */
#include "cases/check.h"
#include <sys/resource.h>

enum { LIMIT = 1 << 20, SIZE = 2 * LIMIT, COPIES = 10000 };

int main(void)
{
    int source = memfd_create("source", 0);
    int copy = memfd_create("copy", 0);

    CHECK(ftruncate(source, SIZE) == 0);
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){LIMIT, LIMIT}) == 0);
    for (int i = 0; i < COPIES; i++)
        CHECK_EQ(copy_file_range(source, &(off64_t){0}, copy, &(off64_t){0}, SIZE, 0), LIMIT);
    return 0;
}
