/* Bad pointers give EFAULT, never a signal; calls that do not look at their
 * pointer still succeed; and data that ends at the edge of a mapping is usable. */
#include "check.h"
#include <sys/stat.h>

static int fds[2], null_fd, zero_fd;

static void use_bad_pointer(void *bad)
{
    CHECK_ERRNO(syscall(SYS_write, fds[1], bad, 16), EFAULT);
    CHECK_ERRNO(syscall(SYS_read, zero_fd, bad, 16), EFAULT);
    CHECK_ERRNO(syscall(SYS_writev, fds[1], bad, 2), EFAULT);
    CHECK_ERRNO(syscall(SYS_openat, AT_FDCWD, bad, O_RDONLY), EFAULT);
    CHECK_ERRNO(RAW_ACCESS(bad, F_OK), EFAULT);
    CHECK_ERRNO(syscall(SYS_fstat, null_fd, bad), EFAULT);
    CHECK_ERRNO(RAW_POLL(bad, 1), EFAULT);
    CHECK_ERRNO(syscall(SYS_nanosleep, bad, NULL), EFAULT);
    CHECK_ERRNO(syscall(SYS_execve, bad, bad, bad), EFAULT);
}

static void pass_unread_pointer(void *bad)
{
    CHECK_EQ(syscall(SYS_write, null_fd, bad, 16), 16);
    CHECK_EQ(syscall(SYS_read, null_fd, bad, 16), 0);
    CHECK_ERRNO(syscall(SYS_write, -1, bad, 16), EBADF);
}

int main(void)
{
    guard();
    null_fd = open("/dev/null", O_RDWR);
    zero_fd = open("/dev/zero", O_RDONLY);
    CHECK(null_fd >= 0 && zero_fd >= 0 && pipe(fds) == 0);
    char *page = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *past_eof =
        mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, memfd_create("empty", 0), 0);
    CHECK(page != MAP_FAILED && past_eof != MAP_FAILED);
    char *edge = page + PAGE;
    CHECK(mprotect(edge, PAGE, PROT_NONE) == 0);
    void *user[] = {NULL, (void *)1, edge, past_eof};

    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < COUNT(user); i++) {
            use_bad_pointer(user[i]);
            pass_unread_pointer(user[i]);
        }
        use_bad_pointer((void *)-4096L);
        use_bad_pointer((void *)(1UL << 63));
        CHECK_ERRNO(syscall(SYS_read, zero_fd, "read-only", 4), EFAULT);

        memcpy(edge - 2, "/", 2);
        CHECK_EQ(RAW_ACCESS(edge - 2, F_OK), 0);
        edge[-1] = '/';
        CHECK_ERRNO(RAW_ACCESS(edge - 2, F_OK), EFAULT);
        CHECK_EQ(syscall(SYS_write, null_fd, edge - 2, 64), 64);
        CHECK_EQ(syscall(SYS_write, fds[1], edge - 2, 2), 2);
        CHECK_EQ(syscall(SYS_read, fds[0], edge - 2, 64), 2);

        for (int i = 0; pass == 0 && i < WARM; i++) {
            CHECK_EQ(syscall(SYS_write, null_fd, page, 16), 16);
            CHECK_EQ(syscall(SYS_read, zero_fd, page, 16), 16);
        }
    }
    return 0;
}
