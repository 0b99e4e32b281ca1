/* Gets at the very file that a process has mapped, whatever has since happened to its name. */
#ifndef SYMBOLS_MAPPED_FILE_H
#define SYMBOLS_MAPPED_FILE_H

#include "os/proc/maps.h"

#include <sys/stat.h>

/* Opens a regular file, and nothing that opening could block on or disturb. -1 on failure. */
int mapped_file_open_regular(const char *path, struct stat *status);
/* -1 if the file cannot be reached. */
int mapped_file_open(pid_t tid, const struct mapping *mapping, struct stat *status);
/* Puts the parts of the file that the process has in memory at their offsets. For the vDSO too. */
bool mapped_file_copy(pid_t tid, const struct mapping *mapping, struct buffer *image);

#endif
