#include "tracer/core/causes.h"

#include "base/checksum.h"
#include "event/event.h"
#include "filter/call_files.h"
#include "filter/call_subject.h"
#include "model/opening.h"
#include "model/probing.h"
#include "os/proc/path_diagnosis.h"

#include <fcntl.h>
#include <unistd.h>

/* Reading a directory for a similar name is the dear part. */
enum { MOST_INQUIRIES = 8192, MOST_SUGGESTIONS = 1024, SLOTS = 2 * MOST_INQUIRIES };

struct causes {
    struct mounts mounts;
    size_t count;
    uint64_t asked[SLOTS]; /* hashes; 0 is a free slot */
};

struct inquiry {
    struct file_search search;
    struct causes *causes;
    const struct tracee *tracee;
    unsigned paths_seen;
};

static bool is_new(struct causes *causes, const struct pending_call *call,
                   const struct buffer *path)
{
    uint64_t key = (uint64_t)checksum(path->data, path->size) << 32 |
                   (uint64_t)call->row->id << 12 | (uint64_t)-call->event.result;
    size_t at = ((key >> 32) + key) % SLOTS;

    for (; causes->asked[at]; at = (at + 1) % SLOTS)
        if (causes->asked[at] == key)
            return false;
    causes->asked[at] = key;
    causes->count++;
    return true;
}

static void describe_open(struct path_question *question, uint64_t flags)
{
    question->access = ((flags & O_ACCMODE) != O_WRONLY ? R_OK : 0) |
                       ((flags & O_ACCMODE) != O_RDONLY || flags & O_TRUNC ? W_OK : 0);
    if (flags & O_PATH)
        question->access = 0;
    question->creates = flags & O_CREAT;
    question->keeps_link = flags & O_NOFOLLOW;
}

static void describe_needs(struct path_question *question, const struct pending_call *call,
                           bool second)
{
    const uint64_t *args = call->event.args;
    enum call_id id = call->row->id;

    switch (id) {
    case CALL_open:
    case CALL_openat:
        describe_open(question, args[id == CALL_open ? 1 : 2]);
        break;
    case CALL_creat:
        describe_open(question, O_WRONLY | O_CREAT);
        break;
    case CALL_access:
    case CALL_faccessat:
    case CALL_faccessat2:
        question->access = (int)args[id == CALL_access ? 1 : 2] & (R_OK | W_OK | X_OK);
        break;
    case CALL_execve:
    case CALL_execveat:
    case CALL_chdir:
        question->executes = id != CALL_chdir;
        question->access = X_OK;
        break;
    case CALL_connect:
    case CALL_truncate:
        question->access = W_OK;
        break;
    case CALL_mkdir:
    case CALL_mkdirat:
    case CALL_mknod:
    case CALL_mknodat:
    case CALL_symlink:
    case CALL_symlinkat:
    case CALL_bind:
        question->creates = question->keeps_link = true;
        break;
    case CALL_link:
    case CALL_linkat:
        question->creates = second;
        question->keeps_link = true;
        break;
    case CALL_unlink:
    case CALL_unlinkat:
    case CALL_rmdir:
    case CALL_rename:
    case CALL_renameat:
    case CALL_renameat2:
        question->creates = second;
        question->changes_entry = question->keeps_link = true;
        break;
    case CALL_newfstatat:
    case CALL_fstatat64:
    case CALL_statx:
        question->keeps_link = args[id == CALL_statx ? 2 : 3] & AT_SYMLINK_NOFOLLOW;
        break;
    default:
        question->keeps_link =
            call->row->classes & CLASS_LSTAT || id == CALL_readlink || id == CALL_readlinkat;
    }
}

/* Only if the task's root is / is a path from /proc also valid from that root. */
static bool has_plain_root(pid_t tid)
{
    SCOPED_BUFFER root = {0};

    return procfs_read_link(tid, "root", &root) && strcmp(root.data, "/") == 0;
}

static bool inquire(const struct file_search *search, int directory, const char *path, size_t size)
{
    struct inquiry *inquiry = (void *)search;
    const struct pending_call *call = &inquiry->tracee->call;
    bool second = inquiry->paths_seen++;
    SCOPED_BUFFER given = {0};
    SCOPED_BUFFER whole = {0};
    struct file_facts start = {0};
    struct path_diagnosis diagnosis = {0};

    call_subject_add_path(&whole, search->evidence, directory, path, size);
    enum probing probing = probing_of(buffer_text(&whole));

    if (!second && ((probing == PROBING_OPTIONAL && call->event.result == -ENOENT) ||
                    !is_new(inquiry->causes, call, &whole)))
        return true;
    buffer_add(&given, path, size);
    evidence_file(search->evidence, PHASE_ENTRY, directory, &start);
    struct path_question question = {
        .tid = inquiry->tracee->tid,
        .directory = directory,
        .directory_inode = start.inode,
        .path = buffer_text(&given),
        .error = event_call_errno(&call->event),
        .suggests = probing == PROBING_NONE && inquiry->causes->count <= MOST_SUGGESTIONS,
    };

    describe_needs(&question, call, second);
    bool found = path_diagnosis_find(&question, &inquiry->causes->mounts, &diagnosis);

    /* A recorded call's task has run on, and may have closed the directory. */
    if (diagnosis.moved_on && whole.data[0] == '/' && has_plain_root(question.tid)) {
        question.path = whole.data;
        found = path_diagnosis_find(&question, &inquiry->causes->mounts, &diagnosis);
    }
    if (found)
        evidence_add_cause(search->evidence, &diagnosis.cause, &diagnosis.culprit,
                           &diagnosis.detail);
    path_diagnosis_free(&diagnosis);
    return found;
}

void causes_capture(struct trace *trace, const struct tracee *tracee, struct evidence *evidence)
{
    const struct pending_call *call = &tracee->call;
    int error = event_call_errno(&call->event);

    if ((error != ENOENT && error != EACCES && error != ENOTDIR && error != ELOOP) ||
        call->event.head.flags & CALL_INJECTED)
        return;
    if (!trace->causes)
        trace->causes = memory_zeroed(1, sizeof *trace->causes);
    struct inquiry inquiry = {{.path = inquire, .evidence = evidence}, trace->causes, tracee, 0};

    if (trace->causes->count < MOST_INQUIRIES)
        call_files_search(&call->event, call->row, &inquiry.search);
}

static bool leads_to_file(struct path_question question, struct mounts *mounts)
{
    struct path_diagnosis diagnosis = {0};

    question.keeps_link = false;
    bool is_there = !path_diagnosis_find(&question, mounts, &diagnosis) && diagnosis.culprit.size;

    path_diagnosis_free(&diagnosis);
    return is_there;
}

static bool look_up(const struct file_search *search, int directory, const char *path, size_t size)
{
    struct inquiry *inquiry = (void *)search;
    const struct call_row *row = inquiry->tracee->call.row;
    struct path_diagnosis diagnosis = {0};
    SCOPED_BUFFER given = {0};

    buffer_add(&given, path, size);
    struct path_question question = {
        .tid = inquiry->tracee->tid,
        .directory = directory,
        .path = buffer_text(&given),
        .error = ENOENT,
        .keeps_link = opening_changes_paths(row) && opening_effect(row) != PATH_TRUNCATED,
        .resolves = opening_changes_paths(row),
    };
    bool is_absent = path_diagnosis_find(&question, &inquiry->causes->mounts, &diagnosis);
    bool is_program = !is_absent && opening_effect(row) == PATH_EXECUTED &&
                      leads_to_file(question, &inquiry->causes->mounts);

    if (question.resolves && diagnosis.culprit.size &&
        (!is_absent || diagnosis.cause.cause == CAUSE_NO_FILE))
        evidence_add_file(search->evidence, OPENING_RESOLVED_FD - (int)inquiry->paths_seen,
                          &(struct file_facts){.kind = is_program ? FILE_REGULAR : FILE_UNKNOWN,
                                               .path = diagnosis.culprit.data,
                                               .path_size = diagnosis.culprit.size});
    inquiry->paths_seen++;
    path_diagnosis_free(&diagnosis);
    return is_absent && !question.resolves;
}

void causes_look_before(struct trace *trace, struct tracee *tracee, struct evidence *evidence)
{
    struct pending_call *call = &tracee->call;
    uint64_t flags = 0;

    if (opening_flags(&call->event, call->row, evidence, &flags)
            ? !(flags & O_CREAT)
            : !opening_changes_paths(call->row))
        return;
    if (!trace->causes)
        trace->causes = memory_zeroed(1, sizeof *trace->causes);
    struct inquiry inquiry = {{.path = look_up, .evidence = evidence}, trace->causes, tracee, 0};

    if ((!opening_changes_paths(call->row) && flags & O_EXCL) ||
        call_files_search(&call->event, call->row, &inquiry.search))
        call->event.head.flags |= CALL_CREATES;
}
