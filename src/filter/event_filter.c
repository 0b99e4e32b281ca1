#include "filter/event_filter.h"

#include "event/event.h"
#include "filter/call_files.h"

#include <sys/wait.h>

void event_filter_free(struct event_filter *event_filter)
{
    number_set_free(&event_filter->errnos);
    number_set_free(&event_filter->descriptors);
    number_set_free(&event_filter->hidden_signals);
    path_set_free(&event_filter->paths);
}

static bool by_path(const struct event_filter *event_filter)
{
    return event_filter->paths.patterns.count;
}

bool event_filter_holds_back_calls(const struct event_filter *event_filter)
{
    return event_filter->hidden_statuses || event_filter->by_errno ||
           event_filter->least_duration_ns || event_filter->by_descriptor || by_path(event_filter);
}

bool event_filter_looks_at_files(const struct event_filter *event_filter)
{
    return event_filter->by_descriptor || by_path(event_filter);
}

uint32_t event_filter_wants(const struct event_filter *event_filter)
{
    return by_path(event_filter) ? WANT_PATHS : 0;
}

static bool is_chosen_descriptor(const struct file_search *search, int fd)
{
    const struct event_filter *event_filter = search->context;
    struct file_facts file;

    if (number_set_has(&event_filter->descriptors, fd))
        return true;
    return by_path(event_filter) && evidence_file(search->evidence, PHASE_ENTRY, fd, &file) &&
           path_set_matches(&event_filter->paths, NULL, 0, file.path, file.path_size);
}

static bool is_chosen_path(const struct file_search *search, int directory, const char *path,
                           size_t size)
{
    const struct event_filter *event_filter = search->context;
    struct file_facts start = {0};

    if (path[0] != '/')
        evidence_file(search->evidence, PHASE_ENTRY, directory, &start);
    return path_set_matches(&event_filter->paths, start.path, start.path_size, path, size);
}

bool event_filter_passes_files(const struct event_filter *event_filter,
                               const struct event_call *call, const struct call_row *row,
                               struct evidence *evidence)
{
    if (!event_filter->by_descriptor && !by_path(event_filter))
        return true;
    return call_files_search(call, row,
                             &(struct file_search){is_chosen_descriptor,
                                                   by_path(event_filter) ? is_chosen_path : NULL,
                                                   evidence, event_filter});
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

void event_filter_capture_files(const struct event_call *call, const struct call_row *row,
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

bool event_filter_passes_result(const struct event_filter *event_filter,
                                const struct event_call *call, const struct call_row *row)
{
    enum call_status status = status_of(call, row);

    if (event_filter->hidden_statuses & status)
        return false;
    if (!event_filter->by_errno)
        return true;
    /* An interrupted call goes by the error that the program got, if it got one. */
    int number = event_call_errno(call);

    return status == STATUS_OF_FAILURE &&
           number_set_has(&event_filter->errnos, number ? number : (int32_t)-call->result);
}

bool event_filter_passes_call(const struct event_filter *event_filter,
                              const struct event_call *call, const struct call_row *row)
{
    struct evidence evidence = evidence_of_call(call);
    bool result_passes = call->head.kind == EVENT_BLOCKED
                             ? !event_filter->hidden_statuses && !event_filter->by_errno
                             : event_filter_passes_result(event_filter, call, row);

    return result_passes && call->duration_ns >= event_filter->least_duration_ns &&
           event_filter_passes_files(event_filter, call, row, &evidence);
}

bool event_filter_passes_signal(const struct event_filter *event_filter, const struct event *event)
{
    int signal = 0;

    if (event->kind == EVENT_SIGNAL)
        signal = EVENT_AS(event_signal, event)->number;
    else if (event->kind == EVENT_STOP)
        signal = EVENT_AS(event_stop, event)->signal;
    else if (event->kind == EVENT_EXIT && !(event->flags & (EXIT_RELEASED | EXIT_SUPERSEDED)) &&
             WIFSIGNALED(EVENT_AS(event_exit, event)->status))
        signal = WTERMSIG(EVENT_AS(event_exit, event)->status);
    return !signal || !number_set_has(&event_filter->hidden_signals, signal);
}
