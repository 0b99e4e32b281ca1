/* Strict mode, a filter for all threads, and a filter that is kept through exec: once calls are
 * hot, none of them meets a call that the program did not make. */
#include "busy.h"
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>

#define KILL_AT(number)                                  \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (number), 0, 1), \
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)

static void install_filter(unsigned flags)
{
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        KILL_AT(SYS_memfd_create),
        KILL_AT(SYS_statx),
#ifdef SYS_readlink
        KILL_AT(SYS_readlink),
#endif
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };

    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags,
                  &(struct sock_fprog){COUNT(code), code}) == 0);
}

static void in_strict_mode(void)
{
    int fd = open("/dev/null", O_WRONLY);

    for (int i = 0; i < WARM / 2; i++) {
        if (i == WARM / 2 - 10 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) != 0)
            raise(SIGKILL); /* a container's filter rules strict mode out */
        CHECK_EQ(write(fd, "x", 1), 1);
    }
    getppid();
}

static void with_all_threads_filtered(void)
{
    struct bystanders others;

    start_bystanders(&others);
    install_filter(SECCOMP_FILTER_FLAG_TSYNC);
    warm_up();
    stop_bystanders(&others);
}

static void with_filter_through_exec(void)
{
    install_filter(0);
    execl("/proc/self/exe", "again", "again", NULL);
    FAIL("cannot exec");
}

static int status_of(void (*body)(void))
{
    pid_t child = fork_child();

    if (child == 0) {
        warm_up();
        body();
        _exit(0);
    }
    return reap(child);
}

int main(int argc, char **argv)
{
    (void)argv;
    guard();
    if (argc > 1) {
        warm_up();
        return 0;
    }
    CHECK_EQ(status_of(in_strict_mode), -SIGKILL);
    CHECK_EQ(status_of(with_all_threads_filtered), 0);
    CHECK_EQ(status_of(with_filter_through_exec), 0);
    return 0;
}
