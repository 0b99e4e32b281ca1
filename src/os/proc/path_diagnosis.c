#include "os/proc/path_diagnosis.h"

#include "os/proc/path_facts.h"
#include "os/proc/procfs.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum { MOST_LINKS = 40 }; /* the kernel's limit */

struct path_position {
    int fd;
    struct statx file;
};

struct walk {
    const struct path_question *question;
    struct mounts *mounts;
    struct path_diagnosis *diagnosis;
    struct path_position root;
    struct path_position here;
    struct buffer status; /* the tracee's; read only to explain EACCES */
    struct buffer path;
    size_t at; /* where the part of the path that is still to be followed begins */
    unsigned links;
    size_t after_link; /* the size of the path that lies beyond the outermost link's text */
    struct buffer link;
    struct buffer link_text;
};

static void leave(struct path_position *place)
{
    if (place->fd >= 0)
        close(place->fd);
    place->fd = -1;
}

static bool enter(struct path_position *place, int directory, const char *name, int flags)
{
    place->fd = openat(directory, name, O_PATH | O_CLOEXEC | flags);
    if (place->fd >= 0 && !mounts_describe(place->fd, &place->file))
        leave(place);
    return place->fd >= 0;
}

static bool enter_entry(struct path_position *place, pid_t tid, const char *entry)
{
    char room[PROCFS_PATH_SIZE];

    leave(place);
    return enter(place, AT_FDCWD, procfs_path(room, tid, entry), 0);
}

static bool is_local(struct walk *walk, const struct path_position *place)
{
    return mounts_is_local(walk->mounts, walk->question->tid, &place->file);
}

/* Each of the record_ functions returns false, to end the walk. */
static bool record_cause(struct walk *walk, int error, enum cause cause,
                         const struct path_position *place, const char *name)
{
    if (error != walk->question->error)
        return false;
    walk->diagnosis->cause = (struct chunk_cause){
        .cause = (uint16_t)cause,
        .mode = place->file.stx_mode,
        .owner = place->file.stx_uid,
        .user = walk->status.size ? path_facts_user(walk->status.data) : 0,
    };
    path_facts_add_path(place->fd, name, &walk->diagnosis->culprit);
    return false;
}

static bool permits(struct walk *walk, const struct path_position *place, int access)
{
    int refused = walk->status.size ? path_facts_refused_access(place->fd, &place->file,
                                                                walk->status.data, access)
                                    : 0;

    if (refused & X_OK)
        return record_cause(walk, EACCES,
                            S_ISDIR(place->file.stx_mode) ? CAUSE_NO_SEARCH : CAUSE_NO_EXECUTE,
                            place, NULL);
    return !refused ||
           record_cause(walk, EACCES, refused & R_OK ? CAUSE_NO_READ : CAUSE_NO_WRITE, place, NULL);
}

static bool record_link_cause(struct walk *walk, int error, enum cause cause)
{
    if (error == walk->question->error) {
        walk->diagnosis->cause.cause = (uint16_t)cause;
        buffer_add(&walk->diagnosis->culprit, walk->link.data, walk->link.size);
        buffer_add(&walk->diagnosis->detail, walk->link_text.data, walk->link_text.size);
    }
    return false;
}

/* Whether the component that has just been taken came from the text of a link. */
static bool is_within_link(const struct walk *walk)
{
    return walk->links && walk->path.size - walk->at >= walk->after_link;
}

static bool record_absence(struct walk *walk, const char *name, bool last, bool within_link)
{
    if (last && walk->question->creates) {
        permits(walk, &walk->here, W_OK);
        return false;
    }
    if (within_link)
        return record_link_cause(walk, ENOENT, CAUSE_DANGLING_LINK);
    record_cause(walk, ENOENT, last ? CAUSE_NO_FILE : CAUSE_NO_DIRECTORY, &walk->here, name);
    if (walk->diagnosis->cause.cause && walk->question->suggests)
        path_facts_add_similar_name(walk->here.fd, name, &walk->diagnosis->detail);
    return false;
}

/* The kernel would follow it from our root, so its text takes its place in the path. */
static bool follow_link(struct walk *walk, const struct path_position *link)
{
    struct buffer path = {0};
    char text[PATH_MAX];
    ssize_t size = readlinkat(link->fd, "", text, sizeof text);

    if (size <= 0)
        return false;
    if (!is_within_link(walk)) {
        walk->after_link = walk->path.size - walk->at;
        walk->link.size = walk->link_text.size = 0;
        path_facts_add_path(link->fd, NULL, &walk->link);
        buffer_add(&walk->link_text, text, (size_t)size);
    }
    if (++walk->links > MOST_LINKS)
        return record_link_cause(walk, ELOOP, CAUSE_LINK_LOOP);
    buffer_add(&path, text, (size_t)size);
    buffer_add_text(&path, walk->path.data + walk->at);
    buffer_text(&path);
    buffer_free(&walk->path);
    walk->path = path;
    walk->at = 0;
    return text[0] != '/' || enter_entry(&walk->here, walk->question->tid, "root");
}

static bool is_at_root(const struct walk *walk)
{
    const struct statx *here = &walk->here.file;
    const struct statx *root = &walk->root.file;

    return here->stx_ino == root->stx_ino && here->stx_dev_major == root->stx_dev_major &&
           here->stx_dev_minor == root->stx_dev_minor;
}

/* Returns whether the walk goes on. */
static bool step(struct walk *walk, const char *name, bool last)
{
    struct path_position next;

    if (!S_ISDIR(walk->here.file.stx_mode))
        return record_cause(walk, ENOTDIR, CAUSE_NOT_DIRECTORY, &walk->here, NULL);
    if (!permits(walk, &walk->here, X_OK))
        return false;
    if (strcmp(name, "..") == 0 && is_at_root(walk))
        return true;
    if (!enter(&next, walk->here.fd, name, O_NOFOLLOW))
        return errno == ENOENT && record_absence(walk, name, last, is_within_link(walk));
    bool goes_on = is_local(walk, &next) &&
                   (!last || !walk->question->changes_entry || permits(walk, &walk->here, W_OK));

    if (S_ISLNK(next.file.stx_mode) && !(last && walk->question->keeps_link)) {
        goes_on = goes_on && follow_link(walk, &next);
        leave(&next);
        return goes_on && is_local(walk, &walk->here);
    }
    leave(&walk->here);
    walk->here = next;
    return goes_on;
}

static void judge_file(struct walk *walk)
{
    const struct path_position *here = &walk->here;

    if (walk->question->resolves)
        path_facts_add_path(here->fd, NULL, &walk->diagnosis->culprit);
    if (!permits(walk, here, walk->question->access) || !walk->question->executes ||
        !S_ISREG(here->file.stx_mode))
        return;
    record_cause(walk, ENOENT, CAUSE_NO_INTERPRETER, here, NULL);
    /* The kernel opens no other, and opening one would break a lease on it. */
    if (walk->diagnosis->cause.cause && here->file.stx_mode & 0111)
        path_facts_add_interpreter(here->fd, &walk->diagnosis->detail);
}

static void follow_path(struct walk *walk)
{
    char name[NAME_MAX + 1];

    for (;;) {
        walk->at += strspn(walk->path.data + walk->at, "/");
        const char *rest = walk->path.data + walk->at;
        size_t size = strcspn(rest, "/");

        if (size == 0)
            break;
        if (size > NAME_MAX)
            return;
        memcpy(name, rest, size);
        name[size] = '\0';
        walk->at += size;
        if (!step(walk, name, rest[size + strspn(rest + size, "/")] == '\0'))
            return;
    }
    judge_file(walk);
}

static bool find_start(struct walk *walk)
{
    const struct path_question *question = walk->question;

    if (!enter_entry(&walk->root, question->tid, "root"))
        return false;
    if (question->path[0] == '/')
        return enter_entry(&walk->here, question->tid, "root");
    walk->diagnosis->moved_on =
        !enter_entry(&walk->here, question->tid, procfs_fd(question->directory).name) ||
        (question->directory_inode && walk->here.file.stx_ino != question->directory_inode);
    return !walk->diagnosis->moved_on;
}

bool path_diagnosis_find(const struct path_question *question, struct mounts *mounts,
                         struct path_diagnosis *diagnosis)
{
    struct walk walk = {question, mounts, diagnosis, .root.fd = -1, .here.fd = -1};

    buffer_add_text(&walk.path, question->path);
    buffer_text(&walk.path);
    if (question->error == EACCES)
        procfs_read(question->tid, "status", &walk.status);
    if (find_start(&walk) && is_local(&walk, &walk.here))
        follow_path(&walk);
    leave(&walk.root);
    leave(&walk.here);
    buffer_free(&walk.status);
    buffer_free(&walk.path);
    buffer_free(&walk.link);
    buffer_free(&walk.link_text);
    return diagnosis->cause.cause != CAUSE_UNKNOWN;
}

void path_diagnosis_free(struct path_diagnosis *diagnosis)
{
    buffer_free(&diagnosis->culprit);
    buffer_free(&diagnosis->detail);
}
