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
    {'A', "--output-append-mode", OPTION_SWITCH, OPTION_FIELD(appends)},
    {0, "--output-separately", OPTION_SWITCH, OPTION_FIELD(listing.separately)},
    {0, "--record", OPTION_VALUE, OPTION_FIELD(record_path)},
    {0, "--top", OPTION_SWITCH, OPTION_FIELD(views.top)},
    {0, "--html", OPTION_VALUE, OPTION_FIELD(views.page_path)},
    {0, "--perfetto", OPTION_VALUE, OPTION_FIELD(views.perfetto_path)},
    {0, "--json", OPTION_SWITCH, OPTION_FIELD(json)},
    {0, "--color", OPTION_OPTIONAL_VALUE, .apply = set_color},
    {'h', "--help", OPTION_SWITCH, .apply = ask_for_help},
    {'V', "--version", OPTION_SWITCH, .apply = ask_for_version},
    {0},
};
