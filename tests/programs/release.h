/* Lets a test hold a program still: see `hold` and `release` in helpers.bash. */
#ifndef RELEASE_H
#define RELEASE_H

#include "cases/check.h"
#include <poll.h>

/* Returns -1 if the test does not hold the program. */
static inline int release_open(void)
{
    return open("release", O_RDWR | O_CLOEXEC);
}

/* Reads nothing, so that one byte releases every thread and child. */
static inline void release_await(int release)
{
    struct pollfd readable = {.fd = release, .events = POLLIN};

    if (release >= 0)
        CHECK_EQ(TEMP_FAILURE_RETRY(poll(&readable, 1, -1)), 1);
}

static inline void say(const char *line)
{
    CHECK(dprintf(1, "%s\n", line) > 0);
}

#endif
