/* Calls by the code that is responsible for them, which -k adds to a report. */
#ifndef REPORT_COMMON_CALLERS_H
#define REPORT_COMMON_CALLERS_H

#include "report/common/input.h"
#include "report/common/keyed_table.h"

/* Zeroed but for the options, it is empty and ready. */
struct callers {
    const struct report_options *options;
    struct keyed_table sites; /* by frame and subject */
    uint64_t stackless;       /* how many calls had no stack */
};

void callers_free(struct callers *callers);

/* For a report's wants. */
static inline uint32_t callers_wants(const struct report_options *options)
{
    return options->stacks ? WANT_STACKS : 0;
}

struct caller_share {
    uint64_t calls;
    uint64_t errors;
    uint64_t bytes;
    uint64_t time_ns;
};

/* The subject is what the caller acted on, such as a call's name or a path; it is untrusted. Calls
 * without a stack count for the caller "unknown". */
void callers_add_frame(struct callers *callers, const struct frame *frame, const char *subject,
                       size_t subject_size, struct caller_share share);

static inline void callers_add(struct callers *callers, const struct stack *stack,
                               const char *subject, size_t subject_size, struct caller_share share)
{
    callers_add_frame(callers, stack_caller(stack), subject, subject_size, share);
}

enum caller_layout {
    CALLERS_BY_CALL, /* the subject is a call, and the most calls come first */
    CALLERS_BY_FILE, /* the subject is a path, and the most bytes come first */
    CALLERS_BY_FUNCTION,
    CALLERS_BY_TIMED_FUNCTION,
};

/* Adds the table "callers", if -k was given. */
void callers_add_table(const struct callers *callers, struct sheet *sheet,
                       enum caller_layout layout);

/* Finds the frame that has a majority, if one has, in constant room. Zeroed, it is ready. */
struct caller_vote {
    const struct frame *frame; /* null until there is one */
    uint64_t lead;
};

static inline void caller_vote_add(struct caller_vote *vote, const struct frame *frame,
                                   uint64_t votes)
{
    if (!frame)
        return;
    if (frame == vote->frame) {
        vote->lead += votes;
    } else if (votes > vote->lead || !vote->frame) {
        *vote = (struct caller_vote){frame, votes - vote->lead};
    } else {
        vote->lead -= votes;
    }
}

#endif
