/* A child made with CLONE_UNTRACED can make calls, at cold sites and at sites
 * that are hot in its parent, and can exit with its own status. */
#include "check.h"

/* Kept in shared memory, so the child can report even if it cannot write. */
static struct {
    long parent, written;
    int error;
} * seen;

static void run_child(void)
{
    char byte = 0;
    int fds[2];

    CHECK(pipe(fds) == 0);
    memset(seen, 0, sizeof *seen);
    pid_t child = (pid_t)syscall(SYS_clone, CLONE_UNTRACED | SIGCHLD, 0, 0, 0, 0);
    CHECK(child >= 0);
    if (child == 0) {
        seen->parent = getppid();
        seen->written = write(fds[1], "x", 1);
        seen->error = errno;
        _exit(8);
    }
    int status = reap(child);
    errno = seen->error;
    CHECK_EQ(seen->written, 1);
    CHECK_EQ(seen->parent, getpid());
    CHECK_EQ(status, 8);
    CHECK(read(fds[0], &byte, 1) == 1 && byte == 'x');
}

int main(void)
{
    guard();
    seen = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(seen != MAP_FAILED);
    run_child();
    for (int i = 0; i < WARM; i++) {
        CHECK_EQ(syscall(SYS_getppid), getppid());
        CHECK_ERRNO(write(-1, "x", 1), EBADF);
    }
    run_child();
    return 0;
}
