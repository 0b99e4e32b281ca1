/* What a report is. It keeps its own state, fills a sheet and never prints.
 * docs/architecture.md says how to add one. */
#ifndef REPORT_COMMON_REPORT_H
#define REPORT_COMMON_REPORT_H

#include "event/evidence.h"
#include "report/common/input.h"
#include "table/sheet.h"

/* Each holds sentences, each ended by a NUL. */
struct judgement {
    struct buffer complaints;
    struct buffer doubts; /* on a figure that is known to be incomplete */
};

/* The options that only some outputs heed. One that none of the chosen outputs takes is refused. */
enum shaping {
    TAKES_SORT = 1 << 0,
    TAKES_COLUMNS = 1 << 1,
    TAKES_ROWS = 1 << 2,
    TAKES_GROUPING = 1 << 3,
    TAKES_FORMULA = 1 << 4,
    TAKES_STACKS = 1 << 5,
    TAKES_FILTERS = 1 << 6, /* by call, file, result or time */
    TAKES_TIMES = 1 << 7,   /* -T and -y, for an output that shows times or paths in any case */
    TAKES_PATHS = 1 << 8,
    TAKES_STRINGS = 1 << 9,
    TAKES_LINES = 1 << 10, /* the other options that shape a line of the listing */
    TAKES_SIGNALS = 1 << 11,
    TAKES_INTERVAL = 1 << 12, /* every report that fills a sheet takes it */
};

enum { SHAPINGS = 13 };

/* What a source may miss without making a report's figures wrong, unless it counts those things. */
enum {
    GAPS_IN_BYTES = 1 << GAP_MAPPED_FILE | 1 << GAP_MAPPED_WRITES,
    GAPS_IN_OPERATIONS = 1 << GAP_IO_URING | 1 << GAP_LOST_OPERATIONS,
    GAPS_IN_FUNCTIONS = 1 << GAP_MISSED_FUNCTIONS,
    GAPS_BESIDE_CALLS = GAPS_IN_BYTES | GAPS_IN_OPERATIONS | GAPS_IN_FUNCTIONS,
    GAPS_IN_MACHINE_CALLS = 1 << GAP_OTHER_NAMESPACE | 1 << GAP_FOREIGN_PROGRAM,
};

struct selection;

struct report {
    const char *type; /* in JSON */
    const char *name; /* of its tab in --top and its section of --html */
    /* The switch that chooses it, with its line of --help. Null if cli/ has an option for it that
     * takes a value, or if other options imply it. */
    const char *option;
    const char *help;
    unsigned tab;    /* from 1, if --top shows it unasked */
    bool is_on_page; /* --html shows it unasked */
    /* The calls that it needs, as a SET for -t; null for all. No other call is `selected` for it,
     * and the source spares those that no output needs. The user's -t narrows the set. */
    const char *calls;
    bool calls_are_default; /* the user's -t replaces the set instead */
    const char *(*choose_calls)(const struct report_options *options); /* if options decide it */
    void (*add_calls)(const struct report_options *options, struct selection *calls); /* more */
    unsigned takes; /* enum shaping */
    unsigned (*ignores)(
        const struct report_options *options); /* those that it then does not take */
    /* What stands for it with --all-cpus, perhaps itself; null if nothing can. */
    const struct report *on_machine;
    /* Whether at each --interval it tells only of that interval. It is then given a fresh state,
     * and a model whose time and ticks count from the interval's start. */
    bool (*is_by_interval)(const struct report_options *options);
    bool is_a_line;         /* at an interval, so that no blank line need come between two */
    bool is_silent;         /* its sheet has no text but notes */
    uint32_t unaffected_by; /* a bit for each enum gap that needs no note here */
    /* enum want */
    uint32_t (*wants)(const struct report_options *options);
    /* Null if an option is wrong. The options outlive the state. */
    void *(*create)(const struct report_options *options, struct error *error);
    void (*destroy)(void *state);
    void (*observe)(void *state, const struct observation *observation);
    /* With running totals, so it may be asked again. The model has had its first event. */
    void (*fill)(void *state, const struct model *model, struct sheet *sheet);
    /* In place of `fill`, for a report that makes a file of its own at the end. */
    void (*write)(void *state, struct buffer *out);
    /* If it can fail a run: after the final `fill`, adds each reason. */
    void (*judge)(void *state, const struct model *model, struct judgement *judgement);
};

bool report_is_of_machine(const struct report_options *options);

const char *report_execname(const struct model *model);

/* "SUBJECT of PROGRAM", with the engine, which JSON gets too. */
void report_add_title(struct sheet *sheet, const struct model *model, const char *subject,
                      bool shows_times);

/* The descriptor's file at the call's entry, with the path "unknown" if none was learnt. */
void report_find_file(struct evidence *evidence, int fd, struct file_facts *facts);

/* Likewise for one end of a call or of an operation. */
struct transfer;
struct file_facts report_file_of(const struct event_call *call, const struct transfer *end);
/* A share, from 0 to 1, of the width. */
void report_set_bar(struct cell *cell, double share, size_t width);

/* Adds a line, if there are any. */
void report_add_rows_left_out(struct sheet *sheet, size_t count);

/* The time that the sheet covers, and for an interval its start. */
void report_add_elapsed(struct sheet *sheet, const struct model *model);

/* Null for one that needs no note. */
const char *report_gap_text(enum gap gap);
/* Adds a note for each thing that the source knows it missed. */
void report_add_gaps(struct sheet *sheet, const struct model *model);

/* Whether the run wanted only samples, counts or processes, and so stopped at no call. */
bool report_calls_were_spared(const struct model *model);
/* For a report on the program's own work: a note, if its calls were traced meanwhile. */
void report_add_calls_stopped(struct sheet *sheet, const struct model *model);

/* Under the fast engine: how many of a report's calls did not stop the program. */
void report_count_paths_taken(struct sheet *sheet, const struct model *model, uint64_t calls,
                              uint64_t fast_calls);
/* Likewise for calls that it has timed, with a note if some did stop. */
void report_add_paths_taken(struct sheet *sheet, const struct model *model, uint64_t calls,
                            uint64_t fast_calls);
/* That, or a note that every one of them did. */
void report_add_tracing_cost(struct sheet *sheet, const struct model *model, uint64_t calls,
                             uint64_t fast_calls);

#endif
