/* hang KIND: hangs in that way for good. Each thread and process takes a name that tests look for.
 */
#include "cases/check.h"
#include <linux/futex.h>
#include <netinet/in.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

static pthread_mutex_t mutexes[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_barrier_t both;
static char data[1 << 20];

#ifdef GROWS_FRAMES
#define GROW_FRAME() memset(alloca(64), 0, 64)
#else
#define GROW_FRAME() (void)0
#endif

static void name(const char *text)
{
    CHECK(prctl(PR_SET_NAME, text) == 0);
}

static void *cross(void *second)
{
    GROW_FRAME();
    name(second ? "second" : "first");
    pthread_mutex_lock(&mutexes[!!second]);
    pthread_barrier_wait(&both);
    pthread_mutex_lock(&mutexes[!second]);
    return NULL;
}

static void crossed_mutexes(int protocol)
{
    pthread_mutexattr_t attributes;
    pthread_t threads[2];

    GROW_FRAME();
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setrobust(&attributes, protocol);
    pthread_barrier_init(&both, NULL, 2);
    for (int i = 0; i < 2; i++)
        pthread_mutex_init(&mutexes[i], &attributes);
    for (int i = 0; i < 2; i++)
        CHECK(pthread_create(&threads[i], NULL, cross, i ? &both : NULL) == 0);
    pthread_join(threads[0], NULL);
}

static void *lock_first(void *unused)
{
    name("locker");
    pthread_mutex_lock(&mutexes[0]);
    return unused;
}

static void *read_lock(void *unused)
{
    name("locker");
    pthread_rwlock_rdlock(&rwlock);
    return unused;
}

static void join_new_thread(void *(*run)(void *))
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, run, NULL) == 0);
    pthread_join(thread, NULL);
}

/* Returns in the child, once the parent has done that and is waiting for it. */
static void become_child(void)
{
    pid_t child = fork_child();

    if (child)
        _exit(reap(child));
    name("child");
}

static void lock_range(int fd, off_t start)
{
    CHECK(fcntl(fd, F_SETLKW, &(struct flock){.l_type = F_WRLCK, .l_start = start, .l_len = 1}) ==
          0);
}

/* The process that took the lock is gone, and an heir holds it. */
static void inherited_flock(void)
{
    int fd = open("lock", O_RDWR | O_CREAT, 0600);
    pid_t taker = fork_child();

    if (taker == 0)
        _exit(flock(fd, LOCK_EX));
    CHECK_EQ(reap(taker), 0);
    if (fork_child() == 0) {
        name("heir");
        pause();
    }
    close(fd);
    flock(open("lock", O_RDWR), LOCK_EX);
}

static void record_lock(void)
{
    int fd = open("lock", O_RDWR | O_CREAT, 0600), locked[2];

    CHECK(pipe(locked) == 0);
    if (fork_child() == 0) {
        name("bystander");
        lock_range(fd, 5);
        CHECK_EQ(write(locked[1], "x", 1), 1);
        pause();
    }
    CHECK_EQ(read(locked[0], data, 1), 1);
    lock_range(fd, 0);
    become_child();
    lock_range(fd, 0);
}

static void silent_peers(void)
{
    int ends[2];

    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    int own = fork_child() == 0;

    if (own)
        name("child");
    close(ends[!own]);
    CHECK_EQ(read(ends[own], data, 1), 1);
}

static void *idle(void *unused)
{
    name("idle");
    pause();
    return unused;
}

static void ignore(int number)
{
    (void)number;
}

static void await_select(const int *ends, int exceptional)
{
    fd_set reading;
    fd_set failing;

    FD_ZERO(&reading);
    FD_ZERO(&failing);
    FD_SET(ends[0], &reading);
    FD_SET(ends[1], exceptional ? &failing : &reading);
    select(FD_SETSIZE, &reading, NULL, &failing, NULL);
}

/* Two processes poll two sockets that lead to each other. The twist is the parent's. */
static void polling_peers(const char *twist)
{
    int first[2], second[2];

    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, first) == 0);
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, second) == 0);
    int own = fork_child() == 0;
    int ends[] = {first[own], second[own]};
    int epoll = epoll_create1(0);
    struct epoll_event event = {.events = EPOLLIN};
    pthread_t thread;

    close(first[!own]);
    close(second[!own]);
    if (own) {
        name("child");
        await_select(ends, 0);
    }
    if (strcmp(twist, "exception") == 0)
        await_select((int[]){ends[0], socket(AF_UNIX, SOCK_DGRAM, 0)}, 1);
    if (strcmp(twist, "signal") == 0) {
        CHECK(pipe(second) == 0 && signal(SIGUSR1, ignore) != SIG_ERR);
        ends[1] = second[0];
    }
    int stale = strcmp(twist, "stale") == 0;

    if (stale)
        ends[1] = socket(AF_UNIX, SOCK_DGRAM, 0);
    for (int i = 0; i < 2; i++)
        CHECK(epoll_ctl(epoll, EPOLL_CTL_ADD, ends[i], &event) == 0);
    if (stale)
        CHECK(dup(ends[1]) >= 0 && dup2(ends[0], ends[1]) >= 0);
    if (strcmp(twist, "sibling") == 0)
        CHECK(pthread_create(&thread, NULL, idle, NULL) == 0);
    if (strcmp(twist, "stuck_sibling") == 0) {
        pthread_mutex_lock(&mutexes[0]);
        CHECK(pthread_create(&thread, NULL, lock_first, NULL) == 0);
    }
    if (strcmp(twist, "shared") == 0) {
        if (fork_child() == 0) {
            close(ends[0]);
            close(ends[1]);
            idle(NULL);
        }
    }
    epoll_wait(epoll, &event, 1, -1);
}

static void deaf_listener(int family, int connections)
{
    struct sockaddr_un local = {AF_UNIX, "socket"};
    struct sockaddr_in loopback = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}};
    struct sockaddr *address = family == AF_UNIX ? (void *)&local : (void *)&loopback;
    socklen_t size = family == AF_UNIX ? sizeof local : sizeof loopback;
    int listener = socket(family, SOCK_STREAM, 0), fd = -1;

    CHECK(bind(listener, address, size) == 0 && listen(listener, 0) == 0);
    CHECK(family == AF_UNIX || getsockname(listener, address, &size) == 0);
    become_child();
    close(listener);
    while (connections--)
        CHECK(connect(fd = socket(family, SOCK_STREAM, 0), address, size) == 0);
    CHECK_EQ(read(fd, data, 1), 1);
}

/* No hang at all, though at most moments each waits for the other. */
static void take_turns(void)
{
    int ends[2];

    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    int own = fork_child() == 0;

    close(ends[!own]);
    CHECK(own || write(ends[own], data, 1) == 1);
    while (read(ends[own], data, 1) == 1)
        CHECK_EQ(write(ends[own], data, 1), 1);
}

/* As Rust's mutex waits, with data after its word that would pass for glibc's owner and users. */
static void foreign_lock(void)
{
    static _Alignas(8) int words[10] = {2, 0, 77, 1};

    syscall(SYS_futex, words, FUTEX_WAIT_BITSET_PRIVATE, 2, NULL, NULL, FUTEX_BITSET_MATCH_ANY);
}

static void *spin(void *starved)
{
    if (starved) {
        CHECK(nice(19) >= 0);
        name("starved");
    }
    for (volatile int forever = 1; forever;)
        continue;
    return NULL;
}

/* One thread gets so little of the CPU that it is slow to stop. */
static void starve(void)
{
    cpu_set_t one;
    pthread_t thread;

    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
    for (int i = 0; i < 3; i++)
        CHECK(pthread_create(&thread, NULL, spin, i ? NULL : &one) == 0);
    pause();
}

int main(int argc, char **argv)
{
    const char *kind = argc == 2 ? argv[1] : "";
    int ends[2];

    GROW_FRAME();
    CHECK(pipe(ends) == 0);
    if (strcmp(kind, "mutexes") == 0 || strcmp(kind, "robust") == 0) {
        crossed_mutexes(kind[0] == 'r' ? PTHREAD_MUTEX_ROBUST : PTHREAD_MUTEX_STALLED);
    } else if (strcmp(kind, "relock") == 0) {
        pthread_mutex_lock(&mutexes[0]);
        pthread_mutex_lock(&mutexes[0]);
    } else if (strcmp(kind, "dead_owner") == 0) {
        join_new_thread(lock_first);
        pthread_mutex_lock(&mutexes[0]);
    } else if (strcmp(kind, "rwlock") == 0) {
        pthread_rwlock_wrlock(&rwlock);
        join_new_thread(read_lock);
    } else if (strcmp(kind, "own_pipe") == 0) {
        CHECK_EQ(read(ends[0], data, 1), 1);
    } else if (strcmp(kind, "full_pipe") == 0) {
        become_child();
        close(ends[0]);
        CHECK_EQ(write(ends[1], data, sizeof data), sizeof data);
    } else if (strcmp(kind, "flock") == 0) {
        inherited_flock();
    } else if (strcmp(kind, "record_lock") == 0) {
        record_lock();
    } else if (strcmp(kind, "peers") == 0) {
        silent_peers();
    } else if (strncmp(kind, "polling_", strlen("polling_")) == 0) {
        polling_peers(kind + strlen("polling_"));
    } else if (strcmp(kind, "fifo") == 0) {
        CHECK(mkfifo("fifo", 0600) == 0);
        CHECK_EQ(read(open("fifo", O_RDWR), data, 1), 1);
    } else if (strcmp(kind, "foreign_lock") == 0) {
        foreign_lock();
    } else if (strcmp(kind, "starved") == 0) {
        starve();
    } else if (strcmp(kind, "turns") == 0) {
        take_turns();
    } else {
        deaf_listener(strcmp(kind, "tcp_listener") == 0 ? AF_INET : AF_UNIX,
                      1 + (strcmp(kind, "full_backlog") == 0));
    }
    FAIL("it did not hang");
}
