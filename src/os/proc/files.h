/* What lies behind a tracee's descriptor. */
#ifndef OS_PROC_FILES_H
#define OS_PROC_FILES_H

#include "event/evidence.h"

#include <sys/types.h>

/* Sets the kind, inode and device. AT_FDCWD is the working directory. Sets errno on failure. */
bool files_identify(pid_t tid, int fd, struct file_facts *facts);
bool files_is_read_only(pid_t tid, int fd);

/* Points the facts' path into `room`. */
void files_add_path(pid_t tid, int fd, struct file_facts *facts, struct buffer *room);

/* Whether the program that the task has just started would have gained privilege untraced. */
bool files_program_lost_privilege(pid_t tid);

bool files_has_userfaultfd(pid_t tid);

/* For a file that /proc only names. The facts point at the name. */
void files_identify_name(pid_t tid, const char *name, struct file_facts *facts);

#endif
