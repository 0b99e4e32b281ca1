/* The options that say what to trace, and how. */
#include "cli/option.h"

#include "base/array.h"

static bool add_pids(struct options *options, const char *value, struct error *error)
{
    return value_pids(value, &options->pids, error);
}

static bool set_no_follow(struct options *options, const char *value, struct error *error)
{
    (void)value, (void)error;
    options->live.follow = false;
    return true;
}

static bool set_engine(struct options *options, const char *value, struct error *error)
{
    static const char *const names[] = {[ENGINE_AUTO] = "auto",
                                        [ENGINE_PTRACE] = "ptrace",
                                        [ENGINE_SECCOMP] = "seccomp",
                                        [ENGINE_FAST] = "fast"};
    unsigned index;

    if (!value_choice(value, names, ARRAY_LENGTH(names), &index, error))
        return false;
    options->live.engine = index;
    return true;
}

static bool set_duration(struct options *options, const char *value, struct error *error)
{
    return value_time(value, &options->duration_ns, error) &&
           (options->duration_ns || error_set(error, "the time must be more than 0"));
}

const struct option target_options[] = {
    {'p', "--attach", OPTION_VALUE,
     COMMON("-p PID[,PID...]", "attach to these processes, with all their threads"),
     .apply = add_pids, .completion = COMPLETES_PROCESSES},
    {0, "--descendants", OPTION_SWITCH,
     HELP("--descendants", "with -p, also their children that are already running"),
     OPTION_FIELD(live.descendants)},
    {0, "--no-follow", OPTION_SWITCH, HELP("--no-follow", "leave new child processes alone"),
     .apply = set_no_follow},
    {0, "--engine", OPTION_VALUE, HELP("--engine=NAME", "auto, fast, seccomp or ptrace"),
     .apply = set_engine, .choices = "auto fast seccomp ptrace"},
    {0, "--duration", OPTION_VALUE,
     COMMON("--duration TIME", "then detach, or end the command (2, 0.5, 500ms, 5m)"),
     .apply = set_duration},
    {0},
};
