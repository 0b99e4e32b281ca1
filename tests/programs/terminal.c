/* terminal COMMAND...: runs a foreground job on a new terminal, as an interactive shell would.
 * Bytes from the FIFO `keys` are typed at it, and what the shell would learn goes to `job.out`. */
#include "cases/check.h"
#include <termios.h>

static int master, keys;

static void *type_keys(void *unused)
{
    for (char key; read(keys, &key, 1) == 1;)
        CHECK_EQ(write(master, &key, 1), 1);
    return unused;
}

static void run_in_foreground(int terminal, char **command)
{
    signal(SIGTTOU, SIG_IGN);
    CHECK(setpgid(0, 0) == 0 && tcsetpgrp(terminal, getpid()) == 0 && dup2(terminal, 0) == 0);
    signal(SIGTTOU, SIG_DFL);
    execvp(command[0], command);
    FAIL("cannot run %s", command[0]);
}

int main(int argc, char **argv)
{
    int log = open("job.out", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), status;
    pthread_t typist;

    keys = open("keys", O_RDWR | O_CLOEXEC);
    master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    CHECK(argc > 1 && log >= 0 && master >= 0 && unlockpt(master) == 0 && setsid() > 0);
    int terminal = open(ptsname(master), O_RDWR | O_CLOEXEC);
    CHECK(terminal >= 0);

    pid_t job = fork_child();
    if (job == 0)
        run_in_foreground(terminal, argv + 1);
    CHECK(pthread_create(&typist, NULL, type_keys, NULL) == 0);
    for (;;) {
        CHECK_EQ(waitpid(job, &status, WUNTRACED), job);
        if (!WIFSTOPPED(status))
            break;
        dprintf(log, "stopped by %s\n", sigabbrev_np(WSTOPSIG(status)));
    }
    if (WIFEXITED(status))
        dprintf(log, "exited with %d\n", WEXITSTATUS(status));
    else
        dprintf(log, "killed by %s%s\n", sigabbrev_np(WTERMSIG(status)),
                WCOREDUMP(status) ? " with a core" : "");
    return 0;
}
