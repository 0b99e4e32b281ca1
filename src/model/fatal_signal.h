/* Where a process's last signal came from, which tells why it died if that signal killed it. */
#ifndef MODEL_FATAL_SIGNAL_H
#define MODEL_FATAL_SIGNAL_H

#include "base/buffer.h"
#include "sctrace/event.h"

#include <stdbool.h>

struct process;

enum sender {
    SENDER_UNKNOWN,
    SENDER_FAULT,
    SENDER_ITSELF,
    SENDER_TRACER,
    SENDER_PROCESS,
    SENDER_INNER_PROCESS, /* known by its id in the receiver's pid namespace */
};

struct signal_origin {
    int signal;
    enum sender sender;
    int32_t pid;
    uint64_t address; /* of a fault */
};

/* Updates the process's `last_signal`. */
void fatal_signal_note(struct process *process, const struct event_signal *event,
                       const struct event_start *start);

/* Others, such as SIGPIPE and SIGTERM, end processes in runs that go well. */
bool fatal_signal_is_crash(int signal);

/* Fills an empty buffer with sentences, if there is anything to say. */
void fatal_signal_add_cause(struct buffer *out, int signal, const struct signal_origin *last);

#endif
