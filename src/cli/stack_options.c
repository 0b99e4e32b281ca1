/* The options that ask for stacks. */
#include "cli/option.h"

#include "base/array.h"

enum { MOST_FRAMES = 1 << 16 };

static bool deepen(struct options *options, const char *value, struct error *error)
{
    (void)value, (void)error;
    options->reports.stacks = options->reports.stacks ? STACKS_LINES : STACKS_SYMBOLS;
    return true;
}

static bool set_level(struct options *options, const char *value, struct error *error)
{
    static const char *const names[] = {[STACKS_SYMBOLS] = "symbol", [STACKS_LINES] = "source"};
    unsigned index = STACKS_SYMBOLS;

    if (value && !value_choice(value, names, ARRAY_LENGTH(names), &index, error))
        return false;
    options->reports.stacks = index;
    return true;
}

static bool set_frame_limit(struct options *options, const char *value, struct error *error)
{
    uint64_t limit;

    if (!value_number(value, 1, MOST_FRAMES, &limit, error))
        return false;
    options->live.frame_limit = limit;
    return true;
}

const struct option stack_options[] = {
    {'k', NULL, OPTION_SWITCH, .apply = deepen},
    {0, "--stack-trace", OPTION_OPTIONAL_VALUE, .apply = set_level},
    {0, "--stack-traces", OPTION_OPTIONAL_VALUE, .apply = set_level},
    {0, "--stack-trace-frame-limit", OPTION_VALUE, .apply = set_frame_limit},
    {0},
};
