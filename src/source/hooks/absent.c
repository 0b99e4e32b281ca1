/* For a host whose processor has no hooks yet. */
#include "arch/host.h"
#include "source/hooks/hooks.h"

bool hooks_create(struct trace *trace, struct error *error)
{
    return trace->options->engine != ENGINE_FAST ||
           error_set(error, "the fast engine exists only for x86-64, and this is " HOST_NAME);
}
