/* reckoned WORK: does work whose true figures are known. */
#include "../cases/check.h"

#include <linux/net_tstamp.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/socket.h>

static char bytes[1000];

/* Prints the hundredths of a second that it and its children have used. */
static void brief_children(void)
{
    struct rusage own, theirs;
    struct timespec used = {0};

    for (int i = 0; i < 60; i++) {
        pid_t child = fork_child();

        /* This clock takes a system call, and the time is to be the program's, not tracing's. */
        while (child == 0 && used.tv_nsec < 6000000) {
            for (volatile int spins = 0; spins < 100000; spins++)
                continue;
            clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
        }
        if (child == 0)
            _exit(0);
        reap(child);
    }
    getrusage(RUSAGE_SELF, &own);
    getrusage(RUSAGE_CHILDREN, &theirs);
    printf("%ld\n", (own.ru_utime.tv_sec + own.ru_stime.tv_sec + theirs.ru_utime.tv_sec +
                     theirs.ru_stime.tv_sec) *
                            100 +
                        (own.ru_utime.tv_usec + own.ru_stime.tv_usec + theirs.ru_utime.tv_usec +
                         theirs.ru_stime.tv_usec) /
                            10000);
}

static void error_queue(void)
{
    struct sockaddr_in own = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof own;
    int fd = socket(AF_INET, SOCK_DGRAM, 0);
    int stamps = SOF_TIMESTAMPING_TX_SCHED | SOF_TIMESTAMPING_SOFTWARE;

    CHECK(bind(fd, (void *)&own, size) == 0 && getsockname(fd, (void *)&own, &size) == 0);
    CHECK(setsockopt(fd, SOL_SOCKET, SO_TIMESTAMPING, &stamps, sizeof stamps) == 0);
    CHECK_EQ(sendto(fd, bytes, 100, 0, (void *)&own, size), 100);
    CHECK(recv(fd, bytes, sizeof bytes, MSG_ERRQUEUE) > 0);
}

/* 100 ms in poll and as long in select; then ten polls that do not wait, by each call. */
static void waits(void)
{
    int fds[2];
    fd_set set;

    CHECK(pipe(fds) == 0);
    struct pollfd readable = {fds[0], POLLIN, 0};

    FD_ZERO(&set);
    FD_SET(fds[0], &set);
    CHECK_EQ(poll(&readable, 1, 100), 0);
    CHECK_EQ(select(fds[0] + 1, &set, NULL, NULL, &(struct timeval){.tv_usec = 100000}), 0);
    for (int i = 0; i < 10; i++)
        CHECK(poll(&readable, 1, 0) == 0 && ppoll(&readable, 1, &(struct timespec){0}, NULL) == 0);
}

static void renamed_log(void)
{
    int fd = open("log", O_WRONLY | O_CREAT, 0600);

    for (int i = 0; i < 1000; i++) {
        pid_t child = i == 400 ? fork_child() : -1;

        if (child == 0)
            _exit(rename("log", "log.1"));
        CHECK(child < 0 || reap(child) == 0);
        CHECK_EQ(write(fd, bytes, 1), 1);
    }
}

static void secret(void)
{
    enum { MEMFD_SECRET = 447 };
    int fd = (int)syscall(MEMFD_SECRET, 0);

    if (fd < 0)
        exit(77);
    CHECK(ftruncate(fd, PAGE) == 0);
    char *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    int sink = open("/dev/null", O_WRONLY);

    memcpy(page, "hidden", sizeof "hidden");
    for (int i = 0; i < WARM; i++)
        CHECK_EQ(write(sink, page, 6), 6);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } works[] = {{"children", brief_children},
                 {"error-queue", error_queue},
                 {"waits", waits},
                 {"renamed", renamed_log},
                 {"secret", secret}};

    for (int i = 0; argc == 2 && i < COUNT(works); i++) {
        if (strcmp(argv[1], works[i].name) == 0) {
            works[i].run();
            return 0;
        }
    }
    return 2;
}
