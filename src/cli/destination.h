/* Where output goes. A file is opened first, to see that it can be, and emptied only when there is
 * something to put in it: a run that fails to start loses nothing. */
#ifndef CLI_DESTINATION_H
#define CLI_DESTINATION_H

#include "base/diagnostic.h"
#include "base/writer.h"

#include <sys/types.h>

enum destination_flag {
    DESTINATION_PRIVATE = 1 << 0, /* only its owner may read it */
    DESTINATION_APPENDS = 1 << 1,
    DESTINATION_LITERAL = 1 << 2, /* the name has been expanded already */
};

struct destination {
    struct writer writer;
    const char *name;
    struct buffer expanded; /* holds the name of a file */
    bool is_file;
    bool is_command;
    int keeper; /* of a command; see cli/piped.h */
    unsigned flags;
    bool created;
    bool begun;
    bool failure_reported;
};

struct destination destination_standard(int fd);
/* The name is expanded as cli/file_name.h says. */
bool destination_open(struct destination *destination, const char *path, unsigned flags,
                      struct error *error);
/* Whether the name is a shell command after | or !, which is to read the output. */
bool destination_is_command(const char *name);
bool destination_open_command(struct destination *destination, const char *name,
                              struct error *error);
/* Whether it is a regular file to which neither the program nor another run is likely to write. */
bool destination_is_ours_alone(const struct destination *destination);
bool destination_is_same_file(const struct destination *destination, const char *path);

void destination_begin(struct destination *destination);

/* Returns whether all output so far was written. The first failure gets a notice. */
bool destination_check(struct destination *destination);

/* Writes the rest, and returns as destination_check. Removes a new file that was never begun. */
bool destination_close(struct destination *destination);

#endif
