/* What belongs to no thread in a trace of the whole machine: disks' requests and the page cache. */
#ifndef OUTPUT_PERFETTO_MACHINE_H
#define OUTPUT_PERFETTO_MACHINE_H

#include "model/model.h"

/* Zeroed, it is ready. */
struct perfetto_machine {
    uint64_t requests;
    struct event_pages pages; /* the totals so far */
};

/* Takes any event of such a trace. Its task may be null. */
void perfetto_machine_add(struct perfetto_machine *machine, const struct event *event,
                          const struct task *task, struct buffer *out);

#endif
