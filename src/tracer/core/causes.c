#include "tracer/core/causes.h"

#include "base/checksum.h"
#include "event/event.h"
#include "filter/call_files.h"
#include "filter/call_subject.h"
#include "model/opening.h"
#include "model/probing.h"
#include "os/proc/maps.h"
#include "os/proc/path_diagnosis.h"

#include <fcntl.h>
#include <limits.h>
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

/* A recorded call's task has run on, and may have closed the directory. */
static bool diagnose(struct path_question question, const struct buffer *whole,
                     struct mounts *mounts, struct path_diagnosis *diagnosis)
{
    bool found = path_diagnosis_find(&question, mounts, diagnosis);

    if (!diagnosis->moved_on || whole->data[0] != '/' || !has_plain_root(question.tid))
        return found;
    question.path = whole->data;
    return path_diagnosis_find(&question, mounts, diagnosis);
}

static struct causes *causes_of(struct trace *trace)
{
    if (!trace->causes)
        trace->causes = memory_zeroed(1, sizeof *trace->causes);
    return trace->causes;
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
    bool found = diagnose(question, &whole, &inquiry->causes->mounts, &diagnosis);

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
    struct inquiry inquiry = {{.path = inquire, .evidence = evidence}, causes_of(trace), tracee, 0};

    if (trace->causes->count < MOST_INQUIRIES)
        call_files_search(&call->event, call->row, &inquiry.search);
}

static void add_file(struct evidence *evidence, int fd, enum file_kind kind,
                     const struct buffer *path)
{
    evidence_add_file(
        evidence, fd,
        &(struct file_facts){.kind = kind, .path = path->data, .path_size = path->size});
}

/* The kernel reads each script with no call, and looks for its interpreter from the task's working
 * directory. */
static void add_programs(const struct inquiry *inquiry, int directory, const struct buffer *given)
{
    SCOPED_BUFFER path = {0};

    buffer_add(&path, given->data, given->size);
    for (int i = 0; i < OPENING_MOST_PROGRAMS && path.size; i++) {
        struct path_question question = {.tid = inquiry->tracee->tid,
                                         .directory = i ? AT_FDCWD : directory,
                                         .path = buffer_text(&path),
                                         .error = ENOENT,
                                         .executes = true};
        struct path_diagnosis diagnosis = {0};
        bool found = path_diagnosis_find(&question, &inquiry->causes->mounts, &diagnosis);
        bool is_there = diagnosis.cause.cause == CAUSE_NO_INTERPRETER;

        if (is_there)
            add_file(inquiry->search.evidence, OPENING_PROGRAM_FD - i, FILE_REGULAR,
                     &diagnosis.culprit);
        else if (found && i)
            add_file(inquiry->search.evidence, OPENING_PROGRAM_FD - i, FILE_UNKNOWN, &path);
        path.size = 0;
        if (is_there && diagnosis.detail.size)
            buffer_add(&path, diagnosis.detail.data, diagnosis.detail.size);
        path_diagnosis_free(&diagnosis);
    }
}

/* As glibc names a file for fchmodat. Our own walk does not enter /proc. */
static bool add_own_descriptor(struct evidence *evidence, const char *path, int number)
{
    static const char *const prefixes[] = {"/proc/self/fd/", "/proc/thread-self/fd/", "/dev/fd/"};
    const char *digits = NULL;
    SCOPED_BUFFER name = {0};
    struct file_facts file;
    char *end;

    for (size_t i = 0; i < ARRAY_LENGTH(prefixes); i++)
        if (strncmp(path, prefixes[i], strlen(prefixes[i])) == 0)
            digits = path + strlen(prefixes[i]);
    if (!digits)
        return false;
    long fd = strtol(digits, &end, 10);

    if (*end || end == digits || fd < 0 || fd > INT_MAX ||
        !evidence_file(evidence, PHASE_ENTRY, (int)fd, &file))
        return false;
    buffer_add(&name, file.path, file.path_size);
    evidence_add_file(evidence, number,
                      &(struct file_facts){.flags = file.flags & FILE_DELETED,
                                           .path = name.data,
                                           .path_size = name.size});
    return true;
}

static bool look_up(const struct file_search *search, int directory, const char *path, size_t size)
{
    struct inquiry *inquiry = (void *)search;
    const struct pending_call *call = &inquiry->tracee->call;
    int number = OPENING_RESOLVED_FD - (int)inquiry->paths_seen++;
    bool resolves = opening_changes_paths(call->row);
    struct path_diagnosis diagnosis = {0};
    SCOPED_BUFFER given = {0};

    buffer_add(&given, path, size);
    struct path_question question = {
        .tid = inquiry->tracee->tid,
        .directory = directory,
        .path = buffer_text(&given),
        .error = ENOENT,
        .keeps_link = resolves && opening_keeps_link(&call->event, call->row),
        .resolves = resolves,
    };

    if (resolves && !question.keeps_link &&
        add_own_descriptor(search->evidence, given.data, number))
        return false;
    bool is_absent = path_diagnosis_find(&question, &inquiry->causes->mounts, &diagnosis);

    if (resolves && diagnosis.culprit.size &&
        (!is_absent || diagnosis.cause.cause == CAUSE_NO_FILE))
        add_file(search->evidence, number, FILE_UNKNOWN, &diagnosis.culprit);
    if (!is_absent && opening_effect(call->row) == PATH_EXECUTED)
        add_programs(inquiry, directory, &given);
    path_diagnosis_free(&diagnosis);
    return is_absent && !resolves;
}

void causes_look_before(struct trace *trace, struct tracee *tracee, struct evidence *evidence)
{
    struct pending_call *call = &tracee->call;
    uint64_t flags = 0;

    if (opening_flags(&call->event, call->row, evidence, &flags)
            ? !(flags & O_CREAT)
            : !opening_changes_paths(call->row))
        return;
    struct inquiry inquiry = {{.path = look_up, .evidence = evidence}, causes_of(trace), tracee, 0};

    if ((!opening_changes_paths(call->row) && flags & O_EXCL) ||
        call_files_search(&call->event, call->row, &inquiry.search))
        call->event.head.flags |= CALL_CREATES;
}

/* Just after an exec, these are the program and its ELF interpreter. */
static void add_mapped_programs(pid_t tid, struct evidence *evidence)
{
    static const char mark[] = " (deleted)";
    SCOPED_MAPS maps = {0};
    const char *last = "";
    int count = 0;

    maps_read(tid, &maps);
    FOR_EACH (mapping, &maps.mappings) {
        size_t size = strlen(mapping->path);

        if (mapping->path[0] != '/' || strcmp(mapping->path, last) == 0 ||
            count == OPENING_MOST_PROGRAMS ||
            (size > strlen(mark) && strcmp(mapping->path + size - strlen(mark), mark) == 0))
            continue;
        last = mapping->path;
        evidence_add_file(
            evidence, OPENING_PROGRAM_FD - count++,
            &(struct file_facts){.kind = FILE_REGULAR, .path = last, .path_size = size});
    }
}

/* How much of the path lies up to the end of its last ".." that follows a name; or 0. */
static size_t size_through_dots(const char *path)
{
    size_t size = 0;

    for (const char *at = path + strspn(path, "./"); (at = strstr(at, "/.."));) {
        at += strlen("/..");
        if (*at == '/' || !*at)
            size = (size_t)(at - path);
    }
    return size;
}

/* After a link, ".." is the parent of its target, which the text does not tell. */
static bool resolve_dots(const struct file_search *search, int directory, const char *path,
                         size_t size)
{
    const struct inquiry *inquiry = (const void *)search;
    SCOPED_BUFFER given = {0};
    SCOPED_BUFFER whole = {0};
    struct path_diagnosis diagnosis = {0};
    struct file_facts start = {0};

    buffer_add(&given, path, size);
    given.size = size_through_dots(buffer_text(&given));
    if (!given.size)
        return true;
    call_subject_add_path(&whole, search->evidence, directory, path, given.size);
    buffer_text(&whole);
    evidence_file(search->evidence, PHASE_ENTRY, directory, &start);
    diagnose((struct path_question){.tid = inquiry->tracee->tid,
                                    .directory = directory,
                                    .directory_inode = start.inode,
                                    .path = buffer_text(&given),
                                    .resolves = true},
             &whole, &inquiry->causes->mounts, &diagnosis);
    if (diagnosis.culprit.size) {
        buffer_add(&diagnosis.culprit, path + given.size, size - given.size);
        add_file(search->evidence, OPENING_RESOLVED_FD, FILE_UNKNOWN, &diagnosis.culprit);
    }
    path_diagnosis_free(&diagnosis);
    return true;
}

void causes_look_after(struct trace *trace, const struct tracee *tracee, struct evidence *evidence)
{
    const struct pending_call *call = &tracee->call;

    if (call->event.head.flags & CALL_INJECTED)
        return;
    if (call->event.result == 0 && opening_effect(call->row) == PATH_EXECUTED) {
        add_mapped_programs(tracee->tid, evidence);
    } else if (call->event.result == -ENOENT) {
        struct inquiry inquiry = {
            {.path = resolve_dots, .evidence = evidence}, causes_of(trace), tracee, 0};

        call_files_search(&call->event, call->row, &inquiry.search);
    }
}
