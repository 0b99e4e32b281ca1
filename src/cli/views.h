/* The outputs to look at: --html, --perfetto and --top.
 *
 * The page and the live view share a set of reports of their own: those that the user chose, and
 * some that they always show. So a new report appears in both with no code of its own. */
#ifndef CLI_VIEWS_H
#define CLI_VIEWS_H

#include "cli/output_files.h"

struct views;

/* Whether any of them was asked for. */
bool views_are_chosen(const struct options *options);
/* Fills in options->views.reports, from the other options. */
void views_choose_reports(struct options *options);

/* Forks, and returns in the child, which is to do all the rest. See ui/viewer.h. */
bool views_start_top(struct options *options, struct error *error);

/* Nothing is overwritten until the first event. The options and files must outlive the views. */
struct views *views_open(struct options *options, struct output_files *files, struct error *error);

/* enum want */
uint32_t views_wants(const struct views *views);

/* Whether the user has quit the live view. */
bool views_are_dismissed(const struct views *views);

/* Each returns false once some output has failed, which a notice has then said. */
bool views_observe(struct views *views, const struct observation *observation,
                   const struct model *model);
bool views_flush(struct views *views);
/* Writes the page if the events were `complete`, and frees the views. */
void views_close(struct views *views, const struct model *model, bool complete);

#endif
