/* Tells the code of a C or language runtime from the code that it acts for. */
#ifndef SOURCE_STACKS_RUNTIME_H
#define SOURCE_STACKS_RUNTIME_H

#include "os/code/code_map.h"

/* The region has an object. The symbol may be null; the name is its demangled one. */
bool runtime_has(const struct region *region, const struct symbol *symbol, const char *name);

#endif
