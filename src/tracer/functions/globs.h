/* Matches the globs of --funcs and --stop-on, and judges whether they suit the program. */
#ifndef TRACER_FUNCTIONS_GLOBS_H
#define TRACER_FUNCTIONS_GLOBS_H

#include "tracer/live.h"

struct globs {
    const struct live_options *options;
    uint8_t *states; /* what each has matched: those to count, and then those to stop on */
    bool is_judged;
};

struct globs globs_begin(const struct live_options *options);

void globs_note_object(struct globs *globs, const char *path);
bool globs_count(struct globs *globs, const char *path, const char *name, const char *raw_name);
bool globs_halt(struct globs *globs, const char *path, const char *name, const char *raw_name);

/* Once the program and its libraries have been matched, in which they chose that many functions. */
bool globs_judge(struct globs *globs, size_t chosen, const char *program, struct error *error);

#endif
