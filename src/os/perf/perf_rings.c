#include "os/perf/perf_rings.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/memory.h"
#include "os/process/signals.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    SMALLEST_RING = 64 << 10,
    LARGEST_TOTAL = 64 << 20,
    /* With this much waiting, the rings are left to fill, and the kernel counts what it drops. */
    LONGEST_QUEUE = 64 << 20,
    FULL_PAUSE_MS = 10,
    SAMPLE_TIME_OFFSET = sizeof(struct perf_event_header) + 2 * sizeof(uint64_t),
};

struct record_vector VECTOR_OF(struct perf_record);

struct perf_rings {
    struct id_list cpus;
    struct pollfd *owners; /* a dummy event of our own for each ring, and then the stop signal */
    struct perf_event_mmap_page **pages;
    size_t size;
    uint64_t clock_offset;
    VECTOR(int) events; /* descriptors */
    pthread_t reader;
    bool has_reader;
    pthread_mutex_t lock; /* for the rings' tails and the queue */
    struct buffer queue;
    struct buffer batch;
    struct buffer later; /* records that were newer than was asked for */
    struct record_vector order;
    struct record_vector spare;
};

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static void set_format(struct perf_event_attr *attr)
{
    attr->sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID;
    attr->sample_id_all = true;
    attr->use_clockid = true;
    attr->clockid = CLOCK_MONOTONIC;
}

static void close_rings(struct perf_rings *rings)
{
    for (size_t i = 0; i < rings->cpus.count; i++) {
        if (rings->pages[i])
            munmap(rings->pages[i], page_size() + rings->size);
        if (rings->owners[i].events)
            close(rings->owners[i].fd);
        rings->pages[i] = NULL;
        rings->owners[i].events = 0;
    }
}

/* A target's own event would hang up when it exits, though its children still write. */
static bool open_rings(struct perf_rings *rings, struct error *reason)
{
    struct perf_event_attr owner = perf_dummy();

    set_format(&owner);
    owner.disabled = true;
    owner.watermark = true;
    owner.wakeup_watermark = (uint32_t)(rings->size / 4);
    for (size_t i = 0; i < rings->cpus.count; i++) {
        int fd = perf_open(&owner, 0, rings->cpus.ids[i]);

        if (fd < 0) {
            perf_explain(&owner, errno, reason);
            return false;
        }
        rings->owners[i] = (struct pollfd){.fd = fd, .events = POLLIN};
        void *page =
            mmap(NULL, page_size() + rings->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

        if (page == MAP_FAILED)
            return error_set(reason, "no memory can be locked for their rings (ulimit -l)");
        rings->pages[i] = page;
    }
    return true;
}

struct perf_rings *perf_rings_create(size_t size, struct error *reason)
{
    struct perf_rings *rings = memory_zeroed(1, sizeof *rings);

    rings->cpus = perf_online_cpus();
    rings->clock_offset = perf_clock_offset();
    rings->owners = memory_zeroed(rings->cpus.count + 1, sizeof *rings->owners);
    rings->pages = (void *)memory_zeroed(rings->cpus.count, sizeof(void *));
    pthread_mutex_init(&rings->lock, NULL);
    while (size > SMALLEST_RING && size * rings->cpus.count > LARGEST_TOTAL)
        size /= 2;
    for (rings->size = size; rings->size >= SMALLEST_RING; rings->size /= 2) {
        if (open_rings(rings, reason))
            return rings;
        close_rings(rings);
    }
    perf_rings_free(rings);
    return NULL;
}

bool perf_rings_are_possible(struct error *reason)
{
    struct perf_rings *trial = perf_rings_create(SMALLEST_RING, reason);
    bool possible = trial;

    perf_rings_free(trial);
    return possible;
}

/* With the lock held. */
static void empty_rings(struct perf_rings *rings)
{
    for (size_t i = 0; i < rings->cpus.count; i++) {
        struct perf_event_mmap_page *page = rings->pages[i];
        const char *data = (const char *)page + page_size();
        uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
        size_t start = page->data_tail % rings->size;
        size_t size = head - page->data_tail;
        size_t before_wrap = MIN(size, rings->size - start);

        buffer_add(&rings->queue, data + start, before_wrap);
        buffer_add(&rings->queue, data, size - before_wrap);
        __atomic_store_n(&page->data_tail, head, __ATOMIC_RELEASE);
    }
}

static void *keep_reading(void *argument)
{
    struct perf_rings *rings = argument;
    const struct pollfd *stop = &rings->owners[rings->cpus.count];

    /* A ring that is full wakes nobody again. */
    for (bool full = false; !stop->revents;) {
        if (poll(rings->owners, rings->cpus.count + 1, full ? FULL_PAUSE_MS : -1) < 0 &&
            errno != EINTR)
            break;
        pthread_mutex_lock(&rings->lock);
        full = rings->queue.size > LONGEST_QUEUE;
        if (!full)
            empty_rings(rings);
        pthread_mutex_unlock(&rings->lock);
    }
    return NULL;
}

/* Without the thread, the rings are still emptied whenever records are taken. */
void perf_rings_start(struct perf_rings *rings)
{
    int stop = eventfd(0, EFD_CLOEXEC);

    if (stop < 0)
        return;
    rings->owners[rings->cpus.count] = (struct pollfd){.fd = stop, .events = POLLIN};
    rings->has_reader = signals_start_thread(&rings->reader, 0, keep_reading, rings);
    if (!rings->has_reader)
        close(stop);
}

static void close_events_from(struct perf_rings *rings, size_t first)
{
    while (rings->events.count > first)
        close(rings->events.items[--rings->events.count]);
}

void perf_rings_free(struct perf_rings *rings)
{
    if (!rings)
        return;
    if (rings->has_reader) {
        eventfd_write(rings->owners[rings->cpus.count].fd, 1);
        pthread_join(rings->reader, NULL);
        close(rings->owners[rings->cpus.count].fd);
    }
    close_events_from(rings, 0);
    close_rings(rings);
    vector_free(&rings->events);
    buffer_free(&rings->queue);
    buffer_free(&rings->batch);
    buffer_free(&rings->later);
    vector_free(&rings->order);
    vector_free(&rings->spare);
    free(rings->cpus.ids);
    free(rings->owners);
    free((void *)rings->pages);
    free(rings);
}

size_t perf_rings_size(const struct perf_rings *rings)
{
    return rings->size;
}

bool perf_rings_add(struct perf_rings *rings, const struct perf_event_attr *attr, pid_t tid)
{
    struct perf_event_attr whole = *attr;
    size_t before = rings->events.count;

    set_format(&whole);
    for (size_t i = 0; i < rings->cpus.count; i++) {
        int fd = perf_open_writer(&whole, tid, rings->cpus.ids[i]);

        if (fd >= 0)
            vector_add(&rings->events, fd);
        if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, rings->owners[i].fd) != 0) {
            int cause = errno;

            close_events_from(rings, before);
            errno = cause;
            return false;
        }
    }
    return true;
}

bool perf_rings_add_tracepoint(struct perf_rings *rings, const struct perf_event_attr *attr,
                               const char *filter, uint64_t *first_id)
{
    struct perf_event_attr idle = *attr;
    size_t first = rings->events.count;

    idle.disabled = true;
    if (!perf_rings_add(rings, &idle, PERF_ANY) ||
        ioctl(rings->events.items[first], PERF_EVENT_IOC_ID, first_id) != 0)
        return false;
    for (size_t i = first; filter && i < rings->events.count; i++)
        if (ioctl(rings->events.items[i], PERF_EVENT_IOC_SET_FILTER, filter) != 0)
            return false;
    return true;
}

void perf_rings_enable(const struct perf_rings *rings)
{
    FOR_EACH (fd, &rings->events)
        ioctl(*fd, PERF_EVENT_IOC_ENABLE, 0);
}

static const struct perf_event_header *record_at(const struct buffer *records, size_t offset)
{
    return offset < records->size ? (const void *)(records->data + offset) : NULL;
}

#define FOR_EACH_RECORD(each, records)                                         \
    for (const struct perf_event_header *each = record_at(records, 0); (each); \
         (each) =                                                              \
             record_at(records, (size_t)((const char *)(each) - (records)->data) + (each)->size))

static uint64_t time_of(const struct perf_event_header *header)
{
    uint64_t time;
    size_t offset =
        header->type == PERF_RECORD_SAMPLE ? SAMPLE_TIME_OFFSET : header->size - 2 * sizeof time;

    memcpy(&time, (const char *)header + offset, sizeof time);
    return time;
}

static size_t end_of_run(const struct perf_record *records, size_t start, size_t count)
{
    while (++start < count && records[start - 1].time <= records[start].time)
        continue;
    return MIN(start, count);
}

/* Each CPU's records are in order already, so merging those runs takes far fewer passes than qsort,
 * which a busy machine's tracepoints would outpace. */
static void sort_records(struct perf_rings *rings)
{
    size_t count = rings->order.count;

    vector_reserve(&rings->spare, count);
    while (end_of_run(rings->order.items, 0, count) < count) {
        struct record_vector from = rings->order;
        struct perf_record *out = rings->spare.items;

        for (size_t left = 0, end; left < count; left = end) {
            size_t middle = end_of_run(from.items, left, count);
            size_t right = middle;

            for (end = end_of_run(from.items, middle, count); left < middle || right < end;)
                *out++ = right == end ||
                                 (left < middle && from.items[left].time <= from.items[right].time)
                             ? from.items[left++]
                             : from.items[right++];
        }
        rings->order = rings->spare;
        rings->order.count = count;
        rings->spare = from;
        rings->spare.count = 0;
    }
}

static void divide(struct perf_rings *rings, const struct buffer *records, uint64_t until)
{
    FOR_EACH_RECORD (header, records) {
        struct perf_record record = {header, time_of(header) + rings->clock_offset};

        if (record.time <= until)
            vector_add(&rings->order, record);
        else
            buffer_add(&rings->later, header, header->size);
    }
}

void perf_rings_take(struct perf_rings *rings, uint64_t until,
                     void (*visit)(void *context, struct perf_record record), void *context)
{
    struct buffer spare = rings->batch;

    pthread_mutex_lock(&rings->lock);
    empty_rings(rings);
    rings->batch = rings->queue;
    rings->queue = spare;
    rings->queue.size = 0;
    pthread_mutex_unlock(&rings->lock);
    struct buffer earlier = rings->later;

    rings->later = (struct buffer){0};
    rings->order.count = 0;
    divide(rings, &earlier, until);
    divide(rings, &rings->batch, until);
    sort_records(rings);
    FOR_EACH (record, &rings->order)
        visit(context, *record);
    buffer_free(&earlier);
}

uint64_t perf_rings_count_lost(const struct perf_rings *rings)
{
    uint64_t lost = 0;

    FOR_EACH (fd, &rings->events)
        lost += perf_read_lost(*fd);
    return lost;
}

bool perf_rings_hold_birth(struct perf_rings *rings, pid_t tid)
{
    bool found = false;

    pthread_mutex_lock(&rings->lock);
    empty_rings(rings);
    FOR_EACH_RECORD (header, &rings->queue) {
        found |= header->type == PERF_RECORD_FORK &&
                 ((const struct perf_task_record *)(const void *)header)->tid == tid;
    }
    pthread_mutex_unlock(&rings->lock);
    return found;
}
