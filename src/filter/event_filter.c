#include "filter/event_filter.h"

#include "event/event.h"
#include "filter/call_files.h"

#include <sys/wait.h>

void sieve_free(struct sieve *sieve)
{
    number_set_free(&sieve->errnos);
    number_set_free(&sieve->descriptors);
    number_set_free(&sieve->hidden_signals);
    path_set_free(&sieve->paths);
}

static bool by_path(const struct sieve *sieve)
{
    return sieve->paths.patterns.size;
}

bool sieve_holds_back_calls(const struct sieve *sieve)
{
    return sieve->hidden_statuses || sieve->by_errno || sieve->least_duration_ns ||
           sieve->by_descriptor || by_path(sieve);
}

bool sieve_looks_at_files(const struct sieve *sieve)
{
    return sieve->by_descriptor || by_path(sieve);
}

uint32_t sieve_wants(const struct sieve *sieve)
{
    return by_path(sieve) ? WANT_PATHS : 0;
}

static bool is_chosen_descriptor(const struct file_search *search, int fd)
{
    const struct sieve *sieve = search->context;
    struct file_facts file;

    if (number_set_has(&sieve->descriptors, fd))
        return true;
    return by_path(sieve) && evidence_file(search->evidence, PHASE_ENTRY, fd, &file) &&
           path_set_matches(&sieve->paths, NULL, 0, file.path, file.path_size);
}

static bool is_chosen_path(const struct file_search *search, int directory, const char *path,
                           size_t size)
{
    const struct sieve *sieve = search->context;
    struct file_facts start = {0};

    if (path[0] != '/')
        evidence_file(search->evidence, PHASE_ENTRY, directory, &start);
    return path_set_matches(&sieve->paths, start.path, start.path_size, path, size);
}

bool sieve_passes_files(const struct sieve *sieve, const struct event_call *call,
                        const struct call_row *row, struct evidence *evidence)
{
    if (!sieve->by_descriptor && !by_path(sieve))
        return true;
    return call_files_search(call, row,
                             &(struct file_search){is_chosen_descriptor,
                                                   by_path(sieve) ? is_chosen_path : NULL, evidence,
                                                   sieve});
}

static bool capture_descriptor(const struct file_search *search, int fd)
{
    evidence_file(search->evidence, PHASE_ENTRY, fd, &(struct file_facts){0});
    return false;
}

static bool capture_path(const struct file_search *search, int directory, const char *path,
                         size_t size)
{
    (void)size;
    return path[0] != '/' && capture_descriptor(search, directory);
}

void sieve_capture_files(const struct event_call *call, const struct call_row *row,
                         struct evidence *evidence)
{
    call_files_search(call, row,
                      &(struct file_search){capture_descriptor, capture_path, evidence, NULL});
}

static enum call_status status_of(const struct event_call *call, const struct call_row *row)
{
    if (call->head.flags & CALL_UNFINISHED)
        return call->head.flags & CALL_RELEASED ? STATUS_OF_DETACHED : STATUS_OF_UNFINISHED;
    return result_is_error(call->result) && !(row && row->traits & NEVER_FAILS) ? STATUS_OF_FAILURE
                                                                                : STATUS_OF_SUCCESS;
}

bool sieve_passes_result(const struct sieve *sieve, const struct event_call *call,
                         const struct call_row *row)
{
    enum call_status status = status_of(call, row);

    if (sieve->hidden_statuses & status)
        return false;
    if (!sieve->by_errno)
        return true;
    /* An interrupted call goes by the error that the program got, if it got one. */
    int number = event_call_errno(call);

    return status == STATUS_OF_FAILURE &&
           number_set_has(&sieve->errnos, number ? number : (int32_t)-call->result);
}

bool sieve_passes_call(const struct sieve *sieve, const struct event_call *call,
                       const struct call_row *row)
{
    struct evidence evidence = evidence_of_call(call);
    bool result_passes = call->head.kind == EVENT_BLOCKED
                             ? !sieve->hidden_statuses && !sieve->by_errno
                             : sieve_passes_result(sieve, call, row);

    return result_passes && call->duration_ns >= sieve->least_duration_ns &&
           sieve_passes_files(sieve, call, row, &evidence);
}

bool sieve_passes_signal(const struct sieve *sieve, const struct event *event)
{
    int signal = 0;

    if (event->kind == EVENT_SIGNAL)
        signal = EVENT_AS(event_signal, event)->number;
    else if (event->kind == EVENT_STOP)
        signal = EVENT_AS(event_stop, event)->signal;
    else if (event->kind == EVENT_EXIT && !(event->flags & (EXIT_RELEASED | EXIT_SUPERSEDED)) &&
             WIFSIGNALED(EVENT_AS(event_exit, event)->status))
        signal = WTERMSIG(EVENT_AS(event_exit, event)->status);
    return !signal || !number_set_has(&sieve->hidden_signals, signal);
}
