/* The options that choose calls. The parser reads -t and -v, and gives them to their long forms. */
#include "cli/option.h"

static bool add_functions(struct options *options, const char *value, struct error *error)
{
    options->calls_chosen = true;
    return selection_apply(options->calls, value, NAMING_FUNCTIONS, error);
}

static bool add_exact_calls(struct options *options, const char *value, struct error *error)
{
    options->calls_chosen = true;
    return selection_apply(options->calls, value, NAMING_EXACT, error);
}

static bool add_verbose(struct options *options, const char *value, struct error *error)
{
    return selection_apply(options->verbose, value ? value : "all", NAMING_FUNCTIONS, error);
}

static bool apply_expression(struct options *options, const char *value, struct error *error)
{
    size_t length = strcspn(value, "=");

    if (!value[length] || length == 0)
        return add_exact_calls(options, value, error);
    if (strncmp(value, "trace=", length + 1) == 0 || strncmp(value, "t=", length + 1) == 0)
        return add_exact_calls(options, value + length + 1, error);
    return error_set(error, "'%.*s=' is not supported", (int)length, value);
}

const struct option filter_options[] = {
    {0, "--calls", OPTION_VALUE, .apply = add_functions},
    {0, "--trace", OPTION_VALUE, .apply = add_exact_calls},
    {'e', NULL, OPTION_VALUE, .apply = apply_expression},
    {0, "--verbose", OPTION_OPTIONAL_VALUE, .apply = add_verbose},
    {0},
};
