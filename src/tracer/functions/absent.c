/* For a host whose processor has no breakpoints yet. */
#include "arch/host.h"
#include "tracer/functions/breakpoints.h"

bool breakpoints_create(struct trace *trace, struct error *error)
{
    return !live_wants_functions(trace->options) ||
           error_set(error, "cannot put breakpoints in functions: breakpoints exist only for "
                            "x86-64, and this is " HOST_NAME);
}
