#include "symbols/mapped_file.h"

#include "base/array.h"
#include "os/proc/procfs.h"
#include "os/ptrace/tracee_memory.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LARGEST_IMAGE = 256 << 20 };

int mapped_file_open_regular(const char *path, struct stat *status)
{
    if (stat(path, status) != 0 || !S_ISREG(status->st_mode))
        return -1;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

    if (fd < 0 || (fstat(fd, status) == 0 && S_ISREG(status->st_mode)))
        return fd;
    close(fd);
    return -1;
}

static bool is_same_file(const struct mapping *one, const struct mapping *other)
{
    return one->device == other->device && one->inode == other->inode;
}

/* On overlayfs and btrfs, stat gives other numbers than a mapping shows. */
static bool maps_alike(int fd, const struct mapping *mapping)
{
    void *page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fd, 0);
    SCOPED_MAPS maps = {0};

    if (page == MAP_FAILED)
        return false;
    const struct mapping *own =
        maps_read(gettid(), &maps) ? maps_find(&maps, (uintptr_t)page) : NULL;

    munmap(page, 1);
    return own && is_same_file(own, mapping);
}

static int open_if_mapped(const char *path, const struct mapping *mapping, struct stat *status)
{
    int fd = mapped_file_open_regular(path, status);

    if (fd < 0 || (status->st_dev == mapping->device && status->st_ino == mapping->inode) ||
        maps_alike(fd, mapping))
        return fd;
    close(fd);
    return -1;
}

int mapped_file_open(pid_t tid, const struct mapping *mapping, struct stat *status)
{
    char entry[PROCFS_PATH_SIZE];
    SCOPED_BUFFER path = {0};

    if (!mapping->inode)
        return -1;
    buffer_add_format(&path, "%s%s", procfs_path(entry, tid, "root"), mapping->path);
    int fd = open_if_mapped(buffer_text(&path), mapping, status);

    /* After a chroot, /proc gives paths from our root. */
    if (fd < 0)
        fd = open_if_mapped(mapping->path, mapping, status);
    if (fd < 0)
        fd = open_if_mapped(procfs_path(entry, tid, "exe"), mapping, status);
    /* This takes privilege. */
    path.size = 0;
    buffer_add_format(&path, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, tid, mapping->start,
                      mapping->end);
    return fd < 0 ? open_if_mapped(buffer_text(&path), mapping, status) : fd;
}

static bool copy_part(pid_t tid, const struct mapping *part, struct buffer *image)
{
    uint64_t size = part->end - part->start;

    if (part->permissions[0] != 'r' || part->offset > LARGEST_IMAGE || size > LARGEST_IMAGE)
        return false;
    if (image->size < part->offset + size)
        buffer_add_repeated(image, 0, part->offset + size - image->size);
    return tracee_memory_read(tid, part->start, image->data + part->offset, size, &(bool){0}) != 0;
}

/* Every process of one word size has the same, so ours can stand in for that of one that ended. */
static bool copy_own_vdso(const struct mapping *mapping, struct buffer *image)
{
    struct mapping own = {.start = getauxval(AT_SYSINFO_EHDR), .permissions = "r"};

    own.end = own.start + (mapping->end - mapping->start);
    return mapping->start > UINT32_MAX && copy_part(gettid(), &own, image);
}

/* A small file's may lie in its last page, where the program's variables overwrite them. */
static void drop_sections(struct buffer *image)
{
    Elf64_Ehdr *wide = (void *)image->data;
    Elf32_Ehdr *narrow = (void *)image->data;

    if (wide->e_ident[EI_CLASS] == ELFCLASS64)
        wide->e_shoff = wide->e_shnum = wide->e_shstrndx = 0;
    else
        narrow->e_shoff = narrow->e_shnum = narrow->e_shstrndx = 0;
}

bool mapped_file_copy(pid_t tid, const struct mapping *mapping, struct buffer *image)
{
    SCOPED_MAPS maps = {0};
    bool copied = false;

    maps_read(tid, &maps);
    const struct mapping *now = maps_find(&maps, mapping->start);

    if (!mapping->inode)
        return now && strcmp(now->path, mapping->path) == 0 ? copy_part(tid, now, image)
                                                            : copy_own_vdso(mapping, image);
    for (const struct mapping *part = maps_next(&maps, 0); part; part = maps_next(&maps, part->end))
        if (is_same_file(part, mapping))
            copied |= copy_part(tid, part, image);
    if (copied)
        drop_sections(image);
    return copied;
}
