/* Under a tight address-space limit, making calls uses none of the room that
 * is left; with no room at all, calls, threads and fork still work. */
#include "check.h"
#include <sys/resource.h>

enum { ROOM = 1 << 20, SLACK = 2 * PAGE };
static int fds[2];

static void *work(void *unused)
{
    for (int i = 0, got; i < WARM + 50; i++) {
        CHECK_EQ(write(fds[1], &i, sizeof i), sizeof i);
        CHECK_EQ(read(fds[0], &got, sizeof got), sizeof got);
        CHECK_EQ(got, i);
    }
    return unused;
}

static rlim_t bytes_mapped(void)
{
    FILE *file = fopen("/proc/self/statm", "re");
    char pages[32];

    CHECK(file && fgets(pages, sizeof pages, file));
    fclose(file);
    return (rlim_t)to_int(pages) * PAGE;
}

static int can_map(size_t size)
{
    return mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
}

int main(void)
{
    static _Alignas(PAGE) char stack[64 * PAGE];
    pthread_attr_t attributes;
    pthread_t thread;

    guard();
    CHECK(pipe(fds) == 0);
    pthread_attr_init(&attributes);
    CHECK(pthread_attr_setstack(&attributes, stack, sizeof stack) == 0);
    /* Any limit makes a tracer take its mappings out, so that they are not counted below. */
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){bytes_mapped() + ROOM, RLIM_INFINITY}) == 0);
    rlim_t limit = bytes_mapped() + ROOM;
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}) == 0);
    work(NULL);
    CHECK(can_map(ROOM - SLACK));
    for (int pages = 0; can_map(PAGE); pages++)
        CHECK(pages < ROOM / PAGE);

    for (int i = 0; i < WARM + 50; i++)
        CHECK_EQ(syscall(SYS_getppid), getppid());
    CHECK_EQ(pthread_create(&thread, &attributes, work, NULL), 0);
    CHECK(pthread_join(thread, NULL) == 0);
    pid_t child = fork_child();
    if (child == 0) {
        work(NULL);
        _exit(0);
    }
    CHECK_EQ(reap(child), 0);
    return 0;
}
