/* Makes hot calls as another user, becomes root again, and waits to be released. */
#include "release.h"

int main(void)
{
    int release = release_open();

    CHECK(seteuid(65534) == 0);
    for (int i = 0; i < 100000; i++)
        getppid();
    CHECK(seteuid(0) == 0);
    dprintf(1, "%d\n", getpid());
    say("ready");
    release_await(release);
    return 0;
}
