#include "ui/viewer_state.h"

#include "base/array.h"
#include "base/status.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

static int open_terminal(void)
{
    int fd = isatty(STDERR_FILENO) ? STDERR_FILENO : STDOUT_FILENO;

    if (!isatty(fd))
        return -1;
    if ((fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDWR)
        return fcntl(fd, F_DUPFD_CLOEXEC, 0);
    return open("/dev/tty", O_RDWR | O_CLOEXEC);
}

/* Returns as fork does. The child gets its signals as sctrace did. */
static pid_t split(struct viewer *viewer)
{
    static const int taken[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,  SIGUSR1,
                                SIGUSR2, SIGTSTP, SIGCONT, SIGWINCH, SIGCHLD};
    struct sigaction child_action;
    sigset_t signals;
    sigset_t inherited;
    pid_t parent = getpid();

    sigemptyset(&signals);
    for (size_t i = 0; i < ARRAY_LENGTH(taken); i++)
        sigaddset(&signals, taken[i]);
    sigprocmask(SIG_BLOCK, &signals, &inherited);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &child_action);
    viewer->signals = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
    pid_t child = viewer->signals < 0 ? -1 : fork();

    if (child != 0)
        return child;
    /* Killing the viewer is killing sctrace, which leaves its tracees running. */
    prctl(PR_SET_PDEATHSIG, viewer->options.target == TARGET_PROCESSES ? SIGTERM : SIGKILL);
    if (getppid() != parent)
        _exit(STATUS_FAILED);
    close(viewer->signals);
    sigaction(SIGCHLD, &child_action, NULL);
    sigprocmask(SIG_SETMASK, &inherited, NULL);
    return 0;
}

struct feed *viewer_start(const struct viewer_options *options, struct error *error)
{
    SCOPED_BUFFER farewell = {0};
    struct viewer viewer = {
        .options = *options,
        .screen = {.fd = open_terminal(), .color = options->color},
        .dashboard = {.target = options->target, .ending = "ended"},
        .has_terminal = true,
    };

    if (viewer.screen.fd < 0) {
        error_set(error, "--top needs a terminal; without one, use a report with --interval, such "
                         "as -c --interval 1");
        return NULL;
    }
    if (!screen_check(viewer.screen.fd, &farewell, error))
        return NULL;
    if (!spool_open(&viewer.spool, viewer.screen.fd, &farewell)) {
        error_set(error, "--top needs a pseudo-terminal and a file in $TMPDIR: %s",
                  strerror(errno));
        return NULL;
    }
    if (!(viewer.feed = feed_create()) || (viewer.child = split(&viewer)) < 0) {
        error_set(error, "cannot start the live view: %s", strerror(errno));
        return NULL;
    }
    if (viewer.child > 0)
        viewer_run(&viewer);
    spool_become_writer(&viewer.spool);
    feed_become_sender(viewer.feed);
    return viewer.feed;
}
