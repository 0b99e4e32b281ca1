/* flood threads|processes|signals COUNT: that many of them, each with one call of getppid or, for a
 * thread, ten. Fails if its tracer's memory or descriptors grow while processes or signals come. */
#include "cases/check.h"

#include <dirent.h>

enum { CALLS_OF_A_THREAD = 10, MOST_GROWTH_KIB = 1024, SPARE_DESCRIPTORS = 8 };

struct footprint {
    int kibibytes;
    int descriptors;
};

static pthread_barrier_t all_started;
static atomic_int handled;

static int status_field(pid_t pid, const char *key)
{
    char text[4096] = "";

    snprintf(text, sizeof text, "/proc/%d/status", pid);
    int fd = open(text, O_RDONLY);

    CHECK(read(fd, text, sizeof text - 1) > 0 && close(fd) == 0 && strstr(text, key));
    return to_int(strstr(text, key) + strlen(key));
}

static struct footprint measure_tracer(void)
{
    pid_t tracer = status_field(getpid(), "TracerPid:");
    struct footprint footprint = {status_field(tracer, "RssAnon:"), 0};
    char path[64];

    snprintf(path, sizeof path, "/proc/%d/fd", tracer);
    DIR *entries = opendir(path);

    CHECK(entries);
    while (readdir(entries))
        footprint.descriptors++;
    closedir(entries);
    return footprint;
}

static void *make_calls(void *unused)
{
    pthread_barrier_wait(&all_started);
    for (int i = 0; i < CALLS_OF_A_THREAD; i++)
        getppid();
    return unused;
}

static void run_threads(int count)
{
    pthread_t *threads = calloc(count, sizeof *threads);
    pthread_attr_t small;

    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 64 << 10);
    pthread_barrier_init(&all_started, NULL, count);
    for (int i = 0; i < count; i++)
        CHECK_EQ(pthread_create(&threads[i], &small, make_calls, NULL), 0);
    for (int i = 0; i < count; i++)
        CHECK_EQ(pthread_join(threads[i], NULL), 0);
    free(threads);
}

static void run_process(int turn)
{
    pid_t child = fork_child();

    if (child == 0) {
        getppid();
        if (turn % 10 == 0)
            execlp("true", "true", NULL);
        _exit(0);
    }
    CHECK_EQ(reap(child), 0);
}

static void count_signal(int number)
{
    handled += number == SIGRTMIN;
    if (number == SIGRTMIN)
        getppid();
}

/* Only real-time signals queue, so only they can be counted. The others come in between. */
static void send_signal(int turn)
{
    while (sigqueue(getpid(), SIGRTMIN, (union sigval){turn}) != 0)
        CHECK(errno == EAGAIN);
    kill(getpid(), turn % 2 ? SIGUSR1 : SIGWINCH);
}

static void *take_signals(void *pipe_ends)
{
    const int *ends = pipe_ends;

    for (unsigned sent = 0, got;; sent++) {
        CHECK_EQ(write(ends[1], &sent, sizeof sent), sizeof sent);
        CHECK_EQ(read(ends[0], &got, sizeof got), sizeof got);
        CHECK_EQ(got, sent);
    }
}

static void prepare_signals(void)
{
    static int ends[2];
    struct sigaction action = {.sa_handler = count_signal, .sa_flags = SA_RESTART};
    pthread_t thread;
    sigset_t all;

    CHECK(sigaction(SIGRTMIN, &action, NULL) == 0 && sigaction(SIGUSR1, &action, NULL) == 0);
    CHECK(pipe(ends) == 0 && pthread_create(&thread, NULL, take_signals, ends) == 0);
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
}

int main(int argc, char **argv)
{
    CHECK_EQ(argc, 3);
    int count = to_int(argv[2]);
    int signals = strcmp(argv[1], "signals") == 0;
    struct footprint early = {0};

    if (strcmp(argv[1], "threads") == 0) {
        run_threads(count);
        return 0;
    }
    if (signals)
        prepare_signals();
    for (int turn = 0; turn < count; turn++) {
        (signals ? send_signal : run_process)(turn);
        while (signals && turn - handled > 100)
            usleep(100);
        if (turn == count / 4)
            early = measure_tracer();
    }
    while (signals && handled < count)
        usleep(1000);
    struct footprint late = measure_tracer();

    printf("the tracer went from %d to %d KiB, and from %d to %d descriptors\n", early.kibibytes,
           late.kibibytes, early.descriptors, late.descriptors);
    CHECK(late.kibibytes <= early.kibibytes + MOST_GROWTH_KIB);
    CHECK(late.descriptors <= early.descriptors + SPARE_DESCRIPTORS);
    return 0;
}
