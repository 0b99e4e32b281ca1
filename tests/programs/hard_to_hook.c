/* hard_to_hook WAY [LIBRARY]: once released, makes CALLS of getppid in a way that hooks could miss.
 */
#include "release.h"

#include <dlfcn.h>
#include <linux/io_uring.h>

enum { CALLS = 5000 };

static void repeat(long (*call)(void))
{
    for (int i = 0; i < CALLS; i++)
        CHECK(call() >= 0);
}

static long plain_call(void)
{
    return getppid();
}

static void in_handler(int signal)
{
    (void)signal;
    repeat(plain_call);
}

static void in_deep_handler(int signal)
{
    volatile char room[200 << 10];

    room[0] = 0;
    in_handler(signal + room[0]);
}

static void in_nested_handler(int signal)
{
    static int depth;

    if (depth++ == 0) {
        raise(signal);
        in_handler(signal);
    }
}

static int keep_calling(void *unused)
{
    while (getppid() != 1 && !unused)
        continue;
    return 0;
}

/* A function with no padding near it makes its call from a trampoline. */
long cramped_write(int fd, const void *bytes, size_t size, int number);
__asm__(".macro filler name\n .type \\name, @function\n"
        "\\name: .fill 100, 2, 0xc0ff; ret\n .size \\name, . - \\name\n .endm\n"
        ".text\n filler before\n .type cramped_write, @function\n"
        "cramped_write: mov %ecx, %eax; mov %edi, %edi; syscall; ret\n"
        ".size cramped_write, . - cramped_write\n filler after\n");

static int write_from_trampoline(int release)
{
    static char bytes[300000];
    int fds[2];

    CHECK(pipe(fds) == 0);
    if (fork_child() == 0) {
        release_await(release);
        for (size_t done = 0; done < sizeof bytes;)
            done += (size_t)read(fds[0], bytes, sizeof bytes);
        _exit(0);
    }
    say("ready");
    while (!has_hooks())
        continue;
    for (int i = 0; i < CALLS; i++)
        cramped_write(fds[1], bytes, 0, SYS_write);
    say("writing");
    return cramped_write(fds[1], bytes, sizeof bytes, SYS_write) != sizeof bytes;
}

static int share_memory(void)
{
    static char stack[64 << 10];

    CHECK(clone(keep_calling, stack + sizeof stack, CLONE_VM | SIGCHLD, NULL) > 0);
    say("ready");
    return keep_calling(NULL);
}

static void *in_thread(void *unused)
{
    repeat(plain_call);
    return unused;
}

static void from_generated_code(void)
{
    static const char code[] = "\xb8\x6e\0\0\0\x0f\x05\xc3";
    char *page =
        mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    /* So that it is hooked again, with Syscall User Dispatch. */
    for (int i = 0; i < CALLS; i++)
        getpid();
    memcpy(page, code, sizeof code);
    repeat((long (*)(void))page);
}

/* The vDSO leaves this clock to the kernel. */
static long from_vdso(void)
{
    struct timespec time;

    return clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
}

/* A splice from an empty pipe waits in a worker thread of the kernel's. */
static int keep_worker_waiting(int release)
{
    struct io_uring_params ring = {0};
    int fd = (int)syscall(SYS_io_uring_setup, 1, &ring);
    int from[2], to[2];

    CHECK(fd >= 0 && pipe(from) == 0 && pipe(to) == 0);
    char *queues = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, IORING_OFF_SQ_RING);
    struct io_uring_sqe *entry =
        mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, IORING_OFF_SQES);

    *entry = (struct io_uring_sqe){.opcode = IORING_OP_SPLICE,
                                   .fd = to[1],
                                   .off = UINT64_MAX,
                                   .splice_off_in = UINT64_MAX,
                                   .splice_fd_in = from[0],
                                   .len = 3};
    *(unsigned *)(queues + ring.sq_off.tail) = 1;
    CHECK_EQ(syscall(SYS_io_uring_enter, fd, 1, 0, 0, NULL, 0L), 1);
    say("ready");
    release_await(release);
    CHECK_EQ(write(from[1], "abc", 3), 3);
    CHECK_EQ(syscall(SYS_io_uring_enter, fd, 0, 1, IORING_ENTER_GETEVENTS, NULL, 0L), 0);
    CHECK_EQ(((struct io_uring_cqe *)(queues + ring.cq_off.cqes))->res, 3);
    return 0;
}

static volatile sig_atomic_t stops_raising;

static void note_signal(int signal)
{
    stops_raising |= signal == SIGUSR2;
}

/* Until SIGUSR2, a signal is pending at the end of each of its calls. */
static int keep_raising(void)
{
    pid_t pid = getpid();

    signal(SIGUSR1, note_signal);
    signal(SIGUSR2, note_signal);
    say("ready");
    while (!stops_raising)
        syscall(SYS_tgkill, pid, pid, SIGUSR1);
    while (!has_hooks())
        continue;
    return 0;
}

int main(int argc, char **argv)
{
    int release = release_open();
    pthread_t thread;

    CHECK(argc > 1);
    if (strcmp(argv[1], "worker") == 0)
        return keep_worker_waiting(release);
    if (strcmp(argv[1], "trampoline") == 0)
        return write_from_trampoline(release);
    if (strcmp(argv[1], "sharer") == 0)
        return share_memory();
    if (strcmp(argv[1], "raising") == 0)
        return keep_raising();
    say("ready");
    release_await(release);
    while (!has_hooks())
        continue;
    if (strcmp(argv[1], "handler") == 0) {
        signal(SIGUSR1, in_handler);
        raise(SIGUSR1);
    } else if (strcmp(argv[1], "deep") == 0 || strcmp(argv[1], "nested") == 0) {
        sigaction(SIGUSR1,
                  &(struct sigaction){.sa_handler =
                                          argv[1][0] == 'd' ? in_deep_handler : in_nested_handler,
                                      .sa_flags = SA_NODEFER},
                  NULL);
        raise(SIGUSR1);
    } else if (strcmp(argv[1], "thread") == 0) {
        CHECK(pthread_create(&thread, NULL, in_thread, NULL) == 0 &&
              pthread_join(thread, NULL) == 0);
    } else if (strcmp(argv[1], "generated") == 0) {
        from_generated_code();
    } else if (strcmp(argv[1], "library") == 0) {
        repeat((long (*)(void))dlsym(dlopen(argv[2], RTLD_NOW), "own_call"));
    } else {
        repeat(from_vdso);
    }
    return 0;
}
