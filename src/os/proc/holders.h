/* Which processes have a file open, as far as /proc lets us see. */
#ifndef OS_PROC_HOLDERS_H
#define OS_PROC_HOLDERS_H

#include "base/buffer.h"
#include "base/vector.h"

#include <stdbool.h>
#include <sys/types.h>

struct file_id {
    uint64_t device;
    uint64_t inode;
};

struct holder {
    struct file_id file;
    pid_t pid;
    pid_t tid; /* whose entry in /proc shows it */
    int fd;
};

struct holders VECTOR_OF(struct holder);

struct lock_request {
    bool whole_file; /* flock, whose locks never meet those of fcntl */
    bool by_process; /* so the process's own locks are no obstacle */
    bool exclusive;
    int64_t first;
    int64_t last;
};

bool holders_identify(pid_t tid, int fd, struct file_id *file);
/* Adds a struct holder for each descriptor of every process but ours. */
void holders_gather(struct holders *holders);

bool holder_can(const struct holder *holder, bool write);
/* The pid in /proc/locks is that of whoever took the lock, who may be long dead. */
bool holder_blocks(const struct holder *holder, pid_t requester,
                   const struct lock_request *request);

#endif
