/* The live source: traces a command or running processes, and makes events of what they do. */
#ifndef TRACER_LIVE_H
#define TRACER_LIVE_H

#include "base/diagnostic.h"
#include "base/setup.h"
#include "filter/detail.h"
#include "filter/event_filter.h"
#include "filter/function_set.h"
#include "tracer/injection.h"
#include "tracer/sampling_options.h"

#include <sys/types.h>

/* -D: the process that was started becomes the command, and the tracer is nobody's child. */
enum daemonizing { DAEMON_NONE, DAEMON_GRANDCHILD, DAEMON_PGROUP, DAEMON_SESSION };

struct live_options {
    char *const *command; /* or null, only to attach */
    const pid_t *pids;
    size_t pid_count;
    enum engine engine;
    bool follow;      /* new child processes; threads are always followed */
    bool descendants; /* those that are already running */
    bool quiet;       /* no notice on attaching, or on a slower engine */
    uint32_t wants;   /* enum want */
    const struct selection *calls;
    const struct selection *verbose;
    const struct selection *stack_calls; /* those of the calls that WANT_STACKS is for */
    bool signal_stacks;
    size_t frame_limit; /* 0 for the default */
    uint32_t string_limit;
    uint64_t interval_ns; /* between samples of CPU ticks, each with an EVENT_CLOCK; or 0 */
    uint64_t duration_ns; /* or 0 */
    uint64_t stall_ns;
    const struct event_filter *event_filter;
    const struct detail *detail;
    bool records;     /* capture enough for other event filters and details too */
    bool inner_ids;   /* each EVENT_TASK is to have them */
    bool file_states; /* those of eventfds and signalfds, as their endpoints */
    enum daemonizing daemonizing;
    struct command_setup setup;
    struct sampling_options sampling;
    const struct injection *injections;
    size_t injection_count;
    const struct selection *halting_calls; /* --stop-on; each of these two may be null */
    const struct number_set *halting_signals;
    struct function_set functions; /* to count */
    struct function_set halting_functions;
    bool releases_at_exec;
    bool releases_early;   /* the consumer may come to have enough */
    bool may_be_dismissed; /* likewise, but at no exact call; a silent tracer may then stay */
    bool kill_on_exit;
    bool saves_on_request; /* SIGUSR1 is for the consumer, and is not passed on */
};

/* Whether the run is pointless unless calls of the program's functions are caught. */
static inline bool live_needs_functions(const struct live_options *options)
{
    return options->functions.count || options->halting_functions.count ||
           options->wants & WANT_LOCK_HOLDS;
}

/* --leaks has other things to show, so it goes on without the heap where it must. */
static inline bool live_wants_functions(const struct live_options *options)
{
    return live_needs_functions(options) || options->wants & WANT_HEAP;
}

/* Whether the run has events of the whole machine besides samples and counts. */
static inline bool live_watches_machine(const struct live_options *options)
{
    return options->sampling.all_cpus &&
           options->wants &
               (WANT_CALLS | WANT_ALL_CALLS | WANT_REQUESTS | WANT_PAGES | WANT_FUNCTIONS);
}

struct live_outcome {
    int status; /* as from wait: the command's, or 0 for a trace that was ended on purpose */
    const struct error *error; /* if set, no event was sent, and the status is the error's */
    bool follows_key;          /* the terminal has echoed one, as ^C, and no newline */
};

struct live_consumer {
    /* Returns false if it can take no more. The tracees then run on as if untraced. */
    bool (*take)(void *context, const struct event *event);
    /* Called at most a tenth of a second after an event was taken. Returns as `take` does. */
    bool (*flush)(void *context);
    /* Called once, perhaps in another thread, when no tracee can be kept waiting by it. Returns the
     * status, as from wait, with which sctrace is to end. */
    int (*finish)(void *context, const struct live_outcome *outcome);
    void *context;
    /* If options.releases_early or may_be_dismissed: whether it wants no more. The tracees are then
     * released. */
    bool (*has_enough)(void *context);
    /* If options.saves_on_request: SIGUSR1 has come, and all events before it have been taken. */
    void (*save)(void *context);
};

/* Whether the engine is left to us, and nothing that is asked for rules a seccomp filter out. */
bool live_can_filter(const struct live_options *options);

/* Returns 0 if a command of this name could be launched, or else the exit status for the error. */
int live_check_command(const char *name, struct error *error);

static inline bool live_can_run(const char *name)
{
    struct error ignored;

    return live_check_command(name, &ignored) == 0;
}

/* Ends this process in the way that a status from wait describes. */
_Noreturn void live_end_as(int status);

/* Does not return, because the way to leave a tracee undisturbed is for its tracer to exit. */
_Noreturn void live_run(const struct live_options *options, const struct live_consumer *consumer);

#endif
