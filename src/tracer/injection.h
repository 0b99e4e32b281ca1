/* What to do to some calls of a traced program, as typed after -e inject=. */
#ifndef TRACER_INJECTION_H
#define TRACER_INJECTION_H

#include "filter/selection.h"

/* The bytes to write where each argument points. Most are empty. */
struct pokes {
    struct buffer data[CALL_MAX_ARGS];
    bool any;
};

struct injection {
    struct selection *calls;
    bool replaces_result;
    int64_t result;                    /* an error is -errno */
    const struct call_row *substitute; /* made in place of the call; or null for none */
    int signal;                        /* or 0 */
    uint64_t entry_delay_ns;
    uint64_t exit_delay_ns;
    struct pokes entry_pokes;
    struct pokes exit_pokes;
    /* Which uses of each call, counted from 1 in each thread. */
    uint64_t first;
    uint64_t last;
    uint64_t step;
};

#endif
