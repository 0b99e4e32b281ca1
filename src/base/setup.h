/* How a launched command's start is to differ from sctrace's own. A zeroed one changes nothing. */
#ifndef BASE_SETUP_H
#define BASE_SETUP_H

#include "base/buffer.h"
#include "base/vector.h"

#include <stdbool.h>
#include <sys/types.h>

struct command_setup {
    struct buffer variables; /* NAME=VALUE to set, or NAME to remove; each ends with a NUL */
    const char *argv0;       /* or null */
    bool changes_user;
    uid_t user;
    gid_t group;
    VECTOR(gid_t) groups; /* of gid_t */
};

#endif
