#include "cli/piped.h"

#include "base/status.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static bool receive_byte(int fd, unsigned char *byte)
{
    ssize_t got;

    while ((got = read(fd, byte, 1)) < 0 && errno == EINTR)
        continue;
    return got == 1;
}

static _Noreturn void keep(const char *command, int input, int line)
{
    unsigned char byte;
    int status = W_EXITCODE(STATUS_NOT_EXECUTABLE, 0);

    /* The command is to outlive a Ctrl-C, so that it gets the last lines and the reports. */
    signal(SIGINT, SIG_IGN);
    signal(SIGQUIT, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    if (!receive_byte(line, &byte))
        _exit(0);
    pid_t shell = fork();

    if (shell == 0) {
        dup2(input, STDIN_FILENO);
        execl("/bin/sh", "sh", "-c", command, (char *)NULL);
        _exit(STATUS_NOT_FOUND);
    }
    close(input);
    if (shell > 0)
        waitpid(shell, &status, 0);
    byte = (unsigned char)WEXITSTATUS(status);
    send(line, &byte, 1, MSG_NOSIGNAL);
    _exit(0);
}

/* The keeper is a grandchild, so that its stops and its end are never taken for a tracee's. */
static bool start_keeper(const char *command, const int data[2], const int line[2])
{
    int status = 0;
    pid_t child = fork();

    if (child == 0) {
        close(data[1]);
        close(line[0]);
        pid_t keeper = fork();

        if (keeper == 0)
            keep(command, data[0], line[1]);
        _exit(keeper < 0 ? errno : 0);
    }
    if (child < 0)
        return false;
    waitpid(child, &status, 0);
    errno = WEXITSTATUS(status);
    return errno == 0;
}

bool piped_open(const char *command, int *fd, int *keeper)
{
    int data[2] = {-1, -1};
    int line[2] = {-1, -1};
    bool started = pipe2(data, O_CLOEXEC) == 0 &&
                   socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line) == 0 &&
                   start_keeper(command, data, line);
    int cause = errno;

    close(data[0]);
    close(line[1]);
    if (!started) {
        close(data[1]);
        close(line[0]);
    }
    *fd = data[1];
    *keeper = line[0];
    errno = cause;
    return started;
}

void piped_start(int keeper)
{
    send(keeper, "", 1, MSG_NOSIGNAL);
}

bool piped_finish(int keeper)
{
    unsigned char status = 0;

    shutdown(keeper, SHUT_WR);
    receive_byte(keeper, &status);
    close(keeper);
    return status != STATUS_NOT_EXECUTABLE && status != STATUS_NOT_FOUND;
}
