/* What a call does to the paths that it is given. */
#ifndef MODEL_OPENING_H
#define MODEL_OPENING_H

#include "abi/call.h"
#include "event/evidence.h"

#include <fcntl.h>

/* With WANT_CREATIONS, a call that has an effect has a file for each of its paths, as it was
 * resolved at its entry: under this number for the first, and the one below it for the second. If
 * a call fails with ENOENT, its first path is there at its exit too, if that has a ".." after a
 * name and can be resolved so far. */
enum { OPENING_RESOLVED_FD = -1000 };

/* From this number down, an exec has at its entry the program and each #! interpreter in turn, of
 * which those that are there are FILE_REGULAR. At its exit it has what the kernel has mapped. */
enum { OPENING_PROGRAM_FD = -1010, OPENING_MOST_PROGRAMS = 6 };

enum path_effect {
    PATH_UNCHANGED,
    PATH_EXECUTED,
    PATH_MADE,
    PATH_LINKED,
    PATH_REMOVED,
    PATH_TRUNCATED,
    PATH_RENAMED,
    PATH_ALTERED, /* in its times, mode, owner or other attributes */
};

/* The row may be null. */
static inline enum path_effect opening_effect(const struct call_row *row)
{
    switch (row ? row->id : CALL_COUNT) {
    case CALL_execve:
    case CALL_execveat:
        return PATH_EXECUTED;
    case CALL_mkdir:
    case CALL_mkdirat:
    case CALL_mknod:
    case CALL_mknodat:
    case CALL_symlink:
    case CALL_symlinkat:
    case CALL_bind:
        return PATH_MADE;
    case CALL_link:
    case CALL_linkat:
        return PATH_LINKED;
    case CALL_unlink:
    case CALL_unlinkat:
    case CALL_rmdir:
        return PATH_REMOVED;
    case CALL_truncate:
    case CALL_truncate64:
        return PATH_TRUNCATED;
    case CALL_rename:
    case CALL_renameat:
    case CALL_renameat2:
        return PATH_RENAMED;
    case CALL_utime:
    case CALL_utimes:
    case CALL_futimesat:
    case CALL_utimensat:
    case CALL_utimensat_time64:
    case CALL_chmod:
    case CALL_fchmodat:
    case CALL_fchmodat2:
    case CALL_chown:
    case CALL_chown32:
    case CALL_lchown:
    case CALL_lchown32:
    case CALL_fchownat:
    case CALL_setxattr:
    case CALL_lsetxattr:
    case CALL_setxattrat:
    case CALL_removexattr:
    case CALL_lremovexattr:
    case CALL_removexattrat:
    case CALL_file_setattr:
        return PATH_ALTERED;
    default:
        return PATH_UNCHANGED;
    }
}

static inline bool opening_changes_paths(const struct call_row *row)
{
    return opening_effect(row) != PATH_UNCHANGED;
}

/* For a call that has an effect: whether that is on a link in last place, and not on its target. */
static inline bool opening_keeps_link(const struct event_call *call, const struct call_row *row)
{
    switch (row->id) {
    case CALL_lchown:
    case CALL_lchown32:
    case CALL_lsetxattr:
    case CALL_lremovexattr:
        return true;
    case CALL_setxattrat:
    case CALL_removexattrat:
        return call->args[2] & AT_SYMLINK_NOFOLLOW;
    case CALL_utimensat:
    case CALL_utimensat_time64:
    case CALL_fchmodat2:
        return call->args[3] & AT_SYMLINK_NOFOLLOW;
    case CALL_fchownat:
    case CALL_file_setattr:
        return call->args[4] & AT_SYMLINK_NOFOLLOW;
    default:
        return opening_effect(row) != PATH_TRUNCATED && opening_effect(row) != PATH_ALTERED;
    }
}

/* Returns false for any other call. The row may be null. */
static inline bool opening_flags(const struct event_call *call, const struct call_row *row,
                                 struct evidence *evidence, uint64_t *flags)
{
    enum call_id id = row ? row->id : CALL_COUNT;

    if (id == CALL_openat2)
        return evidence_copy(evidence, PHASE_ENTRY, call->args[2], flags, sizeof *flags);
    *flags = id == CALL_creat ? O_WRONLY | O_CREAT | O_TRUNC : call->args[id == CALL_open ? 1 : 2];
    return id == CALL_creat || id == CALL_open || id == CALL_openat;
}

#endif
