/* Takes out of the names of files what differs from one run to the next by chance. */
#ifndef REPORT_COMPARE_FILE_NAMES_H
#define REPORT_COMPARE_FILE_NAMES_H

#include "report/common/keyed_table.h"

/* Adds the name without the ids that the kernel chose: of processes, descriptors, terminals, pipes
 * and sockets, and ephemeral ports. */
void file_names_normalise(const char *path, size_t size, struct buffer *out);

struct run_file {
    struct keyed_row *row;
    unsigned run;          /* 0 or 1 */
    size_t used;           /* of the row's path; 0 at first */
    struct buffer pattern; /* the result; empty at first */
};

/* Whether the program made the file of that name in the way that temporary ones are made. */
typedef bool is_temporary_function(void *context, unsigned run, const char *path, size_t size);

/* Gives each file a pattern: its name, with * for what looks made up in each component that only
 * its own run has. So a name that is in both runs is never changed. */
void file_names_generalise(struct run_file *files, size_t count,
                           is_temporary_function *is_temporary, void *context);

#endif
