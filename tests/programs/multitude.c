/* multitude KIND COUNT: uses that many sockets, pipes, locks, threads or mappings, all alive at
 * once. */
#include "../cases/check.h"

#include <linux/futex.h>
#include <sys/resource.h>
#include <sys/socket.h>

static pthread_barrier_t barrier;

static void *meet(void *unused)
{
    pthread_barrier_wait(&barrier);
    return unused;
}

static void use_threads(int count)
{
    pthread_t *threads = calloc((size_t)count, sizeof *threads);
    pthread_attr_t small;

    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 64 << 10);
    pthread_barrier_init(&barrier, NULL, (unsigned)count);
    for (int i = 0; i < count; i++)
        CHECK_EQ(pthread_create(&threads[i], &small, meet, NULL), 0);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    free(threads);
}

int main(int argc, char **argv)
{
    struct rlimit files;
    int fds[2];

    CHECK(argc == 3 && getrlimit(RLIMIT_NOFILE, &files) == 0);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    int count = to_int(argv[2]);
    int file = open("mapped", O_RDWR | O_CREAT, 0600);
    int *words =
        mmap(NULL, (size_t)count * sizeof *words, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(ftruncate(file, 1 << 16) == 0);
    if (strcmp(argv[1], "threads") == 0)
        use_threads(count);
    for (int i = 0; i < count; i++) {
        if (strcmp(argv[1], "locks") == 0) {
            syscall(SYS_futex, &words[i], FUTEX_WAIT_PRIVATE, 0, &(struct timespec){0}, NULL, 0);
        } else if (strcmp(argv[1], "mappings") == 0) {
            CHECK_EQ(*(volatile char *)mmap(NULL, 1 << 16, PROT_READ, MAP_SHARED, file, 0), 0);
        } else if (strcmp(argv[1], "threads") != 0 && i % 2) {
            CHECK((argv[1][0] == 'p' ? pipe(fds) : socketpair(AF_UNIX, SOCK_STREAM, 0, fds)) == 0);
            CHECK(write(fds[1], "x", 1) == 1 && read(fds[0], fds, 1) == 1);
        }
    }
    return 0;
}
