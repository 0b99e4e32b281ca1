#include "cli/help.h"

#include "cli/option_list.h"

enum { USAGE_WIDTH = 18 };

static const char introduction[] =
    "sctrace traces system calls and profiles processes, without root. Examples:\n"
    "  sctrace -c -p PID                  summary and score; Ctrl-C detaches\n"
    "  sctrace -t fstat ls -l             only the fstat family\n"
    "  sctrace -v all -p PID              every call, with its structures\n"
    "  sctrace --score --interval 1 make  the score, every second\n"
    "  sctrace --record run.sct make      save now, then: sctrace -c --from run.sct\n"
    "\n"
    "Usage: sctrace [options] [--] command [args...]\n"
    "       sctrace [options] -p PID[,PID...] | --from FILE...\n";

static void add_option(struct buffer *out, const struct option *option)
{
    bool needs_own_line = strlen(option->usage) > USAGE_WIDTH;

    if (needs_own_line)
        buffer_add_format(out, "  %s\n", option->usage);
    buffer_add_format(out, "  %-*s %s\n", USAGE_WIDTH, needs_own_line ? "" : option->usage,
                      option->help);
}

void help_add(struct buffer *out, bool all)
{
    const struct option_group *group;

    buffer_add_text(out, introduction);
    for (size_t i = 0; (group = option_group_at(i)); i++) {
        if (all || group->common_title)
            buffer_add_format(out, "\n%s\n", all ? group->title : group->common_title);
        for (const struct option *option = group->options; option->letter || option->name; option++)
            if (option->usage && (all || option->is_common))
                add_option(out, option);
    }
}
