// cflags: -pthread
/* Uses SIGTRAP in the way that its argument names while it calls `visit`, checks that nothing
 * about the signal changes, and prints how many calls it made. */
#include "release.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { ROUNDS = 200 };

static atomic_long visits;
static atomic_long traps;
static atomic_bool done;

__attribute__((noinline, used)) static void visit(void)
{
    visits++;
}

static bool is_blocked(void)
{
    sigset_t mask;

    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    return sigismember(&mask, SIGTRAP);
}

static void set_blocked(bool blocked)
{
    sigset_t only;

    sigemptyset(&only);
    sigaddset(&only, SIGTRAP);
    pthread_sigmask(blocked ? SIG_BLOCK : SIG_UNBLOCK, &only, NULL);
}

static void expect(void (*handler)(int), bool blocked)
{
    struct sigaction action;

    visit();
    CHECK_EQ(is_blocked(), blocked);
    CHECK(sigaction(SIGTRAP, NULL, &action) == 0 && action.sa_handler == handler);
}

static void on_trap(int signal)
{
    (void)signal;
    expect(on_trap, true);
    traps++;
}

static void handle(void)
{
    long before = traps;

    expect(on_trap, false);
    raise(SIGTRAP);
    __asm__ volatile("int3");
    CHECK_EQ(traps, before + 2);
    expect(on_trap, false);
    set_blocked(true);
    raise(SIGTRAP);
    expect(on_trap, true);
    CHECK_EQ(traps, before + 2);
    set_blocked(false);
    CHECK_EQ(traps, before + 3);
}

static void *ignore(void *unused)
{
    for (int i = 0; i < ROUNDS; i++) {
        signal(SIGTRAP, SIG_IGN);
        expect(SIG_IGN, false);
        raise(SIGTRAP);
    }
    return unused;
}

static void *send_traps(void *target)
{
    /* One that comes while a hit is pending is lost, as it would be behind any other SIGTRAP. */
    while (traps < ROUNDS / 4) {
        long before = traps;

        pthread_kill(*(pthread_t *)target, SIGTRAP);
        for (int i = 0; i < 100 && traps == before; i++)
            usleep(20);
    }
    done = true;
    return NULL;
}

static void *idle(void *release)
{
    release_await(*(int *)release);
    return NULL;
}

/* It is attached to and detached from between its three steps. */
static void be_attached(void (*handler)(int))
{
    int release = release_open();
    pthread_t other;

    signal(SIGTRAP, handler);
    set_blocked(handler != SIG_IGN);
    CHECK_EQ(pthread_create(&other, NULL, idle, &release), 0);
    say("ready");
    while (access("detached", F_OK) != 0) {
        expect(handler, handler != SIG_IGN);
        usleep(1000);
    }
    expect(handler, handler != SIG_IGN);
    pthread_join(other, NULL);
}

int main(int argc, char **argv)
{
    pthread_t self = pthread_self();
    pthread_t other;

    CHECK_EQ(argc, 2);
    if (strcmp(argv[1], "blocked") == 0) {
        for (int i = 0; i < ROUNDS; i++) {
            set_blocked(i % 2);
            expect(SIG_DFL, i % 2);
        }
    } else if (strcmp(argv[1], "handled") == 0) {
        signal(SIGTRAP, on_trap);
        for (int i = 0; i < ROUNDS / 10; i++)
            handle();
    } else if (strcmp(argv[1], "sent") == 0) {
        signal(SIGTRAP, on_trap);
        CHECK_EQ(pthread_create(&other, NULL, send_traps, &self), 0);
        while (!done)
            visit();
        pthread_join(other, NULL);
    } else if (strcmp(argv[1], "ignored") == 0) {
        ignore(NULL);
        CHECK_EQ(pthread_create(&other, NULL, ignore, NULL), 0);
        ignore(NULL);
        pthread_join(other, NULL);
    } else {
        be_attached(strcmp(argv[1], "attach-ignored") == 0 ? SIG_IGN : on_trap);
    }
    printf("%ld\n", visits);
    return 0;
}
