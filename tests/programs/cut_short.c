/* cut_short MODE: makes one long write, and exits with 0 only if that ends as it does untraced.
 * While it sleeps, a child sends signals that are ignored, which wake a traced thread as a
 * sampler's interruption does.
 *
 *   pwritev2    it is that call, and all is read
 *   continued   the signal is SIGCONT, and all is read
 *   filtered    it is a writev, under a filter that kills for a write; it may return short
 *   reset       the TCP peer closes without reading, which must give ECONNRESET and no SIGPIPE
 *   shut        its own end is shut down, which must give the count so far and no SIGPIPE */
#include "cases/check.h"
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <sys/uio.h>

enum { SIZE = 1 << 20, ROOM = 8192, SIGNALS = 4 };

static char bytes[SIZE];
static const char *mode;

static bool is_mode(const char *name)
{
    return strcmp(mode, name) == 0;
}

static void await_sleep(pid_t pid)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    for (char text[256] = ""; !strstr(text, ") S "); usleep(500)) {
        int fd = open(path, O_RDONLY);

        CHECK(read(fd, text, sizeof text - 1) > 0);
        close(fd);
    }
}

static void connect_pair(int *writer, int *reader)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    int room = ROOM;

    *writer = socket(AF_INET, SOCK_STREAM, 0);
    CHECK(setsockopt(listener, SOL_SOCKET, SO_RCVBUF, &room, sizeof room) == 0);
    CHECK(setsockopt(*writer, SOL_SOCKET, SO_SNDBUF, &room, sizeof room) == 0);
    CHECK(bind(listener, (void *)&address, sizeof address) == 0 && listen(listener, 1) == 0);
    CHECK(getsockname(listener, (void *)&address, &(socklen_t){sizeof address}) == 0);
    CHECK(connect(*writer, (void *)&address, sizeof address) == 0);
    *reader = accept(listener, NULL, NULL);
}

static void disturb(pid_t parent, int writer, int reader)
{
    /* The first byte shows that the sleep is that of the write. */
    CHECK_EQ(read(reader, bytes, 1), 1);
    for (int i = 0; i < SIGNALS; i++) {
        await_sleep(parent);
        CHECK(kill(parent, is_mode("continued") ? SIGCONT : SIGWINCH) == 0);
    }
    await_sleep(parent);
    if (is_mode("shut")) {
        CHECK(shutdown(writer, SHUT_WR) == 0);
        await_sleep(parent);
    }
    close(writer);
    while (!is_mode("reset") && read(reader, bytes, SIZE) > 0)
        continue;
    exit(0);
}

static void forbid_write(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_write, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {COUNT(rules), rules};

    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
}

static void write_long(int fd)
{
    struct iovec vector = {bytes, SIZE};

    if (is_mode("pwritev2")) {
        CHECK_EQ(pwritev2(fd, &vector, 1, -1, 0), SIZE);
    } else if (is_mode("filtered")) {
        forbid_write();
        CHECK(writev(fd, &vector, 1) > 0);
    } else if (is_mode("reset")) {
        while (write(fd, bytes, SIZE) > 0)
            continue;
        CHECK_EQ(errno, ECONNRESET);
    } else {
        CHECK(write(fd, bytes, SIZE) >= (is_mode("shut") ? 1 : SIZE));
    }
}

int main(int argc, char **argv)
{
    int ends[2];

    CHECK(argc == 2);
    mode = argv[1];
    if (is_mode("reset") || is_mode("shut"))
        connect_pair(&ends[1], &ends[0]);
    else
        CHECK(pipe(ends) == 0);
    pid_t child = fork_child();

    if (!child)
        disturb(getppid(), ends[1], ends[0]);
    close(ends[0]);
    write_long(ends[1]);
    close(ends[1]);
    CHECK_EQ(reap(child), 0);
    return 0;
}
