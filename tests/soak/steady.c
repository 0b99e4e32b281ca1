/* A server's kinds of work, each checked as it is done. Keeps the number of rounds that every
 * thread has made in the file `rounds`, and ends when that file is gone. */
#include "cases/check.h"

#include <poll.h>
#include <sys/epoll.h>
#include <time.h>

enum { WAIT_MS = 3 };

static pthread_mutex_t ledger_lock = PTHREAD_MUTEX_INITIALIZER;
static int requests[2];
static int poller;

static uint64_t now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static void send_request(unsigned round)
{
    CHECK_EQ(write(requests[1], &round, sizeof round), sizeof round);
    pthread_mutex_lock(&ledger_lock);
    usleep(200);
    pthread_mutex_unlock(&ledger_lock);
}

static void take_request(unsigned round)
{
    unsigned got;

    CHECK_EQ(read(requests[0], &got, sizeof got), sizeof got);
    CHECK_EQ(got, round);
    pthread_mutex_lock(&ledger_lock);
    pthread_mutex_unlock(&ledger_lock);
}

/* A server would go on after EINTR. It is noted, for the script to judge. */
static int wait_for_events(void)
{
    struct epoll_event event;
    int count;

    while ((count = epoll_wait(poller, &event, 1, WAIT_MS)) < 0 && errno == EINTR)
        dprintf(1, "EINTR\n");
    return count;
}

/* No wait may fail or end early. */
static void wait_idly(unsigned round)
{
    uint64_t began = now();

    if (round % 3 == 0)
        CHECK_EQ(wait_for_events(), 0);
    else if (round % 3 == 1)
        CHECK_EQ(poll(NULL, 0, WAIT_MS), 0);
    else
        CHECK_EQ(usleep(WAIT_MS * 1000), 0);
    CHECK(now() - began >= WAIT_MS * UINT64_C(1000000));
}

__attribute__((noinline)) double step_sum(double sum, unsigned term)
{
    __asm__ volatile("");
    return sum + term;
}

static void compute(unsigned round)
{
    enum { TERMS = 50 };
    double sum = round;

    for (unsigned term = 1; term <= TERMS; term++)
        sum = step_sum(sum, term);
    CHECK_EQ(sum, round + TERMS * (TERMS + 1) / 2);
    usleep(500);
}

static void *return_at_once(void *unused)
{
    return unused;
}

static void give_birth(unsigned round)
{
    pthread_t thread;
    pid_t child = fork_child();

    if (child == 0)
        _exit((int)step_sum(1, round % 2));
    CHECK_EQ(reap(child), 1 + round % 2);
    CHECK(pthread_create(&thread, NULL, return_at_once, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    usleep(2000);
}

static struct job {
    void (*work)(unsigned round);
    atomic_uint rounds;
} jobs[] = {{send_request, 0}, {take_request, 0}, {wait_idly, 0}, {compute, 0}, {give_birth, 0}};

static void *repeat(void *data)
{
    for (struct job *job = data;; job->rounds++)
        job->work(job->rounds);
}

/* Anything left in the code, such as a jump, would change this. */
static uint64_t sum_own_code(void)
{
    extern const unsigned char __executable_start[], etext[]; /* NOLINT: the linker's names. */
    uint64_t sum = 0;

    for (const volatile unsigned char *byte = __executable_start; byte < etext; byte++)
        sum = sum * 31 + *byte;
    return sum;
}

int main(void)
{
    uint64_t code = sum_own_code();
    int file = creat("rounds", 0600);
    unsigned seen[COUNT(jobs)] = {0};
    pthread_t thread;

    poller = epoll_create1(0);
    CHECK(pipe(requests) == 0);
    for (int i = 0; i < COUNT(jobs); i++)
        CHECK(pthread_create(&thread, NULL, repeat, &jobs[i]) == 0);
    for (unsigned rounds = 1; access("rounds", F_OK) == 0; rounds++) {
        for (int i = 0; i < COUNT(jobs); i++) {
            while (jobs[i].rounds == seen[i])
                usleep(1000);
            seen[i] = jobs[i].rounds;
        }
        CHECK(lseek(file, 0, SEEK_SET) == 0 && dprintf(file, "%u\n", rounds) > 0);
    }
    CHECK(sum_own_code() == code);
    _exit(0);
}
