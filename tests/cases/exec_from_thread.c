/* When a non-leader thread execs, the new image keeps the process id and
 * has exactly one thread, whatever the other threads were doing. */
#include "check.h"

static int round_number;

static void *block(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static void *call_then_block(void *unused)
{
    for (int i = 0; i < WARM; i++)
        getppid();
    return block(unused);
}

static void *exec_self(void *unused)
{
    char pid[16], next[16];

    snprintf(pid, sizeof pid, "%d", getpid());
    snprintf(next, sizeof next, "%d", round_number + 1);
    for (int i = 0; i < WARM / 2; i++)
        getppid();
    execl("/proc/self/exe", "exec_from_thread", pid, next, NULL);
    FAIL("exec failed (errno %d)", errno);
    return unused;
}

static int thread_count(void)
{
    FILE *file = fopen("/proc/self/status", "re");
    char line[256];
    int count = -1;

    CHECK(file);
    while (fgets(line, sizeof line, file))
        if (strncmp(line, "Threads:", 8) == 0)
            count = to_int(line + 8);
    fclose(file);
    return count;
}

int main(int argc, char **argv)
{
    pthread_t thread;

    guard();
    if (argc == 3) {
        CHECK_EQ(getpid(), to_int(argv[1]));
        CHECK_EQ(gettid(), getpid());
        CHECK_EQ(thread_count(), 1);
        round_number = to_int(argv[2]);
    }
    if (round_number == 6)
        return 0;
    CHECK(pthread_create(&thread, NULL, block, NULL) == 0);
    CHECK(pthread_create(&thread, NULL, call_then_block, NULL) == 0);
    CHECK(pthread_create(&thread, NULL, exec_self, NULL) == 0);
    if (round_number % 2)
        call_then_block(NULL);
    block(NULL);
}
