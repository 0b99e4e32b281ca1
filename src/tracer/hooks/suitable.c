#include "tracer/hooks/suitable.h"

#include "tracer/remote/remote_syscall.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>

/* Our mappings may take one part in this many of a limited address space. */
enum { LIMIT_SHARE = 100 };

/* The calls that installing, removing and the stub make, with arguments that are harmless in a
 * seccomp probe. */
static const struct sample_call our_calls[] = {
    {SYS_memfd_create, {0, MFD_CLOEXEC | MFD_ALLOW_SEALING}},
    {SYS_mmap,
     {WINDOW_START, 0, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE,
      UINT64_MAX}},
    {SYS_mmap, {WINDOW_START, 0, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED_NOREPLACE}},
    {SYS_madvise, {WINDOW_START, 0, MADV_WIPEONFORK}},
    {SYS_madvise, {WINDOW_START, 0, MADV_DONTFORK}},
    {SYS_madvise, {WINDOW_START, 0, MADV_DONTDUMP}},
    {SYS_madvise, {WINDOW_START, 0, MADV_DONTNEED}},
    {SYS_madvise, {WINDOW_START, 0, MADV_POPULATE_READ}},
    {SYS_mprotect, {WINDOW_START, 0, PROT_READ}},
    {SYS_munmap, {WINDOW_START, 0}},
    {SYS_futex, {0, FUTEX_WAKE, 1}},
    {SYS_futex, {0, FUTEX_WAIT, 1}},
    {SYS_rt_sigprocmask, {UINT64_MAX, 0, 0, sizeof(uint64_t)}},
    {SYS_clock_gettime, {CLOCK_MONOTONIC}},
    {SYS_statx, {UINT64_MAX, 0, AT_EMPTY_PATH | AT_STATX_DONT_SYNC}},
    {SYS_readlink, {0}},
};

static const struct sample_call copying_calls[] = {{SYS_getpid, {0}}, {SYS_process_vm_readv, {0}}};

bool suitable_thread(const struct hooks *hooks, struct hooks_thread *thread, struct error *error)
{
    /* The last two describe a file. */
    size_t count = ARRAY_LENGTH(our_calls) -
                   (hooks->trace->options->wants & (WANT_FILE_KINDS | WANT_PATHS) ? 0 : 2);
    pid_t tid = thread->tracee->tid;
    uint64_t selector;

    if (thread->is_vetted)
        return true;
    if (ptrace_read_dispatch(tid, &selector) && selector)
        return error_set(error, "uses Syscall User Dispatch");
    return thread->is_vetted =
               sandbox_allows(tid, remote_own_calls, REMOTE_OWN_CALLS, error) &&
               sandbox_allows(tid, our_calls, count, error) &&
               (!suitable_copies_memory(hooks) ||
                sandbox_allows(tid, copying_calls, ARRAY_LENGTH(copying_calls), error));
}

static bool has_room(pid_t tid, const char *status, size_t size)
{
    SCOPED_BUFFER limits = {0};
    const char *key = "Max address space";
    const char *line = procfs_read(tid, "limits", &limits) ? strstr(limits.data, key) : NULL;
    char *end;

    if (!line)
        return false;
    uint64_t limit = strtoull(line + strlen(key), &end, 10);
    uint64_t used = strtoull(procfs_field(status, "VmSize"), NULL, 10) << 10;

    return end == line + strlen(key) || (limit > used && size <= (limit - used) / LIMIT_SHARE);
}

static bool has_our_root(pid_t tid)
{
    SCOPED_BUFFER root = {0};

    return procfs_read_link(tid, "root", &root) && strcmp(root.data, "/") == 0;
}

static bool is_stranger(const struct trace *trace, pid_t tid, pid_t other)
{
    return other > 0 && !tracees_find(&trace->tracees, other) &&
           procfs_share_memory(tid, other, false);
}

/* An untraced task that was made with CLONE_VM before we attached would run the code while we patch
 * it. */
static bool has_untraced_sharer(const struct trace *trace, const struct tracee *tracee)
{
    struct procfs_status status;

    if (trace->job)
        return false;
    if (procfs_status(tracee->tid, &status) && is_stranger(trace, tracee->tid, status.parent))
        return true;
    FOR_EACH_IN_SPACE (each, tracee->space) {
        SCOPED struct pid_vector children = procfs_children(each->tid);

        FOR_EACH (child, &children)
            if (is_stranger(trace, tracee->tid, *child))
                return true;
    }
    return false;
}

bool suitable_copies_memory(const struct hooks *hooks)
{
    return hooks->trace->options->wants & (WANT_ARGUMENTS | WANT_PATHS | WANT_STACKS);
}

bool suitable_moment(const struct tracee *tracee)
{
    return !ptrace_waking_signals(tracee->tid);
}

bool suitable_process(const struct hooks *hooks, const struct tracee *tracee, size_t size,
                      struct error *error)
{
    SCOPED_BUFFER status = {0};
    struct registers registers;
    pid_t tid = tracee->tid;

    if (registers_get(tid, &registers) && !hook_suits_program(&registers))
        return error_set(error, "is a 32-bit program");
    if (procfs_is_closed_to_us(tid) || !procfs_read(tid, "status", &status))
        return error_set(error, "is not dumpable");
    const char *features = procfs_field(status.data, "x86_Thread_features");

    if (memmem(features, strcspn(features, "\n"), "shstk", strlen("shstk")))
        return error_set(error, "has a shadow stack");
    if (!tracee->space->hooks->shared && has_untraced_sharer(hooks->trace, tracee))
        return error_set(error, SHARES_MEMORY);
    if (!has_room(tid, status.data, size))
        return error_set(error, "has little room under its RLIMIT_AS");
    if (!hooks->uses_tsc && !procfs_shares_namespace(tid, "ns/time"))
        return error_set(error, "has a clock of its own");
    return true;
}

bool suitable_calls(const struct hooks *hooks, const struct tracee *tracee, struct error *error)
{
    if (tracee->process->pages_itself && suitable_copies_memory(hooks))
        return error_set(error, SUPPLIES_PAGES);
    /* The stub would see other paths than we do. */
    if (hooks->trace->options->wants & WANT_PATHS && !procfs_is_closed_to_us(tracee->tid) &&
        !has_our_root(tracee->tid))
        return error_set(error, "has changed its root directory");
    return true;
}
