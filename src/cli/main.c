#include "config.h"

#include "base/status.h"
#include "cli/call_list.h"
#include "cli/completion.h"
#include "cli/destination.h"
#include "cli/dialects.h"
#include "cli/event_list.h"
#include "cli/help.h"
#include "cli/parser.h"
#include "cli/run.h"
#include "cli/views.h"

#include <fcntl.h>
#include <unistd.h>

/* Keeps our own files off descriptors 0 to 2. A command still finds these closed. */
static void fill_standard_descriptors(void)
{
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", (fd == STDERR_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
}

static int print(const char *text)
{
    struct destination output = destination_standard(STDOUT_FILENO);

    buffer_add_text(&output.writer.pending, text);
    return destination_close(&output) ? 0 : STATUS_FAILED;
}

static int help(bool all)
{
    SCOPED_BUFFER text = {0};

    help_add(&text, all);
    return print(buffer_text(&text));
}

static int list_calls(const struct selection *calls)
{
    SCOPED_BUFFER text = {0};

    call_list_add(&text, calls);
    return print(buffer_text(&text));
}

static int complete(char *const *words)
{
    SCOPED_BUFFER text = {0};

    completion_answer(words, &text);
    return print(buffer_text(&text));
}

static int list_events(const struct options *options)
{
    SCOPED_BUFFER text = {0};
    const char *glob = options->event_glob;

    /* After a further option, such as --json, the glob was read as a command. */
    if (!glob && options->live.command)
        glob = options->live.command[0];
    event_list_add(&text, glob, options->json);
    return print(buffer_text(&text));
}

static int refuse(char *const *words, struct error *error, int status)
{
    dialects_advise(words, error);
    notice("%s", error->text);
    return status;
}

static int run(char *const *words, struct options *options)
{
    struct error error;

    if (words[0] && strcmp(words[0], "--complete") == 0)
        return complete(words + 1);
    if (!parse_command_line(words, options, &error))
        return refuse(words, &error, STATUS_FAILED);
    if (options->action == ACTION_HELP || options->action == ACTION_FULL_HELP)
        return help(options->action == ACTION_FULL_HELP);
    if (options->action == ACTION_VERSION)
        return print(PACKAGE_STRING "\n");
    if (options->action == ACTION_LIST_CALLS)
        return list_calls(options->calls);
    if (options->lists_events)
        return list_events(options);
    int failure = options->live.command ? live_check_command(options->live.command[0], &error) : 0;

    if (failure)
        return refuse(words, &error, failure);
    if (options->views.top && !views_start_top(options, &error)) {
        notice("%s", error.text);
        return STATUS_FAILED;
    }
    if (options->reports.chosen[REPORT_STUCK])
        return run_snapshot(options);
    return options->replay_path ? run_replay(options) : run_live(options);
}

int main(int argc, char **argv)
{
    struct options options;

    fill_standard_descriptors();
    options_init(&options);
    int status = run(argv + (argc > 0), &options);

    options_free(&options);
    return status;
}
