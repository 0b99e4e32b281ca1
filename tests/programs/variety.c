/* Makes many kinds of harmless call, the same each time, in the current folder. */
#include <fcntl.h>
#include <linux/aio_abi.h>
#include <net/if.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

/* A failure is as good a line as a success. */
#pragma GCC diagnostic ignored "-Wunused-result"
/* NOLINTBEGIN(bugprone-unused-return-value) */

static char room[512];

static void use_names(void)
{
    mkdir("folder", 0750);
    close(creat("folder/a", 0640));
    link("folder/a", "folder/b");
    symlink("a", "folder/c");
    readlink("folder/c", room, sizeof room);
    rename("folder/b", "folder/d");
    chmod("folder/a", 0600);
    chown("folder/a", (uid_t)-1, (gid_t)-1);
    access("folder/missing", R_OK | W_OK);
    mkfifo("folder/fifo", 0600);
    utimensat(AT_FDCWD, "folder/a", (struct timespec[]){{1, 2}, {0, UTIME_OMIT}}, 0);
    setxattr("folder/a", "user.name", "value", 5, XATTR_CREATE);
    getxattr("folder/a", "user.name", room, sizeof room);
    lstat("folder/c", &(struct stat){0});
    statfs("folder", &(struct statfs){0});
    syscall(SYS_getdents64, open("folder", O_RDONLY | O_DIRECTORY), room, sizeof room);
    inotify_add_watch(inotify_init1(IN_CLOEXEC), "folder", IN_CREATE | IN_DELETE);
    unlink("folder/d");
    rmdir("folder");
}

static void use_contents(void)
{
    const off64_t far = 5000000000;
    int file = open("file", O_RDWR | O_CREAT | O_EXCL | O_LARGEFILE, 0600);
    struct iovec parts[] = {{room, 3}, {room + 3, 20}};
    aio_context_t context = 0;

    write(file, "some \"text\"\n\1\377", 14);
    preadv(file, parts, 2, 0);
    writev(file, parts, 2);
    pread64(file, room, 4, far);
    lseek64(file, far, SEEK_SET);
    ftruncate64(file, 100);
    posix_fadvise64(file, far, 10, POSIX_FADV_DONTNEED);
    flock(file, LOCK_EX | LOCK_NB);
    fcntl(file, F_SETLK, &(struct flock){.l_type = F_WRLCK, .l_len = 10});
    fcntl(file, F_GETFL);
    sendfile64(open("/dev/null", O_WRONLY), file, &(off64_t){2}, 5);
    munmap(mmap(NULL, 4096, PROT_READ, MAP_SHARED, file, 0), 4096);
    syscall(SYS_io_setup, 1, &context);
    syscall(SYS_io_destroy, context);
    close(dup3(file, 40, O_CLOEXEC));
}

static void pass_descriptor(int from, int to)
{
    union {
        struct cmsghdr head;
        char bytes[CMSG_SPACE(sizeof(int))];
    } control = {.head = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS}};
    struct msghdr message = {.msg_iov = &(struct iovec){room, 4},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};

    sendmsg(from, &message, MSG_NOSIGNAL);
    recvmsg(to, &message, MSG_CMSG_CLOEXEC);
}

static void use_sockets(void)
{
    struct sockaddr_un address = {AF_UNIX, "socket"};
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    int client = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    int internet = socket(AF_INET, SOCK_STREAM, IPPROTO_TCP);

    bind(listener, (struct sockaddr *)&address, sizeof address);
    listen(listener, 1);
    connect(client, (struct sockaddr *)&address, sizeof address);
    int server =
        accept4(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}, SOCK_NONBLOCK);

    send(client, "hello", 5, 0);
    ioctl(server, FIONREAD, room);
    recv(server, room, sizeof room, 0);
    pass_descriptor(client, server);
    getsockopt(server, SOL_SOCKET, SO_PEERCRED, room, &(socklen_t){sizeof(struct ucred)});
    shutdown(client, SHUT_WR);
    setsockopt(internet, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(internet, SOL_SOCKET, SO_LINGER, &(struct linger){1, 2}, sizeof(struct linger));
    ioctl(internet, SIOCGIFINDEX, &(struct ifreq){.ifr_name = "lo"});
    ioctl(internet, SIOCGIFFLAGS, &(struct ifreq){.ifr_name = "lo"});
    ioctl(internet, SIOCGIFMTU, &(struct ifreq){.ifr_name = "missing"});
}

static void use_waits(void)
{
    int counter = eventfd(1, EFD_NONBLOCK);
    int set = epoll_create1(EPOLL_CLOEXEC);
    int terminal = open("/dev/ptmx", O_RDWR | O_NOCTTY);

    poll(&(struct pollfd){counter, POLLIN, 0}, 1, -1);
    epoll_ctl(set, EPOLL_CTL_ADD, counter, &(struct epoll_event){EPOLLIN | EPOLLET, {.u64 = 7}});
    epoll_wait(set, &(struct epoll_event){0}, 1, -1);
    nanosleep(&(struct timespec){0, 1000}, NULL);
    tcgetattr(terminal, &(struct termios){0});
    ioctl(terminal, TIOCSWINSZ, &(struct winsize){24, 80, 0, 0});
}

static void use_processes(void)
{
    sigset_t children;

    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    sigprocmask(SIG_BLOCK, &children, NULL);
    signal(SIGUSR1, SIG_IGN);
    raise(SIGUSR1);
    if (fork() == 0)
        _exit(3);
    wait(&(int){0});
    getrlimit(RLIMIT_NOFILE, &(struct rlimit){0});
    uname(&(struct utsname){0});
    umask(027);
}

/* NOLINTEND(bugprone-unused-return-value) */

int main(void)
{
    use_names();
    use_contents();
    use_sockets();
    use_waits();
    use_processes();
    return 0;
}
