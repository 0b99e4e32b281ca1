#include "os/ptrace/sandbox.h"

#include "abi/call.h"
#include "arch/host.h"
#include "os/proc/procfs.h"
#include "os/seccomp/cbpf.h"
#include "os/seccomp/filter.h"

#include <seccomp.h>
#include <sys/ptrace.h>

/* Ids can be reused while we read them, so a line of ancestors need not end. */
enum { MOST_ANCESTORS = 256 };

static struct {
    bool happened;
    bool filtered;
} launch;

void sandbox_note_launch(bool filtered)
{
    launch.happened = true;
    launch.filtered = filtered;
}

static bool forbid(const struct sample_call *call, struct error *error)
{
    char room[CALL_NAME_SIZE];

    return error_set(
        error, "has a seccomp filter that does not allow %s",
        call_name(&(struct event_call){.abi = ABI_NATIVE, .number = call->number}, room));
}

/* A process and its ancestors, for as long as each has the same number of filters. */
struct lineage {
    pid_t pids[MOST_ANCESTORS];
    size_t count;
    bool is_whole; /* the parent of the last is outside our pid namespace */
};

static struct lineage lineage_of(struct procfs_status status)
{
    struct lineage lineage = {0};
    int filters = status.seccomp_filters;

    do {
        lineage.pids[lineage.count++] = status.pid;
        lineage.is_whole = status.parent == 0;
    } while (!lineage.is_whole && lineage.count < MOST_ANCESTORS &&
             procfs_status(status.parent, &status) && status.seccomp_filters == filters);
    return lineage;
}

static bool lineages_meet(const struct lineage *first, const struct lineage *second)
{
    for (size_t i = 0; i < first->count; i++)
        for (size_t k = 0; k < second->count; k++)
            if (first->pids[i] == second->pids[k])
                return true;
    return false;
}

/* A container's runtime gives its first process, and each that it adds later, a copy of one filter,
 * and puts them in one cgroup. A process that has only entered the namespaces is in another
 * cgroup. */
static bool share_container(const struct lineage *ours, const struct lineage *theirs)
{
    SCOPED_BUFFER our_groups = {0};
    SCOPED_BUFFER their_groups = {0};

    return ours->is_whole && theirs->is_whole &&
           procfs_shares_namespace(theirs->pids[0], "ns/mnt") &&
           procfs_read(ours->pids[ours->count - 1], "cgroup", &our_groups) &&
           procfs_read(theirs->pids[theirs->count - 1], "cgroup", &their_groups) &&
           strcmp(our_groups.data, their_groups.data) == 0;
}

/* /proc only counts seccomp filters. Filters are inherited and never removed, so two tasks that
 * have as many as a common ancestor have the same filters. Before Linux 5.9 there is no count. */
static bool has_our_filters(const struct procfs_status *target, const struct procfs_status *self)
{
    if (!target->seccomp_filters ||
        target->seccomp_filters != self->seccomp_filters + launch.filtered)
        return false;
    if (launch.happened)
        return true;
    struct lineage ours = lineage_of(*self);
    struct lineage theirs = lineage_of(*target);

    return lineages_meet(&ours, &theirs) || share_container(&ours, &theirs);
}

static bool program_allows(const struct sock_filter *program, size_t length,
                           const struct sample_call *call)
{
    struct seccomp_data data = {.nr = call->number, .arch = seccomp_arch_native()};
    uint32_t verdict;

    memcpy(data.args, call->args, sizeof data.args);
    if (!cbpf_run(program, length, &data, &verdict))
        return false;
    uint32_t action = verdict & SECCOMP_RET_ACTION_FULL;

    return action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG ||
           (launch.filtered && verdict == (SECCOMP_RET_TRACE | FILTER_MARK));
}

/* PTRACE_SECCOMP_GET_FILTER needs CAP_SYS_ADMIN, and a caller that has no filter itself. */
static bool read_filters_allow(pid_t tid, const struct sample_call *calls, size_t count,
                               struct error *error)
{
    SCOPED_BUFFER room = {0};
    struct sock_filter *program = (void *)buffer_reserve(&room, BPF_MAXINSNS * sizeof *program);

    for (long index = 0;; index++) {
        long length = syscall(SYS_ptrace, PTRACE_SECCOMP_GET_FILTER, (long)tid, index, program);

        if (length < 0)
            return (index > 0 && errno == ENOENT) ||
                   error_set(error, "has a seccomp filter that sctrace can neither read nor try");
        for (size_t i = 0; i < count; i++)
            if (!program_allows(program, (size_t)length, &calls[i]))
                return forbid(&calls[i], error);
    }
}

bool sandbox_allows(pid_t tid, const struct sample_call *calls, size_t count, struct error *error)
{
    struct procfs_status target;
    struct procfs_status self;

    if (!procfs_status(tid, &target))
        return error_set(error, "may have a seccomp filter: /proc does not say");
    if (target.seccomp_mode == SECCOMP_MODE_DISABLED)
        return true;
    if (target.seccomp_mode != SECCOMP_MODE_FILTER)
        return error_set(error, "is in seccomp's strict mode");
    if (!procfs_status(gettid(), &self) || !has_our_filters(&target, &self))
        return read_filters_allow(tid, calls, count, error);
    const struct sample_call *refused =
        self.seccomp_mode ? seccomp_probe_first_refused(calls, count) : NULL;

    return !refused || forbid(refused, error);
}
