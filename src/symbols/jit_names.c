#include "symbols/jit_names.h"

#include "base/array.h"
#include "base/checksum.h"
#include "base/clock.h"
#include "base/hash.h"
#include "os/proc/procfs.h"
#include "symbols/mapped_file.h"

#include <stdio.h>
#include <unistd.h>

enum { LARGEST_FILE = 256 << 20, BLOCK_SIZE = 64 << 10 };

struct answer {
    uint64_t address;
    size_t searched; /* so many symbols */
    size_t found;    /* from 1; or 0 */
    UT_hash_handle hh;
};

struct jit_names {
    char entry[sizeof "root/tmp/perf-2147483647.map"];
    uid_t owner;
    uint64_t born_ns; /* on the clock of files */
    ino_t inode;
    uint64_t written_ns;
    off_t size;      /* that has been read */
    uint32_t ending; /* a checksum of the last of that */
    struct buffer unfinished_line;
    VECTOR(struct symbol) symbols; /* in the file's order; each owns its name */
    struct answer *answers;
};

struct jit_names *jit_names_create(pid_t pid)
{
    struct jit_names *names = memory_zeroed(1, sizeof *names);
    struct procfs_status status = {.own_tid = pid};
    struct procfs_stat stat;

    names->born_ns = NEVER;
    /* Both clocks are coarse, so a file that is written at once can seem a little older. */
    if (procfs_status(pid, &status) && procfs_thread_stat(pid, &stat))
        names->born_ns = clock_read(CLOCK_REALTIME) - clock_read(CLOCK_BOOTTIME) +
                         stat.start_ticks * (SECOND / (uint64_t)sysconf(_SC_CLK_TCK)) -
                         20 * MILLISECOND;
    names->owner = status.uids[1];
    snprintf(names->entry, sizeof names->entry, "root/tmp/perf-%d.map", status.own_tid);
    return names;
}

static size_t count_of(const struct jit_names *names)
{
    return names->symbols.count;
}

static const struct symbol *symbol_at(const struct jit_names *names, size_t index)
{
    return names->symbols.items + index;
}

static void forget(struct jit_names *names)
{
    HASH_RELEASE(names->answers, free);
    for (size_t i = 0; i < count_of(names); i++)
        free((char *)symbol_at(names, i)->name);
    vector_free(&names->symbols);
    buffer_free(&names->unfinished_line);
    names->size = 0;
}

void jit_names_free(struct jit_names *names)
{
    if (names)
        forget(names);
    free(names);
}

static void add_line(struct jit_names *names, char *line)
{
    struct symbol symbol = {.is_function = true};

    line[strcspn(line, "\r")] = '\0';
    symbol.address = strtoull(line, &line, 16);
    symbol.size = strtoull(line, &line, 16);
    if (*line != ' ' || !line[1] || !symbol.size)
        return;
    symbol.name = memory_copy_text(line + 1, strlen(line + 1));
    vector_add(&names->symbols, symbol);
}

static void read_lines(struct jit_names *names, int fd)
{
    struct buffer *text = &names->unfinished_line;
    ssize_t got;

    while (names->size < LARGEST_FILE &&
           (got = pread(fd, buffer_reserve(text, BLOCK_SIZE), BLOCK_SIZE, names->size)) > 0) {
        char *line = text->data;
        char *next = text->data + text->size;
        char *end = next + got;

        for (; (next = memchr(next, '\n', (size_t)(end - next))); line = ++next) {
            *next = '\0';
            add_line(names, line);
        }
        text->size = (size_t)(end - line);
        memmove(text->data, line, text->size);
        names->size += got;
    }
    /* It may lack only its newline. If it grows, the whole line comes later, and so wins. */
    if (text->size) {
        char *line = memory_copy_text(text->data, text->size);

        add_line(names, line);
        free(line);
    }
}

static uint64_t written_time(const struct stat *file)
{
    return (uint64_t)file->st_mtim.tv_sec * SECOND + (uint64_t)file->st_mtim.tv_nsec;
}

/* Java writes its map anew each time, over the old one. */
static uint32_t sum_ending(const struct jit_names *names, int fd)
{
    char ending[1024];
    off_t size = MIN(names->size, (off_t)sizeof ending);
    ssize_t got = pread(fd, ending, (size_t)size, names->size - size);

    return checksum(ending, (size_t)MAX(got, 0));
}

static void catch_up(struct jit_names *names, pid_t tid)
{
    char path[PROCFS_PATH_SIZE];
    struct stat file;

    if (stat(procfs_path(path, tid, names->entry), &file) != 0 ||
        (file.st_ino == names->inode && file.st_size == names->size &&
         written_time(&file) == names->written_ns))
        return;
    int fd = mapped_file_open_regular(path, &file);

    if (fd < 0)
        return;
    if (file.st_ino != names->inode || sum_ending(names, fd) != names->ending)
        forget(names);
    names->inode = file.st_ino;
    names->written_ns = written_time(&file);
    if ((file.st_uid == names->owner || file.st_uid == 0) && names->written_ns >= names->born_ns)
        read_lines(names, fd);
    names->ending = sum_ending(names, fd);
    close(fd);
}

const struct symbol *jit_names_find(struct jit_names *names, pid_t tid, uint64_t address)
{
    struct answer *answer;

    catch_up(names, tid);
    if (count_of(names) == 0)
        return NULL;
    HASH_FIND(hh, names->answers, &address, sizeof address, answer);
    if (!answer) {
        answer = memory_zeroed(1, sizeof *answer);
        answer->address = address;
        HASH_ADD(hh, names->answers, address, sizeof address, answer);
    }
    while (answer->searched < count_of(names)) {
        const struct symbol *symbol = symbol_at(names, answer->searched++);

        if (address - symbol->address < symbol->size)
            answer->found = answer->searched;
    }
    return answer->found ? symbol_at(names, answer->found - 1) : NULL;
}
