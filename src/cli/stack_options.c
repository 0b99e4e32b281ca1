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

static bool choose_folded(struct options *options, const char *value, struct error *error)
{
    (void)error;
    options->folded_path = value;
    options->reports.chosen[REPORT_FOLDED] = true;
    return true;
}

static bool set_weight(struct options *options, const char *value, struct error *error)
{
    static const char *const names[] = {[WEIGHT_CALLS] = "calls",
                                        [WEIGHT_TIME] = "time",
                                        [WEIGHT_BYTES] = "bytes",
                                        [WEIGHT_SAMPLES] = "samples"};
    unsigned index;

    if (!value_choice(value, names, ARRAY_LENGTH(names), &index, error))
        return false;
    options->reports.weight = index;
    return true;
}

static bool takes_samples(const struct report_options *reports)
{
    for (enum report_kind kind = 0; kind < REPORT_COUNT; kind++)
        if (reports->chosen[kind] && kind != REPORT_FOLDED &&
            reports_wants_of(reports, kind) & WANT_SAMPLES)
            return true;
    return false;
}

bool stack_options_complete(struct options *options, struct error *error)
{
    struct report_options *reports = &options->reports;

    if (options->fetches_debug_files && options->replay_path)
        return error_set(error,
                         "--debuginfod cannot apply to a recording, whose code is named already");
    if (reports->weight && !options->folded_path)
        return error_set(error, "--weight needs --folded FILE");
    if (reports->weight == WEIGHT_SAMPLES && !takes_samples(reports) && !options->replay_path)
        return error_set(error, "--weight samples needs --profile");
    if (!reports->weight)
        reports->weight = takes_samples(reports) ? WEIGHT_SAMPLES : WEIGHT_CALLS;
    options->listing.stacks = reports->stacks != STACKS_NONE;
    options->listing.source_lines = reports->stacks == STACKS_LINES;
    options->listing.frame_limit = options->live.frame_limit;
    return true;
}

const struct option stack_options[] = {
    {'k', NULL, OPTION_SWITCH,
     COMMON("-k, -kk", "stacks, and callers in reports; source lines too"), .apply = deepen,
     .shaping = TAKES_STACKS},
    {0, "--stack-trace", OPTION_OPTIONAL_VALUE, .apply = set_level, .shaping = TAKES_STACKS},
    {0, "--stack-traces", OPTION_OPTIONAL_VALUE, .apply = set_level, .shaping = TAKES_STACKS},
    {0, "--stack-trace-frame-limit", OPTION_VALUE,
     HELP("--stack-trace-frame-limit N", "at most N frames of each stack"),
     .apply = set_frame_limit, .shaping = TAKES_STACKS},
    {0, "--debuginfod", OPTION_SWITCH,
     HELP("--debuginfod", "fetch debug files from $DEBUGINFOD_URLS"),
     OPTION_FIELD(fetches_debug_files)},
    {0, "--folded", OPTION_VALUE, HELP("--folded FILE", "write stacks for a flame graph"),
     .apply = choose_folded, .completion = COMPLETES_FILES},
    {0, "--weight", OPTION_VALUE,
     HELP("--weight WHAT", "weigh them by calls, time, bytes or samples"), .apply = set_weight,
     .choices = "calls time bytes samples"},
    {0},
};
