/* The page cache's hits and misses. The kernel counts neither, so they are derived: a page that
 * was added for a file is owed to that file's next read as a miss, and any other read is a hit. */
#ifndef TRACER_SAMPLING_PAGE_CACHE_H
#define TRACER_SAMPLING_PAGE_CACHE_H

#include "os/perf/ftrace.h"
#include "tracer/sampling/perf_tasks.h"

bool page_cache_open(struct profiler *profiler, struct error *reason);
void page_cache_free(struct page_cache *cache);

/* Null if the cache is, or if the kernel has tracepoints for reads. */
struct ftrace *page_cache_ftrace(const struct page_cache *cache);
void page_cache_take_tallies(struct page_cache *cache);
/* Counts all that it asked for, if there is such a read. */
void page_cache_end_read(struct page_cache *cache, struct cached_read *read);
void page_cache_send(struct page_cache *cache);

#endif
