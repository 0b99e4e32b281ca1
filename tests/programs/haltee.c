/* With a second thread asleep: puts its id in the file `haltee`, and once released queues itself a
 * signal, makes the folder `made`, and says "unharmed" if each happened once and as it should. */
#include "release.h"
#include <sys/stat.h>

enum { VALUE = 1234 };

static volatile sig_atomic_t handled;

static void handle(int sig, siginfo_t *info, void *context)
{
    (void)sig, (void)context;
    say("handled");
    handled += info->si_code == SI_QUEUE && info->si_value.sival_int == VALUE ? 1 : 2;
}

static void *sleep_on(void *unused)
{
    for (;;)
        pause();
    return unused;
}

int main(void)
{
    int release = release_open();
    pthread_t thread;
    sigset_t mask;

    CHECK(sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = handle, .sa_flags = SA_SIGINFO},
                    NULL) == 0);
    CHECK(pthread_create(&thread, NULL, sleep_on, NULL) == 0);
    CHECK(dprintf(creat("haltee", 0600), "%d\n", getpid()) > 0);
    say("ready");
    release_await(release);
    CHECK(pthread_sigqueue(pthread_self(), SIGUSR1, (union sigval){.sival_int = VALUE}) == 0);
    CHECK_EQ(handled, 1);
    CHECK(sigprocmask(SIG_BLOCK, NULL, &mask) == 0 && !sigismember(&mask, SIGTERM));
    CHECK(mkdir("made", 0700) == 0);
    say("unharmed");
    return 0;
}
