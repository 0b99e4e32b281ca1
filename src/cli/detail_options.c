/* The options that say how much of a call's arguments the listing shows, and how it spells them. */
#include "cli/option.h"

#include "base/array.h"

#include <strings.h>

static bool add_verbose(struct options *options, const char *value, struct error *error)
{
    return selection_apply(options->verbose, value ? value : "all", NAMING_FUNCTIONS, error);
}

static bool replace_selection(struct selection **selection, const char *set, bool inverted,
                              struct error *error)
{
    selection_free(*selection);
    *selection = selection_create();
    if (!selection_apply(*selection, set, NAMING_EXACT, error))
        return false;
    if (inverted)
        selection_invert(*selection);
    return true;
}

static bool set_abbreviated(struct options *options, const char *value, struct error *error)
{
    return replace_selection(&options->verbose, value, true, error);
}

static bool set_dereferenced(struct options *options, const char *value, struct error *error)
{
    return replace_selection(&options->detail.shallow, value, true, error);
}

static bool set_raw(struct options *options, const char *value, struct error *error)
{
    return replace_selection(&options->detail.raw, value, false, error);
}

static bool set_dumped_reads(struct options *options, const char *value, struct error *error)
{
    return number_set_parse(&options->detail.dumped_reads, value, number_read_descriptor, error);
}

static bool set_dumped_writes(struct options *options, const char *value, struct error *error)
{
    return number_set_parse(&options->detail.dumped_writes, value, number_read_descriptor, error);
}

static bool set_string_limit(struct options *options, const char *value, struct error *error)
{
    uint64_t limit = DECODE_NO_LIMIT;

    if (strcasecmp(value, "inf") != 0 && strcasecmp(value, "unlimited") != 0 &&
        !value_number(value, 0, DECODE_NO_LIMIT, &limit, error))
        return error_set(error, "'%s' is neither a whole number from 0 to %d nor 'inf'", value,
                         DECODE_NO_LIMIT);
    options->listing.string_limit = (uint32_t)limit;
    options->string_limit_chosen = true;
    return true;
}

static bool set_file_details(struct options *options, const char *value, struct error *error)
{
    static const struct flag_word words[] = {
        {"path", DETAIL_PATH},
        {"socket", DETAIL_SOCKET},
        {"dev", DETAIL_DEVICE},
        {"pidfd", DETAIL_PIDFD},
        {"eventfd", DETAIL_EVENTFD},
        {"signalfd", DETAIL_SIGNALFD},
        {0},
    };

    return value_flags(value ? value : "path", words, &options->listing.file_details, error);
}

/* An eventfd's count can be read only at a stop, so -yy leaves such states out. */
static bool add_file_details(struct options *options, const char *value, struct error *error)
{
    (void)value;
    return set_file_details(options, options->listing.file_details ? "!eventfd,signalfd" : "path",
                            error);
}

static bool set_task_details(struct options *options, const char *value, struct error *error)
{
    enum { NAMES = 1, OUTER_IDS = 2 };
    static const struct flag_word words[] = {{"comm", NAMES}, {"pidns", OUTER_IDS}, {0}};
    uint32_t details = NAMES | (options->listing.outer_ids ? OUTER_IDS : 0);

    if (value && !value_flags(value, words, &details, error))
        return false;
    options->listing.task_names = details & NAMES;
    options->listing.outer_ids = details & OUTER_IDS;
    return true;
}

static bool set_hex(struct options *options, const char *value, struct error *error)
{
    static const char *const names[] = {[HEX_NEVER] = "none",
                                        [HEX_ESCAPES] = "non-ascii-chars",
                                        [HEX_BINARY_TEXT] = "non-ascii",
                                        [HEX_ALWAYS] = "all"};
    unsigned index = HEX_ALWAYS;

    if (value && !value_choice(value, names, ARRAY_LENGTH(names), &index, error))
        return false;
    options->listing.style.hex = index;
    return true;
}

static bool add_hex(struct options *options, const char *value, struct error *error)
{
    (void)value;
    return set_hex(options, options->listing.style.hex >= HEX_BINARY_TEXT ? "all" : "non-ascii",
                   error);
}

static bool set_constant_style(struct options *options, const char *value, struct error *error)
{
    static const char *const names[] = {
        [CONSTANTS_NAMED] = "abbrev", [CONSTANTS_NUMERIC] = "raw", [CONSTANTS_BOTH] = "verbose"};
    unsigned index;

    if (!value_choice(value, names, ARRAY_LENGTH(names), &index, error))
        return false;
    options->listing.style.constants = index;
    return true;
}

const struct option detail_options[] = {
    {0, "--verbose", OPTION_OPTIONAL_VALUE,
     COMMON("-v [SET]", "whole structures and arrays, for SET or for all"), .apply = add_verbose,
     .shaping = TAKES_LINES, .completion = COMPLETES_CALLS},
    {0, "--no-abbrev", OPTION_SWITCH, .apply = add_verbose, .shaping = TAKES_LINES},
    {0, "--abbrev", OPTION_VALUE,
     HELP("--abbrev SET", "shorten the structures of only these calls"), .apply = set_abbreviated,
     .shaping = TAKES_LINES, .completion = COMPLETES_EXACT_CALLS},
    {0, "--dereference", OPTION_VALUE,
     HELP("--dereference SET", "follow the pointers of only these calls"),
     .apply = set_dereferenced, .shaping = TAKES_LINES, .completion = COMPLETES_EXACT_CALLS},
    {0, "--raw", OPTION_VALUE, HELP("--raw SET", "show the arguments of these calls as numbers"),
     .apply = set_raw, .shaping = TAKES_LINES, .completion = COMPLETES_EXACT_CALLS},
    {0, "--read", OPTION_VALUE, HELP("--read FDS", "dump all that is read from these descriptors"),
     .apply = set_dumped_reads, .shaping = TAKES_LINES},
    {0, "--write", OPTION_VALUE, HELP("--write FDS", "dump all that is written to them"),
     .apply = set_dumped_writes, .shaping = TAKES_LINES},
    {0, "--exec-args", OPTION_SWITCH, HELP("--exec-args", "show execve's whole argument list"),
     OPTION_FIELD(detail.exec_arguments), .shaping = TAKES_LINES},
    {0, "--exec-env", OPTION_SWITCH, HELP("--exec-env", "and its environment"),
     OPTION_FIELD(detail.exec_environment), .shaping = TAKES_LINES},
    {'s', "--string-limit", OPTION_VALUE,
     HELP("-s N", "show N bytes of each buffer (32); -s inf for all"), .apply = set_string_limit,
     .shaping = TAKES_STRINGS},
    {'y', NULL, OPTION_SWITCH,
     COMMON("-y, -yy", "the path behind each descriptor; sockets' addresses too"),
     .apply = add_file_details, .shaping = TAKES_PATHS},
    {0, "--decode-fds", OPTION_OPTIONAL_VALUE, .apply = set_file_details, .shaping = TAKES_PATHS},
    {'Y', NULL, OPTION_SWITCH, HELP("-Y", "a process's name beside its pid"),
     .apply = set_task_details, .shaping = TAKES_LINES},
    {0, "--decode-pids", OPTION_OPTIONAL_VALUE,
     HELP("--decode-pids=pidns", "beside an id in a pid namespace, the id on its lines"),
     .apply = set_task_details, .shaping = TAKES_LINES, .choices = "comm pidns all"},
    {0, "--pidns-translation", OPTION_SWITCH, OPTION_FIELD(listing.outer_ids),
     .shaping = TAKES_LINES},
    {'x', NULL, OPTION_SWITCH, HELP("-x, -xx", "binary data in hex; all strings in hex"),
     .apply = add_hex, .shaping = TAKES_LINES},
    {0, "--strings-in-hex", OPTION_OPTIONAL_VALUE, .apply = set_hex, .shaping = TAKES_LINES},
    {'X', "--const-print-style", OPTION_VALUE,
     HELP("-X STYLE", "constants as raw, abbrev or verbose"), .apply = set_constant_style,
     .shaping = TAKES_LINES, .choices = "raw abbrev verbose"},
    {'N', "--arg-names", OPTION_SWITCH, HELP("-N", "the names of arguments"),
     OPTION_FIELD(listing.style.argument_names), .shaping = TAKES_LINES},
    {0},
};
