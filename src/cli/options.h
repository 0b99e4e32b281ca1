/* What the command line asks for. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "base/vector.h"
#include "output/listing.h"
#include "report/reports.h"
#include "tracer/live.h"

enum action { ACTION_RUN, ACTION_HELP, ACTION_FULL_HELP, ACTION_VERSION, ACTION_LIST_CALLS };

enum color_choice { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER };

struct view_options {
    const char *page_path;
    const char *perfetto_path;
    bool top;
    struct feed *feed;             /* to the live view, once it has been started */
    struct report_options reports; /* of the page and the live view; see cli/views.h */
};

/* Each module is given only its own part. */
struct options {
    enum action action;
    struct live_options live;
    struct listing_options listing;
    struct report_options reports;
    struct view_options views;
    struct pid_vector pids;
    struct text_vector recordings; /* of paths */
    VECTOR(struct budget) budgets;
    uint64_t keep_last; /* bytes, or 0 */
    struct selection *calls;
    struct selection *traced; /* those of the calls that some output needs */
    struct selection *stack_calls;
    bool fetches_debug_files;
    struct selection *verbose;
    struct event_filter event_filter;
    struct detail detail;
    VECTOR(struct injection) injections;
    struct selection *halting_calls;
    struct number_set halting_signals;
    uint64_t call_limit; /* or 0 */
    const char *output_path;
    const char *record_path;
    const char *folded_path;
    const char *replay_path;            /* the first of the recordings */
    const char *live_option;            /* the last one given that needs a live trace */
    const char *command_option;         /* or a command */
    char shaping_options[SHAPINGS][32]; /* for each of enum shaping, the last one as typed */
    const char *exact_calls;            /* the SET of -e trace=; or null */
    const char *event_glob;             /* of --list-events; or null */
    uint64_t interval_ns;
    uint64_t duration_ns;
    enum color_choice color;
    unsigned follow_letters;
    bool calls_chosen;
    bool prefers_filter;
    bool lists_events;
    bool appends;
    bool hides_sleeping;
    bool string_limit_chosen;
    bool score_chosen; /* by --score, not merely implied by -c */
    bool keep_listing; /* beside the reports */
    bool json;
};

void options_init(struct options *options);
void options_free(struct options *options);

/* Refuses what does not go together, and fills in what follows from the rest. */
bool options_complete(struct options *options, struct error *error);

/* Whether some calls are left out, by any filter. */
bool options_filter_calls(const struct options *options);
bool options_have_reports(const struct options *options);
bool options_have_listing(const struct options *options);
bool options_want_color(const struct options *options, bool terminal);

#endif
