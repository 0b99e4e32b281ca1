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
    NOTICE_FAILED_POKE = 1 << 2,
    NOTICE_CUT_WAIT = 1 << 8,
    NOTICE_UNKNOWN_TIMEOUT = 1 << 9,
};

enum { MAX_FEATURES = 8 };

struct added_feature {
    const struct feature *calls;
    void *state;
};

struct job;

/* How far we mean to go in letting the tracees go. It only ever rises. */
enum detach_goal {
    GOAL_STAY,
    GOAL_RELEASE, /* a launched command's status is still to come, so the tracing thread stays */
    GOAL_LEAVE,
};

/* docs/architecture.md has the diagram. The last four follow DETACH_WITHDRAWING. */
enum detach_phase {
    DETACH_NOT_BEGUN,
    DETACH_WITHDRAWING, /* each feature takes out what it put in */
    DETACH_SERVING,     /* the tracees stay, since our filter needs a tracer or no goal is set */
    DETACH_RELEASING,   /* each tracee is detached at its next stop between calls */
    DETACH_HOLDING,     /* a tracee that stops between calls stays there until we have gone */
    DETACH_READY,       /* no call stops, so there is nothing to hold */
};

struct detachment {
    enum detach_goal goal;
    enum detach_phase phase;
    uint64_t began;
};

/* What the features ask of the core. They set these as they are created. */
struct feature_needs {
    bool records_calls;     /* some calls are made without stops */
    bool hides_descriptors; /* some of those calls change descriptors, and are not recorded */
    bool seizes_children;   /* even unfollowed children, which inherit patched code */
    bool living_tracer;     /* killing the tracer could harm a tracee, so -p uses a proxy process */
    bool punctual_wakeups;
};

/* What cpu_time.c keeps across processes. */
struct cpu_accounts {
    uint64_t stops;
    uint64_t stop_cost_ns; /* 0 until it is needed */
    unsigned pricings;
    struct cpu_time own_carry;
    struct cpu_time overhead_carry;
};

struct trace {
    const struct live_options *options;
    const struct live_consumer *consumer;
    struct job *job;             /* null when attached */
    struct proxy_process *proxy; /* of a tracer that has attached; or null */
    struct added_feature features[MAX_FEATURES];
    size_t feature_count;
    struct feature_needs needs;
    const struct untraced_run *untraced; /* null unless there are no tracees */

    enum trace_stage stage;
    struct detachment detach;
    bool spares_calls;    /* no call is wanted, so the tracees stop at none */
    bool filtered;        /* the tracees have our seccomp filter */
    bool outer_filter;    /* sctrace itself runs under a seccomp filter */
    bool forbids_restart; /* that filter does not allow restart_syscall */
    pid_t halted;         /* the process that --stop-on has stopped, or 0 */
    char stop_on_place[4 * CALL_NAME_SIZE];
    struct error refusal;             /* why a feature has ended the run, unless it is empty */
    struct received_signals received; /* the latest that sctrace itself got */

    struct tracees tracees;
    size_t visible_tracees;
    size_t parked_tracees;
    uint64_t serials;

    uint64_t origin;
    uint64_t now;         /* of the stop that is being served; features use AT_TIME */
    uint64_t next_check;  /* when some tracee needs looking at, though it has not stopped */
    uint64_t next_rescan; /* for threads that attaching has missed; or 0 */
    struct buffer events; /* made while tracees are stopped, and delivered when they run again */
    bool unflushed;       /* events have been delivered since the last flush was scheduled */
    uint32_t gaps;        /* a bit for each enum gap that was sent */
    uint32_t notices;

    uint64_t peak_memory;
    uint64_t samples;
    uint64_t renames;
    struct cpu_accounts cpu;
    struct buffer path; /* room for the tracee reader */
    struct buffer endpoints;
    struct causes *causes; /* these two are null until they are first needed */
    struct known_code *code;
};

/* The earliest of the features' deadlines and trace->next_check. */
uint64_t trace_deadline(const struct trace *trace);

void trace_add_feature(struct trace *trace, const struct feature *feature, void *state);
/* None of its callbacks is called again. */
void trace_remove_feature(struct trace *trace, const void *state);

/* Calls one member of each feature that has it. */
#define FEATURES_CALL(trace, member, ...)      \
    FOR_EACH_FEATURE (feature_, trace, member) \
    feature_->calls->member(feature_->state, ##__VA_ARGS__)

/* NOLINTBEGIN(bugprone-macro-parentheses) */
/* Runs the statement that follows with `time` as the present, so that its events are dated then.
 * That statement may not jump out. */
#define AT_TIME(trace, time)                                                          \
    for (uint64_t present_ = (trace)->now, once_ = ((trace)->now = (time), 1); once_; \
         once_ = 0, (trace)->now = present_)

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
    return trace->options->follow || trace->needs.seizes_children;
}

static inline bool trace_is_leaving(const struct trace *trace)
{
    return trace->detach.goal == GOAL_LEAVE;
}

static inline bool trace_is_in(const struct trace *trace, enum detach_phase phase)
{
    return trace->detach.phase == phase;
}

/* Whether no feature has anything left in a tracee. */
static inline bool trace_is_withdrawn(const struct trace *trace)
{
    return trace->detach.phase > DETACH_WITHDRAWING;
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
