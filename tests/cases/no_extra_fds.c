/* No descriptor appears that the program did not open: not at start-up, after
 * many calls, in a thread, in a forked child or after exec. */
#include "check.h"
#include <dirent.h>

/* At start-up the caller's descriptors are allowed; none can be close-on-exec. */
static void check_fds(int allow_inherited)
{
    DIR *dir = opendir("/proc/thread-self/fd");

    CHECK(dir);
    for (struct dirent *entry; (entry = readdir(dir));) {
        int fd = entry->d_name[0] == '.' ? -1 : to_int(entry->d_name);
        char target[256] = "";

        if (fd <= 2 || fd == dirfd(dir))
            continue;
        CHECK(readlinkat(dirfd(dir), entry->d_name, target, sizeof target - 1) > 0);
        if (!allow_inherited || (fcntl(fd, F_GETFD) & FD_CLOEXEC))
            FAIL("unexpected descriptor %d: %s", fd, target);
    }
    closedir(dir);
}

static void *work_and_check(void *unused)
{
    for (int i = 0; i < WARM; i++) {
        getppid();
        CHECK_EQ(fcntl(2, F_DUPFD, 3), 3);
        CHECK(close(3) == 0);
    }
    check_fds(0);
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t thread;

    guard();
    check_fds(argc == 1);
    CHECK(syscall(SYS_close_range, 3, ~0U, 0) == 0);
    work_and_check(NULL);
    if (argc > 1)
        return 0;
    CHECK(pthread_create(&thread, NULL, work_and_check, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    pid_t child = fork_child();
    if (child == 0) {
        work_and_check(NULL);
        execl("/proc/self/exe", argv[0], "again", NULL);
        FAIL("exec failed (errno %d)", errno);
    }
    CHECK_EQ(reap(child), 0);
    return 0;
}
