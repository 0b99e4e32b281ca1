/* The state of one live trace, shared by the files of this folder. Its times are on the monotonic
 * clock; only events count from the origin. */
#ifndef TRACER_CORE_TRACE_H
#define TRACER_CORE_TRACE_H

#include "base/array.h"
#include "base/clock.h"
#include "os/process/signals.h"
#include "tracer/core/feature.h"
#include "tracer/live.h"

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

enum { MAX_FEATURES = 8 };

struct added_feature {
    const struct feature *calls;
    void *state;
};

struct job;

struct trace {
    const struct live_options *options;
    const struct live_consumer *consumer;
    struct job *job;                 /* null when attached */
    struct breakpoints *breakpoints; /* null unless some are wanted */
    struct proxy_process *proxy; /* of a tracer that has attached, and has breakpoints; or null */
    struct profiler *profiler;   /* null unless samples or counters are wanted */
    struct added_feature features[MAX_FEATURES];
    size_t feature_count;
    /* A feature sets these three as it is created. */
    bool records_calls;     /* some calls are made without stops */
    bool hides_descriptors; /* some of those change descriptors, and are not replayed to us */
    bool seizes_children;   /* even those that are not followed, since they inherit its changes */
    enum trace_stage stage;
    bool spares_calls;    /* no call is wanted, so the tracees stop at none */
    bool untraced;        /* there are no tracees, since the profiler needs none */
    bool filtered;        /* the tracees have our filter */
    bool outer_filter;    /* sctrace itself runs under a filter */
    bool forbids_restart; /* that filter does not allow restart_syscall */
    bool leaving;
    uint64_t withdrawal_began; /* or 0 */
    bool is_withdrawn;
    bool unflushed; /* events have been delivered since the last flush was scheduled */
    bool releasing; /* each tracee is let go at its next stop */
    pid_t halted;   /* the process that --stop-on has stopped, or 0 */
    char stop_on_place[4 * CALL_NAME_SIZE];
    struct tracees tracees;
    size_t visible_tracees;
    size_t parked_tracees;
    uint64_t serials;
    uint64_t peak_memory;
    uint64_t mapped_bytes[2]; /* that may have been touched; and those that may have been written */
    uint64_t stops;
    uint64_t stop_cost_ns; /* 0 until it is needed */
    struct cpu_time own_carry;
    struct cpu_time overhead_carry;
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
    struct causes *causes;           /* null until a failure is looked into */
    struct stack_interner *interner; /* these two are null until code.h is asked for one */
    struct code_maps *code_maps;
    uint32_t gaps; /* a bit for each that was sent */
    uint32_t notices;
    struct error refusal;             /* why a feature has ended the run, unless it is empty */
    struct received_signals received; /* the latest that sctrace itself got */
};

/* The earliest of the features' deadlines and trace->next_check. */
uint64_t trace_deadline(const struct trace *trace);

void trace_add_feature(struct trace *trace, const struct feature *feature, void *state);

/* Calls one member of each feature that has it. */
#define FEATURES_CALL(trace, member, ...)      \
    FOR_EACH_FEATURE (feature_, trace, member) \
    feature_->calls->member(feature_->state, ##__VA_ARGS__)

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_FEATURE(each, trace, member)                       \
    for (const struct added_feature *each = (trace)->features;      \
         each < (trace)->features + (trace)->feature_count; each++) \
        if (each->calls->member)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline bool trace_reports_on(const struct trace *trace, const struct tracee *tracee)
{
    return trace->stage == STAGE_TRACING && !tracee->process->hidden;
}

static inline bool trace_seizes_children(const struct trace *trace)
{
    return trace->options->follow || trace->seizes_children;
}

/* Whether a tracee that stops between calls stays there, until we have gone. */
static inline bool trace_is_holding(const struct trace *trace)
{
    return trace->leaving && !trace->filtered && !trace->spares_calls && trace->is_withdrawn;
}

/* Whether each tracee is detached at its next stop between calls. */
static inline bool trace_is_releasing(const struct trace *trace)
{
    return trace->releasing && trace->is_withdrawn;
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
