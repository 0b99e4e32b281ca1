/* statx, also where a container's policy is older than that call and refuses it. */
#ifndef OS_PROC_INODE_H
#define OS_PROC_INODE_H

#include <stdbool.h>
#include <sys/stat.h>

/* Asks no server. Without statx, the mask says that only the basic facts are there. */
bool inode_describe(int directory, const char *path, int flags, unsigned mask, struct statx *file);

#endif
