/* The options that say where output goes. */
#include "cli/option.h"

#include "base/array.h"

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
    static const char *const names[] = {"all"};
    unsigned index;

    options->action = value ? ACTION_FULL_HELP : ACTION_HELP;
    return !value || value_choice(value, names, ARRAY_LENGTH(names), &index, error);
}

static bool ask_for_version(struct options *options, const char *value, struct error *error)
{
    (void)value, (void)error;
    options->action = ACTION_VERSION;
    return true;
}

const struct option output_options[] = {
    {'o', "--output", OPTION_VALUE,
     COMMON("-o FILE", "write there, not to standard error; or -o '|command'"),
     OPTION_FIELD(output_path), .completion = COMPLETES_FILES},
    {'A', "--output-append-mode", OPTION_SWITCH, HELP("-A", "append to that file"),
     OPTION_FIELD(appends)},
    {0, "--output-separately", OPTION_SWITCH,
     HELP("--output-separately", "write FILE.PID for each task"), OPTION_FIELD(listing.separately),
     .shaping = TAKES_LINES},
    {0, "--record", OPTION_VALUE, COMMON("--record FILE", "save the run, for --from FILE"),
     OPTION_FIELD(record_path), .completion = COMPLETES_FILES},
    {0, "--top", OPTION_SWITCH, COMMON("--top", "a live view, with rates; ? shows its keys"),
     OPTION_FIELD(views.top)},
    {0, "--html", OPTION_VALUE,
     COMMON("--html FILE", "one page: timeline, tables, and with -k a flame graph"),
     OPTION_FIELD(views.page_path), .completion = COMPLETES_FILES},
    {0, "--perfetto", OPTION_VALUE,
     HELP("--perfetto FILE", "Trace Event JSON, for Perfetto's viewer"),
     OPTION_FIELD(views.perfetto_path), .completion = COMPLETES_FILES},
    {0, "--json", OPTION_SWITCH, COMMON("--json", "JSON Lines"), OPTION_FIELD(json)},
    {0, "--color", OPTION_OPTIONAL_VALUE, HELP("--color=WHEN", "auto, always or never"),
     .apply = set_color, .choices = "auto always never"},
    {'h', "--help", OPTION_OPTIONAL_VALUE,
     COMMON("-h, --help[=all]", "this text, or every option; `man sctrace` says more"),
     .apply = ask_for_help, .choices = "all"},
    {'V', "--version", OPTION_SWITCH, HELP("-V, --version", "the version"),
     .apply = ask_for_version},
    {0},
};
