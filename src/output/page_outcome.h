/* What was run and how it ended, for the top of the page: the processes that were launched or
 * attached to, the descendant whose failure each one followed, and the first few that crashed. */
#ifndef OUTPUT_PAGE_OUTCOME_H
#define OUTPUT_PAGE_OUTCOME_H

#include "model/model.h"

struct outcome;

struct outcome *outcome_create(void);
void outcome_free(struct outcome *outcome);

/* Takes every event, once the model has applied it. */
void outcome_add(struct outcome *outcome, const struct event *event, const struct model *model,
                 const struct task *task);

/* Adds the member "outcome", which page/data.d.ts describes. */
void outcome_add_json(const struct outcome *outcome, struct buffer *out);

#endif
