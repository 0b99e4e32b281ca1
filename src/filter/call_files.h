/* The descriptors and paths that a call is given. Asks the evidence about the entry phase only. */
#ifndef FILTER_CALL_FILES_H
#define FILTER_CALL_FILES_H

#include "abi/call.h"
#include "event/evidence.h"

/* Each returns true to end the search. Either may be null. */
struct file_search {
    bool (*descriptor)(const struct file_search *search, int fd);
    /* A relative path starts at the descriptor, which may be AT_FDCWD. */
    bool (*path)(const struct file_search *search, int directory, const char *path, size_t size);
    struct evidence *evidence;
    const void *context;
};

/* Returns whether the search was ended. The row is null for an unknown call. */
bool call_files_search(const struct event_call *call, const struct call_row *row,
                       const struct file_search *search);

#endif
