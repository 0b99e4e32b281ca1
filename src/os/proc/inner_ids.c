#include "os/proc/inner_ids.h"

#include "os/proc/procfs.h"

#include <ctype.h>
#include <fcntl.h>
#include <linux/nsfs.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* /proc names only the innermost namespace, and each leads to its parent. */
static void name_namespaces(pid_t tid, struct inner_id *ids, size_t count)
{
    char path[PROCFS_PATH_SIZE];
    int fd = open(procfs_path(path, tid, "ns/pid"), O_RDONLY | O_CLOEXEC);

    while (fd >= 0) {
        struct stat file;
        int parent = --count ? ioctl(fd, NS_GET_PARENT) : -1;

        if (fstat(fd, &file) == 0)
            ids[count].namespace = (uint32_t)file.st_ino;
        close(fd);
        fd = parent;
    }
}

void inner_ids_add(pid_t tid, struct buffer *out)
{
    SCOPED_BUFFER status = {0};
    SCOPED VECTOR(struct inner_id) ids = {0};

    if (!procfs_read(tid, "status", &status))
        return;
    const char *next = procfs_field(status.data, "NSpid");

    /* The first is the id that we know it by. */
    next += strspn(next, "0123456789");
    for (char *end; *next == '\t' && isdigit((unsigned char)next[1]); next = end)
        vector_add(&ids, (struct inner_id){.tid = (int32_t)strtol(next, &end, 10)});
    if (ids.count)
        name_namespaces(tid, ids.items, ids.count);
    buffer_add(out, ids.items, ids.count * sizeof *ids.items);
}
