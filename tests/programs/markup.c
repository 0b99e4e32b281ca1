// cflags: -g -O0 -pthread
/* Puts markup wherever a name can go: in a path, in data, in a thread's name and in a symbol. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WRITES = 2000 };

void scribble(int fd) __asm__("\"</script><img src=x onerror=alert(1)>\"");

void scribble(int fd)
{
    for (int i = 0; i < WRITES; i++)
        if (write(fd, "<", 1) != 1)
            _exit(1);
}

static void *work(void *unused)
{
    static const char data[] = "</script><!--<script>";

    prctl(PR_SET_NAME, "<b>&amp;\377");
    mkdir("<", 0700);
    int fd = open("</script><img src=x onerror=alert(2)>\n\377", O_WRONLY | O_CREAT, 0600);

    if (write(fd, data, strlen(data)) < 0)
        _exit(1);
    scribble(fd);
    return unused;
}

int main(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
    signal(SIGUSR1, SIG_IGN);
    raise(SIGUSR1);
    return open("<svg onload=alert(3)>", O_RDONLY) >= 0;
}
