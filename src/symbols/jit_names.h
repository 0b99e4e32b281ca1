/* The names that a process gives its generated code, in lines of "START SIZE NAME" in its own
 * /tmp/perf-PID.map. A file of another user's, or one older than the process, is not believed. */
#ifndef SYMBOLS_JIT_NAMES_H
#define SYMBOLS_JIT_NAMES_H

#include "symbols/symbols.h"

#include <sys/types.h>

struct jit_names;

struct jit_names *jit_names_create(pid_t pid);
void jit_names_free(struct jit_names *names);

/* Reads what the file has gained. The last line for an address counts, since code is replaced.
 * Null if there is none. The symbol lasts until the next question. */
const struct symbol *jit_names_find(struct jit_names *names, pid_t tid, uint64_t address);

#endif
