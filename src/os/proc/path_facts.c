#include "os/proc/path_facts.h"

#include "base/spelling.h"
#include "os/proc/procfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { MOST_NAMES = 2048, MOST_SLIPS = 2, SHORTEST_NAME = 3, INTERPRETER_LINE = 256 };

static const char *own_path(char room[PROCFS_PATH_SIZE], int fd)
{
    snprintf(room, PROCFS_PATH_SIZE, "/proc/self/fd/%d", fd);
    return room;
}

/* Only a file's owner may leave its time of access alone. */
static int open_to_read(int fd)
{
    char room[PROCFS_PATH_SIZE];
    int flags = O_RDONLY | O_NONBLOCK | O_CLOEXEC;
    int opened = open(own_path(room, fd), flags | O_NOATIME);

    return opened >= 0 ? opened : open(room, flags);
}

void path_facts_add_path(int fd, const char *name, struct buffer *out)
{
    char room[PROCFS_PATH_SIZE];
    ssize_t size = readlink(own_path(room, fd), buffer_reserve(out, PATH_MAX), PATH_MAX);

    out->size += size > 0 ? (size_t)size : 0;
    if (name)
        buffer_add_format(out, "%s%s", size > 1 ? "/" : "", name);
}

void path_facts_add_similar_name(int directory, const char *name, struct buffer *out)
{
    size_t length = strlen(name);
    int fd = length >= SHORTEST_NAME ? open_to_read(directory) : -1;
    DIR *entries = fd >= 0 ? fdopendir(fd) : NULL;
    char best[NAME_MAX + 1] = "";
    const struct dirent *entry;

    if (!entries) {
        if (fd >= 0)
            close(fd);
        return;
    }
    for (size_t i = 0; i < MOST_NAMES && (entry = readdir(entries)); i++) {
        const char *rivals[] = {best[0] ? best : NULL, entry->d_name};
        size_t size = strlen(entry->d_name);

        if (size + MOST_SLIPS >= length && size <= length + MOST_SLIPS &&
            strcmp(name, entry->d_name) != 0 && spelling_nearest(name, rivals, 2) == entry->d_name)
            memcpy(best, entry->d_name, size + 1);
    }
    closedir(entries);
    buffer_add_text(out, best);
}

void path_facts_add_interpreter(int fd, struct buffer *out)
{
    char line[INTERPRETER_LINE + 1] = "";
    int opened = open_to_read(fd);

    if (opened < 0)
        return;
    if (read(opened, line, INTERPRETER_LINE) > 2 && memcmp(line, "#!", 2) == 0) {
        const char *program = line + 2 + strspn(line + 2, " \t");

        buffer_add(out, program, strcspn(program, " \t\n"));
    }
    close(opened);
}

/* The one that counts for files is the last of four. */
static uint32_t file_system_id(const char *status, const char *key)
{
    const char *field = procfs_field(status, key);
    unsigned long id = 0;

    for (int i = 0; i < 4; i++) {
        char *end;

        id = strtoul(field, &end, 10);
        field = end;
    }
    return (uint32_t)id;
}

uint32_t path_facts_user(const char *status)
{
    return file_system_id(status, "Uid");
}

static bool is_in_group(const char *status, uint32_t group)
{
    const char *field = procfs_field(status, "Groups");

    for (char *end;; field = end) {
        unsigned long id = strtoul(field, &end, 10);

        if (end == field)
            return file_system_id(status, "Gid") == group;
        if (id == group)
            return true;
    }
}

int path_facts_refused_access(int fd, const struct statx *file, const char *status, int access)
{
    uint64_t capabilities = strtoull(procfs_field(status, "CapEff"), NULL, 16);
    bool owns = path_facts_user(status) == file->stx_uid;
    int granted = file->stx_mode >> (owns ? 6 : is_in_group(status, file->stx_gid) ? 3 : 0);
    int search = S_ISDIR(file->stx_mode) ? X_OK : 0;
    char room[PROCFS_PATH_SIZE];

    if (capabilities & 1U << CAP_DAC_READ_SEARCH)
        granted |= R_OK | search;
    if (capabilities & 1U << CAP_DAC_OVERRIDE)
        granted |= R_OK | W_OK | search | (file->stx_mode & 0111 ? X_OK : 0);
    if (!(access & ~granted) ||
        (!owns && getxattr(own_path(room, fd), "system.posix_acl_access", NULL, 0) > 0))
        return 0;
    return access & ~granted;
}
