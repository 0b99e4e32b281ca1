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
    if (options->exact_calls_chosen)
        selection_clear(options->calls);
    options->calls_chosen = options->exact_calls_chosen = true;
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
    {0, "--calls", OPTION_VALUE, .apply = add_functions},
    {0, "--trace", OPTION_VALUE, .apply = set_exact_calls},
    {0, "--signal", OPTION_VALUE, .apply = set_signals},
    {0, "--signals", OPTION_VALUE, .apply = set_signals},
    {0, "--status", OPTION_VALUE, .apply = set_statuses},
    {'z', "--successful-only", OPTION_SWITCH, .apply = set_successful},
    {'Z', "--failed-only", OPTION_SWITCH, .apply = set_failed},
    {0, "--errno", OPTION_VALUE, .apply = set_errnos},
    {0, "--slower-than", OPTION_VALUE, .apply = set_least_duration},
    {0, "--trace-fds", OPTION_VALUE, .apply = set_descriptors},
    {'P', "--trace-path", OPTION_VALUE, .apply = add_path},
    {0, "--syscall-limit", OPTION_VALUE, .apply = set_call_limit},
    {0, "--list-calls", OPTION_OPTIONAL_WORD, .apply = list_calls},
    {0},
};
