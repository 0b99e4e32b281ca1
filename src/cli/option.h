/* One option of the command line. They stand in tables, one file for each group. */
#ifndef CLI_OPTION_H
#define CLI_OPTION_H

#include "cli/options.h"
#include "cli/values.h"

#include <stddef.h>

enum option_form {
    OPTION_SWITCH,         /* sets the bool at `offset`, or calls `apply` with null */
    OPTION_VALUE,          /* sets the text at `offset`, or calls `apply` */
    OPTION_FILES,          /* likewise, for each of the words up to the next option */
    OPTION_OPTIONAL_VALUE, /* --name=VALUE, or a next word that can be nothing else */
    OPTION_OPTIONAL_WORD,  /* so does the next word, unless it is an option */
};

enum completion {
    COMPLETES_CHOICES,
    COMPLETES_FILES,
    COMPLETES_CALLS,
    COMPLETES_EXACT_CALLS,
    COMPLETES_ERRORS,
    COMPLETES_SIGNALS,
    COMPLETES_PROCESSES,
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the order is that of a table's row. */
struct option {
    char letter;      /* or 0 */
    const char *name; /* with its dashes; or null */
    enum option_form form;
    const char *usage; /* as --help shows it typed; null for another name of the option above */
    const char *help;
    bool (*apply)(struct options *options, const char *value, struct error *error);
    size_t offset;
    bool is_common; /* the short --help has it */
    enum completion completion;
    const char *choices; /* with a space between each two */
    unsigned shaping;    /* the one of enum shaping that some chosen output must take; or 0 */
    bool needs_live;     /* it cannot apply to a recording */
    bool needs_command;  /* nor to -p */
};

/* Its usage and help, in --help=all, or in the short --help too. */
#define HELP(typed, text) .usage = (typed), .help = (text)
#define COMMON(typed, text) HELP(typed, text), .is_common = true
#define OPTION_FIELD(field) .offset = offsetof(struct options, field)

/* For an option that asks for what is done anyway. */
static inline bool option_changes_nothing(struct options *options, const char *value,
                                          struct error *error)
{
    (void)options, (void)value, (void)error;
    return true;
}

/* As options_complete, for its own group. */
bool stack_options_complete(struct options *options, struct error *error);
bool comparing_options_complete(struct options *options, struct error *error);
void comparing_options_free(struct options *options);

/* Each table ends with an option that has neither letter nor name. */
extern const struct option target_options[];
extern const struct option comparing_options[];
extern const struct option filter_options[];
extern const struct option control_options[];
extern const struct option inject_options[];
extern const struct option detail_options[];
extern const struct option line_options[];
extern const struct option stack_options[];
extern const struct option sampling_options[];
extern const struct option output_options[];
enum { MOST_REPORT_OPTIONS = 24 };
extern const struct option report_options[MOST_REPORT_OPTIONS];

/* Refuses what does not go with --profile or --counters. */
bool sampling_options_complete(struct options *options, struct error *error);

#endif
