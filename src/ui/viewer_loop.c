/* What the viewer does until it ends: snapshots, keys, signals and its child. */
#include "ui/viewer_state.h"

#include "abi/names.h"
#include "base/array.h"
#include "base/clock.h"
#include "base/status.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* Between looks at what nothing announces: new output, and a return to the foreground. */
#define POLL_TIME (250 * MILLISECOND)

enum { REDRAW_KEY = 'L' - '@' };

static volatile sig_atomic_t keeper_for_crash;

static void crash(int signal)
{
    spool_rescue(keeper_for_crash);
    raise(signal);
}

static void hide(struct viewer *viewer)
{
    screen_hide(&viewer->screen);
    spool_release(&viewer->spool);
}

static void quit(struct viewer *viewer)
{
    if (viewer->has_quit)
        return;
    viewer->has_quit = true;
    viewer->options.lingers = false;
    hide(viewer);
    feed_abandon(viewer->feed);
    if (viewer->child_has_ended || viewer->dashboard.headline.final)
        return;
    if (viewer->options.target == TARGET_PROCESSES)
        kill(viewer->child, SIGTERM);
    else if (viewer->options.target == TARGET_COMMAND)
        notice("detached; %s runs on, and Ctrl-C interrupts it",
               viewer->dashboard.headline.program);
}

/* Otherwise the command would hang in its next write. */
static void give_way(struct viewer *viewer)
{
    hide(viewer);
    notice("the view has closed: $TMPDIR has no room for the output that it holds back");
    quit(viewer);
}

static void describe_ending(struct viewer *viewer)
{
    char *ending = viewer->dashboard.ending;
    const size_t size = sizeof viewer->dashboard.ending;
    int status = viewer->status;

    if (WIFSIGNALED(status))
        snprintf(ending, size, "killed by %s", signal_name(WTERMSIG(status)) ?: "a signal");
    else if (viewer->options.target == TARGET_COMMAND)
        snprintf(ending, size, "exited with %d", WEXITSTATUS(status));
}

static void watch_child(struct viewer *viewer)
{
    int status;

    while (waitpid(viewer->child, &status, WNOHANG | WUNTRACED | WCONTINUED) > 0) {
        viewer->stop_signal = WIFSTOPPED(status) ? WSTOPSIG(status) : 0;
        if (WIFSTOPPED(status) || WIFCONTINUED(status))
            continue;
        viewer->child_has_ended = true;
        viewer->status = status;
        describe_ending(viewer);
    }
}

/* A command that ignores Ctrl-Z keeps its view. One that is stopped from elsewhere does too. */
static void suspend_if_due(struct viewer *viewer)
{
    if (!(viewer->stop_signal && !viewer->screen.is_shown) &&
        !(viewer->is_to_suspend && (viewer->stop_signal || viewer->child_has_ended)))
        return;
    int signal = viewer->stop_signal ?: SIGTSTP;
    sigset_t only;

    hide(viewer);
    sigemptyset(&only);
    sigaddset(&only, signal);
    sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    raise(signal);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
    viewer->is_to_suspend = false;
    viewer->stop_signal = 0;
}

static bool is_ignored(int signal)
{
    struct sigaction action;

    return sigaction(signal, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

static void take_signal(struct viewer *viewer, const struct signalfd_siginfo *info)
{
    int signal = (int)info->ssi_signo;
    /* The terminal sends its signals to the whole job, but a hang-up to the session's leader. */
    bool child_has_it = info->ssi_code == SI_KERNEL && signal != SIGHUP;
    bool ends = signal == SIGINT || signal == SIGQUIT || signal == SIGTERM || signal == SIGHUP;

    if (signal == SIGCHLD) {
        watch_child(viewer);
        return;
    }
    if (signal == SIGWINCH || signal == SIGCONT) {
        spool_copy_size(&viewer->spool);
        if (viewer->screen.is_shown)
            screen_reset(&viewer->screen);
    }
    if (!child_has_it && !viewer->child_has_ended)
        kill(viewer->child, signal);
    /* A tracer that has attached lets go at Ctrl-Z too. */
    if (signal == SIGTSTP && viewer->options.target == TARGET_PROCESSES && !viewer->child_has_ended)
        ends = true;
    else if (signal == SIGTSTP)
        viewer->is_to_suspend = true;
    if (ends && !is_ignored(signal))
        viewer->options.lingers = false;
}

static void take_input(struct viewer *viewer, short events)
{
    if (events & (POLLHUP | POLLERR)) {
        viewer->has_terminal = false;
        quit(viewer);
    } else if (viewer->has_quit) {
        viewer->has_terminal = spool_forward_input(&viewer->spool);
    }
    for (int key; viewer->screen.is_shown && (key = screen_read_key()) != PRESS_NONE;) {
        if (key == REDRAW_KEY)
            screen_reset(&viewer->screen);
        else if (!dashboard_take_key(&viewer->dashboard, key))
            quit(viewer);
    }
}

/* A recording plays at the speed at which it was made. */
static uint64_t next_snapshot_time(const struct viewer *viewer)
{
    const struct dashboard *dashboard = &viewer->dashboard;
    const char *snapshot = feed_peek(viewer->feed);

    if (!snapshot || dashboard->is_paused || viewer->has_quit)
        return NEVER;
    if (dashboard->target != TARGET_RECORDING || dashboard->is_hurried)
        return 0;
    uint64_t lapse = snapshot_read_headline(&snapshot).time_ns - dashboard->headline.time_ns;

    return viewer->shown_at + MIN(lapse, NEVER / 2);
}

static void take_news(struct viewer *viewer)
{
    struct dashboard *dashboard = &viewer->dashboard;
    uint64_t output_size = spool_size(&viewer->spool);

    if (next_snapshot_time(viewer) <= clock_now()) {
        dashboard_update(dashboard, feed_peek(viewer->feed));
        feed_drop(viewer->feed);
        viewer->shown_at = clock_now();
        viewer->is_stale = true;
    }
    if (output_size != dashboard->output_size && !dashboard->is_paused) {
        dashboard->output_size = output_size;
        spool_read_end(&viewer->spool, &dashboard->output);
        viewer->is_stale = true;
    }
}

static bool is_in_foreground(const struct viewer *viewer)
{
    pid_t group = tcgetpgrp(viewer->spool.terminal);

    return viewer->has_terminal && (group < 0 || group == getpgrp());
}

static void draw(struct viewer *viewer)
{
    if (!viewer->screen.is_shown && !viewer->has_quit && viewer->shown_at &&
        is_in_foreground(viewer)) {
        spool_hold(&viewer->spool);
        viewer->is_stale = true;
        if (!screen_show(&viewer->screen))
            quit(viewer);
    }
    if (viewer->screen.is_shown && viewer->is_stale)
        dashboard_draw(&viewer->dashboard, &viewer->screen);
    viewer->is_stale = false;
}

static void await_something(struct viewer *viewer)
{
    bool reads = viewer->screen.is_shown ||
                 (viewer->has_quit && !viewer->child_has_ended &&
                  viewer->options.target == TARGET_COMMAND && is_in_foreground(viewer));
    bool polls = !viewer->screen.is_shown || dashboard_shows_output(&viewer->dashboard);
    uint64_t now = clock_now();
    uint64_t deadline = MIN(next_snapshot_time(viewer), polls ? now + POLL_TIME : NEVER);
    struct timespec span = clock_timespec(deadline - MIN(deadline, now));
    struct pollfd awaited[] = {{viewer->signals, POLLIN, 0},
                               {feed_descriptor(viewer->feed), POLLIN, 0},
                               {reads ? viewer->spool.terminal : -1, POLLIN, 0},
                               {viewer->has_quit ? -1 : viewer->spool.alarm, POLLIN, 0}};
    struct signalfd_siginfo info;

    viewer->is_stale =
        ppoll(awaited, ARRAY_LENGTH(awaited), deadline == NEVER ? NULL : &span, NULL);
    /* One may have come since the wait timed out. */
    while (read(viewer->signals, &info, sizeof info) == sizeof info) {
        take_signal(viewer, &info);
        viewer->is_stale = true;
    }
    if (awaited[1].revents)
        feed_acknowledge(viewer->feed);
    if (awaited[2].revents)
        take_input(viewer, awaited[2].revents);
    if (awaited[3].revents && !viewer->has_quit)
        give_way(viewer);
}

static bool is_over(const struct viewer *viewer)
{
    bool has_last_snapshot = viewer->dashboard.headline.final || feed_has_last(viewer->feed);

    return viewer->child_has_ended && !(viewer->options.lingers && has_last_snapshot);
}

void viewer_run(struct viewer *viewer)
{
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    const struct sigaction rescue = {.sa_handler = crash, .sa_flags = (int)SA_RESETHAND};

    spool_become_viewer(&viewer->spool);
    feed_become_viewer(viewer->feed);
    keeper_for_crash = viewer->spool.keeper;
    for (size_t i = 0; i < ARRAY_LENGTH(crashes); i++)
        sigaction(crashes[i], &rescue, NULL);
    while (!is_over(viewer)) {
        suspend_if_due(viewer);
        take_news(viewer);
        draw(viewer);
        await_something(viewer);
    }
    hide(viewer);
    viewer->options.end_as(viewer->status);
    _exit(STATUS_FAILED);
}
