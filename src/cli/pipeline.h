/* Takes the events of any source through the model and the filter to every output. */
#ifndef CLI_PIPELINE_H
#define CLI_PIPELINE_H

#include "cli/options.h"

struct pipeline;

/* Nothing is overwritten until the first event. The options must outlive the pipeline. */
struct pipeline *pipeline_open(struct options *options, struct error *error);

/* enum want */
uint32_t pipeline_wants(const struct pipeline *pipeline);

enum pipeline_state { PIPELINE_OPEN, PIPELINE_OUTPUT_FAILED, PIPELINE_CONTRADICTED };

enum pipeline_state pipeline_take(struct pipeline *pipeline, const struct event *event);
enum pipeline_state pipeline_flush(struct pipeline *pipeline);
/* Keeps a report on a terminal from starting beside the echo of Ctrl-C. */
void pipeline_end_echoed_line(struct pipeline *pipeline);
/* Whether --syscall-limit has been reached, or --top has been quit. Later calls and signals are
 * dropped. */
bool pipeline_has_enough(const struct pipeline *pipeline);

/* Writes the events that --keep-last holds. */
void pipeline_save(struct pipeline *pipeline);

/* As pipeline_close, but returns an exit status: 0, STATUS_EXCEEDED or STATUS_FAILED. */
int pipeline_conclude(struct pipeline *pipeline, bool complete);
/* Prints the final reports if the events were `complete`, and frees the pipeline. Returns whether
 * all output was written; if not, a notice has said why. */
bool pipeline_close(struct pipeline *pipeline, bool complete);

#endif
