/* The options that choose calls and signals. The parser gives -t and -e to their long forms. */
#include "cli/option.h"

static bool add_functions(struct options *options, const char *value, struct error *error)
{
    options->calls_chosen = true;
    return selection_apply(options->calls, value, NAMING_FUNCTIONS, error);
}

/* As in strace, a repeat starts afresh. */
static bool set_exact_calls(struct options *options, const char *value, struct error *error)
{
    if (options->exact_calls)
        selection_clear(options->calls);
    options->calls_chosen = true;
    options->exact_calls = value;
    return selection_apply(options->calls, value, NAMING_EXACT, error);
}

static bool set_signals(struct options *options, const char *value, struct error *error)
{
    struct number_set *hidden = &options->event_filter.hidden_signals;

    if (!number_set_parse(hidden, value, number_read_signal, error))
        return false;
    hidden->inverted = !hidden->inverted;
    return true;
}

static bool set_statuses(struct options *options, const char *value, struct error *error)
{
    /* A result that cannot be fetched is that of a task which was killed, and so is unfinished. */
    static const struct flag_word words[] = {
        {"successful", STATUS_OF_SUCCESS},    {"failed", STATUS_OF_FAILURE},
        {"unfinished", STATUS_OF_UNFINISHED}, {"unavailable", 0},
        {"detached", STATUS_OF_DETACHED},     {0}};
    uint32_t shown;

    if (!value_flags(value, words, &shown, error))
        return false;
    options->event_filter.hidden_statuses = STATUS_OF_ANY & ~shown;
    return true;
}

static bool set_successful(struct options *options, const char *value, struct error *error)
{
    (void)value;
    return set_statuses(options, "successful", error);
}

static bool set_failed(struct options *options, const char *value, struct error *error)
{
    (void)value;
    return set_statuses(options, "failed", error);
}

static bool set_errnos(struct options *options, const char *value, struct error *error)
{
    options->event_filter.by_errno = true;
    return number_set_parse(&options->event_filter.errnos, value, number_read_errno, error);
}

static bool set_least_duration(struct options *options, const char *value, struct error *error)
{
    return value_time(value, &options->event_filter.least_duration_ns, error);
}

static bool set_descriptors(struct options *options, const char *value, struct error *error)
{
    options->event_filter.by_descriptor = true;
    return number_set_parse(&options->event_filter.descriptors, value, number_read_descriptor,
                            error);
}

static bool add_path(struct options *options, const char *value, struct error *error)
{
    return path_set_add(&options->event_filter.paths, value, error);
}

static bool set_call_limit(struct options *options, const char *value, struct error *error)
{
    return value_number(value, 1, INT64_MAX, &options->call_limit, error);
}

static bool list_calls(struct options *options, const char *value, struct error *error)
{
    options->action = ACTION_LIST_CALLS;
    return (!value && options->calls_chosen) ||
           add_functions(options, value ? value : "all", error);
}

const struct option filter_options[] = {
    {0, "--calls", OPTION_VALUE,
     COMMON("-t SET", "only these calls: open,read  %file  %net  %io  '!futex'"),
     .apply = add_functions, .shaping = TAKES_FILTERS, .completion = COMPLETES_CALLS},
    {0, "--trace", OPTION_VALUE,
     HELP("-e trace=SET", "as in strace: open is that one call, and not openat too"),
     .apply = set_exact_calls, .shaping = TAKES_FILTERS, .completion = COMPLETES_EXACT_CALLS},
    {0, "--signal", OPTION_VALUE, HELP("-e signal=LIST", "show only these signals"),
     .apply = set_signals, .shaping = TAKES_SIGNALS, .completion = COMPLETES_SIGNALS},
    {0, "--signals", OPTION_VALUE, .apply = set_signals, .shaping = TAKES_SIGNALS,
     .completion = COMPLETES_SIGNALS},
    {0, "--status", OPTION_VALUE,
     HELP("--status LIST", "only calls that ended so: successful,failed,unfinished"),
     .apply = set_statuses, .shaping = TAKES_FILTERS,
     .choices = "successful failed unfinished detached"},
    {'z', "--successful-only", OPTION_SWITCH, HELP("-z", "only calls that succeeded"),
     .apply = set_successful, .shaping = TAKES_FILTERS},
    {'Z', "--failed-only", OPTION_SWITCH, HELP("-Z", "only calls that failed"), .apply = set_failed,
     .shaping = TAKES_FILTERS},
    {0, "--errno", OPTION_VALUE, HELP("--errno LIST", "only calls that failed so: ENOENT,EACCES"),
     .apply = set_errnos, .shaping = TAKES_FILTERS, .completion = COMPLETES_ERRORS},
    {0, "--slower-than", OPTION_VALUE,
     HELP("--slower-than TIME", "only calls that took that long: 10ms"),
     .apply = set_least_duration, .shaping = TAKES_FILTERS},
    {0, "--trace-fds", OPTION_VALUE, HELP("--trace-fds LIST", "only calls on these descriptors"),
     .apply = set_descriptors, .shaping = TAKES_FILTERS},
    {'P', "--trace-path", OPTION_VALUE, COMMON("-P PATH", "only calls on this file, tree or glob"),
     .apply = add_path, .shaping = TAKES_FILTERS, .completion = COMPLETES_FILES},
    {0, "--syscall-limit", OPTION_VALUE, HELP("--syscall-limit N", "detach after N calls"),
     .apply = set_call_limit},
    {0, "--list-calls", OPTION_OPTIONAL_WORD,
     HELP("--list-calls [SET]", "show what a name or a class selects"), .apply = list_calls,
     .completion = COMPLETES_CALLS},
    {0},
};
