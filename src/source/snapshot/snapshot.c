#include "source/snapshot/snapshot.h"

#include "base/array.h"
#include "base/clock.h"
#include "decode/decode.h"
#include "event/event.h"
#include "event/start.h"
#include "os/net/endpoints.h"
#include "os/proc/files.h"
#include "os/proc/sleeper.h"
#include "os/ptrace/refusal.h"
#include "os/ptrace/tracee_memory.h"
#include "os/seccomp/seccomp_probe.h"
#include "source/snapshot/stack.h"
#include "unwind/interpreter.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* Threads that merely take turns would each be seen waiting for the other. */
#define STEADY_TIME (50 * MILLISECOND)

struct file_probe {
    const struct seen_thread *thread;
    struct buffer path;
    struct buffer endpoints;
};

static bool has_process(const struct thread_set *set, pid_t pid)
{
    FOR_EACH (thread, &set->threads) {
        if (thread->pid == pid)
            return true;
    }
    return false;
}

static void add_process(struct thread_set *set, pid_t pid)
{
    struct id_list threads = has_process(set, pid) ? (struct id_list){0} : procfs_threads(pid);
    struct procfs_status status;

    for (size_t i = 0; i < threads.count; i++) {
        if (!procfs_status(threads.ids[i], &status))
            continue;
        struct seen_thread thread = {.tid = threads.ids[i],
                                     .pid = pid,
                                     .parent = status.parent,
                                     .own_tid = status.own_tid,
                                     .state = status.state,
                                     .switches = status.switches};

        vector_add(&set->threads, thread);
    }
    free(threads.ids);
}

static void add_descendants(struct thread_set *set)
{
    SCOPED struct pid_vector family = {0};

    FOR_EACH (thread, &set->threads) {
        if (!procfs_family_has(&family, thread->pid))
            vector_add(&family, thread->pid);
    }
    procfs_add_descendants(&family);
    for (size_t i = 0; i < family.count; i++)
        add_process(set, family.items[i]);
}

static bool add_named(struct thread_set *set, pid_t named, struct error *error)
{
    SCOPED_BUFFER call = {0};
    struct procfs_status status;
    bool exists = procfs_status(named, &status);

    if (exists && (status.state == 'Z' || procfs_read(named, "syscall", &call))) {
        add_process(set, status.pid);
        return true;
    }
    struct refusal refusal = refusal_gather(named, exists ? errno : ESRCH);
    struct error reason;

    /* Another tracer is no obstacle to looking. */
    refusal.target.tracer = 0;
    refusal_explain(&refusal, &reason);
    return error_set(error, "cannot look into %d: %s", named, reason.text);
}

static size_t read_memory(void *context, uint64_t address, void *out, size_t size)
{
    const struct file_probe *probe = context;
    bool denied;

    return tracee_memory_read_present(probe->thread->tid, address, out, size, &denied);
}

static bool describe_file(void *context, int fd, struct file_facts *facts)
{
    struct file_probe *probe = context;
    const struct seen_thread *thread = probe->thread;

    if (!files_identify(thread->tid, fd, facts))
        return false;
    files_add_path(thread->tid, fd, facts, &probe->path);
    endpoints_add(&(struct socket_place){thread->pid, thread->tid, fd, facts->inode}, false, facts,
                  &probe->endpoints);
    return true;
}

static void examine(struct thread_set *set, struct seen_thread *thread, uint32_t string_limit)
{
    struct file_probe context = {.thread = thread};
    struct probe probe = {.read = read_memory, .describe = describe_file, .context = &context};
    struct evidence evidence = evidence_to_capture(&thread->chunks, &probe, PHASE_ENTRY);

    thread->in_call = (thread->state == 'S' || thread->state == 'D') &&
                      sleeper_read_call(thread->tid, &thread->call);
    if (!thread->in_call)
        return;
    thread->call.head.flags = CALL_UNFINISHED;
    decode_unpack_subcall(&thread->call, &evidence);
    decode_capture(&thread->call, &evidence,
                   &(struct decode_depth){.string_limit = string_limit, .paths = true});
    thread_set_explain(set, thread);
    evidence = evidence_to_capture(&thread->chunks, &probe, PHASE_EXIT);
    FOR_EACH (end, &thread->polled)
        evidence_file(&evidence, PHASE_EXIT, end->fd, &(struct file_facts){0});
    buffer_free(&context.path);
    buffer_free(&context.endpoints);
}

static void add_event(struct buffer *events, struct event head, const void *fixed, size_t size,
                      const struct buffer *rest)
{
    size_t start = events->size;

    buffer_add(events, fixed, size);
    if (rest)
        buffer_add(events, rest->data, rest->size);
    memcpy(events->data + start, &head, sizeof head);
    event_seal(events, start);
}

static void add_start(struct buffer *events, const struct snapshot_options *options)
{
    SCOPED_BUFFER properties = {0};
    char name[EVENT_NAME_SIZE];
    struct event_start start = {
        .epoch_ns = clock_read(CLOCK_REALTIME),
        .engine = ENGINE_SNAPSHOT,
        .wants = WANT_WAITS | options->wants,
        .string_limit = options->string_limit,
        .ticks_per_second = (uint32_t)sysconf(_SC_CLK_TCK),
    };

    procfs_name(options->pids[0], name);
    start_add_property(&properties, PROPERTY_EXECNAME, name);
    add_event(events, (struct event){.kind = EVENT_START, .flags = START_ATTACHED}, &start,
              sizeof start, &properties);
}

static void note_if_steady(struct seen_thread *thread)
{
    struct procfs_status now;

    if (procfs_status(thread->tid, &now) && now.switches == thread->switches &&
        now.state == thread->state)
        thread->wait.head.flags |= WAIT_STEADY;
}

static void add_definition(void *events, const struct event *event)
{
    buffer_add(events, event, event->size);
}

static void name_lock(struct stack_interner *interner, struct code_map *map,
                      struct seen_thread *thread)
{
    struct chunk_lock chunk = {.head = {sizeof chunk, CHUNK_LOCK, PHASE_ENTRY, 0},
                               .frame = interpreter_name_lock(interner, map, thread->wait.object)};

    buffer_add(&thread->chunks, &chunk, sizeof chunk);
}

static void add_code(struct buffer *events, struct thread_set *set,
                     const struct snapshot_options *options)
{
    struct stack_interner *interner =
        interner_create(add_definition, events, options->wants & WANT_LINES, options->frame_limit);
    struct code_maps *code_maps = code_maps_create(interner_objects(interner), CODE_MAPS_READ);

    FOR_EACH (thread, &set->threads) {
        uint16_t kind = thread->wait.kind;

        if (options->wants & WANT_STACKS)
            stack_take(interner, code_maps, thread);
        if (kind == WAIT_FUTEX || kind == WAIT_MUTEX || kind == WAIT_RWLOCK)
            name_lock(interner, code_maps_get(code_maps, thread->pid, thread->tid), thread);
    }
    code_maps_free(code_maps);
    interner_free(interner);
}

/* Thread ids serve as serial numbers, since none is reused within a snapshot. */
static void add_thread(struct buffer *events, struct seen_thread *thread)
{
    struct event_task task = {.process = (uint64_t)thread->pid,
                              .tid = thread->tid,
                              .pid = thread->pid,
                              .parent_pid = thread->parent};
    uint64_t serial = (uint64_t)thread->tid;

    thread->wait.state = (uint8_t)thread->state;
    procfs_name(thread->tid, task.name);
    add_event(events, (struct event){.kind = EVENT_TASK, .flags = TASK_PREEXISTING, .task = serial},
              &task, sizeof task, NULL);
    struct event_title title = {0};

    if (thread->tid == thread->pid && procfs_title(thread->tid, title.text))
        add_event(events, (struct event){.kind = EVENT_TITLE, .task = serial}, &title, sizeof title,
                  NULL);
    if (thread->in_call)
        add_event(events,
                  (struct event){.kind = EVENT_BLOCKED, .flags = CALL_UNFINISHED, .task = serial},
                  &thread->call, sizeof thread->call, &thread->chunks);
    SCOPED_BUFFER parties = {0};

    buffer_add(&parties, thread->parties.items, thread->parties.count * sizeof(struct wait_party));
    add_event(events,
              (struct event){.kind = EVENT_WAIT, .flags = thread->wait.head.flags, .task = serial},
              &thread->wait, sizeof thread->wait, &parties);
}

bool snapshot_take(const struct snapshot_options *options, struct buffer *events,
                   struct error *error)
{
    struct thread_set set = {0};
    bool good = procfs_check(error);

    seccomp_probe_find_fatal_calls();
    for (size_t i = 0; good && i < options->pid_count; i++)
        good = add_named(&set, options->pids[i], error);
    if (good) {
        add_descendants(&set);
        FOR_EACH (thread, &set.threads)
            examine(&set, thread, options->string_limit);
        struct timespec pause = clock_timespec(STEADY_TIME);

        nanosleep(&pause, NULL);
        FOR_EACH (thread, &set.threads)
            note_if_steady(thread);
        add_start(events, options);
        add_code(events, &set, options);
        FOR_EACH (thread, &set.threads) {
            add_thread(events, thread);
            buffer_free(&thread->chunks);
            vector_free(&thread->parties);
            vector_free(&thread->polled);
        }
        add_event(events, (struct event){.kind = EVENT_END}, &(struct event){0},
                  sizeof(struct event), NULL);
    }
    vector_free(&set.threads);
    vector_free(&set.holders);
    vector_free(&set.tcp.rows);
    return good;
}
