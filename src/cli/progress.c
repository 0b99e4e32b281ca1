#include "cli/progress.h"

#include "abi/call.h"
#include "base/array.h"
#include "base/clock.h"
#include "base/units.h"
#include "cli/destination.h"
#include "event/event.h"

#include <inttypes.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define FIRST_DELAY (300 * MILLISECOND)
#define REDRAW_TIME (100 * MILLISECOND)

#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define ERASE_REST "\033[K"

enum { USUAL_COLUMNS = 80 };

static bool prints_meanwhile(const struct options *options)
{
    int fd = options->replay_path ? STDOUT_FILENO : STDERR_FILENO;
    bool streams = options_have_listing(options) || options->interval_ns;

    if (options->views.top)
        return true;
    /* A command or a pipe may lead to the terminal too, as a pager does. */
    if (options->output_path)
        return streams && (destination_is_command(options->output_path) ||
                           strncmp(options->output_path, "/dev/", strlen("/dev/")) == 0);
    if (options->json && fd == STDERR_FILENO)
        return true;
    return streams && (isatty(fd) || lseek(fd, 0, SEEK_CUR) < 0);
}

void progress_init(struct progress *progress, const struct options *options, uint32_t wants)
{
    const char *kind = getenv("TERM");

    *progress = (struct progress){.beside_command = options->live.command};
    if (!isatty(STDERR_FILENO) || (kind && strcmp(kind, "dumb") == 0) || options->live.quiet ||
        prints_meanwhile(options))
        return;
    progress->next_ns = clock_now() + FIRST_DELAY;
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        progress->terminals |= (uint8_t)(isatty(fd) << fd);
    /* Only a trace that sees a command write can tell when to keep out of its way. */
    if (options->live.sampling.all_cpus)
        wants = 0;
    progress->enabled =
        !progress->beside_command || wants & WANT_ALL_CALLS ||
        (wants & WANT_CALLS && selection_may_match_row(options->traced, call_by_id(CALL_write))) ||
        !(progress->terminals & 1 << STDOUT_FILENO);
}

static unsigned count_columns(void)
{
    struct winsize size;

    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col
                                                                       : USUAL_COLUMNS;
}

/* Beside a command it keeps to the right edge and leaves the cursor alone, so that what the
 * command writes next starts where it would have. */
static void draw(struct progress *progress, const struct buffer *text)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    unsigned columns = count_columns();
    size_t width = MAX(text->size, progress->width);
    SCOPED_BUFFER out = {0};

    if ((foreground > 0 && foreground != getpgrp()) || width >= columns)
        return;
    if (progress->beside_command) {
        buffer_add_format(&out, SAVE_CURSOR "\033[%zuG" ERASE_REST, columns - width);
        buffer_add_repeated(&out, ' ', text->size ? width - text->size : 0);
    } else {
        buffer_add_text(&out, "\r" ERASE_REST);
    }
    buffer_add(&out, text->data, text->size);
    buffer_add_text(&out, progress->beside_command ? RESTORE_CURSOR : "");
    progress->width = text->size;
    (void)!write(STDERR_FILENO, out.data, out.size);
}

void progress_clear(struct progress *progress)
{
    if (progress->width)
        draw(progress, &(struct buffer){0});
}

static bool uses_terminal(const struct progress *progress, const struct event_call *call)
{
    uint32_t fd = (uint32_t)call->args[0];

    if (fd > STDERR_FILENO || !(progress->terminals & 1U << fd) || call->result <= 0)
        return false;
    const struct call_row *row = call_of_event(call);

    return row && row->traits & (READS_BYTES | WRITES_BYTES | COPIES_BYTES);
}

static void show_gathering(struct progress *progress, uint64_t time_ns)
{
    SCOPED_BUFFER text = {0};

    buffer_add_format(&text, "sctrace: gathering for %" PRIu64 "s", time_ns / SECOND);
    if (progress->calls)
        buffer_add_format(&text, ", %" PRIu64 " calls", progress->calls);
    if (progress->samples)
        buffer_add_format(&text, ", %" PRIu64 " samples", progress->samples);
    if (!progress->beside_command)
        buffer_add_text(&text, "; Ctrl-C ends it");
    draw(progress, &text);
}

void progress_observe(struct progress *progress, const struct event *event)
{
    if (event->kind == EVENT_CLOCK) {
        show_gathering(progress, event->time_ns);
    } else if (event->kind == EVENT_SAMPLE) {
        progress->samples += EVENT_AS(event_sample, event)->count;
    } else if (event->kind == EVENT_CALL) {
        progress->calls++;
        /* The screen is the command's from now on, and even erasing might take its text. */
        if (progress->beside_command && uses_terminal(progress, EVENT_AS(event_call, event)))
            *progress = (struct progress){0};
    }
}

void progress_show_reading(struct progress *progress, uint64_t done, uint64_t total)
{
    uint64_t now = clock_now();
    SCOPED_BUFFER text = {0};

    if (now < progress->next_ns)
        return;
    progress->next_ns = now + REDRAW_TIME;
    buffer_add_text(&text, "sctrace: reading, ");
    units_add_bytes(&text, done);
    if (total >= done && total) {
        buffer_add_text(&text, " of ");
        units_add_bytes(&text, total);
        buffer_add_format(&text, " (%.0f%%)", 100 * (double)done / (double)total);
    }
    draw(progress, &text);
}
