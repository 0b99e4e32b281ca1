#include "source/snapshot/processes.h"

#include "os/proc/procfs.h"

#include <stdlib.h>
#include <unistd.h>

void processes_visit(void (*visit)(void *context, pid_t pid, const char *name), void *context)
{
    struct id_list all = procfs_numbered_entries("/proc");
    struct procfs_status status;
    char name[EVENT_NAME_SIZE];

    for (size_t i = 0; i < all.count; i++) {
        if (all.ids[i] == getpid() || !procfs_status(all.ids[i], &status) || status.kernel_thread ||
            status.state == 'Z' || (geteuid() != 0 && status.uids[1] != geteuid()))
            continue;
        procfs_name(all.ids[i], name);
        visit(context, all.ids[i], name);
    }
    free(all.ids);
}
