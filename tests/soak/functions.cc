// Threads that lock, allocate, throw and take signals, and check every result: for that many rounds
// each, or until the file "stop" exists. Then it cancels a thread that slept all along.
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <execinfo.h>
#include <mutex>
#include <pthread.h>
#include <stdexcept>
#include <string>
#include <thread>
#include <unistd.h>
#include <vector>

namespace
{

std::mutex lock;
long locked_total;
std::atomic<long> total;
std::atomic<bool> was_unwound;
thread_local volatile sig_atomic_t depth;

struct witness {
    ~witness()
    {
        was_unwound = true;
    }
};

void *sleep_for_ever(void * /*unused*/)
{
    const witness unwinding;

    for (;;)
        pause();
}

void take_backtrace(int /*signal*/)
{
    void *frames[32];

    depth = backtrace(frames, 32);
}

__attribute__((noinline)) long dive(long levels, bool throws)
{
    const std::string text(40 + static_cast<size_t>(levels), 'x');

    if (levels == 0 && throws)
        throw std::runtime_error(text);
    return levels == 0 ? 0 : dive(levels - 1, throws) + static_cast<long>(text.size()) - 40;
}

__attribute__((noinline)) void do_round(long round)
{
    try {
        if (dive(4, round % 16 == 0) != 10 || round % 16 == 0)
            abort();
    } catch (const std::runtime_error &error) {
        if (round % 16 != 0 || std::string(error.what()).size() != 40)
            abort();
    }
    const std::lock_guard<std::mutex> guard(lock);

    locked_total++;
    total++;
}

void work(long rounds)
{
    int first_depth = 0;

    for (long round = 0; round != rounds && (round % 64 != 0 || access("stop", F_OK) != 0);
         round++) {
        do_round(round);
        if (round % 256 != 0)
            continue;
        raise(SIGUSR1);
        first_depth = first_depth != 0 ? first_depth : depth;
        if (depth != first_depth || depth < 4)
            abort();
    }
}

} // namespace

int main(int argc, char **argv)
{
    const long rounds = argc > 1 ? strtol(argv[1], nullptr, 10) : -1;
    pthread_t sleeper;

    take_backtrace(0);
    signal(SIGUSR1, take_backtrace);
    if (pthread_create(&sleeper, nullptr, sleep_for_ever, nullptr) != 0)
        return 1;
    std::thread other(work, rounds);

    work(rounds);
    other.join();
    pthread_cancel(sleeper);
    pthread_join(sleeper, nullptr);
    printf("%ld\n", locked_total);
    return was_unwound && locked_total == total ? 0 : 3;
}
