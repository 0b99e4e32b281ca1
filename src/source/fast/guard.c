#include "source/fast/guard.h"

#include "decode/plan.h"
#include "event/event.h"
#include "source/fast/drain.h"
#include "source/fast/site.h"
#include "source/fast/space.h"
#include "source/live/call.h"
#include "source/live/probe.h"

#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/shm.h>

enum { ARCH_SET_GS = 0x1001, ARCH_GET_GS = 0x1004, ARCH_SHADOW_STACK_ENABLE = 0x5001 };

enum concern {
    CONCERN_NONE,
    CONCERN_STOPS, /* it only has to be made from the program's own stack and code */
    CONCERN_BIRTH,
    CONCERN_RANGE,   /* it changes the mappings that its first arguments give */
    CONCERN_SETTING, /* look at its arguments */
    CONCERN_FILES,   /* it changes what the stub takes for known, if files are tracked */
    CONCERN_PATHS,   /* likewise, if paths are wanted */
    CONCERN_RENAME,  /* likewise, and any open file may be the one */
    CONCERN_UNLINK,  /* likewise, but only a listing tells that a file is deleted */
};

static const uint8_t concerns[CALL_COUNT] = {
    [CALL_execve] = CONCERN_STOPS,        [CALL_execveat] = CONCERN_STOPS,
    [CALL_exit] = CONCERN_STOPS,          [CALL_exit_group] = CONCERN_STOPS,
    [CALL_rt_sigreturn] = CONCERN_STOPS,  [CALL_restart_syscall] = CONCERN_STOPS,
    [CALL_sigaltstack] = CONCERN_STOPS,   [CALL_uretprobe] = CONCERN_STOPS,
    [CALL_uprobe] = CONCERN_STOPS,        [CALL_ptrace] = CONCERN_STOPS,
    [CALL_clone] = CONCERN_BIRTH,         [CALL_clone3] = CONCERN_BIRTH,
    [CALL_fork] = CONCERN_BIRTH,          [CALL_vfork] = CONCERN_BIRTH,
    [CALL_mmap] = CONCERN_RANGE,          [CALL_mmap2] = CONCERN_RANGE,
    [CALL_munmap] = CONCERN_RANGE,        [CALL_mprotect] = CONCERN_RANGE,
    [CALL_pkey_mprotect] = CONCERN_RANGE, [CALL_mremap] = CONCERN_RANGE,
    [CALL_madvise] = CONCERN_RANGE,       [CALL_remap_file_pages] = CONCERN_RANGE,
    [CALL_shmdt] = CONCERN_RANGE,         [CALL_shmat] = CONCERN_SETTING,
    [CALL_seccomp] = CONCERN_SETTING,     [CALL_prctl] = CONCERN_SETTING,
    [CALL_arch_prctl] = CONCERN_SETTING,  [CALL_mlockall] = CONCERN_SETTING,
    [CALL_unshare] = CONCERN_SETTING,     [CALL_setns] = CONCERN_SETTING,
    [CALL_chroot] = CONCERN_SETTING,      [CALL_fchroot] = CONCERN_SETTING,
    [CALL_pivot_root] = CONCERN_SETTING,  [CALL_io_uring_setup] = CONCERN_SETTING,
    [CALL_close_range] = CONCERN_FILES,   [CALL_chdir] = CONCERN_PATHS,
    [CALL_fchdir] = CONCERN_PATHS,        [CALL_rename] = CONCERN_RENAME,
    [CALL_renameat] = CONCERN_RENAME,     [CALL_renameat2] = CONCERN_RENAME,
    [CALL_unlink] = CONCERN_UNLINK,       [CALL_unlinkat] = CONCERN_UNLINK,
    [CALL_rmdir] = CONCERN_UNLINK,
};

static bool changes_paths(const struct live_options *options, const struct call_row *row)
{
    return options->wants & WANT_PATHS &&
           (concerns[row->id] != CONCERN_UNLINK || options->wants & WANT_ARGUMENTS);
}

bool guard_must_see(struct plan *plan, const struct live_options *options,
                    const struct call_row *row, const uint64_t args[CALL_MAX_ARGS])
{
    if (row->id == CALL_mmap)
        return !plan_depend_on(plan, args, 3, MAP_FIXED, 0);
    if (concerns[row->id] >= CONCERN_PATHS)
        return changes_paths(options, row);
    return concerns[row->id] != CONCERN_NONE;
}

static bool changes_known_files(const struct live_options *options, const struct call_row *row)
{
    if (concerns[row->id] >= CONCERN_PATHS)
        return changes_paths(options, row);
    return (row->traits & RETURNS_FD || row->id == CALL_close || row->id == CALL_fcntl ||
            row->id == CALL_connect || row->id == CALL_bind ||
            concerns[row->id] == CONCERN_FILES) &&
           fast_tracks_files(options);
}

bool fast_needs_call(const struct trace *trace, const struct call_row *row,
                     struct filter_condition *condition)
{
    *condition = (struct filter_condition){.test = FILTER_ALWAYS};
    if (row->id == CALL_mmap)
        *condition = (struct filter_condition){FILTER_HAS_BITS, 3, MAP_FIXED};
    return changes_known_files(trace->options, row) ||
           (concerns[row->id] > CONCERN_STOPS && concerns[row->id] < CONCERN_FILES);
}

void guard_retire(struct trace *trace, struct fast_thread *thread)
{
    struct space *space = thread->space;

    if (space->retired)
        return;
    space->retired = true;
    site_forget_range(space, (struct code_range){0, UINT64_MAX}, thread->tracee->tid);
    FOR_EACH_TRACEE (other, &trace->tracees) {
        if (other->fast && other->fast->space == space && other->fast->slot)
            drain_close(other->fast);
    }
}

static bool touches_our_memory(const struct fast *fast, const struct space *space,
                               struct code_range range)
{
    const struct trampoline_page *pages = (const void *)space->trampoline_pages.data;

    for (size_t i = 0; i < space->trampoline_pages.size / sizeof *pages; i++)
        if (pages[i].address < range.end && pages[i].address + STUB_PAGE > range.start)
            return true;
    return space->has_stub && fast->window < range.end && fast->window + WINDOW_SIZE > range.start;
}

/* An interrupted thread runs no further instruction, and at its stop is moved out of our code. */
static void clear_out(struct trace *trace, struct fast_thread *thread)
{
    guard_retire(trace, thread);
    FOR_EACH_TRACEE (other, &trace->tracees) {
        if (other->fast && other->fast != thread && other->fast->space == thread->space &&
            other->call.state != IN_CALL) {
            other->fast->straggles = true;
            ptrace_interrupt(other->tid);
        }
    }
    thread->space->vacated = true;
    thread->space->has_stub = false;
    thread->space->trampoline_pages.size = 0;
}

static void guard_range(struct trace *trace, struct fast_thread *thread, uint64_t start,
                        uint64_t size)
{
    struct code_range range = {start, start + align_up(size, STUB_PAGE)};

    /* The kernel refuses a range that wraps. */
    if (range.end <= range.start)
        return;
    if (touches_our_memory(trace->fast, thread->space, range))
        clear_out(trace, thread);
    else if (site_forget_range(thread->space, range, thread->tracee->tid))
        space_hold(thread);
}

static void guard_mappings(struct trace *trace, struct fast_thread *thread, enum call_id id,
                           const uint64_t *args)
{
    if (id == CALL_shmdt)
        guard_range(trace, thread, args[0], STUB_PAGE);
    else if ((id != CALL_mmap && id != CALL_mmap2) || args[3] & MAP_FIXED)
        guard_range(trace, thread, args[0], args[1]);
    if (id == CALL_mremap && args[3] & MREMAP_FIXED)
        guard_range(trace, thread, args[4], args[2]);
}

static bool prctl_is_unusual(const uint64_t *args)
{
    switch ((int)args[0]) {
    case PR_SET_DUMPABLE:
        return args[1] == 0;
    case PR_SET_SECCOMP:
    case PR_SET_TSC:
    case PR_SET_SYSCALL_USER_DISPATCH:
        return true;
    default:
        return false;
    }
}

static bool setting_is_unusual(const struct trace *trace, const struct tracee *tracee)
{
    const uint64_t *args = tracee->call.event.args;

    switch (tracee->call.row->id) {
    case CALL_seccomp:
        return tracee->process->own_filter || tracee->strict;
    case CALL_prctl:
        return prctl_is_unusual(args);
    case CALL_arch_prctl:
        return (int)args[0] == ARCH_SHADOW_STACK_ENABLE;
    case CALL_shmat:
        return args[2] & SHM_REMAP;
    case CALL_setns:
        /* Its clock, or its paths, may no longer be ours. */
        return !trace->fast->uses_tsc || trace->options->wants & WANT_PATHS;
    case CALL_mlockall:
        return false;
    case CALL_io_uring_setup:
        /* A ring can close descriptors unseen. */
        return fast_tracks_files(trace->options);
    default:
        /* Paths would look different to the stub than to us. */
        return trace->options->wants & WANT_PATHS;
    }
}

static void guard_setting(struct trace *trace, struct fast_thread *thread, enum call_id id,
                          const uint64_t *args)
{
    if (setting_is_unusual(trace, thread->tracee))
        guard_retire(trace, thread);
    /* Our mappings would count against its allowance of locked memory. */
    thread->space->frozen |= id == CALL_mlockall;
    if ((id == CALL_arch_prctl && ((int)args[0] == ARCH_SET_GS || (int)args[0] == ARCH_GET_GS)) ||
        (id == CALL_unshare && args[0] & CLONE_FILES))
        thread->banned = true;
}

static void guard_birth(struct fast_thread *thread, enum call_id id, const uint64_t *args)
{
    thread->clone_flags = id == CALL_vfork ? CLONE_VM : id == CALL_clone ? args[0] : 0;
    /* If we cannot read them, we cannot patch the process either. */
    if (id == CALL_clone3 &&
        !probe_copy(thread->tracee, args[0], &thread->clone_flags, sizeof thread->clone_flags))
        thread->clone_flags = 0;
    if (!(thread->clone_flags & CLONE_VM))
        space_hold(thread);
}

static void forget_files(const struct fast_thread *thread, uint32_t first, uint32_t last)
{
    uint8_t *known = space_known_files(thread->space);

    /* Reading first leaves the untouched pages so. */
    for (uint32_t fd = first; known && fd <= last && fd < STUB_DESCRIPTORS; fd++)
        if (known[fd])
            known[fd] = 0;
}

/* At its exit our table forgets these descriptors again, though by then another thread may have new
 * ones with their numbers. So until then the stub is told of no file. */
static void guard_closing(struct trace *trace, struct fast_thread *thread, enum call_id id,
                          const uint64_t *args)
{
    bool replaces = id == CALL_dup2 || id == CALL_dup3;

    forget_files(thread, (uint32_t)args[replaces], (uint32_t)args[id != CALL_close]);
    space_set_closing(thread, fast_tracks_files(trace->options));
    thread->banned |= id == CALL_close_range && args[2] & RANGE_UNSHARE;
}

/* Nobody will ask what these files are, so the stub need not wait for us to look. */
static void waive_files(const struct fast *fast, const struct fast_thread *thread)
{
    const struct event_call *call = &thread->tracee->call.event;
    const struct plan *plan = plan_find(fast->plans, (uint32_t)call->number, call->args);
    uint8_t *known = plan && !thread->banned ? space_known_files(thread->space) : NULL;

    for (unsigned i = 0; known && i < CALL_MAX_ARGS; i++)
        if (plan->descriptors & 1U << i && (uint32_t)call->args[i] < STUB_DESCRIPTORS)
            known[(uint32_t)call->args[i]] = 1;
}

bool fast_enter(struct trace *trace, struct tracee *tracee)
{
    struct fast_thread *thread = space_thread(tracee);
    const struct call_row *row = tracee->call.row;
    const uint64_t *args = tracee->call.event.args;

    if (!row)
        return false;
    if (!trace_reports_on(trace, tracee))
        waive_files(trace->fast, thread);
    if (concerns[row->id] == CONCERN_BIRTH)
        guard_birth(thread, row->id, args);
    else if (concerns[row->id] == CONCERN_RANGE)
        guard_mappings(trace, thread, row->id, args);
    else if (concerns[row->id] == CONCERN_SETTING)
        guard_setting(trace, thread, row->id, args);
    else if (row->id == CALL_close || row->id == CALL_close_range || row->id == CALL_dup2 ||
             row->id == CALL_dup3)
        guard_closing(trace, thread, row->id, args);
    return thread->holds_space || changes_known_files(trace->options, row);
}

void fast_leave(const struct trace *trace, struct tracee *tracee)
{
    struct fast_thread *thread = space_thread(tracee);
    const struct pending_call *call = &tracee->call;
    uint32_t first = (uint32_t)call->event.args[0];

    space_release_hold(thread);
    space_set_closing(thread, false);
    if (call_is(call, CALL_connect) || call_is(call, CALL_bind))
        forget_files(thread, first, first);
    else if (call->row && concerns[call->row->id] >= CONCERN_RENAME &&
             changes_paths(trace->options, call->row))
        forget_files(thread, 0, UINT32_MAX);
}

void fast_note_file(const struct tracee *tracee, int fd, const struct file_facts *facts)
{
    const struct fast_thread *thread = tracee->fast;
    uint8_t *known = thread && !thread->banned ? space_known_files(thread->space) : NULL;
    /* For these, more of a call's memory is wanted than its plan copies. */
    bool special =
        facts->kind == FILE_SIGNALS || facts->flags & FILE_NETLINK ||
        (facts->flags & (FILE_INTERNET | FILE_CONNECTED | FILE_LOOPBACK)) == FILE_INTERNET;

    /* A socket that has no peer gets its address from whichever call first needs one. */
    special |= facts->kind == FILE_SOCKET && facts->endpoints_size &&
               !memmem(facts->endpoints, facts->endpoints_size, "->", 2);
    if (known && fd >= 0 && fd < STUB_DESCRIPTORS && !special && !thread->space->closings)
        known[fd] = 1;
}

void fast_birth(struct trace *trace, struct tracee *parent, struct tracee *child)
{
    if (!parent) {
        /* Its patches work without us, and with no slot all its calls stop. */
        space_thread(child)->space->retired = true;
        return;
    }
    struct fast_thread *maker = space_thread(parent);
    bool shares_memory = maker->clone_flags & CLONE_VM || child->process == parent->process;
    bool shares_files = child->descriptors == parent->descriptors;

    /* What the stub knows of descriptors is kept for each address space. */
    if (shares_files && !shares_memory)
        guard_retire(trace, maker);
    space_join(child, shares_memory ? maker->space : space_copy(maker->space));
    child->fast->banned = shares_memory && (!shares_files || maker->banned ||
                                            child->process->hidden != parent->process->hidden);
    space_release_hold(maker);
}
