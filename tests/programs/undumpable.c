/* Makes its memory private, as agents that hold keys do, and once released passes some paths. */
#include "release.h"

int main(void)
{
    int release = release_open();

    CHECK(prctl(PR_SET_DUMPABLE, 0) == 0);
    say("ready");
    release_await(release);
    for (int i = 0; i < 3; i++)
        CHECK_ERRNO(access("/absent", F_OK), ENOENT);
    return 0;
}
