/* spawner threads|processes|leftover: makes tasks until it finds itself traced. The last few stay
 * until it is released. The first two kinds have much to copy, which draws each clone out. With
 * `leftover` they are threads, whose GS base is like a killed sctrace's but would crash a hook.
 * spawner relay: each thread makes the next and ends, until one finds itself traced. */
#include "release.h"
#include <pthread.h>
#include <sys/resource.h>

enum { KEPT = 3, STACKS = 32, BALLAST = 20000, ARCH_SET_GS = 0x1001 };

static struct child {
    _Alignas(16) char stack[4 * PAGE];
    unsigned rank;
    volatile pid_t tid; /* the kernel clears it when the stack is free */
} children[STACKS];

static atomic_uint made;

static int live(void *data)
{
    const struct child *child = data;

    while (child->rank + KEPT > made)
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 200000}, NULL);
    return 0;
}

static void make_thread(void)
{
    struct child *child = &children[made % STACKS];

    while (child->tid)
        sched_yield();
    child->tid = -1;
    child->rank = ++made;
    CHECK(clone(live, child->stack + sizeof child->stack,
                CLONE_VM | CLONE_SIGHAND | CLONE_THREAD | CLONE_CHILD_CLEARTID, child, NULL, NULL,
                &child->tid) > 0);
}

static void end_process(const struct child *child)
{
    if (child->tid)
        kill(child->tid, SIGKILL);
}

static void make_process(void)
{
    struct child *child = &children[made++ % KEPT];

    end_process(child);
    if ((child->tid = fork_child()) == 0)
        pause();
}

static void hold_descriptors(void)
{
    struct rlimit limit;

    CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    limit.rlim_cur = limit.rlim_max;
    CHECK(setrlimit(RLIMIT_NOFILE, &limit) == 0);
    for (int left = BALLAST; left && dup(1) >= 0;)
        left--;
}

static void hold_mappings(void)
{
    for (int i = 0; i < BALLAST; i++)
        CHECK(mmap(NULL, PAGE, i % 2 ? PROT_READ : PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
              MAP_FAILED);
}

static int is_traced(int status)
{
    char text[512] = "";

    CHECK(pread(status, text, sizeof text - 1, 0) > 0);
    return !strstr(text, "TracerPid:\t0\n");
}

static void *relay(void *unused)
{
    int status = open("/proc/thread-self/status", O_RDONLY);
    pthread_t next;

    CHECK(pthread_detach(pthread_self()) == 0);
    if (is_traced(status))
        say("done");
    else
        CHECK(close(status) == 0 && pthread_create(&next, NULL, relay, NULL) == 0);
    return unused;
}

int main(int argc, char **argv)
{
    int status = open("/proc/self/status", O_RDONLY);
    int release = release_open();
    void (*make_task)(void) = make_thread;

    CHECK(argc == 2 && signal(SIGCHLD, SIG_IGN) != SIG_ERR);
    if (strcmp(argv[1], "relay") == 0) {
        relay(NULL);
        say("ready");
        release_await(release);
        _exit(0);
    }
    if (strcmp(argv[1], "threads") == 0)
        hold_descriptors();
    if (strcmp(argv[1], "processes") == 0) {
        hold_mappings();
        make_task = make_process;
    }
#ifdef SYS_arch_prctl
    if (strcmp(argv[1], "leftover") == 0)
        CHECK(syscall(SYS_arch_prctl, ARCH_SET_GS, UINT64_C(0x7e80ffff0000)) == 0);
#endif
    /* Bind this function now, since the threads' stacks are small. */
    syscall(SYS_getpid);
    say("ready");
    while (!is_traced(status))
        make_task();
    make_task();
    say("done");
    release_await(release);
    for (int i = 0; make_task == make_process && i < KEPT; i++)
        end_process(&children[i]);
    _exit(0);
}
