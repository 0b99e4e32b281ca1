#include "report/diagnose/failure_log.h"

#include "base/array.h"
#include "filter/call_subject.h"
#include "model/probing.h"
#include "report/diagnose/cause_text.h"

#include <sys/wait.h>

enum { MOST_CAUSE_BYTES = 16 << 20 };
enum { SOUGHT_MODULE = 1 }; /* the tag of a name without its suffixes */

void failure_log_init(struct failure_log *log, const struct report_options *options)
{
    log->grouping = options->grouping;
    log->sees_successes = !options->calls_sifted;
    log->failures.figures_size = sizeof(struct failure);
    log->causes.figures_size = sizeof(struct cause_words);
    log->searches.figures_size = sizeof(struct library_search);
    log->sought.figures_size = sizeof(struct sought_name);
    log->present.figures_size = sizeof(uint64_t);
}

void failure_log_free(struct failure_log *log)
{
    for (size_t i = 0; i < log->causes.count; i++)
        buffer_free(&((struct cause_words *)keyed_row_figures(log->causes.rows[i]))->text);
    keyed_table_free(&log->failures);
    keyed_table_free(&log->causes);
    keyed_table_free(&log->searches);
    keyed_table_free(&log->sought);
    keyed_table_free(&log->present);
    buffer_free(&log->subject);
}

/* The errors that are just one of the answers that a call is made to get. */
static bool is_routine(const struct call_row *row, int error)
{
    switch (error) {
    case EINTR:
    case EINPROGRESS:
    case ECHILD:
    case ENODATA:
    case ENOTTY:
        return true;
    case EAGAIN:
        return row && row->classes & (CLASS_IO | CLASS_NET | CLASS_POLL);
    case ETIMEDOUT:
        return row && row->traits & WAITS;
    case ESPIPE:
        return row && (row->id == CALL_lseek || row->id == CALL__llseek);
    case EINVAL:
        return row && (row->id == CALL_readlink || row->id == CALL_readlinkat);
    default:
        return false;
    }
}

static bool opens(const struct call_row *row)
{
    return row && (row->id == CALL_open || row->id == CALL_openat);
}

static void keep_cause(struct failure_log *log, int error, struct evidence *evidence)
{
    const struct chunk_cause *cause = (const void *)evidence_chunk(evidence, CHUNK_CAUSE);

    if (!cause || log->cause_bytes > MOST_CAUSE_BYTES)
        return;
    struct keyed_row *row =
        keyed_table_get(&log->causes, (uint64_t)error, log->subject.data, log->subject.size);
    struct cause_words *words = keyed_row_figures(row);

    if (row == log->causes.other || words->text.data)
        return;
    words->guess_at = cause_text_add(&words->text, cause, row->path);
    words->is_absence = cause->cause == CAUSE_NO_FILE || cause->cause == CAUSE_NO_DIRECTORY;
    buffer_text(&words->text);
    words->obvious =
        cause->cause == CAUSE_NO_FILE && cause->head.size == sizeof *cause + cause->culprit_size;
    log->cause_bytes += words->text.capacity;
}

const struct cause_words *failure_log_cause(const struct failure_log *log, int error,
                                            const char *path)
{
    struct keyed_row *row = keyed_table_find(&log->causes, (uint64_t)error, path, strlen(path));
    const struct cause_words *words = row ? keyed_row_figures(row) : NULL;

    return words && words->text.size ? words : NULL;
}

static struct keyed_row *row_of_failure(struct failure_log *log,
                                        const struct observation *observation, int error)
{
    struct actor actor = actor_of(observation->task, log->grouping);
    const char *call = observation->row ? observation->row->name : "unknown";

    if (log->subject.size == 0) {
        buffer_add_char(&log->subject, '\0');
        buffer_add_text(&log->subject, call);
    }
    struct keyed_row *row =
        keyed_table_get(&log->failures, (uint64_t)error << ACTOR_KEY_BITS | actor.key,
                        log->subject.data, log->subject.size);
    struct failure *failure = keyed_row_figures(row);

    if (!failure->call && row != log->failures.other)
        *failure = (struct failure){.actor = actor, .error = error, .call = call};
    return row;
}

static bool add_library_miss(struct failure_log *log, const struct task *task,
                             struct keyed_row *row)
{
    const char *name = basename(row->path);
    struct keyed_row *entry =
        keyed_table_get(&log->searches, task->process->serial, name, strlen(name));
    struct library_search *search = keyed_row_figures(entry);

    if (entry == log->searches.other)
        return false;
    if (search->misses++ == 0)
        search->first = row;
    search->wandered |= row != search->first;
    log->recent_miss[task->serial % FAILURE_LOG_RECENT] = row;
    return true;
}

static void end_search(struct failure_log *log, const struct task *task)
{
    const char *name = basename(buffer_text(&log->subject));
    struct keyed_row *entry =
        keyed_table_find(&log->searches, task->process->serial, name, strlen(name));

    if (entry) {
        struct library_search *search = keyed_row_figures(entry);

        log->probes += search->misses;
        *search = (struct library_search){0};
    }
}

/* After each miss the loader asks whether the directory is there at all. */
static bool checks_directory(const struct failure_log *log, const struct observation *observation)
{
    const struct keyed_row *miss = log->recent_miss[observation->task->serial % FAILURE_LOG_RECENT];
    size_t size = log->subject.size - (log->subject.data[log->subject.size - 1] == '/');

    return miss && observation->row && observation->row->classes & CLASS_ANY_STAT &&
           basename(miss->path) == miss->path + size + 1 &&
           memcmp(miss->path, log->subject.data, size) == 0;
}

static void extend_trail(struct trail *trail, const struct task *task, struct keyed_row *miss)
{
    if (trail->task != task->serial || trail->count == FAILURE_LOG_LONGEST_TRAIL ||
        (trail->count && (trail->misses[trail->count - 1] == miss ||
                          strcmp(basename(trail->misses[0]->path), basename(miss->path)) != 0)))
        trail->count = 0;
    trail->task = task->serial;
    trail->misses[trail->count++] = miss;
}

/* A short search may be for a setting that was expected elsewhere, unless it is for a program. */
static void end_trail(struct failure_log *log, struct trail *trail, const char *found)
{
    enum { LONG_TRAIL = 3 };
    bool folds = trail->count >= LONG_TRAIL || strstr(found, "bin/");

    for (size_t i = 0; i < trail->count; i++)
        folds = folds && strcmp(basename(trail->misses[i]->path), basename(found)) == 0 &&
                strcmp(trail->misses[i]->path, found) != 0;
    for (size_t i = 0; folds && i < trail->count; i++) {
        ((struct failure *)keyed_row_figures(trail->misses[i]))->calls--;
        log->detours++;
    }
    trail->count = 0;
}

/* Linkers, compilers and interpreters try one module under several suffixes. Gives the length of
 * the name before them, or 0. */
static size_t measure_module(const char *name)
{
    static const char *const suffixes[] = {".a", ".so", ".py", ".pyc", ".c", ".h", ".gch"};
    const char *suffix = strrchr(name, '.');

    for (size_t i = 0; suffix && i < ARRAY_LENGTH(suffixes); i++)
        if (strcmp(suffix, suffixes[i]) == 0)
            return strcspn(name, ".");
    return 0;
}

static struct sought_name *find_module(const struct failure_log *log, const char *path)
{
    size_t length = measure_module(basename(path));
    struct keyed_row *row =
        length ? keyed_table_find(&log->sought, SOUGHT_MODULE, basename(path), length) : NULL;

    return row ? keyed_row_figures(row) : NULL;
}

uint64_t failure_log_other_form_ns(const struct failure_log *log, const char *path)
{
    const struct sought_name *module = find_module(log, path);

    return module ? module->found_ns : 0;
}

static void note_sought(struct failure_log *log, const char *name)
{
    keyed_table_get(&log->sought, 0, name, strlen(name));
    if (measure_module(name))
        keyed_table_get(&log->sought, SOUGHT_MODULE, name, measure_module(name));
}

void failure_log_note_exit(struct failure_log *log, const struct event_exit *end)
{
    size_t slot = end->head.task % FAILURE_LOG_RECENT;

    if (log->latest[slot].row && log->latest[slot].task == end->head.task && !end->head.flags &&
        WIFEXITED(end->status) && WEXITSTATUS(end->status))
        ((struct failure *)keyed_row_figures(log->latest[slot].row))->was_last = true;
}

static void add_failure(struct failure_log *log, const struct observation *observation, int error,
                        struct evidence *evidence)
{
    const struct task *task = observation->task;
    bool on_path = call_subject(EVENT_AS(event_call, observation->event), observation->row,
                                evidence, &log->subject) == SUBJECT_PATH;
    bool absent = on_path && error == ENOENT;
    enum probing probing = absent ? probing_of(buffer_text(&log->subject)) : PROBING_NONE;
    bool is_probe = probing == PROBING_OPTIONAL || (absent && checks_directory(log, observation));

    if (!is_probe)
        keep_cause(log, error, evidence);
    struct keyed_row *row = row_of_failure(log, observation, error);
    bool listed = row != log->failures.other;

    ((struct failure *)keyed_row_figures(row))->attempts++;
    if (is_probe) {
        log->probes++;
        return;
    }
    if (listed && absent)
        note_sought(log, basename(row->path));
    log->latest[task->serial % FAILURE_LOG_RECENT].task = task->serial;
    log->latest[task->serial % FAILURE_LOG_RECENT].row = row;
    ((struct failure *)keyed_row_figures(row))->latest_ns = observation->event->time_ns;
    if (listed && probing == PROBING_LIBRARY && log->sees_successes && opens(observation->row) &&
        add_library_miss(log, task, row))
        return;
    ((struct failure *)keyed_row_figures(row))->calls++;
    if (listed && (absent || (on_path && error == EACCES)))
        extend_trail(&log->trails[task->serial % FAILURE_LOG_RECENT], task, row);
}

static void note_if_sought(struct failure_log *log, const struct observation *observation)
{
    const char *path = buffer_text(&log->subject);
    struct keyed_row *row =
        keyed_table_find(&log->sought, 0, basename(path), strlen(basename(path)));
    struct sought_name *module = find_module(log, path);
    uint64_t now = observation->event->time_ns;

    if (module)
        module->found_ns = now;
    if (!row)
        return;
    struct sought_name *sought = keyed_row_figures(row);

    sought->found_ns = now;
    sought->is_built_with |= strstr(path, "bin/") || strstr(path, "/include/") ||
                             strstr(path, "/lib/") || strstr(path, "/lib64/");
    *(uint64_t *)keyed_row_figures(keyed_table_get(&log->present, 0, path, log->subject.size)) =
        now;
}

static void add_success(struct failure_log *log, const struct observation *observation,
                        struct evidence *evidence)
{
    struct trail *trail = &log->trails[observation->task->serial % FAILURE_LOG_RECENT];
    bool trailing = trail->count && trail->task == observation->task->serial;
    bool searching = log->searches.count && opens(observation->row);

    if ((!trailing && !searching && !log->sought.count) ||
        call_subject(EVENT_AS(event_call, observation->event), observation->row, evidence,
                     &log->subject) != SUBJECT_PATH)
        return;
    note_if_sought(log, observation);
    if (!event_call_succeeded(EVENT_AS(event_call, observation->event)))
        return;
    if (trailing)
        end_trail(log, trail, buffer_text(&log->subject));
    if (searching)
        end_search(log, observation->task);
}

void failure_log_add(struct failure_log *log, const struct observation *observation)
{
    const struct event_call *call = EVENT_AS(event_call, observation->event);
    const struct call_row *row = observation->row;
    struct evidence evidence = evidence_of_call(call);
    int error = row && row->traits & NEVER_FAILS ? 0 : event_call_errno(call);

    log->total += error != 0;
    if (error && is_routine(row, error))
        log->routine[error]++;
    else if (error)
        add_failure(log, observation, error, &evidence);
    /* The EINVAL of readlink says that the file is there, and is no link. */
    if (row && row->classes & CLASS_FILE &&
        (event_call_succeeded(call) || (error == EINVAL && is_routine(row, error))))
        add_success(log, observation, &evidence);
}
