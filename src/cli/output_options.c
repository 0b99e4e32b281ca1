/* The options that say where output goes, and what the listing looks like. */
#include "cli/option.h"

#include "base/array.h"

static bool set_string_limit(struct options *options, const char *value, struct error *error)
{
    uint64_t limit;

    if (!value_number(value, 0, INT32_MAX, &limit, error))
        return false;
    options->listing.string_limit = (uint32_t)limit;
    options->string_limit_chosen = true;
    return true;
}

static bool set_timestamps(struct options *options, const char *value, struct error *error)
{
    static const char *const names[] = {[TIMESTAMPS_NONE] = "none",
                                        [TIMESTAMPS_SECONDS] = "s",
                                        [TIMESTAMPS_MICROSECONDS] = "us",
                                        [TIMESTAMPS_EPOCH] = "unix,us"};
    unsigned index = TIMESTAMPS_SECONDS;

    if (value && !value_choice(value, names, ARRAY_LENGTH(names), &index, error))
        return false;
    options->listing.timestamps = index;
    return true;
}

static bool set_color(struct options *options, const char *value, struct error *error)
{
    static const char *const names[] = {
        [COLOR_AUTO] = "auto", [COLOR_ALWAYS] = "always", [COLOR_NEVER] = "never"};
    unsigned index = COLOR_ALWAYS;

    if (value && !value_choice(value, names, ARRAY_LENGTH(names), &index, error))
        return false;
    options->color = index;
    return true;
}

static bool ask_for_help(struct options *options, const char *value, struct error *error)
{
    (void)value, (void)error;
    options->action = ACTION_HELP;
    return true;
}

static bool ask_for_version(struct options *options, const char *value, struct error *error)
{
    (void)value, (void)error;
    options->action = ACTION_VERSION;
    return true;
}

const struct option output_options[] = {
    {'o', "--output", OPTION_VALUE, OPTION_FIELD(output_path)},
    {0, "--record", OPTION_VALUE, OPTION_FIELD(record_path)},
    {0, "--json", OPTION_SWITCH, OPTION_FIELD(json)},
    {0, "--color", OPTION_OPTIONAL_VALUE, .apply = set_color},
    {'f', "--follow-forks", OPTION_SWITCH, OPTION_FIELD(listing.always_pid)},
    {'s', "--string-limit", OPTION_VALUE, .apply = set_string_limit},
    {'T', "--syscall-times", OPTION_SWITCH, OPTION_FIELD(listing.durations)},
    {0, "--timestamps", OPTION_OPTIONAL_VALUE, .apply = set_timestamps},
    {'h', "--help", OPTION_SWITCH, .apply = ask_for_help},
    {'V', "--version", OPTION_SWITCH, .apply = ask_for_version},
    {0},
};
