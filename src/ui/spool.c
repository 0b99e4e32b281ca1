#include "ui/spool.h"

#include "base/array.h"
#include "base/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

enum order { ORDER_HOLD, ORDER_RELEASE, ORDER_RESCUE };

enum {
    PIECE_SIZE = 4096,
    MOST_PIECES_QUEUED = 64, /* more than a pseudo-terminal holds */
    END_SIZE = 64 << 10,
    MOST_DESCRIPTORS = 4096,
};

struct keeper {
    struct spool spool;
    struct writer terminal;
    struct termios modes; /* from before the view */
    const struct buffer *farewell;
    struct buffer unfiled; /* what the file had no room for; writers then have to wait */
    off_t passed_on;
    bool holds;
    bool guards; /* the view may be on the terminal */
};

static void pass_on(struct keeper *keeper, const void *bytes, size_t size)
{
    buffer_add(&keeper->terminal.pending, bytes, size);
    writer_finish(&keeper->terminal);
}

static bool take_piece(struct keeper *keeper)
{
    char piece[PIECE_SIZE];
    ssize_t size = read(keeper->spool.master, piece, sizeof piece);

    if (size == 0 || (size < 0 && errno != EAGAIN))
        keeper->spool.master = -1;
    if (size <= 0)
        return false;
    if (keeper->holds) {
        ssize_t filed = write(keeper->spool.file, piece, (size_t)size);

        filed = MAX(filed, 0);
        buffer_add(&keeper->unfiled, piece + filed, (size_t)(size - filed));
        if (filed < size)
            eventfd_write(keeper->spool.alarm, 1);
    } else {
        pass_on(keeper, piece, (size_t)size);
    }
    return true;
}

static void release(struct keeper *keeper)
{
    char piece[PIECE_SIZE];

    for (ssize_t size;
         (size = pread(keeper->spool.file, piece, sizeof piece, keeper->passed_on)) > 0;) {
        pass_on(keeper, piece, (size_t)size);
        keeper->passed_on += size;
    }
    pass_on(keeper, keeper->unfiled.data, keeper->unfiled.size);
    keeper->unfiled.size = 0;
    keeper->holds = keeper->guards = false;
    for (int i = 0; i < MOST_PIECES_QUEUED && take_piece(keeper); i++)
        continue;
}

/* If the viewer was killed, the shell may have set modes of its own by now, and those must stay.
 * The view's are known by this: curses stops the translation of newlines, and no shell does. */
static void restore_terminal(struct keeper *keeper, bool viewer_waits)
{
    struct termios now;

    if (viewer_waits || (tcgetattr(keeper->spool.terminal, &now) == 0 && !(now.c_oflag & ONLCR)))
        tcsetattr(keeper->spool.terminal, TCSANOW, &keeper->modes);
    pass_on(keeper, keeper->farewell->data, keeper->farewell->size);
}

static void obey(struct keeper *keeper)
{
    char order = ORDER_RESCUE;
    bool viewer_waits = read(keeper->spool.keeper, &order, 1) == 1;

    if (order == ORDER_RESCUE && keeper->guards)
        restore_terminal(keeper, viewer_waits);
    if (order == ORDER_HOLD)
        keeper->holds = keeper->guards = tcgetattr(keeper->spool.terminal, &keeper->modes) == 0;
    else
        release(keeper);
    if (viewer_waits)
        send(keeper->spool.keeper, "", 1, MSG_NOSIGNAL);
    else
        keeper->spool.keeper = -1;
}

static _Noreturn void keep(struct spool spool, const struct buffer *farewell)
{
    struct keeper keeper = {
        .spool = spool, .terminal.fd = spool.terminal, .farewell = farewell, .holds = true};
    sigset_t all;

    /* Outside the job, no key and no job control touches it. */
    setsid();
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    (void)!chdir("/");
    for (int fd = 0; fd < MOST_DESCRIPTORS; fd++)
        if (fd != spool.terminal && fd != spool.master && fd != spool.file && fd != spool.keeper &&
            fd != spool.alarm)
            close(fd);
    while (keeper.spool.master >= 0 || keeper.spool.keeper >= 0) {
        struct pollfd awaited[] = {{keeper.unfiled.size ? -1 : keeper.spool.master, POLLIN, 0},
                                   {keeper.spool.keeper, POLLIN, 0}};

        poll(awaited, ARRAY_LENGTH(awaited), -1);
        if (awaited[0].revents)
            take_piece(&keeper);
        if (awaited[1].revents)
            obey(&keeper);
    }
    _exit(0);
}

static int open_nameless_file(void)
{
    const char *folder = getenv("TMPDIR");
    SCOPED_BUFFER path = {0};

    buffer_add_format(&path, "%s/sctrace.XXXXXX", folder && *folder ? folder : "/tmp");
    int fd = mkostemp(buffer_text(&path), O_CLOEXEC);

    if (fd >= 0)
        unlink(path.data);
    return fd;
}

/* The real terminal echoes and translates, so this one must not do so too. */
static bool open_pseudo_terminal(struct spool *spool)
{
    const int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
    struct termios modes;

    spool->master = posix_openpt(flags | O_NONBLOCK);
    if (spool->master < 0 || unlockpt(spool->master) != 0)
        return false;
    spool->slave = ioctl(spool->master, TIOCGPTPEER, flags);
    if (spool->slave < 0 || tcgetattr(spool->slave, &modes) != 0)
        return false;
    modes.c_oflag &= ~(tcflag_t)OPOST;
    modes.c_lflag &= ~(tcflag_t)(ECHO | ISIG);
    spool_copy_size(spool);
    return tcsetattr(spool->slave, TCSANOW, &modes) == 0;
}

bool spool_open(struct spool *spool, int terminal, const struct buffer *farewell)
{
    int ends[2];

    *spool = (struct spool){.terminal = terminal, .file = open_nameless_file()};
    if (spool->file < 0 || (spool->alarm = eventfd(0, EFD_CLOEXEC)) < 0 ||
        !open_pseudo_terminal(spool) ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    pid_t keeper = fork();

    spool->keeper = ends[keeper == 0];
    if (keeper == 0)
        keep(*spool, farewell);
    close(ends[1]);
    return keeper > 0;
}

/* fstat would take /dev/tty for a terminal of its own. */
static bool is_same_terminal(int one, int other)
{
    unsigned devices[2];

    return isatty(one) && ioctl(one, TIOCGDEV, &devices[0]) == 0 &&
           ioctl(other, TIOCGDEV, &devices[1]) == 0 && devices[0] == devices[1];
}

void spool_become_writer(const struct spool *spool)
{
    const int own[] = {spool->terminal, spool->master, spool->slave,
                       spool->file,     spool->keeper, spool->alarm};

    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (is_same_terminal(fd, spool->terminal))
            dup2(spool->slave, fd);
    for (size_t i = 0; i < ARRAY_LENGTH(own); i++)
        close(own[i]);
}

void spool_become_viewer(const struct spool *spool)
{
    close(spool->slave);
}

static void give(int keeper, char order)
{
    if (send(keeper, &order, 1, MSG_NOSIGNAL) == 1)
        (void)TEMP_FAILURE_RETRY(read(keeper, &order, 1));
}

void spool_hold(const struct spool *spool)
{
    give(spool->keeper, ORDER_HOLD);
}

void spool_release(const struct spool *spool)
{
    give(spool->keeper, ORDER_RELEASE);
}

void spool_rescue(int keeper)
{
    give(keeper, ORDER_RESCUE);
}

void spool_copy_size(const struct spool *spool)
{
    struct winsize size;

    if (ioctl(spool->terminal, TIOCGWINSZ, &size) == 0)
        ioctl(spool->master, TIOCSWINSZ, &size);
}

bool spool_forward_input(const struct spool *spool)
{
    char line[PIECE_SIZE] = {CEOF};
    ssize_t size = read(spool->terminal, line, sizeof line);

    if (size >= 0)
        (void)!write(spool->master, line, (size_t)MAX(size, 1));
    return size >= 0 || errno == EAGAIN;
}

uint64_t spool_size(const struct spool *spool)
{
    struct stat file;

    return fstat(spool->file, &file) == 0 ? (uint64_t)file.st_size : 0;
}

void spool_read_end(const struct spool *spool, struct buffer *end)
{
    uint64_t size = spool_size(spool);

    end->size = 0;
    ssize_t got = pread(spool->file, buffer_reserve(end, END_SIZE), END_SIZE,
                        (off_t)(size - MIN(size, END_SIZE)));

    end->size = (size_t)MAX(got, 0);
}
