/* leaky ROUNDS [held]: in each round one function leaks a descriptor and three pages, while
 * another, in two threads, gives back all that it takes. With `held`, it waits for release first.
 */
#include "release.h"

#define APART __attribute__((noinline))

static char *map_pages(size_t count)
{
    char *pages = mmap(NULL, count * PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(pages != MAP_FAILED);
    return pages;
}

APART static void leaks(void)
{
    CHECK(open("/etc/passwd", O_RDONLY) >= 0);
    char *pages = mmap(NULL, 4 * (size_t)PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(pages != MAP_FAILED && munmap(pages, PAGE) == 0);
}

APART static void tidy(void)
{
    int fd = open("/etc/group", O_RDONLY), fds[2];
    char *pages = mremap(map_pages(2), 2 * (size_t)PAGE, 9 * (size_t)PAGE, MREMAP_MAYMOVE);

    CHECK(fd >= 0 && pipe(fds) == 0 && pages != MAP_FAILED);
    CHECK(close(fcntl(fd, F_DUPFD, 0)) == 0 && close(fd) == 0 && close(fds[0]) == 0);
    CHECK(close_range((unsigned)fds[1], (unsigned)fds[1], 0) == 0);
    CHECK(munmap(pages + PAGE, PAGE) == 0 &&
          munmap(pages + 2 * (size_t)PAGE, 7 * (size_t)PAGE) == 0 && munmap(pages, 1) == 0);
}

static void *be_busy(void *rounds)
{
    for (long i = 0; i < 5 * *(long *)rounds; i++)
        tidy();
    return NULL;
}

int main(int count, char **arguments)
{
    long rounds = strtol(arguments[1], NULL, 10);
    pthread_t thread;

    if (count > 2) {
        int release = release_open();

        say("ready");
        release_await(release);
    }
    CHECK_EQ(pthread_create(&thread, NULL, be_busy, &rounds), 0);
    for (long i = 0; i < rounds; i++) {
        leaks();
        tidy();
    }
    return pthread_join(thread, NULL);
}
