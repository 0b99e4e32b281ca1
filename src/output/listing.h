/* The listing: a line of text or JSON for each call, signal and exit that it is given. */
#ifndef OUTPUT_LISTING_H
#define OUTPUT_LISTING_H

#include "abi/call.h"
#include "base/writer.h"
#include "decode/style.h"
#include "filter/detail.h"
#include "model/model.h"

/* Of a time that is shown. */
enum precision {
    PRECISION_NONE, /* it is not shown */
    PRECISION_SECONDS,
    PRECISION_MILLISECONDS,
    PRECISION_MICROSECONDS,
    PRECISION_NANOSECONDS,
};

/* What a timestamp counts from. */
enum timestamp_clock { CLOCK_OF_DAY, CLOCK_OF_EPOCH, CLOCK_OF_TRACE };

struct listing_options {
    const struct selection *verbose; /* -v */
    uint32_t string_limit;           /* -s */
    const struct detail *detail;     /* or null */
    struct listing_style style;
    uint32_t result_column; /* -a; 0 for the usual one */
    uint32_t file_details;  /* enum file_detail */
    enum precision timestamps;
    enum timestamp_clock clock;
    enum precision relative_times; /* -r */
    enum precision durations;      /* -T */
    bool relative_by_thread;
    bool numbers;      /* -n */
    bool instructions; /* -i */
    bool task_names;   /* -Y */
    bool outer_ids;    /* --decode-pids=pidns */
    bool separately;   /* -ff: no line has the pid */
    bool hides_exits;  /* but for deaths by a signal */
    bool hides_superseded;
    bool always_pid;    /* -f */
    bool to_file;       /* with -f, "PID " then stands for "[pid PID] " */
    bool owns_file;     /* nothing else writes there, so a line can wait for its end */
    bool paths;         /* -y */
    bool stacks;        /* -k */
    bool source_lines;  /* -kk */
    size_t frame_limit; /* or 0 */
    bool json;
    bool color;
};

struct listing;
struct listing_line;

struct listing *listing_create(const struct listing_options *options, struct writer *out);
void listing_free(struct listing *listing);

/* Has each line written by `add`, in place of the text or the JSON. See listing_line.h. */
void listing_set_form(struct listing *listing, void (*add)(const struct listing_line *line),
                      void *context);
/* For the lines from now on. */
void listing_redirect(struct listing *listing, struct writer *out);
/* Ends the line of a blocked call, if one is waiting for its result, so that other text can follow.
 */
void listing_end_line(struct listing *listing);
/* Whether the task's own file ends in such a line, which even an exit that is skipped will end. */
bool listing_has_open_file(struct listing *listing, uint64_t task);
/* Takes an event that is not to be shown. */
void listing_skip(struct listing *listing, const struct event *event);
/* Takes any event, once the model has applied it. */
void listing_show(struct listing *listing, const struct event *event, const struct model *model,
                  const struct task *task);

#endif
