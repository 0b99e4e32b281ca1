#include "symbols/debug_file.h"

#include "base/array.h"
#include "os/proc/procfs.h"
#include "os/process/memory_limit.h"
#include "os/seccomp/seccomp_probe.h"
#include "symbols/debuginfod.h"
#include "symbols/mapped_file.h"

#include <elfutils/libdwelf.h>
#include <limits.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#define DEBUG_ROOT "/usr/lib/debug"

struct search {
    pid_t tid;
    const void *id;
    ssize_t id_size; /* 0 or less if the object has no build id */
    bool has_checksum;
    bool has_opened; /* some file, right or wrong */
    GElf_Word checksum;
    struct debug_file found;
};

static bool has_checksum(int fd, GElf_Word wanted)
{
    unsigned char block[1 << 15];
    uLong sum = crc32(0, NULL, 0);

    for (ssize_t got; (got = read(fd, block, sizeof block)) > 0;)
        sum = crc32(sum, block, (uInt)got);
    return sum == wanted;
}

static bool belongs(const struct search *search, struct debug_file file)
{
    const void *id;
    ssize_t size = dwelf_elf_gnu_build_id(file.elf, &id);

    if (size > 0 && search->id_size > 0)
        return size == search->id_size && memcmp(id, search->id, (size_t)size) == 0;
    return search->has_checksum && has_checksum(file.fd, search->checksum);
}

static bool try_file(struct search *search, const char *path)
{
    struct debug_file file = {.fd = mapped_file_open_regular(path, &(struct stat){0})};

    if (file.fd < 0)
        return false;
    search->has_opened = true;
    file.elf = elf_begin(file.fd, ELF_C_READ, NULL);
    if (file.elf && elf_kind(file.elf) == ELF_K_ELF && belongs(search, file)) {
        search->found = file;
        return true;
    }
    elf_end(file.elf);
    close(file.fd);
    return false;
}

static bool try_path(struct search *search, const char *path)
{
    char root[PROCFS_PATH_SIZE];
    SCOPED_BUFFER rooted = {0};

    buffer_add_format(&rooted, "%s%s", procfs_path(root, search->tid, "root"), path);
    return *path == '/' && (try_file(search, buffer_text(&rooted)) || try_file(search, path));
}

static bool try_build_id(struct search *search)
{
    SCOPED_BUFFER path = {0};

    buffer_add_text(&path, DEBUG_ROOT "/.build-id/");
    for (ssize_t i = 0; i < search->id_size; i++)
        buffer_add_format(&path, "%02x%s", ((const uint8_t *)search->id)[i], i ? "" : "/");
    buffer_add_text(&path, ".debug");
    return search->id_size > 0 && try_path(search, buffer_text(&path));
}

static void try_link(struct search *search, const char *object, const char *link)
{
    static const struct {
        const char *before;
        const char *after;
    } places[] = {{"", "/.debug/"}, {DEBUG_ROOT, "/"}, {"", "/"}};
    const char *slash = strrchr(object, '/');
    SCOPED_BUFFER path = {0};

    for (size_t i = 0; slash && !search->found.elf && i < ARRAY_LENGTH(places); i++) {
        path.size = 0;
        buffer_add_format(&path, "%s%.*s%s%s", places[i].before, (int)(slash - object), object,
                          places[i].after, link);
        try_path(search, buffer_text(&path));
    }
}

static void try_servers(struct search *search, const char *object)
{
    const char *path = !search->found.elf && search->id_size > 0
                           ? debuginfod_path(search->id, (size_t)search->id_size, object)
                           : NULL;

    search->has_opened = false;
    if (path && !try_file(search, path) && search->has_opened)
        debuginfod_reject(search->id, (size_t)search->id_size, object);
}

struct debug_file debug_file_open(Elf *object, pid_t tid, const char *path)
{
    struct search search = {.tid = tid};

    search.id_size = dwelf_elf_gnu_build_id(object, &search.id);
    if (try_build_id(&search))
        return search.found;
    Elf_Data *data = elf_getdata(debug_file_section(object, ".gnu_debuglink"), NULL);

    /* The name and its NUL, padding, and the checksum. */
    if (data && data->d_buf && data->d_size > sizeof search.checksum &&
        memchr(data->d_buf, '\0', data->d_size - sizeof search.checksum)) {
        memcpy(&search.checksum, (const char *)data->d_buf + data->d_size - sizeof search.checksum,
               sizeof search.checksum);
        search.has_checksum = true;
        try_link(&search, path, data->d_buf);
    }
    try_servers(&search, path);
    return search.found;
}

/* A relative link starts from the real folder of the file that has it. */
static void try_shared_link(struct search *search, int fd, const char *link)
{
    SCOPED_BUFFER entry = {0};
    char holder[PATH_MAX] = "";

    buffer_add_format(&entry, "/proc/self/fd/%d", fd);
    if (!try_path(search, link) && readlink(buffer_text(&entry), holder, sizeof holder - 1) > 0)
        try_link(search, holder, link);
}

bool debug_file_open_shared(Dwarf *dwarf, int fd, pid_t tid, struct debug_file *shared)
{
    struct search search = {.tid = tid};
    const char *path;

    search.id_size = dwelf_dwarf_gnu_debugaltlink(dwarf, &path, &search.id);
    if (search.id_size > 0 && !try_build_id(&search))
        try_shared_link(&search, fd, path);
    if (search.id_size > 0)
        try_servers(&search, path);
    *shared = search.found;
    return search.id_size == 0 || shared->elf;
}

static Elf *expand(int fd)
{
    enum { MOST_MEMORY = 256 << 20 };
    struct memory_limit memory_limit = memory_limit_begin(MOST_MEMORY);
    Elf *elf = dwelf_elf_begin(fd);

    memory_limit_end(&memory_limit);
    return elf;
}

/* libdw expands xz, but only from a file. */
struct debug_file debug_file_open_embedded(Elf *object)
{
    Elf_Data *data = elf_getdata(debug_file_section(object, ".gnu_debugdata"), NULL);
    struct debug_file file = {
        .fd = data && data->d_buf ? (int)OPTIONAL_CALL(SYS_memfd_create, "symbols", MFD_CLOEXEC)
                                  : -1};

    if (file.fd < 0)
        return file;
    if (write(file.fd, data->d_buf, data->d_size) == (ssize_t)data->d_size)
        file.elf = expand(file.fd);
    if (!file.elf)
        close(file.fd);
    return file;
}

void debug_file_close(const struct debug_file *file)
{
    if (!file->elf)
        return;
    elf_cntl(file->elf, ELF_C_FDDONE);
    close(file->fd);
}

Elf_Scn *debug_file_section(Elf *elf, const char *name)
{
    size_t names;
    GElf_Shdr header;

    if (!elf || elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *own = gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS
                              ? elf_strptr(elf, names, header.sh_name)
                              : NULL;

        if (own && strcmp(own, name) == 0)
            return section;
    }
    return NULL;
}
