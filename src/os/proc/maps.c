#include "os/proc/maps.h"

#include "base/array.h"
#include "os/proc/procfs.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/sysmacros.h>
#include <unistd.h>

/* The kernel's usual mmap_min_addr. */
enum { LOWEST_ADDRESS = 65536 };

static char *next_word(char **line)
{
    char *word = strsep(line, " ");

    return word ? word : "";
}

/* Nothing else is escaped, so a name that really holds these four characters looks the same. */
static char *restore_newlines(char *path)
{
    static const char escape[] = "\\012";
    char *out = strstr(path, escape);

    if (!out)
        return path;
    for (const char *in = out; *in;) {
        bool is_escape = strncmp(in, escape, strlen(escape)) == 0;

        *out++ = (char)(is_escape ? '\n' : *in);
        in += is_escape ? strlen(escape) : 1;
    }
    *out = '\0';
    return path;
}

static struct mapping parse_line(char *line)
{
    struct mapping mapping = {0};
    char *range = next_word(&line);

    mapping.start = strtoull(range, &range, 16);
    mapping.end = strtoull(range + (*range == '-'), NULL, 16);
    strncpy(mapping.permissions, next_word(&line), sizeof mapping.permissions - 1);
    mapping.offset = strtoull(next_word(&line), NULL, 16);
    char *device = next_word(&line);
    unsigned high = (unsigned)strtoul(device, &device, 16);

    mapping.device = makedev(high, (unsigned)strtoul(device + (*device == ':'), NULL, 16));
    mapping.inode = strtoull(next_word(&line), NULL, 10);
    mapping.path = line ? restore_newlines(line + strspn(line, " ")) : "";
    return mapping;
}

bool maps_read(pid_t tid, struct maps *maps)
{
    maps->mappings.count = 0;
    if (!procfs_read(tid, "maps", &maps->text))
        return false;
    for (char *rest = maps->text.data, *line; (line = strsep(&rest, "\n")) && *line;) {
        struct mapping mapping = parse_line(line);

        vector_add(&maps->mappings, mapping);
    }
    return true;
}

void maps_free(struct maps *maps)
{
    buffer_free(&maps->text);
    vector_free(&maps->mappings);
}

const struct mapping *maps_next(const struct maps *maps, uint64_t address)
{
    FOR_EACH (item, &maps->mappings)
        if (address < item->end)
            return item;
    return NULL;
}

const struct mapping *maps_find(const struct maps *maps, uint64_t address)
{
    const struct mapping *next = maps_next(maps, address);

    return next && next->start <= address ? next : NULL;
}

uint64_t maps_free_page_below(const struct maps *maps, uint64_t address, size_t page_size)
{
    const struct mapping *items = maps->mappings.items;
    uint64_t below = LOWEST_ADDRESS;
    uint64_t found = 0;

    for (size_t i = 0; i < maps->mappings.count && items[i].start <= address; i++) {
        if (items[i].start >= below + page_size)
            found = items[i].start - page_size;
        below = items[i].end;
    }
    return found;
}

uint64_t maps_present_size(pid_t tid, uint64_t start, uint64_t end)
{
    /* A larger one is mostly room to grow, and would hold the process for too long. */
    enum { MOST_PAGES = 4 << 20, PRESENT_BIT = 63 };
    uint64_t page_size = (uint64_t)getpagesize();
    uint64_t entries[2048];
    uint64_t present = 0;
    char path[PROCFS_PATH_SIZE];
    int fd = open(procfs_path(path, tid, "pagemap"), O_RDONLY | O_CLOEXEC);
    uint64_t page = start / page_size;
    uint64_t last = MIN((end + page_size - 1) / page_size, page + MOST_PAGES);

    if (fd < 0)
        return 0;
    for (ssize_t size;
         page < last &&
         (size = pread(fd, entries, MIN(sizeof entries, (last - page) * sizeof *entries),
                       (off_t)(page * sizeof *entries))) > 0;)
        for (size_t i = 0; i < (size_t)size / sizeof *entries; i++, page++)
            present += entries[i] >> PRESENT_BIT;
    close(fd);
    return present * page_size;
}
