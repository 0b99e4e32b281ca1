/* The program's own code in --perfetto: a slice for each call of a function, and an instant for
 * each sample. Zeroed, it is ready. */
#ifndef OUTPUT_PERFETTO_CODE_H
#define OUTPUT_PERFETTO_CODE_H

#include "model/model.h"

struct perfetto_code {
    struct thread_calls *threads;
    bool counts_events; /* samples are not of time */
};

/* Takes any event of a task that the filters pass, once the model has applied it. */
void perfetto_code_add(struct perfetto_code *code, const struct event *event,
                       const struct model *model, const struct task *task, struct buffer *out);
/* Ends the calls that are still going on, and frees the rest. */
void perfetto_code_close(struct perfetto_code *code, const struct model *model, struct buffer *out);

#endif
