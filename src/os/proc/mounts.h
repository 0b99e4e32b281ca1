/* Which of a tracee's file systems may be looked into. A server that is slow, or is the very task
 * that we hold stopped, would hang us; and proc shows each reader something else. */
#ifndef OS_PROC_MOUNTS_H
#define OS_PROC_MOUNTS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/types.h>

enum { MOUNTS_REMEMBERED = 32 };

/* A zeroed one is empty and ready. */
struct mounts {
    struct known_mount {
        uint64_t id;
        dev_t device;
        bool local;
    } known[MOUNTS_REMEMBERED];
};

/* Describes an open file from what the kernel has at hand, without asking any server. */
bool mounts_describe(int fd, struct statx *file);

/* The file is from mounts_describe. False if its mount cannot be found. */
bool mounts_is_local(struct mounts *mounts, pid_t tid, const struct statx *file);

#endif
