/* What /proc says of a task. Every function fails quietly if the task is gone or closed to us. */
#ifndef OS_PROC_PROCFS_H
#define OS_PROC_PROCFS_H

#include "base/buffer.h"
#include "base/diagnostic.h"
#include "base/vector.h"
#include "sctrace/event.h"

#include <stdbool.h>
#include <sys/types.h>

enum { PROCFS_PATH_SIZE = 96 };

struct procfs_status {
    pid_t pid;
    pid_t parent;
    pid_t tracer;
    pid_t own_tid; /* in its own pid namespace */
    pid_t own_pid;
    uid_t uids[3]; /* real, effective, saved */
    gid_t gids[3];
    char state;
    bool kernel_thread;
    int seccomp_mode;
    int seccomp_filters; /* 0 before Linux 5.9 */
    uint64_t pending;    /* a bit for each signal, from 1 */
    uint64_t caught;
    uint64_t switches; /* how often it has left a CPU */
    uint64_t capabilities;
    uint64_t effective_capabilities;
    uint64_t sleeps; /* how often it has given up its CPU, to a stop too */
};

struct procfs_stat {
    pid_t parent;
    int cpu;        /* where it last ran */
    size_t threads; /* of its process, with those that have yet to be reaped */
    uint64_t user_ticks;
    uint64_t kernel_ticks;
    uint64_t start_ticks;         /* since the machine booted */
    uint64_t children_user_ticks; /* of those that it has reaped */
    uint64_t children_kernel_ticks;
    uint64_t minor_faults;
    uint64_t major_faults;
    char state;
    bool is_exiting; /* or has exited */
    bool is_kernel_thread;
    bool is_io_worker; /* io_uring's: it runs no code of the program, and a stop cancels its work */
};

struct id_list {
    pid_t *ids;
    size_t count;
};

/* Whether /proc is mounted, and belongs to our pid namespace. */
bool procfs_check(struct error *error);
/* Whether the task exists, and hidepid keeps all of its entries from us. */
bool procfs_hides(pid_t tid);
/* True of a process that is not dumpable, or is another user's. */
bool procfs_is_closed_to_us(pid_t tid);

/* The path of one thread's entry, which unlike its process's outlives the leader. */
const char *procfs_path(char path[PROCFS_PATH_SIZE], pid_t tid, const char *entry);

struct procfs_entry {
    char name[sizeof "fdinfo/-2147483648"];
};

/* A descriptor's link, which for AT_FDCWD is the working directory's; and its information. */
struct procfs_entry procfs_fd(int fd);
struct procfs_entry procfs_fdinfo(int fd);

/* These replace the contents of the buffer, and end it with a NUL that is not counted. */
bool procfs_read_path(const char *path, struct buffer *out);
bool procfs_read(pid_t tid, const char *entry, struct buffer *out);
bool procfs_read_link(pid_t tid, const char *entry, struct buffer *out);

bool procfs_status(pid_t tid, struct procfs_status *status);
/* Whether it is running, ready to, or stopped by its tracer. This allocates nothing. */
bool procfs_is_awake(pid_t tid);
/* The ticks are those of the whole process, ended threads included. */
bool procfs_process_stat(pid_t pid, struct procfs_stat *stat);
bool procfs_thread_stat(pid_t tid, struct procfs_stat *stat);
bool procfs_parse_stat(const char *text, struct procfs_stat *stat);
/* Whether the signal would do nothing, by the program's choice or by default. */
bool procfs_ignores_signal(pid_t tid, int signal);
bool procfs_is_nonblocking(pid_t tid, int fd);
/* Whether the process has written a title over its command line, in the usual form "NAME: TEXT". */
bool procfs_title(pid_t tid, char title[EVENT_TITLE_SIZE]);
/* Empty on failure. */
void procfs_name(pid_t tid, char name[EVENT_NAME_SIZE]);
/* What follows "KEY:" at the start of a line of the text, or "". */
const char *procfs_field(const char *text, const char *key);

/* The caller frees the ids. */
struct id_list procfs_numbered_entries(const char *directory);
struct id_list procfs_threads(pid_t pid);
/* A listed thread that ends before it is reached may have made another, so whoever must reach them
 * all lists again. One can also be stuck in its exit, so this bounds the passes for that reason. */
enum { PROCFS_MOST_PASSES = 256 };
/* The processes whose parent is that very thread. The caller frees them. */
struct pid_vector procfs_children(pid_t tid);
/* Appends to an array of pids those of their descendants that it lacks, other than ourselves. */
void procfs_add_descendants(struct pid_vector *family);
bool procfs_family_has(const struct pid_vector *family, pid_t pid);

/* Whether it has, or may have, an RLIMIT_AS. */
bool procfs_limits_address_space(pid_t tid);

/* Whether it is in our namespace of that kind, such as "ns/ipc". */
bool procfs_shares_namespace(pid_t tid, const char *entry);

/* Whether two tasks share one table of descriptors; `otherwise` if the kernel will not say. */
bool procfs_share_descriptors(pid_t first, pid_t second, bool otherwise);
/* Likewise for their address space. */
bool procfs_share_memory(pid_t first, pid_t second, bool otherwise);

/* The rest of the line, in which the kernel has written some bytes as \ooo. */
void procfs_unescape(const char *text, struct buffer *out);
/* What the process has caused to be read from disks, and written. */
bool procfs_disk_bytes(pid_t pid, uint64_t bytes[2]);
bool procfs_has_thread_named(pid_t pid, const char *start);
/* Of a zombie child or tracee too, which takes in the children that it has reaped. */
uint64_t procfs_peak_memory(pid_t tid);

#endif
