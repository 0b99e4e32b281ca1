#include "tracer/core/tracee_reader.h"

#include "os/net/endpoints.h"
#include "os/net/socket.h"
#include "os/proc/files.h"
#include "os/ptrace/tracee_memory.h"
#include "tracer/core/call.h"
#include "tracer/core/emit.h"
#include "tracer/core/gate.h"
#include "tracer/core/usage.h"

#include <errno.h>
#include <fcntl.h>

static void note_denial(struct trace *trace, const struct tracee *tracee)
{
    if (!(trace->gaps & 1U << GAP_UNREADABLE_MEMORY))
        notice("process %d (%s) is not dumpable, so the kernel hides its memory and files from us",
               tracee->process->pid, tracee->name);
    emit_gap(trace, GAP_UNREADABLE_MEMORY);
}

/* process_vm_readv would wait for a page that userfaultfd is to supply, and the thread that
 * supplies it may be waiting for us in a ptrace-stop. */
static size_t read_tracee(const struct tracee *tracee, uint64_t address, void *out, size_t size,
                          bool *denied)
{
    if (tracee->process->pages_itself)
        return tracee_memory_read_present(tracee->tid, address, out, size, denied);
    return tracee_memory_read(tracee->tid, address, out, size, denied);
}

static size_t read_memory(void *context, uint64_t address, void *out, size_t size)
{
    const struct tracee_reader *reader = context;
    bool denied = false;
    size_t got = read_tracee(reader->tracee, address, out, size, &denied);

    if (denied)
        note_denial(reader->trace, reader->tracee);
    return got;
}

/* A table is right only if we see all that changes it, and an io_uring that we do not follow can
 * close descriptors. */
static bool table_is_trusted(const struct trace *trace)
{
    return gate_sees_descriptors(trace) && !(trace->gaps & 1U << GAP_IO_URING);
}

/* The listing shows the data of netlink sockets as messages. A recorded call cannot ask later. */
static bool lacks_family(const struct trace *trace, const struct tracee *tracee,
                         const struct file_facts *facts)
{
    const struct pending_call *call = &tracee->call;

    return facts->kind == FILE_SOCKET && !(facts->flags & FILE_FAMILY_ASKED) &&
           trace->options->wants & WANT_ARGUMENTS &&
           (trace->needs.records_calls ||
            (call->selected && call->row && call_moves_socket_data(call->row)));
}

static bool look_up(struct trace *trace, struct tracee *tracee, int fd, struct file_facts *facts)
{
    uint32_t wants = trace->options->wants;
    struct socket_ends ends;

    if (!files_identify(tracee->tid, fd, facts)) {
        if (errno == EACCES)
            note_denial(trace, tracee);
        return false;
    }
    if (facts->kind == FILE_SOCKET && wants & WANT_FILE_KINDS &&
        socket_read_ends(
            &(struct socket_place){tracee->process->pid, tracee->tid, fd, facts->inode}, &ends))
        facts->flags |= socket_flags(&ends);
    if (lacks_family(trace, tracee, facts))
        facts->flags |= socket_netlink_flags(
            &(struct socket_place){tracee->process->pid, tracee->tid, fd, facts->inode});
    return true;
}

static void add_texts(struct trace *trace, const struct tracee *tracee, int fd,
                      struct file_facts *facts)
{
    uint32_t wants = trace->options->wants;

    facts->path_size = facts->endpoints_size = 0;
    facts->flags &= (uint16_t)~FILE_DELETED;
    /* Later recorded calls need them, and may be selected though this one is not. */
    if (!tracee->call.selected && !trace->needs.records_calls && !(wants & WANT_SCHEDULE))
        return;
    if (wants & WANT_PATHS)
        files_add_path(tracee->tid, fd, facts, &trace->path);
    if (wants & WANT_ENDPOINTS)
        endpoints_add(&(struct socket_place){tracee->process->pid, tracee->tid, fd, facts->inode},
                      wants & WANT_PEERS, facts, &trace->endpoints);
}

/* Cached paths are valid while this stays the same. It changes each millisecond, since anybody may
 * rename a file, and whenever a tracee renames one. */
static uint64_t path_stamp(const struct trace *trace)
{
    return trace->now / MILLISECOND + trace->renames;
}

/* Texts are dear to look up, and only a listing shows that a peer or a name has gone. */
static bool keeps_texts(const struct trace *trace, const struct tracee *tracee, int fd,
                        const struct file_facts *facts)
{
    if (trace->options->wants & WANT_ARGUMENTS)
        return false;
    if (facts->kind == FILE_SOCKET)
        return facts->endpoints_size && memmem(facts->endpoints, facts->endpoints_size, "->", 2);
    return facts->path_size && descriptors_stamp(tracee->descriptors, fd) == path_stamp(trace);
}

static bool describe_file(void *context, int fd, struct file_facts *facts)
{
    const struct tracee_reader *reader = context;
    struct trace *trace = reader->trace;
    struct tracee *tracee = reader->tracee;
    uint32_t wants = trace->options->wants;
    bool exact = false;

    if (fd < 0 && fd != AT_FDCWD)
        return false;
    /* A descriptor that the call has just made is in the table already. */
    bool known = fd >= 0 && table_is_trusted(trace) &&
                 descriptors_find(tracee->descriptors, fd, facts, &exact);
    bool enough = known && (exact || !(wants & (WANT_FILE_KINDS | WANT_PATHS))) &&
                  !lacks_family(trace, tracee, facts);
    bool fresh = !enough && look_up(trace, tracee, fd, facts);

    if (!known && !fresh)
        return false;
    if (!enough || !keeps_texts(trace, tracee, fd, facts)) {
        add_texts(trace, tracee, fd, facts);
        if (fresh || facts->path_size) {
            descriptors_learn(tracee->descriptors, fd, facts);
            descriptors_set_stamp(tracee->descriptors, fd, path_stamp(trace));
        }
    }
    if (trace->needs.records_calls && (enough || fresh) && !usage_measures_file(trace, facts))
        FEATURES_CALL(trace, file_known, tracee, fd, facts);
    /* After the table has learnt the rest, since a later call may find another state. */
    if (trace->options->file_states)
        endpoints_add_state(&(struct socket_place){.tid = tracee->tid, .fd = fd}, facts,
                            &trace->endpoints);
    if (call_is(&tracee->call, CALL_vmsplice) && files_is_read_only(tracee->tid, fd))
        facts->flags |= FILE_READ_ONLY;
    return true;
}

/* For a recorded call, /proc would tell of a later moment. */
static bool recall_file(void *context, int fd, struct file_facts *facts)
{
    const struct tracee_reader *reader = context;
    bool exact;

    if (descriptors_find(reader->tracee->descriptors, fd, facts, &exact))
        return true;
    /* chdir always stops, so /proc still shows the working directory of the recorded call. */
    return fd == AT_FDCWD && describe_file(context, fd, facts);
}

void reader_learn_recorded_file(struct trace *trace, struct tracee *tracee)
{
    struct pending_call *call = &tracee->call;
    struct evidence evidence = {.chunks = call->chunks.data, .size = call->chunks.size};
    struct file_facts facts;
    struct file_facts directory;
    bool exact;

    if (!evidence_file(&evidence, PHASE_EXIT, (int)call->event.result, &facts))
        return;
    if (facts.path_size && facts.path[0] != '/') {
        /* The stub's last chunk has only a name. Drop it: the table will answer in its place. */
        call->chunks.size = (size_t)(facts.path - call->chunks.data) - sizeof(struct chunk_file);
        descriptors_find(tracee->descriptors, (int)call->event.args[0], &directory, &exact);
        if (!directory.path_size)
            return;
        trace->path.size = 0;
        buffer_add(&trace->path, directory.path, directory.path_size > 1 ? directory.path_size : 0);
        buffer_add_char(&trace->path, '/');
        buffer_add(&trace->path, facts.path, facts.path_size);
        facts.path = trace->path.data;
        facts.path_size = MIN(trace->path.size, UINT16_MAX);
    }
    descriptors_learn(tracee->descriptors, (int)call->event.result, &facts);
}

struct evidence reader_open(struct tracee_reader *room, struct trace *trace, struct tracee *tracee,
                            enum phase phase)
{
    *room = (struct tracee_reader){{read_memory, describe_file, room}, trace, tracee};
    if (tracee->call.recorded)
        room->reader = (struct probe){NULL, recall_file, room};
    return evidence_to_capture(&tracee->call.chunks, &room->reader, phase);
}

bool reader_copy(const struct tracee *tracee, uint64_t address, void *out, size_t size)
{
    bool denied;

    return read_tracee(tracee, address, out, size, &denied) == size;
}

bool reader_identify(const struct tracee *tracee, int fd, struct file_facts *facts)
{
    bool exact;

    return files_identify(tracee->tid, fd, facts) ||
           descriptors_find(tracee->descriptors, fd, facts, &exact);
}

bool reader_describe(struct trace *trace, struct tracee *tracee, int fd, struct file_facts *facts)
{
    bool was_selected = tracee->call.selected;

    tracee->call.selected = true;
    bool is_known =
        fd >= 0 &&
        describe_file(&(struct tracee_reader){.trace = trace, .tracee = tracee}, fd, facts);

    tracee->call.selected = was_selected;
    return is_known;
}

void reader_forget_file(struct trace *trace, struct tracee *tracee, int fd)
{
    descriptors_begin_close(tracee->descriptors, fd);
    FEATURES_CALL(trace, file_known, tracee, fd, NULL);
}
