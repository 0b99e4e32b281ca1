/* The state of one live trace, shared by the files of this folder. Its times are on the monotonic
 * clock; only events count from the origin. */
#ifndef SOURCE_LIVE_TRACE_H
#define SOURCE_LIVE_TRACE_H

#include "base/array.h"
#include "base/clock.h"
#include "os/signals.h"
#include "source/live.h"
#include "source/live/tracee.h"

enum trace_stage {
    STAGE_STARTING, /* the command has not been exec'd yet */
    STAGE_TRACING,
    STAGE_SILENT, /* tracees are served, but nothing is reported any more */
};

/* Each of these is said once. */
enum trace_notice {
    NOTICE_LOST_PRIVILEGE = 1 << 0,
    NOTICE_NESTED_TRACER = 1 << 1,
    NOTICE_CUT_WAIT = 1 << 8,
    NOTICE_UNKNOWN_TIMEOUT = 1 << 9,
};

/* An answer of code_frame_of_data. */
struct named_data {
    uint64_t process;
    uint64_t address;
    uint64_t stamp;
    uint32_t frame;
};

enum { NAMED_DATA_SLOTS = 251 };

struct job;

struct trace {
    const struct live_options *options;
    const struct live_consumer *consumer;
    struct job *job;                 /* null when attached */
    struct fast *fast;               /* null unless the fast engine is at work */
    struct breakpoints *breakpoints; /* null unless some are wanted */
    struct front *front; /* of a tracer that has attached, and has breakpoints; or null */
    struct meter *meter; /* null unless samples or counters are wanted */
    enum trace_stage stage;
    bool spares_calls;    /* no call is wanted, so the tracees stop at none */
    bool untraced;        /* there are no tracees, since the meter needs none */
    bool filtered;        /* the tracees have our filter */
    bool outer_filter;    /* sctrace itself runs under a filter */
    bool fast_denied;     /* the fast engine would have been chosen, but for a policy or a limit */
    bool forbids_restart; /* that filter does not allow restart_syscall */
    bool leaving;
    bool breakpoints_are_out; /* and no thread has a hit that is still to be served */
    bool unflushed;           /* events have been delivered since the last flush was scheduled */
    bool releasing;           /* each tracee is let go at its next stop */
    pid_t halted;             /* the process that --stop-on has stopped, or 0 */
    char halt_place[4 * CALL_NAME_SIZE];
    struct tracees tracees;
    size_t visible_tracees;
    size_t parked_tracees;
    uint64_t serials;
    uint64_t samples;
    uint64_t renames;
    uint64_t code_changes;
    struct named_data named_data[NAMED_DATA_SLOTS];
    uint64_t origin;
    uint64_t now;         /* the time of the stop that is being served */
    uint64_t next_check;  /* when some tracee needs looking at, though it has not stopped */
    struct buffer events; /* made while tracees are stopped, and delivered when they run again */
    struct buffer path;   /* room for the probe */
    struct buffer endpoints;
    struct causes *causes; /* null until a failure is looked into */
    struct book *book;     /* these two are null until code.h is asked for one */
    struct atlas *atlas;
    uint32_t gaps; /* a bit for each that was sent */
    uint32_t notices;
    struct received_signals received; /* the latest that sctrace itself got */
};

static inline bool trace_reports_on(const struct trace *trace, const struct tracee *tracee)
{
    return trace->stage == STAGE_TRACING && !tracee->process->hidden;
}

/* A child that is not followed must first be rid of the breakpoints that it inherits. */
static inline bool trace_seizes_children(const struct trace *trace)
{
    return trace->options->follow || trace->breakpoints;
}

/* Whether a tracee that stops between calls stays there, until we have gone. */
static inline bool trace_is_holding(const struct trace *trace)
{
    return trace->leaving && !trace->filtered && !trace->spares_calls &&
           (!trace->breakpoints || trace->breakpoints_are_out);
}

static inline void trace_check_by(struct trace *trace, uint64_t time)
{
    trace->next_check = MIN(trace->next_check, time);
}

static inline bool trace_first_notice(struct trace *trace, enum trace_notice kind)
{
    bool first = !(trace->notices & kind);

    trace->notices |= kind;
    return first;
}

#endif
