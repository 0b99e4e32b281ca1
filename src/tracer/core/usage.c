#include "tracer/core/usage.h"

#include "model/traffic.h"
#include "tracer/core/emit.h"

#include <stdlib.h>

/* The kernel adds to a thread's figures at a tick or a switch, so those of a runnable one lag. */
#define LONGEST_LAG (10 * MILLISECOND)

static bool read_schedule(pid_t tid, struct schedule_counts *counts)
{
    SCOPED_BUFFER file = {0};
    struct procfs_status status;
    char *next;

    if (!procfs_status(tid, &status) || !procfs_read(tid, "schedstat", &file))
        return false;
    counts->running_ns = strtoull(file.data, &next, 10);
    counts->queued_ns = strtoull(next, NULL, 10);
    counts->sleeps = status.sleeps;
    counts->state = status.state;
    return true;
}

void usage_begin(const struct trace *trace, struct tracee *tracee)
{
    struct tracee_usage *usage = &tracee->usage;

    if (trace->options->wants & WANT_SCHEDULE && read_schedule(tracee->tid, &usage->schedule))
        usage->counted_until = clock_now();
}

static uint64_t excess(uint64_t amount, uint64_t part)
{
    return amount - MIN(amount, part);
}

void usage_sample(struct trace *trace, struct tracee *tracee, bool served)
{
    const struct pending_call *call = &tracee->call;
    struct tracee_usage *usage = &tracee->usage;
    const struct schedule_counts *before = &usage->schedule;
    struct schedule_counts counts;

    if (!usage->counted_until || !trace_reports_on(trace, tracee) ||
        !read_schedule(tracee->tid, &counts) || counts.running_ns == 0)
        return;
    char state = counts.state;
    uint64_t now = clock_now();
    struct event_schedule event = {.running_ns = excess(counts.running_ns, before->running_ns),
                                   .queued_ns = excess(counts.queued_ns, before->queued_ns)};
    uint64_t idle = excess(now, usage->counted_until + event.running_ns + event.queued_ns);

    if (state == 'R')
        idle = excess(idle, LONGEST_LAG);
    /* A leader that has exited is not asleep, however long its threads keep it a zombie. */
    if (state == 'Z' && call->row && call->row->traits & NEVER_RETURNS)
        idle = 0;
    /* If it has given up its CPU for nothing but this stop, it has waited only for us. */
    if (state == 't' && !usage->was_asleep && counts.sleeps <= before->sleeps + 1)
        event.held_ns = idle;
    else if (served)
        event.held_ns = MIN(idle, excess(now, trace->now));
    event.asleep_ns = idle - event.held_ns;
    if (call->state != OUTSIDE_CALL && call->entered < trace->now)
        emit_call(trace, tracee, EVENT_PENDING, trace->now);
    emit_schedule(trace, tracee, &event);
    usage->schedule = counts;
    usage->counted_until += event.running_ns + event.queued_ns + idle;
    usage->was_asleep = tracee->job_stopped || (state != 't' && state != 'R');
}

static bool read_disk(pid_t tid, struct chunk_disk *counts)
{
    SCOPED_BUFFER file = {0};

    if (!procfs_read(tid, "io", &file) || !*procfs_field(file.data, "read_bytes"))
        return false;
    *counts = (struct chunk_disk){
        .head = {sizeof *counts, CHUNK_DISK, PHASE_EXIT, 0},
        .read_bytes = strtoull(procfs_field(file.data, "read_bytes"), NULL, 10),
        .dirtied_bytes = strtoull(procfs_field(file.data, "write_bytes"), NULL, 10),
    };
    return true;
}

bool usage_measures_file(const struct trace *trace, const struct file_facts *facts)
{
    return trace->options->wants & WANT_DISK && traffic_is_cached(facts);
}

void usage_enter_call(struct tracee *tracee)
{
    struct tracee_usage *usage = &tracee->usage;
    struct pending_call *call = &tracee->call;
    struct evidence evidence = {.chunks = call->chunks.data, .size = call->chunks.size};
    struct traffic traffic;
    struct file_facts facts;

    usage->disk.head.size = 0;
    if (!call->reported || call->recorded)
        return;
    traffic_find_ends(&call->event, call->row, &traffic);
    for (unsigned i = 0; i < traffic.count && !usage->disk.head.size; i++)
        if (evidence_file(&evidence, PHASE_ENTRY, traffic.ends[i].fd, &facts) &&
            traffic_is_cached(&facts))
            read_disk(tracee->tid, &usage->disk);
}

void usage_leave_call(struct tracee *tracee)
{
    struct tracee_usage *usage = &tracee->usage;
    struct pending_call *call = &tracee->call;
    struct chunk_disk chunk;

    if (!usage->disk.head.size || !read_disk(tracee->tid, &chunk))
        return;
    chunk.read_bytes = excess(chunk.read_bytes, usage->disk.read_bytes);
    chunk.dirtied_bytes = excess(chunk.dirtied_bytes, usage->disk.dirtied_bytes);
    buffer_add(&call->chunks, &chunk, sizeof chunk);
}
