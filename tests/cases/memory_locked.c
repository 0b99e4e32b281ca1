/* Hot calls work with all memory locked, and lock nothing more. */
#include "busy.h"

static int locked_kilobytes(void)
{
    char text[4096] = "";
    int fd = open("/proc/self/status", O_RDONLY);

    CHECK(read(fd, text, sizeof text - 1) > 0 && close(fd) == 0);
    return to_int(strstr(text, "VmLck:") + strlen("VmLck:"));
}

int main(void)
{
    guard();
    if (fork_child() == 0)
        warm_up();
    /* The limit may be too low for any program. */
    CHECK(mlockall(MCL_CURRENT | MCL_FUTURE) == 0 || errno == ENOMEM || errno == EPERM);
    int before = locked_kilobytes();
    int status = 0;

    warm_up();
    CHECK_EQ(locked_kilobytes(), before);
    CHECK(wait(&status) > 0 ? status == 0 : errno == ECHILD);
    return 0;
}
