/* Performance events. */
#ifndef ABI_CALLS_PERF_H
#define ABI_CALLS_PERF_H

#include "abi/type.h"

extern const struct constant perf_hardware_events[];
extern const struct constant perf_software_events[];
extern const struct constant perf_caches[];
extern const struct constant perf_cache_operations[];
extern const struct constant perf_cache_results[];

type_show show_perf_attributes;
type_show show_perf_options;

#endif
