/* The fast engine: hot call sites jump to a stub in the tracee, which writes calls to shared memory
 * and does not stop. This is all that the rest of the live source sees of it. Every function
 * between the first three and the last needs trace->fast. See docs/fast-engine.md. */
#ifndef SOURCE_FAST_FAST_H
#define SOURCE_FAST_FAST_H

#include "os/filter.h"
#include "source/live/trace.h"

/* Whether this build, processor and kernel have the engine. */
bool fast_exists(struct error *error);
/* Null, with the reason, if it cannot work here. */
struct fast *fast_create(const struct trace *trace, struct error *error);
/* Gives the engine up before any tracee has used it. It need not have been created. */
void fast_abandon(struct trace *trace);
/* Whether the selection has calls that programs make at high rates. */
bool fast_suits(const struct live_options *options);
/* Whether every call that changes descriptors must be seen, so that the files of others are known.
 */
bool fast_tracks_files(const struct live_options *options);

struct filter_exemption fast_exemption(const struct trace *trace);
/* Whether the engine has to see the call though it is not selected, and in which of its uses. */
bool fast_needs_call(const struct trace *trace, const struct call_row *row,
                     struct filter_condition *condition);

/* Makes events of what the stubs recorded up to that time, in the order of time. */
void fast_drain(struct trace *trace, uint64_t until);
uint64_t fast_next_drain(const struct trace *trace);

enum fast_verdict {
    FAST_GO_ON,    /* serve the stop as usual */
    FAST_CONSUMED, /* the stop was the engine's own */
    FAST_RETURNED, /* the pending call has just returned, with its result set: serve that first */
};

/* At a signal, a trap or a job-control stop: moves the thread out of our code, to the matching
 * place in the program's. Clears a signal that only our code caused. */
enum fast_verdict fast_at_pause(struct trace *trace, struct tracee *tracee, int *signal);
/* At a call's stop. It may correct the place of the call. */
enum fast_verdict fast_at_call(struct trace *trace, struct tracee *tracee, struct event_call *seen,
                               bool is_exit);

/* At the entry of the pending call. Returns whether its exit must stop too. */
bool fast_enter(struct trace *trace, struct tracee *tracee);
void fast_leave(const struct trace *trace, struct tracee *tracee);
/* The tracee's table now holds all that is wanted of this descriptor. */
void fast_note_file(const struct tracee *tracee, int fd, const struct file_facts *facts);

/* Returns whether to stop at the next entry or exit, given whether that is wanted anyway. */
bool fast_before_resume(struct trace *trace, struct tracee *tracee, bool stop_at_calls);

/* The parent is null if it is not known. */
void fast_birth(struct trace *trace, struct tracee *parent, struct tracee *child);
/* Takes the last records of a task that has ended or has exec'd. */
void fast_forget(struct trace *trace, struct tracee *tracee);

#endif
