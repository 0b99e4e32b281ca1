/* The destinations that the options name. None of them is another, or a recording being read. */
#ifndef CLI_OUTPUT_FILES_H
#define CLI_OUTPUT_FILES_H

#include "cli/destination.h"
#include "cli/options.h"
#include "cli/task_files.h"

/* One that no option names has no name. */
struct output_files {
    struct destination output; /* of the listing and the reports; a standard stream without -o */
    struct destination recording;
    struct destination folded;
    struct destination page;
    struct destination perfetto;
    struct task_files *task_files; /* where the listing goes with -ff; or null */
};

/* They are to be closed even if this fails. */
bool output_files_open(struct output_files *files, const struct options *options,
                       struct error *error);
/* Returns whether all output was written; if not, a notice has said why. */
bool output_files_close(struct output_files *files);

#endif
