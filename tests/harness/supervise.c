/* supervise COMMAND...: runs a command, adopts its orphans, and leaves none of them behind.
 * The command finds this process's id in SUPERVISOR. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void run(char **command)
{
    char id[16];
    sigset_t none;

    snprintf(id, sizeof id, "%d", getppid());
    setenv("SUPERVISOR", id, 1);
    /* A shell cannot take back a signal that it inherited as ignored. */
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execvp(command[0], command);
    perror(command[0]);
    _exit(127);
}

/* Returns the command's status as a shell would give it, or that of a signal that ends the run. */
static int await_command(pid_t command, const sigset_t *signals)
{
    for (;;) {
        int number = sigwaitinfo(signals, NULL);
        int status;

        if (number > 0 && number != SIGCHLD)
            return 128 + number;
        for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;)
            if (pid == command)
                return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
}

static void kill_children(void)
{
    FILE *children = fopen("/proc/thread-self/children", "re");
    char word[16];

    if (!children) {
        perror("/proc/thread-self/children");
        exit(1);
    }
    while (fscanf(children, "%15s", word) == 1)
        kill((pid_t)strtol(word, NULL, 10), SIGKILL);
    fclose(children);
}

int main(int argc, char **argv)
{
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGHUP);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    signal(SIGCHLD, SIG_DFL);
    if (argc < 2 || prctl(PR_SET_CHILD_SUBREAPER, 1) != 0)
        return 2;

    pid_t command = fork();
    if (command < 0)
        return 2;
    if (command == 0)
        run(argv + 1);

    int status = await_command(command, &signals);
    /* Each death hands us the next generation. */
    while (waitpid(-1, NULL, WNOHANG) >= 0) {
        kill_children();
        usleep(1000);
    }
    return status;
}
