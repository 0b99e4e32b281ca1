/* The options that say how a command starts, and when tracing lets go of a process. */
#include "cli/option.h"

#include "base/array.h"
#include "cli/users.h"

#include <limits.h>
#include <signal.h>
#include <strings.h>
#include <unistd.h>

static bool add_variable(struct options *options, const char *value, struct error *error)
{
    if (!*value || *value == '=')
        return error_set(error, "'%s' names no variable; give NAME=VALUE or NAME", value);
    buffer_add(&options->live.setup.variables, value, strlen(value) + 1);
    return true;
}

static bool read_ids(struct command_setup *setup, const char *value, struct error *error)
{
    SCOPED_BUFFER user = {0};
    uint64_t ids[2];

    buffer_add(&user, value, strcspn(value, ":"));
    if (!value_number(buffer_text(&user), 0, UINT32_MAX - 1, &ids[0], error) ||
        !value_number(value + user.size + 1, 0, UINT32_MAX - 1, &ids[1], error))
        return false;
    setup->user = (uid_t)ids[0];
    setup->group = (gid_t)ids[1];
    return true;
}

static bool set_user(struct options *options, const char *value, struct error *error)
{
    struct command_setup *setup = &options->live.setup;

    setup->changes_user = true;
    setup->groups.count = 0;
    return (strchr(value, ':') ? read_ids(setup, value, error)
                               : users_look_up(value, setup, error)) &&
           (geteuid() == 0 || error_set(error, "only root can run a command as another user"));
}

static bool set_release_at(struct options *options, const char *value, struct error *error)
{
    options->live.releases_at_exec = true;
    return strcmp(value, "execve") == 0 ||
           error_set(error, "only execve is supported, not '%s'; see also --stop-on", value);
}

static bool set_daemonizing(struct options *options, const char *value, struct error *error)
{
    static const char *const names[] = {[DAEMON_GRANDCHILD] = "grandchild",
                                        [DAEMON_PGROUP] = "pgroup",
                                        [DAEMON_SESSION] = "session"};
    unsigned index = value ? DAEMON_PGROUP : DAEMON_GRANDCHILD;

    if (value && strcasecmp(value, "pgrp") != 0 &&
        !value_choice(value, names, ARRAY_LENGTH(names), &index, error))
        return false;
    options->live.daemonizing = index;
    return true;
}

static bool add_daemonizing(struct options *options, const char *value, struct error *error)
{
    (void)value;
    if (options->live.daemonizing == DAEMON_SESSION)
        return error_set(error, "give it three times at most");
    options->live.daemonizing++;
    return true;
}

static bool names_calls(const char *item)
{
    struct selection *calls = selection_create();
    struct error ignored;
    bool known = selection_apply(calls, item, NAMING_FUNCTIONS, &ignored);

    selection_free(calls);
    return known;
}

/* Without SIG, a word that names both a call and a signal is the call. */
static bool add_halting_item(struct options *options, const char *item, struct error *error)
{
    bool numeric = *item >= '0' && *item <= '9';
    int32_t signal;

    if (strchr(item, ':'))
        return function_set_add(&options->live.halting_functions, item, error);
    if (!numeric && number_read_signal(item, &signal, error) && strcasecmp(item, "kill") != 0 &&
        strcasecmp(item, "pipe") != 0 && strcasecmp(item, "io") != 0) {
        number_set_add(&options->halting_signals, signal);
        options->live.halting_signals = &options->halting_signals;
        return (signal != SIGKILL && signal != SIGCONT) ||
               error_set(error, "no process can be stopped before %s", item);
    }
    if (strncmp(item, "SIG", strlen("SIG")) == 0)
        return false;
    if (options->live.functions.count && !names_calls(item))
        return function_set_add(&options->live.halting_functions, item, error);
    if (!options->halting_calls)
        options->live.halting_calls = options->halting_calls = selection_create();
    return selection_apply(options->halting_calls, item, NAMING_FUNCTIONS, error);
}

static bool add_halting(struct options *options, const char *value, struct error *error)
{
    SCOPED_BUFFER copy = {0};

    if (*value == '!')
        return add_halting_item(options, value, error);
    buffer_add_text(&copy, value);
    for (char *rest = buffer_text(&copy), *item; (item = strsep(&rest, ","));)
        if (!add_halting_item(options, item, error))
            return false;
    return true;
}

const struct option control_options[] = {
    {'E', "--env", OPTION_VALUE,
     HELP("-E NAME[=VALUE]", "set or remove a variable for the command"), .apply = add_variable,
     .needs_command = true},
    {'u', "--user", OPTION_VALUE, HELP("-u USER", "as root, run the command as this user"),
     .apply = set_user, .needs_command = true},
    {0, "--argv0", OPTION_VALUE, HELP("--argv0 NAME", "give the command this name"),
     OPTION_FIELD(live.setup.argv0), .needs_command = true},
    {0, "--kill-on-exit", OPTION_SWITCH,
     HELP("--kill-on-exit", "kill the command if sctrace ends first"),
     OPTION_FIELD(live.kill_on_exit), .needs_command = true},
    {'D', NULL, OPTION_SWITCH, HELP("-D", "the command keeps sctrace's pid and parent"),
     .apply = add_daemonizing, .needs_command = true},
    {0, "--daemonize", OPTION_OPTIONAL_VALUE, .apply = set_daemonizing, .needs_command = true,
     .choices = "grandchild pgroup session"},
    {'b', "--detach-on", OPTION_VALUE, HELP("-b execve", "detach from a process when it execs"),
     .apply = set_release_at, .needs_live = true},
    {0, "--stop-on", OPTION_VALUE,
     HELP("--stop-on LIST", "leave it stopped for gdb at a call, signal or lib:function"),
     .apply = add_halting, .needs_live = true, .completion = COMPLETES_CALLS},
    {0, "--seccomp-bpf", OPTION_SWITCH,
     HELP("--seccomp-bpf", "use the seccomp engine, if the other options allow it"),
     OPTION_FIELD(prefers_filter)},
    {0},
};
