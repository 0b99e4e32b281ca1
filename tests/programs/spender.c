// cflags: -O1 -g -fno-omit-frame-pointer -fno-optimize-sibling-calls
/* spender MODE [AMOUNT]: work whose profile is known. It waits for release first, if it is held.
 *
 *   shares MS    spends that much CPU time: 60% in sixty, 30% in thirty and 10% in ten. All three
 *                are called by work, but thirty by way of middle.
 *   threads MS   two new threads, named sixty and thirty, spend it in those functions
 *   relay MS     spends it in ten, in threads that each take a third of a millisecond
 *   requests N   N threads in turn, with pauses, each spend 2 ms in sixty and then 1 ms in thirty
 *   exec MS      a second thread execs `spender shares MS`
 *   naps MS      spends it in ten, then sleeps as long in nap, and as long again in await
 *   chatter MS   spends it in chat, which makes a call every tenth of a millisecond
 *   faults N     two new threads, named one and three, touch N and 3 N fresh pages in touch
 *   switches N   a new thread, named napper, sleeps N times
 *   crowd N      N threads wait until release, and then each spends 3 ms in ten
 *
 * If SPENT names a file, it ends by writing there, as JSON, the microseconds that it measured in
 * sixty, thirty and ten. */
#include "cases/check.h"
#include "release.h"
#include <poll.h>
#include <stdatomic.h>
#include <stdbool.h>

#define NAMED __attribute__((noinline, used))

struct spent {
    atomic_long ran;     /* doing the work */
    atomic_long charged; /* by the thread's CPU clock */
};

static struct spent in_sixty, in_thirty, in_ten;
static long amount;
static int steps_between_calls = 200000;
static _Thread_local volatile unsigned long sink;
static pthread_barrier_t start;

static long clock_us(clockid_t clock)
{
    struct timespec time;

    clock_gettime(clock, &time);
    return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

static long used_us(void)
{
    return clock_us(CLOCK_THREAD_CPUTIME_ID);
}

/* By the clock, since the same loop may run at different speeds on a shared machine. When a host
 * stalls a virtual CPU, that clock may leap by 100 ms in which nothing ran and no timer fired. So
 * a round counts for little more than twice the one before. */
static inline __attribute__((always_inline)) void spend(long microseconds, struct spent *spent)
{
    long first = used_us();
    long last = first;
    long ran = 0;

    for (long round = 0; ran < microseconds; ran += round) {
        for (int i = 0, steps = steps_between_calls; i < steps; i++)
            sink += i; /* the hot line */
        long now = used_us();
        long most = 2 * round + 1000;

        round = now - last < most ? now - last : most;
        last = now;
    }
    spent->ran += ran;
    spent->charged += last - first;
}

static void tell_spent(const char *path)
{
    FILE *file = fopen(path, "w");

    CHECK(file);
    fprintf(file, "{\"ran\": {\"sixty\": %ld, \"thirty\": %ld, \"ten\": %ld},\n", in_sixty.ran,
            in_thirty.ran, in_ten.ran);
    fprintf(file, " \"charged\": {\"sixty\": %ld, \"thirty\": %ld, \"ten\": %ld}}\n",
            in_sixty.charged, in_thirty.charged, in_ten.charged);
    CHECK(fclose(file) == 0);
}

static NAMED void sixty(long microseconds)
{
    spend(microseconds, &in_sixty);
}

static NAMED void thirty(long microseconds)
{
    spend(microseconds, &in_thirty);
}

static NAMED void ten(long microseconds)
{
    spend(microseconds, &in_ten);
}

static NAMED void middle(long microseconds)
{
    thirty(microseconds);
}

static NAMED void work(void)
{
    sixty(600 * amount);
    middle(300 * amount);
    ten(100 * amount);
}

static NAMED void chat(long microseconds)
{
    /* Only the thread's own clock takes a call to read. */
    for (long end = used_us() + microseconds; used_us() < end;)
        for (long next = clock_us(CLOCK_MONOTONIC) + 100; clock_us(CLOCK_MONOTONIC) < next;)
            for (int i = 0; i < 5000; i++)
                sink += i;
}

static NAMED void nap(void)
{
    CHECK(usleep(1000 * amount) == 0);
}

static NAMED void await(void)
{
    CHECK(poll(NULL, 0, (int)amount) == 0);
}

static NAMED void touch(long pages)
{
    long size = sysconf(_SC_PAGESIZE);
    volatile char *memory =
        mmap(NULL, pages * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(memory != MAP_FAILED);
    madvise((void *)memory, pages * size, MADV_NOHUGEPAGE);
    for (long i = 0; i < pages; i++)
        memory[i * size] = 1;
}

static void *play(void *role)
{
    char text[32];

    prctl(PR_SET_NAME, role);
    if (strcmp(role, "sixty") == 0)
        sixty(600 * amount);
    if (strcmp(role, "thirty") == 0)
        thirty(300 * amount);
    if (strcmp(role, "one") == 0 || strcmp(role, "three") == 0)
        touch(strcmp(role, "one") == 0 ? amount : 3 * amount);
    for (long i = 0; strcmp(role, "napper") == 0 && i < amount; i++)
        usleep(1000);
    if (strcmp(role, "crowd") == 0) {
        pthread_barrier_wait(&start);
        ten(3000);
    }
    if (strcmp(role, "request") == 0) {
        sixty(2000);
        thirty(1000);
    }
    if (strcmp(role, "relay") == 0)
        ten(300);
    snprintf(text, sizeof text, "%ld", amount);
    if (strcmp(role, "exec") == 0)
        execl("/proc/thread-self/exe", "spender", "shares", text, NULL);
    return NULL;
}

static void play_together(char *first, char *second)
{
    pthread_t threads[2];

    CHECK(pthread_create(&threads[0], NULL, play, first) == 0);
    CHECK(pthread_create(&threads[1], NULL, play, second) == 0);
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    int release = release_open();
    const char *mode = argv[1];
    bool is_crowd = strcmp(mode, "crowd") == 0;

    amount = strtol(argv[2], NULL, 10);
    if (strcmp(mode, "relay") == 0 || strcmp(mode, "requests") == 0)
        steps_between_calls /= 4;
    pthread_barrier_init(&start, NULL, is_crowd ? amount + 1 : 1);
    for (long i = 0; is_crowd && i < amount; i++)
        CHECK(pthread_create(&(pthread_t){0}, NULL, play, "crowd") == 0);
    if (release >= 0)
        say("ready");
    release_await(release);
    pthread_barrier_wait(&start);
    if (is_crowd)
        pthread_exit(NULL);
    if (strcmp(mode, "shares") == 0)
        work();
    if (strcmp(mode, "chatter") == 0)
        chat(1000 * amount);
    if (strcmp(mode, "threads") == 0)
        play_together("sixty", "thirty");
    while (strcmp(mode, "relay") == 0 && in_ten.ran < 1000 * amount)
        play_together("relay", "idle");
    for (long i = 0; strcmp(mode, "requests") == 0 && i < amount; i++) {
        play_together("request", "idle");
        usleep(1000);
    }
    if (strcmp(mode, "faults") == 0)
        play_together("one", "three");
    if (strcmp(mode, "switches") == 0)
        play_together("napper", "idle");
    if (strcmp(mode, "exec") == 0)
        play_together("exec", "idle");
    if (strcmp(mode, "naps") == 0) {
        steps_between_calls *= 25;
        ten(1000 * amount);
        nap();
        await();
    }
    const char *path = getenv("SPENT");

    if (path)
        tell_spent(path);
    return 0;
}
