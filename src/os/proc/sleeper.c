#include "os/proc/sleeper.h"

#include "arch/host.h"
#include "base/clock.h"
#include "os/proc/procfs.h"

#include <ctype.h>
#include <elf.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

struct last_run {
    uint64_t time; /* on the scheduler's clock of the thread's CPU */
    uint64_t sleeps;
};

static bool read_registers(pid_t tid, struct event_call *call)
{
    SCOPED_BUFFER text = {0};
    char *next;

    if (!procfs_read(tid, "syscall", &text) || !isdigit((unsigned char)text.data[0]))
        return false;
    *call = (struct event_call){.number = (int32_t)strtol(text.data, &next, 10)};
    for (int i = 0; i < CALL_MAX_ARGS; i++)
        call->args[i] = strtoull(next, &next, 16);
    call->stack = strtoull(next, &next, 16);
    call->instruction = strtoull(next, NULL, 16);
    return true;
}

static bool is_32_bit(pid_t tid)
{
    char path[PROCFS_PATH_SIZE];
    unsigned char ident[EI_NIDENT] = {0};
    int fd = open(procfs_path(path, tid, "exe"), O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return false;
    bool narrow = read(fd, ident, sizeof ident) == sizeof ident && ident[EI_CLASS] == ELFCLASS32;

    close(fd);
    return narrow;
}

bool sleeper_read_call(pid_t tid, struct event_call *call)
{
    if (!read_registers(tid, call))
        return false;
    bool narrow = is_32_bit(tid);

    call->abi = narrow && host_runs(ABI_I386) ? ABI_I386 : ABI_NATIVE;
    if (narrow && call->abi == ABI_NATIVE)
        call->number |= FOREIGN_CALL_BIT;
    return true;
}

int32_t sleeper_call_number(pid_t tid)
{
    struct event_call call;

    return read_registers(tid, &call) ? call.number : -1;
}

enum sleep_kind sleeper_kind(pid_t tid)
{
    SCOPED_BUFFER function = {0};

    if (!procfs_read(tid, "wchan", &function))
        return SLEEP_UNKNOWN;
    if (strstr(function.data, "poll"))
        return SLEEP_POLL;
    return strstr(function.data, "futex") ? SLEEP_FUTEX : SLEEP_UNKNOWN;
}

static bool read_last_run(pid_t tid, struct last_run *run)
{
    SCOPED_BUFFER text = {0};
    char *fraction;

    if (!procfs_read(tid, "sched", &text))
        return false;
    run->time = strtoull(procfs_field(text.data, "se.exec_start"), &fraction, 10) * MILLISECOND;
    if (*fraction != '.')
        return false;
    run->time += strtoull(fraction + 1, NULL, 10);
    run->sleeps = strtoull(procfs_field(text.data, "nr_voluntary_switches"), NULL, 10);
    return run->time != 0;
}

/* Each CPU's clock leaves out the time stolen from that CPU, so it must be read there. */
static bool read_scheduler_clock(int cpu, uint64_t *time)
{
    cpu_set_t allowed;
    cpu_set_t there;
    struct last_run own = {0};

    CPU_ZERO(&there);
    CPU_SET((size_t)cpu, &there);
    if (sched_getaffinity(0, sizeof allowed, &allowed) ||
        sched_setaffinity(0, sizeof there, &there))
        return false;
    clock_read(CLOCK_THREAD_CPUTIME_ID); /* brings our own figure up to date */
    bool known = read_last_run(gettid(), &own);

    sched_setaffinity(0, sizeof allowed, &allowed);
    *time = own.time;
    return known;
}

void sleeper_date(pid_t tid, struct sleeper *sleeper)
{
    struct last_run run;
    struct procfs_stat stat;
    uint64_t scheduler_now;

    if (!read_last_run(tid, &run) || !procfs_thread_stat(tid, &stat) ||
        !read_scheduler_clock(stat.cpu, &scheduler_now) || scheduler_now < run.time)
        return;
    uint64_t now = clock_now();

    if (scheduler_now - run.time < now)
        sleeper->since = now - (scheduler_now - run.time);
    sleeper->sleeps = run.sleeps;
}

bool sleeper_slept_through(pid_t tid, const struct sleeper *sleeper)
{
    struct last_run run;

    /* The stop itself is one more sleep. */
    return sleeper->since && read_last_run(tid, &run) && run.sleeps == sleeper->sleeps + 1;
}

static uint64_t count_sleeps(pid_t tid)
{
    SCOPED_BUFFER status = {0};

    return procfs_read(tid, "status", &status)
               ? strtoull(procfs_field(status.data, "voluntary_ctxt_switches"), NULL, 10)
               : 0;
}

void sleeper_note_call(pid_t tid, struct sleeper *sleeper, struct event_call *call)
{
    uint64_t sleeps = count_sleeps(tid);

    sleeper->sleeps_at_call = read_registers(tid, call) ? sleeps : 0;
}

bool sleeper_kept_call(pid_t tid, const struct sleeper *sleeper)
{
    return sleeper->sleeps_at_call && count_sleeps(tid) == sleeper->sleeps_at_call + 1;
}

int sleeper_sole_epoll(pid_t tid)
{
    char path[PROCFS_PATH_SIZE];
    struct id_list fds = procfs_numbered_entries(procfs_path(path, tid, "fd"));
    SCOPED_BUFFER link = {0};
    size_t instances = 0;
    int found = -1;

    for (size_t i = 0; i < fds.count && instances < 2; i++) {
        if (procfs_read_link(tid, procfs_fd(fds.ids[i]).name, &link) &&
            strcmp(link.data, "anon_inode:[eventpoll]") == 0) {
            found = fds.ids[i];
            instances++;
        }
    }
    free(fds.ids);
    return instances == 1 ? found : -1;
}
