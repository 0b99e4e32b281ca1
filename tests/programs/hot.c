/* hot WORKLOAD: makes the same calls every time, and often enough that their sites become hot. It
 * also builds with musl. */
#include "cases/added.h"
#include "release.h"
#include <netinet/in.h>
#include <setjmp.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>

enum { ROUNDS = 50, THREADS = 4, CROWD = 300, FUTEX_WAIT_PRIVATE = 128, FUTEX_WAKE_PRIVATE = 129 };

static char text[] = "a line of text that is longer than most listings show\n";
static char room[8192];
static struct iovec out[] = {{text, 7}, {text + 7, 40}};
static struct iovec in[] = {{room, 5}, {room + 100, 200}};

static void use_files(void)
{
    struct stat facts;
    int fd = open("data", O_RDWR | O_CREAT | O_TRUNC, 0600);

    CHECK_EQ(write(fd, text, strlen(text)), strlen(text));
    CHECK_EQ(writev(fd, out, COUNT(out)), 47);
    CHECK_EQ(pread(fd, room, 10, 2), 10);
    CHECK(lseek(fd, 0, SEEK_SET) == 0 && read(fd, room, 60) == 60);
    CHECK(readv(fd, in, COUNT(in)) > 5);
    CHECK(fstat(fd, &facts) == 0 && close(fd) == 0);
    CHECK_ERRNO(stat("missing", &facts), ENOENT);
    fd = open("/dev", O_RDONLY | O_DIRECTORY);
    CHECK(syscall(SYS_getdents64, fd, room, 200) > 0 && close(fd) == 0);
}

static void use_sockets(const int ends[2])
{
    struct mmsghdr sent[] = {{.msg_hdr = {.msg_iov = out, .msg_iovlen = 2}},
                             {.msg_hdr = {.msg_iov = out, .msg_iovlen = 1}}};
    struct mmsghdr received[] = {{.msg_hdr = {.msg_iov = in, .msg_iovlen = 2}},
                                 {.msg_hdr = {.msg_iov = in + 1, .msg_iovlen = 1}}};

    memset(room, 0, sizeof room);
    CHECK(send(ends[0], text, 9, 0) == 9 && recv(ends[1], room, 99, MSG_PEEK) == 9);
    CHECK_EQ(recv(ends[1], room, 99, 0), 9);
    CHECK_EQ(sendmsg(ends[0], &sent->msg_hdr, 0), 47);
    CHECK_EQ(recvmsg(ends[1], &received->msg_hdr, 0), 47);
    CHECK_EQ(syscall(SYS_sendmmsg, ends[0], sent, 2, 0), 2);
    CHECK_EQ(recvmmsg(ends[1], received, 2, 0, NULL), 2);
}

static void use_waits(int fd, int epoll)
{
    int word = 1;
    fd_set set;

    FD_ZERO(&set);
    FD_SET(fd, &set);
    CHECK_EQ(poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, 0), 0);
    CHECK_EQ(select(fd + 1, NULL, &set, NULL, NULL), 1);
    CHECK_EQ(epoll_wait(epoll, (void *)room, 4, 0), 1);
    CHECK_ERRNO(syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, &(struct timespec){1, 2}), EAGAIN);
    CHECK_EQ(syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1), 0);
}

static void mixed(void)
{
    int epoll = epoll_create1(0), ends[2];

    CHECK(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) == 0);
    CHECK(epoll_ctl(epoll, EPOLL_CTL_ADD, ends[0], &(struct epoll_event){.events = EPOLLOUT}) == 0);
    for (int i = 0; i < ROUNDS; i++) {
        use_files();
        use_sockets(ends);
        use_waits(ends[0], epoll);
    }
}

/* What its descriptors are called changes while they are open. */
static void changes(void)
{
    struct sockaddr_in self = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int sink = socket(AF_INET, SOCK_DGRAM, 0);

    CHECK(bind(sink, (void *)&self, sizeof self) == 0);
    CHECK(getsockname(sink, (void *)&self, &(socklen_t){sizeof self}) == 0);
    for (int i = 0; i < ROUNDS; i++) {
        int fd = open("old", O_WRONLY | O_CREAT, 0600);

        CHECK(write(fd, text, 1) == 1 && rename("old", "new") == 0);
        CHECK(write(fd, text, 1) == 1 && unlink("new") == 0);
        CHECK(write(fd, text, 1) == 1 && close(fd) == 0);
        fd = socket(AF_INET, SOCK_DGRAM, 0);
        CHECK(sendto(fd, text, 1, 0, (void *)&self, sizeof self) == 1 && close(fd) == 0);
    }
}

static void killed(void)
{
    mixed();
    kill(getpid(), SIGKILL);
}

static void execs(void)
{
    mixed();
    execl("/proc/self/exe", "hot", "mixed", NULL);
    FAIL("cannot exec");
}

static void write_bytes(int fd, int count)
{
    while (count--)
        CHECK_EQ(write(fd, text, 1), 1);
}

static void run_threads(int count, void *(*body)(void *))
{
    pthread_t threads[CROWD];

    for (int i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], NULL, body, NULL) == 0);
    for (int i = 0; i < count; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
}

static void *alternate_files_and_sockets(void *unused)
{
    for (int i = 0; i < 4 * ROUNDS; i++) {
        int ends[2] = {open("/dev/null", O_WRONLY)};

        write_bytes(ends[0], 3);
        CHECK(close(ends[0]) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
        write_bytes(ends[0], 5);
        /* This form always stops. */
        CHECK(syscall(SYS_close_range, ends[0], ends[0], 0) == 0 && close(ends[1]) == 0);
    }
    return unused;
}

/* Writes 2,400 bytes and transmits 4,000. */
static void reuse(void)
{
    run_threads(THREADS, alternate_files_and_sockets);
}

static int shared_fd;

static int close_shared_fd(void *unshared)
{
    enum { SET_GS = 0x1001 };

    if (unshared)
        CHECK(unshare(CLONE_FILES) == 0);
    else
        CHECK(syscall(SYS_arch_prctl, SET_GS, room) == 0);
    write_bytes(shared_fd, 20);
    CHECK(close(shared_fd) == 0);
    return 0;
}

static void share_with_child(int flags, int unshared)
{
    static _Alignas(16) char stack[65536];
    int ends[2];

    shared_fd = open("/dev/null", O_WRONLY);
    write_bytes(shared_fd, 100);
    CHECK_EQ(reap(clone(close_shared_fd, stack + sizeof stack, flags | SIGCHLD,
                        unshared ? stack : NULL)),
             0);
    /* If the child's close counts, this takes the descriptor's number. */
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    write_bytes(shared_fd, 30);
}

/* Writes 1,140 bytes and transmits 60. */
static void sharing(void)
{
    for (int way = 0; way < 8; way++) {
        pid_t child = fork_child();

        if (child == 0) {
            share_with_child((way & 1 ? CLONE_VM : 0) | (way & 2 ? CLONE_FILES : 0), way & 4);
            _exit(0);
        }
        CHECK_EQ(reap(child), 0);
    }
}

static pthread_barrier_t all_busy;

static void *call_in_crowd(void *unused)
{
    for (int i = 0; i < 300; i++) {
        if (i == 50)
            pthread_barrier_wait(&all_busy);
        CHECK(getppid() > 0);
    }
    return unused;
}

static void crowd(void)
{
    CHECK(pthread_barrier_init(&all_busy, NULL, CROWD) == 0);
    run_threads(CROWD, call_in_crowd);
}

/* Each write has its number in it, and 64 of them would fill a ring. */
static void flood(void)
{
    int fd = open("/dev/null", O_WRONLY);

    for (int i = 0; i < 2000; i++) {
        snprintf(room, sizeof room, "%d.", i);
        CHECK_EQ(write(fd, room, sizeof room), sizeof room);
    }
}

static sigjmp_buf scribbling;

static void end_scribbling(int signal)
{
    siglongjmp(scribbling, signal);
}

static void write_over(const struct added *mapping, unsigned seed)
{
    uint64_t state = seed;

    for (size_t at = 0; mapping->writable && at < mapping->size; at += seed * seed) {
        state = state * 6364136223846793005U + 1;
        mapping->start[mapping->size - 1 - at] = (char)(seed % 4 ? state >> 56 : 0);
    }
}

/* The tracer may see the damage, and take its mappings away, before this is done. */
static void scribble(const struct added *mapping, unsigned seed)
{
    CHECK(signal(SIGSEGV, end_scribbling) != SIG_ERR);
    if (!sigsetjmp(scribbling, 1))
        write_over(mapping, seed);
    CHECK(signal(SIGSEGV, SIG_DFL) != SIG_ERR);
}

/* Each child in turn writes over a different part of the memory that it shares with its tracer. */
static void scribbles(void)
{
    for (unsigned seed = 1; seed <= 12; seed++) {
        struct added found[MOST_ADDED];
        pid_t child = fork_child();

        if (child) {
            CHECK_EQ(reap(child), 0);
            continue;
        }
        int fd = open("/dev/null", O_WRONLY);

        write_bytes(fd, 100);
        int count = find_added(found);

        write_bytes(fd, 100);
        for (int i = 0; i < count; i++)
            scribble(&found[i], seed);
        write_bytes(fd, 100);
        _exit(0);
    }
}

/* Prints its id, and then blocks at a hot site. */
static void blocks(void)
{
    struct added found[MOST_ADDED];
    int release = release_open();

    for (int i = 0; i < WARM; i++)
        poll(&(struct pollfd){.fd = release, .events = POLLIN}, 1, 0);
    CHECK(find_added(found) > 0);
    CHECK(dprintf(1, "%d\nready\n", getpid()) > 0);
    release_await(release);
}

/* Says how often it was made to wait in 100,000 calls, each of which would wait if it stopped. */
static void outlives(void)
{
    struct rusage before, after;

    if (fork() != 0)
        return;
    CHECK(setsid() > 0);
    blocks();
    int fd = open("/dev/null", O_WRONLY);

    CHECK(getrusage(RUSAGE_SELF, &before) == 0);
    write_bytes(fd, 100000);
    CHECK(getrusage(RUSAGE_SELF, &after) == 0);
    mixed();
    CHECK(dprintf(1, "waits %ld\n", after.ru_nvcsw - before.ru_nvcsw) > 0);
}

/* One sleep is long enough for the tracer to stop watching its ring. */
static void naps(void)
{
    for (int i = 0; i < 2 * WARM; i++)
        poll(NULL, 0, i == WARM ? 300 : 0);
}

int main(int argc, char **argv)
{
#define WORKLOAD(name) \
    {                  \
#name, name    \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } workloads[] = {WORKLOAD(mixed),   WORKLOAD(killed),   WORKLOAD(execs), WORKLOAD(reuse),
                     WORKLOAD(sharing), WORKLOAD(crowd),    WORKLOAD(flood), WORKLOAD(scribbles),
                     WORKLOAD(blocks),  WORKLOAD(outlives), WORKLOAD(naps),  WORKLOAD(changes)};

    for (int i = 0; argc == 2 && i < COUNT(workloads); i++) {
        if (strcmp(argv[1], workloads[i].name) == 0) {
            workloads[i].run();
            return 0;
        }
    }
    FAIL("no such workload");
}
