/* Failed calls by path and error, with what is only probing or routine kept apart. */
#ifndef REPORT_DIAGNOSE_FAILURE_LOG_H
#define REPORT_DIAGNOSE_FAILURE_LOG_H

#include "event/event.h"
#include "report/common/actor.h"
#include "report/common/keyed_table.h"

/* The figures of a row of failures. A call that names no file has its own name, after a NUL, for
 * a path. */
struct failure {
    struct actor actor;
    int error;
    const char *call; /* the first to fail so */
    uint64_t calls;
    uint64_t attempts; /* those too that count as probes, as detours or in a library's search */
    uint64_t latest_ns;
    bool was_last; /* the last failure of a task that then exited with an error */
};

/* The figures of a name that was missed in some directory. */
struct sought_name {
    uint64_t found_ns;  /* when a call on a file of that name last succeeded; or 0 */
    bool is_built_with; /* it was found among programs, headers or libraries */
};

/* The figures of one process's search for one library, whose name is the row's path. */
struct library_search {
    struct keyed_row *first; /* the row of failures that the first miss would be in */
    uint64_t misses;
    bool wandered; /* it has tried other paths too */
};

struct cause_words {
    struct buffer text;
    size_t guess_at; /* where a guess at the name that was meant begins; or the text's size */
    bool is_absence; /* of the file or of a directory, and nothing stranger */
    bool obvious;    /* they say no more than the error does */
};

enum { FAILURE_LOG_RECENT = 64, FAILURE_LOG_LONGEST_TRAIL = 64 };

/* A task's latest misses, as long as they are for one name in different directories. */
struct trail {
    uint64_t task;
    size_t count;
    struct keyed_row *misses[FAILURE_LOG_LONGEST_TRAIL];
};

struct failure_log {
    enum grouping grouping;
    bool sees_successes; /* without them, a search for a library cannot be seen to end well */
    struct keyed_table failures;
    struct keyed_table causes;   /* by error and path: a struct cause_words */
    struct keyed_table searches; /* their misses are in no other figure until they succeed */
    struct keyed_table sought;   /* by a path's last name */
    struct keyed_table
        present; /* the paths with such a name: when each was last seen to be there */
    struct keyed_row *recent_miss[FAILURE_LOG_RECENT]; /* of a library, by task */
    struct trail trails[FAILURE_LOG_RECENT];
    struct {
        uint64_t task;
        struct keyed_row *row;
    } latest[FAILURE_LOG_RECENT];
    size_t cause_bytes;
    uint64_t total;
    uint64_t probes;
    uint64_t detours; /* the misses of trails that ended well */
    uint64_t routine[ERRNO_MAX + 1];
    struct buffer subject;
};

void failure_log_init(struct failure_log *log, const struct report_options *options);
void failure_log_free(struct failure_log *log);
void failure_log_add(struct failure_log *log, const struct observation *observation);
void failure_log_note_exit(struct failure_log *log, const struct event_exit *end);

/* When a module of the same name was last found in another form, as libc.so for libc.a; or 0. */
uint64_t failure_log_other_form_ns(const struct failure_log *log, const char *path);

/* Null if none is known. */
const struct cause_words *failure_log_cause(const struct failure_log *log, int error,
                                            const char *path);

#endif
