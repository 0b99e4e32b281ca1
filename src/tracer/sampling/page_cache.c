#include "tracer/sampling/page_cache.h"

#include "arch/host.h"
#include "tracer/core/emit.h"
#include "tracer/sampling/kernel_functions.h"
#include "tracer/sampling/tracepoints.h"

#include <unistd.h>

enum { FIELD_INODE, FIELD_INDEX, FIELD_LAST_INDEX, FIELD_HOST_TID, FIELD_ORDER = 2 };
enum { FIELD_NUMBER, FIELD_RESULT };
enum { DEBTS = 1 << 14, OUTSIDERS = 1 << 10, MOST_ACCESSORS = 4 };

/* These return the bytes that they have read. */
static const enum call_id readers[] = {CALL_read,       CALL_pread64, CALL_readv,
                                       CALL_preadv,     CALL_preadv2, CALL_sendfile,
                                       CALL_sendfile64, CALL_splice,  CALL_copy_file_range};
/* These read too, but their results do not say how much. */
static const enum call_id other_readers[] = {CALL_execve, CALL_io_submit, CALL_io_uring_enter};

/* Pages that were added and have yet to be read. A newcomer takes the place of another. */
struct debt {
    uint64_t owner; /* an inode; or, with ftrace, which tells no file, a thread */
    uint64_t pages;
    uint64_t last_inode; /* these three are of the latest folio */
    uint64_t last_index;
    uint64_t last_pages;
};

/* Its figures count pages. */
struct page_cache {
    struct profiler *profiler;
    struct ftrace *ftrace;
    uint64_t hits;
    uint64_t misses;
    int64_t added; /* below 0 if a write has taken back what was sent already */
    uint64_t dirtied_before;
    struct debt debts[DEBTS];
    struct cached_read outsiders[OUTSIDERS];
};

static struct debt *debt_of(struct page_cache *cache, uint64_t owner)
{
    struct debt *debt = &cache->debts[hash_mix(0, owner) % DEBTS];

    if (debt->owner != owner)
        *debt = (struct debt){.owner = owner};
    return debt;
}

static struct debt *debt_of_hit(const struct hit *hit)
{
    struct page_cache *cache = hit->profiler->machine.cache;

    return debt_of(cache, cache->ftrace ? (uint64_t)hit->task->tid : hit_number(hit, FIELD_INODE));
}

static void count_read(struct page_cache *cache, uint64_t owner, uint64_t pages)
{
    struct debt *debt = debt_of(cache, owner);
    uint64_t missed = MIN(pages, debt->pages);

    debt->pages -= missed;
    debt->last_pages = 0;
    cache->misses += missed;
    cache->hits += pages - missed;
}

static void take_addition(const struct hit *hit)
{
    struct debt *debt = debt_of_hit(hit);

    debt->last_inode = hit_number(hit, FIELD_INODE);
    debt->last_index = hit_number(hit, FIELD_INDEX);
    debt->last_pages = UINT64_C(1) << hit_number(hit, FIELD_ORDER) % 32;
    debt->pages += debt->last_pages;
    hit->profiler->machine.cache->added += (int64_t)debt->last_pages;
}

/* A folio that is dirtied as soon as it is added was added for a write. */
static void take_dirtying(const struct hit *hit)
{
    struct debt *debt = debt_of_hit(hit);

    if (debt->last_inode != hit_number(hit, FIELD_INODE) ||
        debt->last_index != hit_number(hit, FIELD_INDEX))
        return;
    debt->pages -= debt->last_pages;
    hit->profiler->machine.cache->added -= (int64_t)debt->last_pages;
    debt->last_pages = 0;
}

void page_cache_end_read(struct page_cache *cache, struct cached_read *read)
{
    if (read->asked)
        count_read(cache, read->inode, read->asked);
    read->counted += read->asked;
    read->asked = 0;
}

/* All threads outside our pid namespace are one task, and only their records tell them apart. */
static struct cached_read *read_of(const struct hit *hit)
{
    struct page_cache *cache = hit->profiler->machine.cache;

    return hit->task->tid ? &hit->task->read
                          : &cache->outsiders[hit_number(hit, FIELD_HOST_TID) % OUTSIDERS];
}

static uint64_t pages_in_range(const struct hit *hit)
{
    uint64_t first = hit_number(hit, FIELD_INDEX);

    return MAX(hit_number(hit, FIELD_LAST_INDEX), first) - first + 1;
}

/* It comes for each batch of a read, with the rest of what was asked for, past the file's end too.
 * So the call's result tells how much was read, where there is one. */
static void take_batch(const struct hit *hit)
{
    struct cached_read *read = read_of(hit);
    uint64_t pages = pages_in_range(hit);

    if (hit->task->sampled_process->is_own ||
        (pages < read->asked && read->inode == hit_number(hit, FIELD_INODE) &&
         read->last_index == hit_number(hit, FIELD_LAST_INDEX)))
        return;
    page_cache_end_read(hit->profiler->machine.cache, read);
    *read = (struct cached_read){hit_number(hit, FIELD_INODE), hit_number(hit, FIELD_LAST_INDEX),
                                 pages, read->counted};
}

static void take_return(const struct hit *hit)
{
    const struct call_row *row = call_by_number(hit->is_narrow ? ABI_I386 : ABI_NATIVE,
                                                (int32_t)hit_number(hit, FIELD_NUMBER));
    struct cached_read *read = read_of(hit);
    int64_t bytes = (int64_t)hit_number(hit, FIELD_RESULT);
    uint64_t pages = (uint64_t)(MAX(bytes, 0) + getpagesize() - 1) / (uint64_t)getpagesize();

    if (read->asked && row && row->traits & (READS_BYTES | COPIES_BYTES))
        read->asked = pages - MIN(pages, read->counted);
    page_cache_end_read(hit->profiler->machine.cache, read);
    read->counted = 0;
}

/* A fault's record has no last index, and is of one page. */
static void take_mapping(const struct hit *hit)
{
    if (!hit->task->sampled_process->is_own)
        count_read(hit->profiler->machine.cache, hit_number(hit, FIELD_INODE), pages_in_range(hit));
}

static bool watch_reads(struct profiler *profiler, struct error *reason)
{
    SCOPED_BUFFER filter = {0};

    for (size_t i = 0; i < ARRAY_LENGTH(readers); i++)
        tracepoints_add_call(&filter, readers[i]);
    for (size_t i = 0; i < ARRAY_LENGTH(other_readers); i++)
        tracepoints_add_call(&filter, other_readers[i]);
    const struct watch watches[] = {
        {"raw_syscalls:sys_exit", "id ret - common_pid", take_return, buffer_text(&filter),
         .asks_width = true},
        {"filemap:mm_filemap_get_pages", "i_ino index last_index common_pid", .take = take_batch},
        {"filemap:mm_filemap_map_pages", "i_ino index last_index", .take = take_mapping},
        {"filemap:mm_filemap_fault", "i_ino index", .take = take_mapping},
    };

    return tracepoints_watch(profiler, watches, ARRAY_LENGTH(watches), reason);
}

static bool marks_access(void *context, const char *module, const char *name)
{
    (void)context, (void)module;
    return strcmp(name, "folio_mark_accessed") == 0 || strcmp(name, "mark_page_accessed") == 0;
}

static bool count_accesses(struct page_cache *cache, struct error *reason)
{
    struct ftrace_choice choice = {"cache", marks_access, NULL, MOST_ACCESSORS, true};
    struct error cause;

    if (kernel_functions_read_symbols(cache->profiler, &cause))
        cache->ftrace = ftrace_create(&choice, &cause);
    if (cache->ftrace)
        ftrace_start(cache->ftrace);
    return cache->ftrace ||
           error_set(reason, "before Linux 6.12 that takes ftrace and root, and %s", cause.text);
}

/* Writing, unmapping and the buffers of file systems mark pages too. */
static void take_accesses(void *context, struct ftrace_tally tally)
{
    static const char *const callers[] = {"filemap_read", "filemap_splice_read",
                                          "generic_file_buffered_read", "generic_file_read_iter"};
    struct page_cache *cache = context;
    const struct kernel_symbol *caller =
        kallsyms_find(&cache->profiler->kallsyms, tally.address - 1);

    for (size_t i = 0; caller && i < ARRAY_LENGTH(callers); i++)
        if (strcmp(caller->name, callers[i]) == 0)
            count_read(cache, (uint64_t)tally.tid, tally.count);
}

void page_cache_take_tallies(struct page_cache *cache)
{
    if (cache->ftrace)
        ftrace_take(cache->ftrace, PERF_ANY, take_accesses, cache);
}

/* The tracepoint does not tell a folio's size. */
static uint64_t read_dirtied(void)
{
    static const char key[] = "\nnr_dirtied ";
    SCOPED_BUFFER text = {0};
    const char *line = procfs_read_path("/proc/vmstat", &text) ? strstr(text.data, key) : NULL;

    return line ? strtoull(line + strlen(key), NULL, 10) : 0;
}

static uint64_t read_size(void)
{
    SCOPED_BUFFER text = {0};

    if (!procfs_read_path("/proc/meminfo", &text))
        return 0;
    return (strtoull(procfs_field(text.data, "Cached"), NULL, 10) +
            strtoull(procfs_field(text.data, "Buffers"), NULL, 10))
           << 10;
}

bool page_cache_open(struct profiler *profiler, struct error *reason)
{
    static const struct watch watches[] = {
        {"writeback:writeback_dirty_folio", "ino index", take_dirtying, .is_optional = true},
        {"writeback:writeback_dirty_page", "ino index", take_dirtying, .is_optional = true},
        {"filemap:mm_filemap_add_to_page_cache", "i_ino index order", .take = take_addition},
    };
    struct page_cache *cache = profiler->machine.cache = memory_zeroed(1, sizeof *cache);
    struct tracepoint ignored;

    cache->profiler = profiler;
    if (!tracepoints_watch(profiler, watches, ARRAY_LENGTH(watches), reason) ||
        !(tracepoint_find("filemap:mm_filemap_get_pages", "", &ignored, reason)
              ? watch_reads(profiler, reason)
              : count_accesses(cache, reason)))
        return false;
    cache->dirtied_before = read_dirtied();
    return true;
}

void page_cache_send(struct page_cache *cache)
{
    uint64_t page = (uint64_t)getpagesize();
    uint64_t dirtied = MAX(read_dirtied(), cache->dirtied_before);
    struct event_pages event = {
        .head.flags = cache->ftrace ? PAGES_FROM_FTRACE : 0,
        .hit_bytes = cache->hits * page,
        .missed_bytes = cache->misses * page,
        .disk_bytes = (uint64_t)MAX(cache->added, 0) * page,
        .dirtied_bytes = (dirtied - cache->dirtied_before) * page,
        .cached_bytes = read_size(),
    };

    cache->hits = cache->misses = 0;
    cache->added = MIN(cache->added, 0);
    cache->dirtied_before = dirtied;
    emit_measured(cache->profiler->trace, 0, EVENT_PAGES, &event, sizeof event);
}

struct ftrace *page_cache_ftrace(const struct page_cache *cache)
{
    return cache ? cache->ftrace : NULL;
}

void page_cache_free(struct page_cache *cache)
{
    ftrace_free(page_cache_ftrace(cache));
    free(cache);
}
