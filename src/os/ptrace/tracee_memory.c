#include "os/ptrace/tracee_memory.h"

#include "base/array.h"
#include "os/proc/procfs.h"
#include "os/seccomp/seccomp_probe.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { CACHE_LINE = 64 };

/* For where process_vm_readv and /proc/TID/mem are both refused. Aligned words never straddle a
 * page. */
static size_t peek(pid_t tid, uint64_t address, char *out, size_t size)
{
    size_t done = 0;

    while (done < size) {
        uint64_t word;
        size_t skip = (address + done) % sizeof word;
        size_t count = MIN(sizeof word - skip, size - done);

        if (syscall(SYS_ptrace, (long)PTRACE_PEEKDATA, (long)tid, address + done - skip, &word) < 0)
            break;
        memcpy(out + done, (char *)&word + skip, count);
        done += count;
    }
    return done;
}

/* Unlike PTRACE_PEEKDATA, this takes a long range at once, and needs no stopped tracee. */
static ssize_t read_file(pid_t tid, uint64_t address, void *out, size_t size)
{
    char path[PROCFS_PATH_SIZE];
    int fd = open(procfs_path(path, tid, "mem"), O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return -1;
    ssize_t got = pread(fd, out, size, (off_t)address);

    close(fd);
    return MAX(got, 0);
}

size_t tracee_memory_read_present(pid_t tid, uint64_t address, void *out, size_t size, bool *denied)
{
    ssize_t got = read_file(tid, address, out, size);

    if (got >= 0)
        return (size_t)got;
    size_t peeked = peek(tid, address, out, size);

    if (peeked == 0 && procfs_is_closed_to_us(tid))
        *denied = true;
    return peeked;
}

size_t tracee_memory_read(pid_t tid, uint64_t address, void *out, size_t size, bool *denied)
{
    struct iovec local = {out, size};
    struct {
        uint64_t address, size;
    } remote = {address, size};
    long got = OPTIONAL_CALL(SYS_process_vm_readv, (long)tid, &local, 1L, &remote, 1L, 0L);

    if (got >= 0)
        return (size_t)got;
    if (errno != EPERM && errno != ENOSYS && errno != EACCES)
        return 0;
    return tracee_memory_read_present(tid, address, out, size, denied);
}

bool tracee_memory_store(pid_t tid, uint64_t address, const void *bytes, size_t size)
{
    struct iovec local = {(void *)bytes, size};
    struct {
        uint64_t address, size;
    } remote = {address, size};

    return OPTIONAL_CALL(SYS_process_vm_writev, (long)tid, &local, 1L, &remote, 1L, 0L) ==
           (long)size;
}

bool tracee_memory_is_one_store(uint64_t address, size_t size)
{
    return size <= sizeof(uint64_t) && address % CACHE_LINE + size <= CACHE_LINE;
}

/* No word crosses a cache line, and so none crosses into a page that may not be there. */
static bool poke(pid_t tid, uint64_t address, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        uint64_t word;
        uint64_t start =
            MIN(address + done, align_up(address + done + 1, CACHE_LINE) - sizeof word);
        size_t skip = address + done - start;
        size_t count = MIN(sizeof word - skip, size - done);

        if (count < sizeof word &&
            syscall(SYS_ptrace, (long)PTRACE_PEEKDATA, (long)tid, start, &word) < 0)
            return false;
        memcpy((char *)&word + skip, (const char *)bytes + done, count);
        if (syscall(SYS_ptrace, (long)PTRACE_POKEDATA, (long)tid, start, word) < 0)
            return false;
        done += count;
    }
    return true;
}

bool tracee_memory_write(pid_t tid, uint64_t address, const void *bytes, size_t size)
{
    char path[PROCFS_PATH_SIZE];
    int fd = open(procfs_path(path, tid, "mem"), O_WRONLY | O_CLOEXEC);
    ssize_t written = fd < 0 ? -1 : pwrite(fd, bytes, size, (off_t)address);

    if (fd >= 0)
        close(fd);
    /* A kernel may refuse to force writes through the file (proc_mem.force_override). */
    return written < 0 ? poke(tid, address, bytes, size) : (size_t)written == size;
}
