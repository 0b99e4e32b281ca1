/* The words of a mapped object in which the loader puts the addresses of functions. They tell what
 * an IFUNC has chosen. The file is untrusted; what cannot be read is left out. */
#ifndef SYMBOLS_BINDINGS_H
#define SYMBOLS_BINDINGS_H

#include "os/proc/maps.h"

/* Its addresses are the process's. */
struct binding {
    const char *name;  /* or null, if it is bound through... */
    uint64_t resolver; /* ...this code, in the same object */
    uint64_t word;
    uint64_t stubs_start; /* a word that is not bound yet points in here */
    uint64_t stubs_end;
};

typedef void binding_visitor(void *context, const struct binding *binding);

void bindings_visit(pid_t tid, const struct mapping *mapping, uint64_t bias, binding_visitor *visit,
                    void *context);

#endif
