/* hang KIND: hangs in that way for good. Each thread and process takes a name that tests look for.
 */
#include "cases/check.h"
#include <linux/futex.h>
#include <netinet/in.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/un.h>

static pthread_mutex_t mutexes[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_barrier_t both;
static char data[1 << 20];

static void name(const char *text)
{
    CHECK(prctl(PR_SET_NAME, text) == 0);
}

static void *cross(void *second)
{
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
