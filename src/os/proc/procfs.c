#include "os/proc/procfs.h"

#include "base/array.h"
#include "os/seccomp/seccomp_probe.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/kcmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* The numbers that proc(5) gives to the fields of stat. */
enum {
    STAT_STATE = 3,
    STAT_PARENT = 4,
    STAT_FLAGS = 9,
    STAT_MINOR_FAULTS = 10,
    STAT_MAJOR_FAULTS = 12,
    STAT_USER = 14,
    STAT_KERNEL = 15,
    STAT_CHILDREN_USER = 16,
    STAT_CHILDREN_KERNEL = 17,
    STAT_THREADS = 20,
    STAT_START = 22,
    STAT_CPU = 39,
};
enum { FLAG_EXITING = 0x4, FLAG_IO_WORKER = 0x10, FLAG_KERNEL_THREAD = 0x200000 };
enum { READ_SIZE = 4096 };

bool procfs_check(struct error *error)
{
    char target[32] = "";

    return (readlink("/proc/self", target, sizeof target - 1) > 0 &&
            strtol(target, NULL, 10) == getpid()) ||
           error_set(error, "/proc is not mounted, or belongs to another pid namespace");
}

bool procfs_hides(pid_t tid)
{
    char path[PROCFS_PATH_SIZE];

    /* In this order, a task that ends in between is not taken for hidden. */
    return tid > 0 && access(procfs_path(path, tid, ""), F_OK) != 0 &&
           (kill(tid, 0) == 0 || errno == EPERM);
}

bool procfs_is_closed_to_us(pid_t tid)
{
    SCOPED_BUFFER target = {0};

    return !procfs_read_link(tid, "cwd", &target) && (errno == EACCES || procfs_hides(tid));
}

const char *procfs_path(char path[PROCFS_PATH_SIZE], pid_t tid, const char *entry)
{
    snprintf(path, PROCFS_PATH_SIZE, "/proc/%d/task/%d/%s", tid, tid, entry);
    return path;
}

struct procfs_entry procfs_fd(int fd)
{
    struct procfs_entry entry = {"cwd"};

    if (fd != AT_FDCWD)
        snprintf(entry.name, sizeof entry.name, "fd/%d", fd);
    return entry;
}

struct procfs_entry procfs_fdinfo(int fd)
{
    struct procfs_entry entry;

    snprintf(entry.name, sizeof entry.name, "fdinfo/%d", fd);
    return entry;
}

bool procfs_read_path(const char *path, struct buffer *out)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t got = -1;

    out->size = 0;
    if (fd >= 0) {
        while ((got = read(fd, buffer_reserve(out, READ_SIZE), READ_SIZE)) > 0)
            out->size += (size_t)got;
        close(fd);
    }
    buffer_text(out);
    return got == 0;
}

bool procfs_read(pid_t tid, const char *entry, struct buffer *out)
{
    char path[PROCFS_PATH_SIZE];

    return procfs_read_path(procfs_path(path, tid, entry), out);
}

bool procfs_read_link(pid_t tid, const char *entry, struct buffer *out)
{
    char path[PROCFS_PATH_SIZE];

    out->size = 0;
    ssize_t got =
        readlink(procfs_path(path, tid, entry), buffer_reserve(out, PATH_MAX + 1), PATH_MAX);

    out->size = got > 0 ? (size_t)got : 0;
    buffer_text(out);
    return got > 0;
}

const char *procfs_field(const char *text, const char *key)
{
    size_t length = strlen(key);

    for (const char *line = text; *line; line += *line == '\n') {
        if (strncmp(line, key, length) == 0) {
            const char *colon = line + length + strspn(line + length, " ");

            if (*colon == ':')
                return colon + 1 + strspn(colon + 1, " \t");
        }
        line = strchrnul(line, '\n');
    }
    return "";
}

static uint64_t number_field(const char *text, const char *key, int base)
{
    return strtoull(procfs_field(text, key), NULL, base);
}

static void read_ids(const char *text, unsigned ids[3])
{
    for (int i = 0; i < 3; i++) {
        char *end;

        ids[i] = (unsigned)strtoul(text, &end, 10);
        text = end;
    }
}

static pid_t innermost_id(const char *ids, pid_t otherwise)
{
    for (char *end; isdigit((unsigned char)*ids); ids = end + (*end == '\t'))
        otherwise = (pid_t)strtol(ids, &end, 10);
    return otherwise;
}

/* Only new kernels say so here. On others, a task without memory is worth a look at its flags. */
static bool is_kernel_thread(pid_t tid, const char *status)
{
    const char *field = procfs_field(status, "Kthread");
    struct procfs_stat stat;

    if (*field)
        return *field == '1';
    return !*procfs_field(status, "VmSize") && procfs_thread_stat(tid, &stat) &&
           stat.is_kernel_thread;
}

bool procfs_status(pid_t tid, struct procfs_status *status)
{
    SCOPED_BUFFER file = {0};

    if (!procfs_read(tid, "status", &file))
        return false;
    const char *text = file.data;

    *status = (struct procfs_status){
        .pid = (pid_t)number_field(text, "Tgid", 10),
        .parent = (pid_t)number_field(text, "PPid", 10),
        .tracer = (pid_t)number_field(text, "TracerPid", 10),
        .state = *procfs_field(text, "State"),
        .kernel_thread = is_kernel_thread(tid, text),
        .seccomp_mode = (int)number_field(text, "Seccomp", 10),
        .seccomp_filters = (int)number_field(text, "Seccomp_filters", 10),
        .caught = number_field(text, "SigCgt", 16),
        .pending = number_field(text, "SigPnd", 16) | number_field(text, "ShdPnd", 16),
        .own_tid = innermost_id(procfs_field(text, "NSpid"), tid),
        .switches = number_field(text, "voluntary_ctxt_switches", 10) +
                    number_field(text, "nonvoluntary_ctxt_switches", 10),
        .capabilities = number_field(text, "CapPrm", 16),
        .effective_capabilities = number_field(text, "CapEff", 16),
        .sleeps = number_field(text, "voluntary_ctxt_switches", 10),
    };
    status->own_pid = innermost_id(procfs_field(text, "NStgid"), status->pid);
    read_ids(procfs_field(text, "Uid"), status->uids);
    read_ids(procfs_field(text, "Gid"), status->gids);
    return status->pid > 0;
}

bool procfs_parse_stat(const char *text, struct procfs_stat *stat)
{
    /* The name before it may hold anything, spaces and brackets too. */
    const char *field = strrchr(text, ')');
    uint64_t values[STAT_CPU + 1];
    char state = '\0';

    for (int number = STAT_STATE; number <= STAT_CPU; number++) {
        if (!field || !(field = strchr(field, ' ')))
            return false;
        values[number] = strtoull(++field, NULL, 10);
        if (number == STAT_STATE)
            state = *field;
    }
    *stat = (struct procfs_stat){
        .parent = (pid_t)values[STAT_PARENT],
        .cpu = (int)values[STAT_CPU],
        .threads = values[STAT_THREADS],
        .user_ticks = values[STAT_USER],
        .kernel_ticks = values[STAT_KERNEL],
        .start_ticks = values[STAT_START],
        .children_user_ticks = values[STAT_CHILDREN_USER],
        .children_kernel_ticks = values[STAT_CHILDREN_KERNEL],
        .minor_faults = values[STAT_MINOR_FAULTS],
        .major_faults = values[STAT_MAJOR_FAULTS],
        .state = state,
        .is_exiting = values[STAT_FLAGS] & FLAG_EXITING,
        .is_io_worker = values[STAT_FLAGS] & FLAG_IO_WORKER,
        .is_kernel_thread = values[STAT_FLAGS] & FLAG_KERNEL_THREAD,
    };
    return true;
}

bool procfs_process_stat(pid_t pid, struct procfs_stat *stat)
{
    SCOPED_BUFFER file = {0};
    char path[PROCFS_PATH_SIZE];

    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    return procfs_read_path(path, &file) && procfs_parse_stat(file.data, stat);
}

bool procfs_thread_stat(pid_t tid, struct procfs_stat *stat)
{
    SCOPED_BUFFER file = {0};

    return procfs_read(tid, "stat", &file) && procfs_parse_stat(file.data, stat);
}

bool procfs_is_nonblocking(pid_t tid, int fd)
{
    SCOPED_BUFFER file = {0};

    return procfs_read(tid, procfs_fdinfo(fd).name, &file) &&
           number_field(file.data, "flags", 8) & O_NONBLOCK;
}

bool procfs_ignores_signal(pid_t tid, int signal)
{
    SCOPED_BUFFER file = {0};
    uint64_t bit = UINT64_C(1) << (signal - 1);

    if (!procfs_read(tid, "status", &file) || number_field(file.data, "SigCgt", 16) & bit)
        return false;
    return number_field(file.data, "SigIgn", 16) & bit || signal == SIGCHLD || signal == SIGURG ||
           signal == SIGWINCH || signal == SIGCONT;
}

bool procfs_title(pid_t tid, char title[EVENT_TITLE_SIZE])
{
    SCOPED_BUFFER line = {0};

    if (!procfs_read(tid, "cmdline", &line) || !strstr(line.data, ": "))
        return false;
    size_t size = strnlen(line.data, EVENT_TITLE_SIZE - 1);

    while (size && line.data[size - 1] == ' ')
        size--;
    memset(title, 0, EVENT_TITLE_SIZE);
    memcpy(title, line.data, size);
    return true;
}

void procfs_name(pid_t tid, char name[EVENT_NAME_SIZE])
{
    SCOPED_BUFFER file = {0};

    memset(name, 0, EVENT_NAME_SIZE);
    if (procfs_read(tid, "comm", &file) && file.size > 0)
        memcpy(name, file.data, MIN(file.size - 1, EVENT_NAME_SIZE - 1));
}

struct id_list procfs_numbered_entries(const char *directory)
{
    struct pid_vector ids = {0};
    DIR *stream = opendir(directory);

    if (!stream)
        return (struct id_list){0};
    for (const struct dirent *entry; (entry = readdir(stream));) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);

        if (isdigit((unsigned char)entry->d_name[0]))
            vector_add(&ids, id);
    }
    closedir(stream);
    return (struct id_list){ids.items, ids.count};
}

/* A thread that ends while the directory is read makes the kernel skip others. */
struct id_list procfs_threads(pid_t pid)
{
    enum { MOST_LISTINGS = 8 };
    char path[PROCFS_PATH_SIZE];
    struct procfs_stat stat;

    snprintf(path, sizeof path, "/proc/%d/task", pid);
    for (unsigned listings = 1;; listings++) {
        struct id_list threads = procfs_numbered_entries(path);

        if (listings == MOST_LISTINGS || !procfs_thread_stat(pid, &stat) ||
            stat.threads <= threads.count)
            return threads;
        free(threads.ids);
    }
}

struct pid_vector procfs_children(pid_t tid)
{
    SCOPED_BUFFER file = {0};
    struct pid_vector children = {0};
    char *next = procfs_read(tid, "children", &file) ? file.data : NULL;

    for (pid_t child; next && (child = (pid_t)strtol(next, &next, 10));)
        vector_add(&children, child);
    return children;
}

bool procfs_family_has(const struct pid_vector *family, pid_t pid)
{
    FOR_EACH (member, family)
        if (*member == pid)
            return true;
    return false;
}

void procfs_add_descendants(struct pid_vector *family)
{
    struct id_list all = procfs_numbered_entries("/proc");
    struct procfs_stat stat;

    /* A child may have a lower id than its parent. */
    for (size_t known = 0; known != family->count;) {
        known = family->count;
        for (const pid_t *pid = all.ids; pid < all.ids + all.count; pid++)
            if (*pid != getpid() && !procfs_family_has(family, *pid) &&
                procfs_process_stat(*pid, &stat) && procfs_family_has(family, stat.parent))
                vector_add(family, *pid);
    }
    free(all.ids);
}

bool procfs_limits_address_space(pid_t tid)
{
    static const char key[] = "\nMax address space";
    SCOPED_BUFFER limits = {0};
    const char *line = procfs_read(tid, "limits", &limits) ? strstr(limits.data, key) : NULL;

    return !line || isdigit((unsigned char)line[strlen(key) + strspn(line + strlen(key), " ")]);
}

bool procfs_shares_namespace(pid_t tid, const char *entry)
{
    SCOPED_BUFFER ours = {0};
    SCOPED_BUFFER theirs = {0};

    /* A kernel without such namespaces has neither link. */
    procfs_read_link(getpid(), entry, &ours);
    procfs_read_link(tid, entry, &theirs);
    return strcmp(ours.data, theirs.data) == 0;
}

bool procfs_share_descriptors(pid_t first, pid_t second, bool otherwise)
{
    long order = OPTIONAL_CALL(SYS_kcmp, (long)first, (long)second, (long)KCMP_FILES, 0L, 0L);

    return order < 0 ? otherwise : order == 0;
}

bool procfs_share_memory(pid_t first, pid_t second, bool otherwise)
{
    long order = OPTIONAL_CALL(SYS_kcmp, (long)first, (long)second, (long)KCMP_VM, 0L, 0L);

    return order < 0 ? otherwise : order == 0;
}

bool procfs_is_awake(pid_t tid)
{
    char path[PROCFS_PATH_SIZE];
    char start[4 * EVENT_NAME_SIZE] = "";
    int fd = open(procfs_path(path, tid, "stat"), O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return false;
    const char *name_end = read(fd, start, sizeof start - 3) > 0 ? strrchr(start, ')') : NULL;

    close(fd);
    return name_end && (name_end[2] == 'R' || name_end[2] == 't');
}

void procfs_unescape(const char *text, struct buffer *out)
{
    for (out->size = 0; *text && *text != '\n'; text++) {
        bool is_escape = text[0] == '\\' && strspn(text + 1, "01234567") >= 3;

        buffer_add_char(
            out,
            (char)(is_escape ? (text[1] & 7) << 6 | (text[2] & 7) << 3 | (text[3] & 7) : *text));
        text += is_escape ? 3 : 0;
    }
}

bool procfs_disk_bytes(pid_t pid, uint64_t bytes[2])
{
    SCOPED_BUFFER file = {0};
    char path[PROCFS_PATH_SIZE];

    snprintf(path, sizeof path, "/proc/%d/io", pid);
    if (!procfs_read_path(path, &file))
        return false;
    bytes[0] = number_field(file.data, "read_bytes", 10);
    bytes[1] = number_field(file.data, "write_bytes", 10);
    return true;
}

bool procfs_has_thread_named(pid_t pid, const char *start)
{
    struct id_list threads = procfs_threads(pid);
    char name[EVENT_NAME_SIZE];
    bool is_found = false;

    for (size_t i = 0; !is_found && i < threads.count; i++) {
        procfs_name(threads.ids[i], name);
        is_found = strncmp(name, start, strlen(start)) == 0;
    }
    free(threads.ids);
    return is_found;
}

uint64_t procfs_peak_memory(pid_t tid)
{
    SCOPED_BUFFER file = {0};
    struct rusage usage = {0};
    siginfo_t report = {0};

    syscall(SYS_waitid, P_PID, tid, &report, WEXITED | WNOHANG | WNOWAIT | __WALL, &usage);
    if (report.si_pid)
        return (uint64_t)usage.ru_maxrss << 10;
    return procfs_read(tid, "status", &file) ? number_field(file.data, "VmHWM", 10) << 10 : 0;
}
