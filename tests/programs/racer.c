/* The same work each time, in calls that the scheduler decides: threads that contend for a lock,
 * feed one pipe, wake each other through an eventfd, allocate, and use temporary files. */
#include "cases/check.h"

#include <poll.h>
#include <sched.h>
#include <sys/eventfd.h>

enum { THREADS = 4, ROUNDS = 150, MESSAGE = 100 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int channel[2];
static int bell;

static void *produce(void *unused)
{
    char name[] = "scratch-XXXXXX";
    char message[MESSAGE] = {0};
    int file = mkstemp(name);

    for (int i = 0; i < ROUNDS; i++) {
        void *volatile block = malloc((size_t)(i + 1) * 4096);

        pthread_mutex_lock(&lock);
        CHECK_EQ(write(channel[1], message, sizeof message), sizeof message);
        pthread_mutex_unlock(&lock);
        CHECK_EQ(write(file, message, sizeof message), sizeof message);
        CHECK(eventfd_write(bell, 1) == 0);
        free(block);
        sched_yield();
    }
    CHECK(unlink(name) == 0);
    return unused;
}

int main(void)
{
    pthread_t threads[THREADS];
    char room[4096];
    eventfd_t rings;

    bell = eventfd(0, EFD_NONBLOCK);
    CHECK(pipe(channel) == 0 && fcntl(channel[0], F_SETFL, O_NONBLOCK) == 0);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, produce, NULL) == 0);
    for (int left = THREADS * ROUNDS * MESSAGE; left > 0;) {
        ssize_t got = read(channel[0], room, sizeof room);

        left -= got > 0 ? (int)got : 0;
        if (left && eventfd_read(bell, &rings) != 0)
            poll(&(struct pollfd){.fd = bell, .events = POLLIN}, 1, 1);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
