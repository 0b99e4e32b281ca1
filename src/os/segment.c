#include "os/segment.h"

#include "base/array.h"
#include "os/procfs.h"

#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

bool segment_create(struct segment *segment, size_t size, mode_t mode)
{
    int id = shmget(IPC_PRIVATE, size, IPC_CREAT | SHM_NORESERVE | (int)mode);

    if (id < 0)
        return false;
    void *memory = shmat(id, NULL, 0);

    shmctl(id, IPC_RMID, NULL);
    if ((intptr_t)memory == -1)
        return false;
    *segment = (struct segment){id, memory, size};
    return true;
}

void segment_release(struct segment *segment)
{
    if (segment->memory)
        shmdt(segment->memory);
    segment->memory = NULL;
}

bool segment_offer(const struct segment *segment, pid_t tid)
{
    struct procfs_status status;
    struct shmid_ds state;

    if (!procfs_shares_namespace(tid, "ns/ipc") || !procfs_status(tid, &status) ||
        shmctl(segment->id, IPC_STAT, &state) != 0)
        return false;
    /* Whoever owns a segment can attach it, and so could steer any process that runs from it. */
    return state.shm_perm.uid == status.uids[1] || state.shm_perm.mode & S_IROTH;
}

void segment_discard(void *start, size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t skipped = align_up((uintptr_t)start, page) - (uintptr_t)start;

    if (size >= skipped + page)
        madvise((char *)start + skipped, (size - skipped) / page * page, MADV_REMOVE);
}
