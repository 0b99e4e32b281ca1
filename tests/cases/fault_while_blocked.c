/* A thread that blocks SIGSEGV passes a buffer that comes and goes. The handler must stay. */
#include "check.h"

static char *page;
static atomic_bool is_over;

static void *pass_page(void *unused)
{
    int fd = open("/dev/null", O_WRONLY);
    sigset_t all;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    while (!is_over)
        CHECK_EQ(write(fd, page, PAGE), PAGE);
    return unused;
}

int main(void)
{
    struct sigaction action = {.sa_handler = _exit};
    pthread_t thread;

    guard();
    page = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(sigaction(SIGSEGV, &action, NULL) == 0);
    CHECK_EQ(pthread_create(&thread, NULL, pass_page, NULL), 0);
    for (int i = 0; i < 2000; i++)
        CHECK(mprotect(page, PAGE, i % 2 ? PROT_READ : PROT_NONE) == 0);
    is_over = 1;
    pthread_join(thread, NULL);
    CHECK(sigaction(SIGSEGV, NULL, &action) == 0 && action.sa_handler == _exit);
    return 0;
}
