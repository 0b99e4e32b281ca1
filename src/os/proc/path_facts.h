/* What path_diagnosis.c asks about one file. Each descriptor is an O_PATH one of ours, on a local
 * mount. */
#ifndef OS_PROC_PATH_FACTS_H
#define OS_PROC_PATH_FACTS_H

#include "base/buffer.h"

#include <stdbool.h>
#include <sys/stat.h>

/* Adds its path, followed by the name if that is not null. */
void path_facts_add_path(int fd, const char *name, struct buffer *out);
/* Adds the entry of the directory that was probably meant, if there is one. */
void path_facts_add_similar_name(int directory, const char *name, struct buffer *out);
/* Adds the program that a regular file's #! line names, if it has one. */
void path_facts_add_interpreter(int fd, struct buffer *out);

/* Those of R_OK, W_OK and X_OK in `access` that the file's mode surely refuses to a task, given the
 * text of its /proc status. */
int path_facts_refused_access(int fd, const struct statx *file, const char *status, int access);
uint32_t path_facts_user(const char *status);

#endif
