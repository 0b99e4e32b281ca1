#include "cli/option_list.h"

#include "base/array.h"

/* The option that chooses the summary comes first, then these, then those that shape reports. */
static struct option all_report_options[REPORT_COUNT + MOST_REPORT_OPTIONS];

static const struct option_group groups[] = {
    {"What to trace", "What to trace", target_options},
    {"Starting and leaving", NULL, control_options},
    {"Which calls", NULL, filter_options},
    {"Faults", NULL, inject_options},
    {"Arguments in the listing", "The listing", detail_options},
    {"Lines of the listing", NULL, line_options},
    {"Stacks", NULL, stack_options},
    {"Reports, in place of the listing", "Reports, in place of the listing", all_report_options},
    {"Profiling, which does not stop the program at its calls", NULL, sampling_options},
    {"Recordings and budgets", NULL, comparing_options},
    {"Output (in a file's name, %p is the pid, %h the host, %q{VAR} a variable)", "Output",
     output_options},
};

static void gather_report_options(void)
{
    struct option *next = all_report_options;

    *next++ = report_options[0];
    for (enum report_kind kind = 0; kind < REPORT_COUNT; kind++) {
        const struct report *report = reports_descriptor(kind);

        if (report->option)
            *next++ = (struct option){
                0, report->option, OPTION_SWITCH, COMMON(report->option, report->help),
                .offset = offsetof(struct options, reports.chosen) + kind * sizeof(bool)};
    }
    memcpy(next, report_options + 1, (MOST_REPORT_OPTIONS - 1) * sizeof *next);
}

const struct option_group *option_group_at(size_t index)
{
    if (!all_report_options[0].name)
        gather_report_options();
    return index < ARRAY_LENGTH(groups) ? &groups[index] : NULL;
}

const struct option *option_at(size_t index)
{
    const struct option_group *group;

    for (size_t i = 0; (group = option_group_at(i)); i++)
        for (const struct option *option = group->options; option->letter || option->name; option++)
            if (index-- == 0)
                return option;
    return NULL;
}

const struct option *option_find(char letter, const char *name)
{
    const struct option *option;

    for (size_t i = 0; (option = option_at(i)); i++)
        if (name ? option->name && strcmp(option->name, name) == 0 : option->letter == letter)
            break;
    return option;
}
