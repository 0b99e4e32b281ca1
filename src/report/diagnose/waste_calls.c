#include "report/diagnose/waste_calls.h"

#include "base/array.h"
#include "base/clock.h"
#include "event/event.h"
#include "filter/call_subject.h"
#include "model/polling.h"
#include "model/version.h"

#include <fcntl.h>

enum { MOST_DESCRIPTORS = 4096 };

#define SHORTEST_NAP (500 * MICROSECOND)

struct observed_call {
    struct waste *waste;
    struct file_usage *usage;
    const struct event_call *call;
    const struct call_row *row;
    struct evidence evidence;
    const struct frame *caller; /* or null */
};

static void count_call(const struct observed_call *seen, struct symptom *symptom, uint64_t amount)
{
    symptom_add(symptom, seen->call->head.time_ns, amount, seen->caller);
}

static struct keyed_row *file_named(const struct observed_call *seen, const char *path, size_t size)
{
    struct keyed_table *files = &seen->usage->files;
    size_t before = files->bytes;
    struct keyed_row *file = keyed_table_get(files, 0, path, size);

    seen->waste->bytes += files->bytes - before;
    return file;
}

static struct file_use *note_use(struct keyed_row *file)
{
    struct file_use *use = keyed_row_figures(file);

    use->uses++;
    return use;
}

static struct keyed_row **slot_of_descriptor(const struct file_usage *usage, uint64_t fd)
{
    struct keyed_row **slots = usage->by_descriptor.items;

    return fd < usage->by_descriptor.count ? &slots[fd] : NULL;
}

static struct file_use *use_of_new_descriptor(const struct observed_call *seen, uint32_t fd)
{
    SCOPED_BUFFER name = {0};

    vector_extend(&seen->usage->by_descriptor, (size_t)fd + 1);
    buffer_add_format(&name, "descriptor %u", fd);
    return note_use(*slot_of_descriptor(seen->usage, fd) = file_named(seen, name.data, name.size));
}

/* Of the call's first argument. Null if the file is not known. */
static struct file_use *use_of_descriptor(struct observed_call *seen, struct file_facts *file)
{
    uint32_t fd = (uint32_t)seen->call->args[0];

    if (seen->waste->depth == WASTE_BY_PATH)
        return evidence_file(&seen->evidence, PHASE_ENTRY, (int)fd, file) && file->path_size
                   ? note_use(file_named(seen, file->path, file->path_size))
                   : NULL;
    struct keyed_row **slot = slot_of_descriptor(seen->usage, fd);

    if (slot && *slot)
        return note_use(*slot);
    return fd < MOST_DESCRIPTORS ? use_of_new_descriptor(seen, fd) : NULL;
}

static void forget_descriptor(const struct observed_call *seen, uint64_t fd)
{
    struct keyed_row **slot = slot_of_descriptor(seen->usage, fd);
    struct file_use *use = slot && *slot ? keyed_row_figures(*slot) : NULL;

    if (use && use->uses) {
        file_usage_judge_file(seen->usage, *slot, &seen->waste->of_ended);
        *use = (struct file_use){0};
    }
}

/* A rule that needs an unbroken run is judged by the longest. */
static void extend_run(const struct observed_call *seen, struct symptom *run,
                       struct symptom *longest)
{
    if (run->count == 0)
        run->caller = (struct caller_vote){0};
    count_call(seen, run, 0);
    if (run->count > longest->count)
        *longest = *run;
}

static void add_tiny(struct observed_call *seen, struct file_use *use, enum rule rule)
{
    struct file_facts file;

    count_call(seen, &use->symptoms[rule], (uint64_t)seen->call->result);
    if (use->symptoms[rule].count != TINY_COUNT)
        return;
    evidence_file(&seen->evidence, PHASE_ENTRY, (int)seen->call->args[0], &file);
    use->is_exempt = file.kind != FILE_REGULAR && file.kind != FILE_NOT_SOCKET &&
                     (file.kind != FILE_PIPE || rule != RULE_TINY_READS);
}

static void add_transfer(struct observed_call *seen)
{
    const struct event_call *call = seen->call;
    enum call_id id = seen->row->id;
    struct file_facts file = {.kind = FILE_UNKNOWN};
    struct file_use *use = use_of_descriptor(seen, &file);

    if (!use)
        return;
    if (call->result != -EAGAIN || use->watches_at_retry != seen->usage->watches)
        use->retries.count = 0;
    use->watches_at_retry = seen->usage->watches;
    if (call->result == -EAGAIN)
        extend_run(seen, &use->retries, &use->symptoms[RULE_BUSY_RETRY]);
    if (call->result <= 0)
        return;
    if (seen->row->traits & WRITES_BYTES) {
        use->written += (uint64_t)call->result;
        seen->waste->writes[file.inode % WASTE_WRITE_SLOTS] += file.kind == FILE_REGULAR;
        if (call->result <= TINY_SIZE)
            add_tiny(seen, use, RULE_TINY_WRITES);
    } else if (seen->row->traits & READS_BYTES) {
        /* A reader that offers more room than there is data has done nothing wrong. */
        bool flat = id == CALL_read || id == CALL_pread64;

        if ((flat ? call->args[2] : (uint64_t)call->result) <= TINY_SIZE)
            add_tiny(seen, use, RULE_TINY_READS);
    }
}

static void add_sync(struct observed_call *seen)
{
    struct file_facts file = {.kind = FILE_UNKNOWN};
    struct file_use *use = seen->call->result == 0 ? use_of_descriptor(seen, &file) : NULL;

    if (use) {
        count_call(seen, &use->symptoms[RULE_SYNC_STORM], 0);
        use->is_directory = file.kind == FILE_DIRECTORY;
    }
}

static void add_wait(struct observed_call *seen)
{
    struct polling polling = {0};
    bool slept = seen->call->duration_ns >= SHORTEST_NAP;

    polling_add_call(&polling, seen->call, seen->row, &seen->evidence);
    if (polling_timeouts(&polling)) {
        struct symptom *timeouts = &seen->usage->timeouts;

        count_call(seen, timeouts, 0);
        /* The first wait is part of the time that they took. */
        timeouts->first_ns = MIN(timeouts->first_ns, event_call_start(seen->call));
        seen->usage->naps += slept;
    } else if (seen->row->classes & CLASS_DESC && seen->call->result > 0) {
        seen->usage->watches++;
    }
}

/* The kernel's own files change without being written to, and cannot be watched. */
static bool is_made_by_kernel(const struct buffer *path)
{
    return strncmp(path->data, "/proc/", strlen("/proc/")) == 0 ||
           strncmp(path->data, "/sys/", strlen("/sys/")) == 0;
}

static void add_probe(const struct observed_call *seen, struct file_use *use, bool changed)
{
    int error = event_call_errno(seen->call);

    if (changed || error != use->probe_error)
        use->probes.count = 0;
    if (use->probes.count == 0 || use->naps_at_probe != seen->usage->naps)
        extend_run(seen, &use->probes, &use->symptoms[RULE_FILE_POLLING]);
    use->naps_at_probe = seen->usage->naps;
    use->probe_error = error;
}

static void add_stat(struct observed_call *seen, struct file_use *use, bool by_path)
{
    uint64_t version = version_seen(seen->call, seen->row, &seen->evidence);
    bool changed = !version || (use->version && use->version != version);

    use->version = version;
    if (changed) {
        use->probes.count = 0;
        use->opened_as = UINT64_MAX;
    } else if (by_path) {
        count_call(seen, &use->symptoms[RULE_REPEATED_STAT], 0);
        add_probe(seen, use, false);
    }
}

/* By the name of what was opened, which is the one that its reads will have. */
static void add_open(struct observed_call *seen)
{
    enum call_id id = seen->row->id;
    uint64_t flags = id == CALL_openat2 ? 0 : seen->call->args[id == CALL_open ? 1 : 2];
    struct file_facts file;

    if (!evidence_file(&seen->evidence, PHASE_EXIT, (int)seen->call->result, &file) ||
        file.kind != FILE_REGULAR || !file.path_size)
        return;
    struct file_use *use = note_use(file_named(seen, file.path, file.path_size));
    uint32_t *writes = &seen->waste->writes[file.inode % WASTE_WRITE_SLOTS];

    *writes += (flags & (O_TRUNC | O_EXCL)) != 0;
    uint64_t state = file.inode ^ (uint64_t)*writes << 32;
    bool changed = use->opened_as && use->opened_as != state;

    use->opened_as = state;
    if (!changed)
        count_call(seen, &use->symptoms[RULE_REOPEN], 0);
    add_probe(seen, use, changed);
}

static void add_lookup(struct observed_call *seen)
{
    struct buffer *path = &seen->waste->subject;
    enum call_id id = seen->row->id;
    bool opens = id == CALL_open || id == CALL_openat || id == CALL_openat2;
    bool stats = seen->row->classes & CLASS_ANY_STAT;
    bool tests = id == CALL_access || id == CALL_faccessat || id == CALL_faccessat2;
    bool missing = seen->call->result == -ENOENT;

    if (!missing && (seen->call->result < 0 || !(opens || stats || tests)))
        return;
    enum subject_kind kind = call_subject(seen->call, seen->row, &seen->evidence, path);

    if (kind == SUBJECT_NONE || (missing && kind != SUBJECT_PATH))
        return;
    buffer_text(path);
    if (missing) {
        struct file_use *use = note_use(file_named(seen, path->data, path->size));

        count_call(seen, &use->symptoms[RULE_MISSING_PATH], 0);
        add_probe(seen, use, false);
    } else if (is_made_by_kernel(path)) {
        return;
    } else if (opens) {
        add_open(seen);
    } else if (stats) {
        add_stat(seen, note_use(file_named(seen, path->data, path->size)), kind == SUBJECT_PATH);
    } else {
        add_probe(seen, note_use(file_named(seen, path->data, path->size)), false);
    }
}

static void follow_descriptors(const struct observed_call *seen)
{
    const uint64_t *args = seen->call->args;
    enum call_id id = seen->row->id;

    if (id == CALL_close)
        forget_descriptor(seen, (uint32_t)args[0]);
    else if (seen->call->result >= 0 &&
             (id == CALL_dup2 || id == CALL_dup3 || seen->row->traits & RETURNS_FD))
        forget_descriptor(seen, (uint64_t)seen->call->result);
}

void waste_calls_add(struct waste *waste, struct file_usage *usage,
                     const struct observation *observation)
{
    const struct event_call *call = EVENT_AS(event_call, observation->event);
    const struct call_row *row = observation->row;
    const struct frame *caller = observation->stack ? stack_caller(observation->stack) : NULL;
    struct observed_call seen = {waste, usage, call, row, evidence_of_call(call), caller};
    enum call_id id = row->id;

    if (row->traits & (READS_BYTES | WRITES_BYTES) || id == CALL_accept || id == CALL_accept4)
        add_transfer(&seen);
    else if (id == CALL_fsync || id == CALL_fdatasync || id == CALL_syncfs)
        add_sync(&seen);
    else if (row->classes & CLASS_POLL)
        add_wait(&seen);
    else if (waste->depth == WASTE_BY_DESCRIPTOR)
        follow_descriptors(&seen);
    else if (row->classes & (CLASS_FILE | CLASS_ANY_STAT))
        add_lookup(&seen);
}
