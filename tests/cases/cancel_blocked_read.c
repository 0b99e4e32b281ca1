// cflags: -fexceptions
/* Cancelling a thread blocked in a hot read unwinds its stack: the cleanup
 * handlers of every frame run, innermost first. */
#include "check.h"

static int fds[2], order;
static atomic_int reader;

static void note(void *digit)
{
    order = order * 10 + (int)(long)digit;
}

static __attribute__((noinline)) void read_forever(void)
{
    char byte;

    pthread_cleanup_push(note, (void *)1L);
    for (int i = 0; i < WARM; i++) {
        CHECK_EQ(write(fds[1], "x", 1), 1);
        CHECK_EQ(read(fds[0], &byte, 1), 1);
    }
    reader = gettid();
    long result = read(fds[0], &byte, 1);
    FAIL("read returned %ld (errno %d)", result, errno);
    pthread_cleanup_pop(0);
}

static void *run(void *unused)
{
    pthread_cleanup_push(note, (void *)2L);
    read_forever();
    pthread_cleanup_pop(0);
    return unused;
}

int main(void)
{
    guard();
    CHECK(pipe(fds) == 0);
    for (int i = 0; i < 3; i++) {
        pthread_t thread;
        void *result;

        order = 0;
        reader = 0;
        CHECK(pthread_create(&thread, NULL, run, NULL) == 0);
        while (!reader)
            usleep(5000);
        await_state(reader, 'S');
        CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
        CHECK(result == PTHREAD_CANCELED);
        CHECK_EQ(order, 12);
    }
    return 0;
}
