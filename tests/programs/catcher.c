/* Prints the name of each signal that it gets until it is released. On SIGTSTP it then stops
 * itself, as an editor does once it has restored the terminal. */
#include "release.h"

static void report(int sig)
{
    say(sigabbrev_np(sig));
    if (sig != SIGTSTP)
        return;
    signal(SIGTSTP, SIG_DFL);
    raise(SIGTSTP);
    say("resumed");
}

int main(void)
{
    const int caught[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGTSTP};
    struct sigaction action = {.sa_handler = report, .sa_flags = SA_NODEFER};
    int release = release_open();

    for (int i = 0; i < COUNT(caught); i++)
        CHECK(sigaction(caught[i], &action, NULL) == 0);
    say("ready");
    release_await(release);
    return 0;
}
