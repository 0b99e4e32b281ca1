/* What goes with --all-cpus and with kernel functions, live or in a recording. */
#ifndef CLI_MACHINE_H
#define CLI_MACHINE_H

#include "cli/options.h"

/* Sets the kernel's functions apart from the program's. */
bool machine_options_complete(struct options *options, struct error *error);
/* Once the reports are chosen. */
bool machine_fit_recording(struct options *options, const struct event_start *start,
                           struct error *error);
/* Those of the wants that the source can meet. */
uint32_t machine_limit_wants(const struct options *options, uint32_t wants);

#endif
