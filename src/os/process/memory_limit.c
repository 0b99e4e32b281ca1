#include "os/process/memory_limit.h"

#include "os/proc/procfs.h"

#include <stdlib.h>
#include <unistd.h>

/* What RLIMIT_DATA counts, and the stack; or 0 if that is not known. */
static rlim_t data_size(void)
{
    enum { DATA_FIELD = 5 };
    SCOPED_BUFFER sizes = {0};
    rlim_t pages = 0;

    if (!procfs_read_path("/proc/thread-self/statm", &sizes))
        return 0;
    char *next = sizes.data;

    for (int field = 0; field <= DATA_FIELD; field++)
        pages = strtoull(next, &next, 10);
    return pages * (rlim_t)sysconf(_SC_PAGESIZE);
}

struct memory_limit memory_limit_begin(size_t bytes)
{
    struct memory_limit memory_limit = {{RLIM_INFINITY, RLIM_INFINITY}};
    rlim_t used = data_size();

    if (getrlimit(RLIMIT_DATA, &memory_limit.former) == 0 && used &&
        used + bytes < memory_limit.former.rlim_cur)
        setrlimit(RLIMIT_DATA, &(struct rlimit){used + bytes, memory_limit.former.rlim_max});
    return memory_limit;
}

void memory_limit_end(const struct memory_limit *memory_limit)
{
    setrlimit(RLIMIT_DATA, &memory_limit->former);
}
