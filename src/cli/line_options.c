/* The options that say what stands around a call in the listing, and what is left unsaid. */
#include "cli/option.h"

#include "base/array.h"

#include <strings.h>

static const char *const precisions[] = {[PRECISION_SECONDS] = "s",
                                         [PRECISION_MILLISECONDS] = "ms",
                                         [PRECISION_MICROSECONDS] = "us",
                                         [PRECISION_NANOSECONDS] = "ns"};

static bool read_precision(const char *value, enum precision *precision, struct error *error)
{
    unsigned index = PRECISION_MICROSECONDS;

    if (value && !value_choice(value, precisions, ARRAY_LENGTH(precisions), &index, error))
        return false;
    *precision = index;
    return true;
}

static bool skip_prefix(const char **word, const char *prefix)
{
    bool found = strncasecmp(*word, prefix, strlen(prefix)) == 0;

    *word += found ? strlen(prefix) : 0;
    return found;
}

static bool set_timestamps(struct options *options, const char *value, struct error *error)
{
    enum { NO_CLOCK = CLOCK_OF_TRACE + 1 };
    static const char *const clocks[] = {[CLOCK_OF_DAY] = "time",
                                         [CLOCK_OF_EPOCH] = "unix",
                                         [CLOCK_OF_TRACE] = "elapsed",
                                         [NO_CLOCK] = "none"};
    enum precision precision = PRECISION_SECONDS;
    unsigned clock = CLOCK_OF_DAY;
    SCOPED_BUFFER copy = {0};

    buffer_add_text(&copy, value ? value : "time");
    for (char *rest = buffer_text(&copy); rest;) {
        const char *word = strsep(&rest, ",");
        bool is_clock = skip_prefix(&word, "format:");
        bool is_precision = !is_clock && skip_prefix(&word, "precision:");

        if (!is_clock && read_precision(word, &precision, error))
            continue;
        if (is_precision)
            return false;
        if (!value_choice(word, clocks, ARRAY_LENGTH(clocks), &clock, error))
            return !is_clock && error_set(error,
                                          "'%s' is neither a format (time, unix, elapsed, none) "
                                          "nor a precision (s, ms, us, ns)",
                                          word);
    }
    options->listing.timestamps = clock == NO_CLOCK ? PRECISION_NONE : precision;
    options->listing.clock = clock == NO_CLOCK ? CLOCK_OF_DAY : clock;
    return true;
}

static bool set_durations(struct options *options, const char *value, struct error *error)
{
    return read_precision(value, &options->listing.durations, error);
}

static bool set_relative_times(struct options *options, const char *value, struct error *error)
{
    return read_precision(value, &options->listing.relative_times, error);
}

static bool set_thread_deltas(struct options *options, const char *value, struct error *error)
{
    options->listing.relative_by_thread = true;
    return set_relative_times(options, value, error);
}

static bool set_result_column(struct options *options, const char *value, struct error *error)
{
    enum { FARTHEST_COLUMN = 4096 };
    uint64_t column;

    if (!value_number(value, 0, FARTHEST_COLUMN, &column, error))
        return false;
    options->listing.result_column = (uint32_t)MAX(column, 1);
    return true;
}

static bool add_following(struct options *options, const char *value, struct error *error)
{
    (void)value, (void)error;
    options->listing.separately |= ++options->follow_letters > 1;
    options->listing.always_pid = true;
    return true;
}

static bool set_quiet(struct options *options, const char *value, struct error *error)
{
    enum { ATTACH = 1, EXIT = 2, SUPERSEDED = 4, SLEEPING = 8 };
    /* sctrace has no messages about personalities or resolved paths. */
    static const struct flag_word words[] = {
        {"attach", ATTACH},
        {"exit", EXIT},
        {"exits", EXIT},
        {"thread-execve", SUPERSEDED},
        {"superseded", SUPERSEDED},
        {"sleeping", SLEEPING},
        {"path-resolution", 0},
        {"personality", 0},
        {0},
    };
    uint32_t hidden;

    if (!value_flags(value ? value : "attach", words, &hidden, error))
        return false;
    options->live.quiet = hidden & ATTACH;
    options->listing.hides_exits = hidden & EXIT;
    options->listing.hides_superseded = hidden & SUPERSEDED;
    options->hides_sleeping = hidden & SLEEPING;
    return true;
}

static bool add_quiet(struct options *options, const char *value, struct error *error)
{
    if (options->listing.hides_exits)
        value = "all";
    else if (options->live.quiet)
        value = "attach,exit";
    return set_quiet(options, value, error);
}

const struct option line_options[] = {
    {'f', NULL, OPTION_SWITCH,
     HELP("-f", "the pid on every line; -ff writes FILE.PID for each task"),
     .apply = add_following},
    {0, "--follow-forks", OPTION_SWITCH, OPTION_FIELD(listing.always_pid)},
    {0, "--always-show-pid", OPTION_SWITCH, OPTION_FIELD(listing.always_pid),
     .shaping = TAKES_LINES},
    {0, "--timestamps", OPTION_OPTIONAL_VALUE,
     HELP("--timestamps", "the time of day; -tt with microseconds, -ttt since 1970"),
     .apply = set_timestamps, .shaping = TAKES_LINES},
    {0, "--absolute-timestamps", OPTION_OPTIONAL_VALUE, .apply = set_timestamps,
     .shaping = TAKES_LINES},
    {'r', "--relative-timestamps", OPTION_OPTIONAL_VALUE,
     HELP("-r", "the time since the previous line"), .apply = set_relative_times,
     .shaping = TAKES_LINES},
    {0, "--thread-deltas", OPTION_OPTIONAL_VALUE,
     HELP("--thread-deltas", "the time since the same thread's previous line"),
     .apply = set_thread_deltas, .shaping = TAKES_LINES},
    {'T', "--syscall-times", OPTION_OPTIONAL_VALUE, HELP("-T", "the time spent in each call"),
     .apply = set_durations, .shaping = TAKES_TIMES},
    {'n', "--syscall-number", OPTION_SWITCH, HELP("-n", "each call's number"),
     OPTION_FIELD(listing.numbers), .shaping = TAKES_LINES},
    {'i', "--instruction-pointer", OPTION_SWITCH, HELP("-i", "the address that made each call"),
     OPTION_FIELD(listing.instructions), .shaping = TAKES_LINES},
    {'a', "--columns", OPTION_VALUE, HELP("-a COLUMN", "align results at this column"),
     .apply = set_result_column, .shaping = TAKES_LINES},
    {'q', NULL, OPTION_SWITCH, HELP("-q, -qq", "no notice on attaching; nor a line for each exit"),
     .apply = add_quiet},
    {0, "--quiet", OPTION_OPTIONAL_VALUE, .apply = set_quiet},
    {0, "--silent", OPTION_OPTIONAL_VALUE, .apply = set_quiet},
    {0, "--silence", OPTION_OPTIONAL_VALUE, .apply = set_quiet},
    {0},
};
