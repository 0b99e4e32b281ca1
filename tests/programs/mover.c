// cflags: -static -pthread
/* Moves bytes and spends time in ways whose truth is known, as its argument names. */
#include "release.h"
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>

enum { HOT = 500, KEPT_FD = 20, BLOCK = 64 << 10, FILE_SIZE = 4 << 20, MILLISECOND = 1000000 };

static char data[BLOCK];

/* It does not truncate, for then ext4 would write the file to the disk at each close. */
static int create(const char *path)
{
    int fd = open(path, O_RDWR | O_CREAT, 0600);

    CHECK(fd >= 0);
    return fd;
}

static void put(int fd, size_t size, int times)
{
    while (times--)
        CHECK_EQ(write(fd, data, size), size);
}

/* The descriptor arrives under another number, after its own has been closed. */
static int pass_descriptor(int fd)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fd)] = "";
    struct msghdr message = {.msg_iov = &(struct iovec){data, 1},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    int pair[2];

    *header = (struct cmsghdr){CMSG_LEN(sizeof fd), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &fd, sizeof fd);
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
    CHECK_EQ(sendmsg(pair[0], &message, 0), 1);
    CHECK(close(fd) == 0);
    int stale = create("stale");

    put(stale, 1, 1);
    CHECK(close(stale) == 0);
    CHECK_EQ(recvmsg(pair[1], &message, 0), 1);
    memcpy(&fd, CMSG_DATA(header), sizeof fd);
    return fd;
}

static void use_descriptors(char *self)
{
    int fd = create("dup");
    int ends[2];

    put(fd, 3, HOT);
    put(dup(fd), 5, 10);
    CHECK(fsync(fd) == 0 && fdatasync(fd) == 0);
    CHECK_EQ(pread(fd, data, 100, 0), 100);
    CHECK_EQ(sendfile(create("copy"), fd, &(off_t){0}, 1000), 1000);
    for (int i = 0; i < HOT; i++) {
        fd = create(i % 2 ? "odd" : "even");
        put(fd, i % 2 ? 1 : 2, 1);
        CHECK(close(fd) == 0);
    }
    put(pass_descriptor(create("passed")), 7, 3);
    CHECK(pipe2(ends, O_NONBLOCK) == 0);
    CHECK_ERRNO(read(ends[0], data, 1), EAGAIN);
    put(ends[1], 11, 2);
    CHECK_EQ(read(ends[0], data, BLOCK), 22);
    CHECK_EQ(dup2(create("inherited"), KEPT_FD), KEPT_FD);
    CHECK(mkdir("folder", 0700) == 0 && chdir("folder") == 0);
    put(create("../folder/./relative"), 13, 1);
    pid_t child = fork_child();

    if (child == 0) {
        put(KEPT_FD, 17, 1);
        execl(self, self, "heir", NULL);
        FAIL("cannot exec");
    }
    CHECK_EQ(reap(child), 0);
}

static void write_after_release(void)
{
    int fd = create("early");
    int release = release_open();

    put(fd, 1000, 1);
    say("ready");
    release_await(release);
    put(fd, 10, 7);
}

static void touch_many_files(int count)
{
    for (int i = 0; i < count; i++) {
        snprintf(data, sizeof data, "%d", i);
        int fd = create(data);

        put(fd, 1, 1);
        CHECK(close(fd) == 0 && unlink(data) == 0);
    }
}

static long blocks_read(void)
{
    struct rusage usage;

    CHECK(getrusage(RUSAGE_THREAD, &usage) == 0);
    return usage.ru_inblock;
}

/* Returns the bytes that came from the disk. */
static long read_whole(int fd)
{
    long before = blocks_read();

    for (off_t at = 0; at < FILE_SIZE; at += PAGE)
        CHECK_EQ(pread(fd, data, PAGE, at), PAGE);
    return 512 * (blocks_read() - before);
}

/* Prints what the kernel says came from the disk for each file. */
static void use_cache(void)
{
    for (int i = 0; i < HOT; i++)
        CHECK(close(create("cold")) == 0);
    int cold = create("cold");
    int warm = create("warm");

    put(cold, BLOCK, FILE_SIZE / BLOCK);
    put(warm, BLOCK, FILE_SIZE / BLOCK);
    CHECK(fsync(cold) == 0 && posix_fadvise(cold, 0, 0, POSIX_FADV_DONTNEED) == 0);
    long warm_bytes = read_whole(warm);

    dprintf(1, "%ld %ld\n", read_whole(cold), warm_bytes);
}

static void nap(long milliseconds)
{
    CHECK(nanosleep(&(struct timespec){0, milliseconds * MILLISECOND}, NULL) == 0);
}

static pthread_barrier_t both_hogs;

/* Runs for 300 ms of CPU time, however long that takes. */
static void *hog(void *unused)
{
    struct timespec used = {0};

    prctl(PR_SET_NAME, "hog");
    pthread_barrier_wait(&both_hogs);
    /* Asking for its CPU time is a call, which stops; so seldom that it is hardly ever stopped. */
    while (used.tv_sec == 0 && used.tv_nsec < 300L * MILLISECOND) {
        struct timespec start, now;

        clock_gettime(CLOCK_MONOTONIC_COARSE, &start);
        do
            clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
        while ((now.tv_sec - start.tv_sec) * 1000 + (now.tv_nsec - start.tv_nsec) / MILLISECOND <
               30);
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    }
    return unused;
}

static void *sleeper(void *unused)
{
    prctl(PR_SET_NAME, "sleeper");
    nap(500);
    return unused;
}

static atomic_int blocked_tids[2];

static void *reader(void *fd)
{
    char byte;

    prctl(PR_SET_NAME, "reader");
    for (int i = 0; i < HOT; i++)
        CHECK_EQ(read(*(int *)fd, &byte, 1), 1);
    blocked_tids[0] = gettid();
    CHECK_EQ(read(*(int *)fd, &byte, 1), 1);
    return NULL;
}

static void *writer(void *fd)
{
    prctl(PR_SET_NAME, "writer");
    put(*(int *)fd, PAGE, 1);
    blocked_tids[1] = gettid();
    put(*(int *)fd, PAGE, 1);
    return NULL;
}

/* Two hogs share one CPU, while a reader and a writer are blocked for at least 500 ms. */
static void spend_time(void)
{
    void *(*const jobs[])(void *) = {reader, writer, sleeper, hog, hog};
    pthread_t threads[COUNT(jobs)];
    int empty[2];
    int full[2];
    cpu_set_t one;

    CHECK(pipe(empty) == 0 && pipe(full) == 0 && fcntl(full[1], F_SETPIPE_SZ, PAGE) == PAGE);
    int fds[] = {dup2(empty[0], KEPT_FD), dup2(full[1], KEPT_FD + 1)};

    put(empty[1], HOT, 1);
    for (int i = 0; i < COUNT(fds); i++) {
        CHECK(pthread_create(&threads[i], NULL, jobs[i], &fds[i]) == 0);
        while (!blocked_tids[i])
            nap(1);
        await_state(blocked_tids[i], 'S');
    }
    pthread_barrier_init(&both_hogs, NULL, 2);
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
    for (int i = COUNT(fds); i < COUNT(jobs); i++)
        CHECK(pthread_create(&threads[i], NULL, jobs[i], NULL) == 0);
    nap(500);
    put(empty[1], 1, 1);
    CHECK_EQ(read(full[0], data, PAGE), PAGE);
    for (int i = 0; i < COUNT(jobs); i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
}

int main(int argc, char **argv)
{
    CHECK(argc >= 2);
    if (strcmp(argv[1], "descriptors") == 0)
        use_descriptors(argv[0]);
    else if (strcmp(argv[1], "heir") == 0)
        put(KEPT_FD, 19, 1);
    else if (strcmp(argv[1], "held") == 0)
        write_after_release();
    else if (strcmp(argv[1], "many") == 0 && argc == 3)
        touch_many_files(to_int(argv[2]));
    else if (strcmp(argv[1], "cache") == 0)
        use_cache();
    else if (strcmp(argv[1], "time") == 0)
        spend_time();
    else
        FAIL("no such mode");
    return 0;
}
