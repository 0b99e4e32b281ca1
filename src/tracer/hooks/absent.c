/* For a host whose processor has no hooks yet. */
#include "arch/host.h"
#include "tracer/hooks/advice.h"
#include "tracer/hooks/hooks.h"

bool hooks_create(struct trace *trace, struct error *error)
{
    return advice_create(trace, "it exists only for x86-64, and this is " HOST_NAME, error);
}
