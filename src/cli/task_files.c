#include "cli/task_files.h"

#include "base/hash.h"
#include "cli/destination.h"
#include "cli/file_name.h"

#include <errno.h>
#include <libgen.h>
#include <unistd.h>

enum { OPEN_FILES = 32 };

struct slot {
    int32_t tid;
    bool open;
    struct buffer path;
    struct destination file;
};

/* Whose file this run has made, and so must add to: an id may be used again. */
struct known_id {
    int32_t tid;
    UT_hash_handle hh;
};

struct task_files {
    char *path;
    bool appends;
    bool failed;
    struct known_id *known;
    size_t next_victim;
    struct slot slots[OPEN_FILES];
};

struct task_files *task_files_create(const char *pattern, bool appends, struct error *error)
{
    SCOPED_BUFFER sample = {0};
    SCOPED_BUFFER folder = {0};
    SCOPED_BUFFER name = {0};

    if (!file_name_expand(pattern, &name, error))
        return NULL;
    const char *path = buffer_text(&name);

    buffer_add_format(&sample, "%s.1", path);
    buffer_add_format(&folder, "%s/", dirname(buffer_text(&sample)));
    if (access(buffer_text(&folder), W_OK | X_OK) != 0) {
        error_set(error, "cannot write '%s.PID': %s", path, strerror(errno));
        return NULL;
    }
    struct task_files *files = memory_zeroed(1, sizeof *files);

    files->path = memory_copy_text(path, name.size);
    files->appends = appends;
    return files;
}

static void close_slot(struct task_files *files, struct slot *slot)
{
    slot->file.failure_reported |= files->failed;
    if (slot->open && !destination_close(&slot->file))
        files->failed = true;
    slot->open = false;
}

static bool is_first_use(struct task_files *files, int32_t tid)
{
    struct known_id *id;

    HASH_FIND_INT(files->known, &tid, id);
    if (id)
        return false;
    id = memory_zeroed(1, sizeof *id);
    id->tid = tid;
    HASH_ADD_INT(files->known, tid, id);
    return true;
}

struct writer *task_files_writer(struct task_files *files, int32_t tid)
{
    struct error error;

    for (size_t i = 0; i < OPEN_FILES; i++)
        if (files->slots[i].open && files->slots[i].tid == tid)
            return &files->slots[i].file.writer;
    struct slot *slot = &files->slots[files->next_victim++ % OPEN_FILES];
    bool appends = !is_first_use(files, tid) || files->appends;

    close_slot(files, slot);
    if (files->failed)
        return NULL;
    slot->tid = tid;
    slot->path.size = 0;
    buffer_add_format(&slot->path, "%s.%d", files->path, tid);
    slot->open =
        destination_open(&slot->file, buffer_text(&slot->path),
                         DESTINATION_LITERAL | (appends ? DESTINATION_APPENDS : 0), &error);
    if (!slot->open) {
        notice("%s", error.text);
        files->failed = true;
        return NULL;
    }
    destination_begin(&slot->file);
    return &slot->file.writer;
}

bool task_files_flush(struct task_files *files)
{
    for (size_t i = 0; i < OPEN_FILES && !files->failed; i++) {
        if (files->slots[i].open) {
            writer_flush(&files->slots[i].file.writer);
            files->failed = !destination_check(&files->slots[i].file);
        }
    }
    return !files->failed;
}

bool task_files_close(struct task_files *files)
{
    HASH_RELEASE(files->known, free);
    for (size_t i = 0; i < OPEN_FILES; i++) {
        close_slot(files, &files->slots[i]);
        buffer_free(&files->slots[i].path);
    }
    bool written = !files->failed;

    free(files->path);
    free(files);
    return written;
}
