/* Forks until it is released, and each child calls `twice`. It has so many pages that it is nearly
 * always in the middle of a fork. */
#include "cases/check.h"
#include "release.h"

enum { SIZE = 128 << 20 };

static __attribute__((noinline)) int twice(int number)
{
    /* The nop leaves room for a jump. */
    __asm__ volatile("nop" : "+r"(number));
    return 2 * number;
}

int main(void)
{
    struct pollfd released = {.fd = release_open(), .events = POLLIN};
    char *memory = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(memory != MAP_FAILED);
    madvise(memory, SIZE, MADV_NOHUGEPAGE);
    memset(memory, 1, SIZE);
    say("ready");
    for (pid_t previous = 0, child; poll(&released, 1, 0) == 0; previous = child) {
        CHECK_EQ(twice(1), 2);
        child = fork_child();
        if (child == 0)
            _exit(twice(2));
        CHECK(!previous || reap(previous) == 4);
    }
    return 0;
}
