/* Answers questions about a stopped tracee's memory and descriptors. */
#ifndef TRACER_CORE_TRACEE_READER_H
#define TRACER_CORE_TRACEE_READER_H

#include "tracer/core/trace.h"

struct tracee_reader {
    struct probe reader;
    struct trace *trace;
    struct tracee *tracee;
};

/* The evidence adds to the tracee's pending call, and is valid for as long as `room` is. */
struct evidence reader_open(struct tracee_reader *room, struct trace *trace, struct tracee *tracee,
                            enum phase phase);

/* Puts the file that a recorded call has opened into the table, as the stub described it. */
void reader_learn_recorded_file(struct trace *trace, struct tracee *tracee);

/* For our own use: neither of these adds to the call. */
bool reader_copy(const struct tracee *tracee, uint64_t address, void *out, size_t size);
bool reader_identify(const struct tracee *tracee, int fd, struct file_facts *facts);

/* The file behind any descriptor, with its texts. They last until the next question. */
bool reader_describe(struct trace *trace, struct tracee *tracee, int fd, struct file_facts *facts);
/* It is being closed by something other than a call. */
void reader_forget_file(struct trace *trace, struct tracee *tracee, int fd);

#endif
