/* The memory of a stopped tracee. */
#ifndef OS_PTRACE_TRACEE_MEMORY_H
#define OS_PTRACE_TRACEE_MEMORY_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Returns how many bytes could be read, from the first. Sets `denied` if the kernel keeps all of
 * this tracee's memory from us. */
size_t tracee_memory_read(pid_t tid, uint64_t address, void *out, size_t size, bool *denied);
/* Slower, but never waits for a page that the tracee is to supply through userfaultfd. */
size_t tracee_memory_read_present(pid_t tid, uint64_t address, void *out, size_t size,
                                  bool *denied);

/* Writes only what the tracee itself could, and does so faster than tracee_memory_write. */
bool tracee_memory_store(pid_t tid, uint64_t address, const void *bytes, size_t size);
/* Writes read-only memory too, with one pwrite on /proc/TID/mem, which our death can cut short only
 * between two pages. Where that is refused it writes aligned words, one by one. */
bool tracee_memory_write(pid_t tid, uint64_t address, const void *bytes, size_t size);
/* Whether tracee_memory_write changes these bytes all at once, as other threads see it. */
bool tracee_memory_is_one_store(uint64_t address, size_t size);

#endif
