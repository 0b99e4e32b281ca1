// Makes calls until the file "stop" exists, and 100,000 of getppid each time that "count" does.
// Then it cancels a thread that slept all along, and takes a backtrace in a handler.
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <execinfo.h>
#include <pthread.h>
#include <unistd.h>

namespace
{

bool was_unwound;
volatile sig_atomic_t depth;

struct witness {
    ~witness()
    {
        was_unwound = true;
    }
};

void *sleep_for_ever(void *fd)
{
    const witness unwinding;
    char byte;

    // Nothing is ever written.
    if (read(*static_cast<int *>(fd), &byte, 1) != -2)
        abort();
    return nullptr;
}

void take_backtrace(int /*signal*/)
{
    void *frames[32];

    depth = backtrace(frames, 32);
}

} // namespace

int main()
{
    int idle[2];
    int busy[2];
    pthread_t sleeper;

    if (pipe(idle) != 0 || pipe(busy) != 0 ||
        pthread_create(&sleeper, nullptr, sleep_for_ever, idle) != 0)
        return 1;
    signal(SIGUSR1, take_backtrace);
    raise(SIGUSR1);
    const int first_depth = depth;

    for (long round = 0, seen; access("stop", F_OK) != 0; round++) {
        if (write(busy[1], &round, sizeof round) != sizeof round ||
            read(busy[0], &seen, sizeof seen) != sizeof seen || seen != round)
            return 2;
        if (access("count", F_OK) != 0)
            continue;
        for (int i = 0; i < 100000; i++)
            getppid();
        unlink("count");
    }
    pthread_cancel(sleeper);
    pthread_join(sleeper, nullptr);
    raise(SIGUSR1);
    return was_unwound && depth == first_depth && depth > 3 ? 0 : 3;
}
