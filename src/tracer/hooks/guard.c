#include "tracer/hooks/guard.h"

#include "decode/plan.h"
#include "tracer/core/tracee_reader.h"
#include "tracer/hooks/shared.h"
#include "tracer/hooks/space.h"
#include "tracer/hooks/suitable.h"
#include "tracer/hooks/text.h"

#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <unistd.h>

enum { NEW_USERFAULTFD = _IO(0xaa, 0) };

enum concern {
    CONCERN_NONE,
    CONCERN_STOPS, /* the core must see it, or it does not return to its exit hook */
    CONCERN_JUMPS, /* likewise, and it goes to any code */
    CONCERN_BIRTH,
    CONCERN_RANGE,   /* it changes the mappings that its first two arguments give */
    CONCERN_MAPPING, /* likewise, and it may make code, or take some other range */
    CONCERN_SETTING, /* look at its arguments */
    CONCERN_IDENTITY,
};

static const uint8_t concerns[CALL_COUNT] = {
    [CALL_exit] = CONCERN_STOPS,
    [CALL_exit_group] = CONCERN_STOPS,
    [CALL_restart_syscall] = CONCERN_STOPS,
    [CALL_uretprobe] = CONCERN_STOPS,
    [CALL_uprobe] = CONCERN_STOPS,
    [CALL_ptrace] = CONCERN_STOPS,
    [CALL_userfaultfd] = CONCERN_STOPS,
    [CALL_rt_sigreturn] = CONCERN_JUMPS,
    [CALL_execve] = CONCERN_JUMPS,
    [CALL_execveat] = CONCERN_JUMPS,
    [CALL_clone] = CONCERN_BIRTH,
    [CALL_clone3] = CONCERN_BIRTH,
    [CALL_fork] = CONCERN_BIRTH,
    [CALL_vfork] = CONCERN_BIRTH,
    [CALL_munmap] = CONCERN_RANGE,
    [CALL_madvise] = CONCERN_RANGE,
    [CALL_mseal] = CONCERN_RANGE,
    [CALL_mmap] = CONCERN_MAPPING,
    [CALL_mprotect] = CONCERN_MAPPING,
    [CALL_pkey_mprotect] = CONCERN_MAPPING,
    [CALL_mremap] = CONCERN_MAPPING,
    [CALL_shmat] = CONCERN_MAPPING,
    [CALL_seccomp] = CONCERN_SETTING,
    [CALL_prctl] = CONCERN_SETTING,
    [CALL_arch_prctl] = CONCERN_SETTING,
    [CALL_mlockall] = CONCERN_SETTING,
    [CALL_setrlimit] = CONCERN_SETTING,
    [CALL_prlimit64] = CONCERN_SETTING,
    [CALL_unshare] = CONCERN_SETTING,
    [CALL_setns] = CONCERN_SETTING,
    [CALL_chroot] = CONCERN_SETTING,
    [CALL_fchroot] = CONCERN_SETTING,
    [CALL_pivot_root] = CONCERN_SETTING,
    [CALL_io_uring_setup] = CONCERN_SETTING,
    [CALL_setuid] = CONCERN_IDENTITY,
    [CALL_setgid] = CONCERN_IDENTITY,
    [CALL_setreuid] = CONCERN_IDENTITY,
    [CALL_setregid] = CONCERN_IDENTITY,
    [CALL_setresuid] = CONCERN_IDENTITY,
    [CALL_setresgid] = CONCERN_IDENTITY,
    [CALL_setfsuid] = CONCERN_IDENTITY,
    [CALL_setfsgid] = CONCERN_IDENTITY,
};

static bool has_no_bits(struct plan *plan, const uint64_t *args, unsigned argument, uint64_t bits)
{
    return plan_depend_on(plan, args, argument, bits, 0);
}

bool guard_must_see(struct plan *plan, const struct call_row *row,
                    const uint64_t args[CALL_MAX_ARGS])
{
    plan->is_guarded = concerns[row->id] == CONCERN_RANGE || concerns[row->id] == CONCERN_MAPPING;
    plan->sets_mask = row->id == CALL_rt_sigprocmask;
    plan->may_unmap = plan->is_guarded || row->id == CALL_brk || row->id == CALL_shmdt ||
                      row->id == CALL_ftruncate || row->id == CALL_truncate;
    switch (row->id) {
    case CALL_mmap:
        plan->is_guarded = !has_no_bits(plan, args, 3, MAP_FIXED | MAP_FIXED_NOREPLACE);
        return !has_no_bits(plan, args, 2, PROT_EXEC);
    case CALL_mprotect:
    case CALL_pkey_mprotect:
        return !has_no_bits(plan, args, 2, PROT_EXEC);
    case CALL_mremap:
        return !plan_depend_on(plan, args, 3, MREMAP_MAYMOVE | MREMAP_FIXED, MREMAP_MAYMOVE);
    case CALL_prlimit64:
        return !has_no_bits(plan, args, 2, UINT64_MAX);
    case CALL_ioctl:
        return plan_depend_on(plan, args, 1, UINT32_MAX, NEW_USERFAULTFD);
    default:
        return concerns[row->id] != CONCERN_NONE && concerns[row->id] != CONCERN_RANGE;
    }
}

bool guard_is_changing(const struct call_row *row)
{
    /* These could close or replace the memfd while the tracee has it open for us. */
    if (row->id == CALL_dup2 || row->id == CALL_dup3 || row->id == CALL_close ||
        row->id == CALL_close_range)
        return true;
    return concerns[row->id] >= CONCERN_JUMPS && concerns[row->id] <= CONCERN_SETTING;
}

static struct code_range range_of(uint64_t start, uint64_t size)
{
    return (struct code_range){start, start + align_up(size, STUB_PAGE)};
}

static bool meets_hooked_code(const struct hooks_space *space, struct code_range range)
{
    FOR_EACH_HOOKED (object, space)
        if (ranges_meet(object->code, range))
            return true;
    return false;
}

static bool meets_our_mappings(const struct hooks_space *space, struct code_range range)
{
    FOR_EACH_HOOKED (object, space)
        if (ranges_meet(hooked_area(object), range))
            return true;
    return space->has_stub &&
           ranges_meet(
               range_of(WINDOW_START, WINDOW_SHARED + (space->shared ? space->shared->size : 0)),
               range);
}

static bool meets_ours(const struct hooks_space *space, struct code_range range)
{
    return meets_hooked_code(space, range) || meets_our_mappings(space, range);
}

/* If the program changes a mapping of ours that it found in /proc/PID/maps, that mapping must stay,
 * or the call would fail. */
static bool guard_change(struct hooks_space *space, struct code_range range)
{
    if (meets_our_mappings(space, range))
        space_abandon(space, "changes the mappings of its hooks");
    return meets_ours(space, range);
}

static bool guard_protection(struct hooks_thread *thread, struct code_range range,
                             uint64_t protection)
{
    struct hooks_space *space = space_of(thread);

    /* The program may have saved the bytes that it is about to replace, our jumps included. */
    if (protection & PROT_WRITE && meets_hooked_code(space, range)) {
        space->is_pinned = true;
        space_retire(space, "changes its own code");
    }
    if (guard_change(space, range))
        return true;
    if (protection & PROT_EXEC) {
        text_repair_copies(thread->tracee->tid, space, range);
        if (!space->needs_dispatch)
            space_suspend(space);
    }
    return false;
}

static bool guard_mapping(struct hooks_thread *thread, enum call_id id, const uint64_t *args)
{
    struct hooks_space *space = space_of(thread);
    struct code_range range = range_of(args[0], args[1]);

    switch (id) {
    case CALL_mmap:
        if (args[2] & PROT_EXEC && !(space->needs_dispatch && args[3] & MAP_ANONYMOUS))
            space_suspend(space);
        return args[3] & (MAP_FIXED | MAP_FIXED_NOREPLACE) && meets_ours(space, range);
    case CALL_mremap:
        return guard_change(space, range) ||
               (!(args[3] & MREMAP_MAYMOVE) && meets_ours(space, range_of(args[0], args[2]))) ||
               (args[3] & MREMAP_FIXED && meets_ours(space, range_of(args[4], args[2])));
    case CALL_shmat:
        if (args[2] & SHM_EXEC)
            space_suspend(space);
        /* The segment's size is not among the arguments, so any given address may overlap ours. */
        return args[1] != 0;
    default:
        return guard_protection(thread, range, args[2]);
    }
}

static bool retires(struct hooks_thread *thread, bool condition, const char *reason)
{
    if (condition)
        space_retire(space_of(thread), reason);
    return condition;
}

static bool guard_prctl(struct hooks_thread *thread, const uint64_t *args)
{
    int option = (int)args[0];

    thread->had_dispatch &= option != PR_SET_SYSCALL_USER_DISPATCH;
    return option == PR_SET_SECCOMP || (option == PR_SET_DUMPABLE && args[1] == 0) ||
           retires(thread, option == PR_SET_SYSCALL_USER_DISPATCH, "uses Syscall User Dispatch") ||
           retires(thread, option == PR_SET_TSC, "forbids the time-stamp counter");
}

/* After most of these calls, whether the process can have hooks is decided afresh. */
static bool guard_setting(const struct hooks *hooks, struct hooks_thread *thread, enum call_id id,
                          const uint64_t *args)
{
    bool wants_paths = hooks->trace->options->wants & WANT_PATHS;

    switch (id) {
    case CALL_seccomp:
        return true;
    case CALL_prctl:
        return guard_prctl(thread, args);
    case CALL_arch_prctl:
        return retires(thread, hook_is_barred_by_arch_prctl((int)args[0]),
                       "uses the GS register or a shadow stack");
    case CALL_mlockall:
        return retires(thread, true, "locks all of its memory");
    case CALL_setrlimit:
        return (int)args[0] == RLIMIT_AS;
    case CALL_prlimit64:
        return (int)args[1] == RLIMIT_AS && args[2];
    case CALL_io_uring_setup:
        return false;
    case CALL_unshare:
    case CALL_setns:
        return true;
    default:
        return wants_paths;
    }
}

/* A CLONE_UNTRACED child cannot be stopped while code is patched, nor be rid of the hooks that it
 * inherits. */
static bool guard_birth(struct hooks_thread *thread, enum call_id id, const uint64_t *args)
{
    uint64_t flags = id == CALL_clone ? args[0] : 0;

    if (id == CALL_clone3)
        reader_copy(thread->tracee, args[0], &flags, sizeof flags);
    return flags & CLONE_UNTRACED &&
           (retires(thread, flags & CLONE_VM, SHARES_MEMORY) || !(flags & CLONE_VM));
}

static bool guard_userfaultfd(const struct hooks *hooks, struct hooks_space *space)
{
    if (suitable_copies_memory(hooks))
        space_keep_to_stops(space, SUPPLIES_PAGES);
    return space->must_unhook;
}

bool guard_before_call(const struct hooks *hooks, struct hooks_thread *thread,
                       const struct call_row *row, const uint64_t args[CALL_MAX_ARGS])
{
    struct hooks_space *space = space_of(thread);

    if (row->id == CALL_userfaultfd ||
        (row->id == CALL_ioctl && (uint32_t)args[1] == NEW_USERFAULTFD))
        return guard_userfaultfd(hooks, space);
    switch (concerns[row->id]) {
    case CONCERN_BIRTH:
        return guard_birth(thread, row->id, args);
    case CONCERN_RANGE:
        return row->id == CALL_munmap ? meets_ours(space, range_of(args[0], args[1]))
                                      : guard_change(space, range_of(args[0], args[1]));
    case CONCERN_MAPPING:
        return space->has_stub && guard_mapping(thread, row->id, args);
    case CONCERN_SETTING:
        return guard_setting(hooks, thread, row->id, args);
    case CONCERN_IDENTITY:
        /* The process may cease to be dumpable, and then we could not remove the hooks. */
        return space->has_stub && geteuid() != 0 &&
               !procfs_shares_namespace(thread->tracee->tid, "ns/user");
    default:
        return false;
    }
}
