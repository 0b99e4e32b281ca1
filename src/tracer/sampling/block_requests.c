#include "tracer/sampling/block_requests.h"

#include "tracer/core/emit.h"
#include "tracer/sampling/tracepoints.h"

#include <limits.h>
#include <unistd.h>

#define FIELDS "dev sector nr_sector rwbs error"
enum { FIELD_DEVICE, FIELD_SECTOR, FIELD_SECTORS, FIELD_OPERATION, FIELD_ERROR };
enum { MOST_REQUESTS = 1 << 16, SECTOR_SIZE = 512, MINOR_BITS = 20 };

/* The tracepoints give a request no id. Of several with one key, the latest is taken first, so
 * that one whose end was missed makes no other look slow. */
struct request {
    struct request_key {
        uint64_t sector;
        uint32_t device;
        uint8_t operation;
        bool is_empty;
        uint16_t is_issued;
    } key;
    uint64_t since;
    uint64_t queued_ns;
    uint64_t serial; /* these two are of its task */
    pid_t tid;
    uint32_t sectors; /* that are still to be completed */
    uint32_t bytes;
    UT_hash_handle hh;
};

struct device {
    uint32_t number;
    char name[EVENT_DEVICE_SIZE];
    UT_hash_handle hh;
};

struct block_requests {
    struct request *open;
    struct device *devices;
};

/* An F before the operation's letter asks for a flush first, which is a request of its own. */
static enum disk_operation read_operation(const char *letters)
{
    bool has_preflush = letters[0] == 'F' && letters[1] && strchr("RWFDN", letters[1]);
    const char *known = strchr("RWFD", letters[has_preflush] ?: 'N');

    return known ? (enum disk_operation)(DISK_OTHER - strlen(known)) : DISK_OTHER;
}

/* Without data, a request's sector differs from one tracepoint to the next. */
static struct request_key key_of(const struct hit *hit, bool is_issued)
{
    bool is_empty = !hit_number(hit, FIELD_SECTORS);

    return (struct request_key){
        is_empty ? 0 : hit_number(hit, FIELD_SECTOR), (uint32_t)hit_number(hit, FIELD_DEVICE),
        (uint8_t)read_operation(hit_bytes(hit, FIELD_OPERATION)), is_empty, is_issued};
}

/* The caller frees it or keeps it again. Null if there is none. */
static struct request *take_out(const struct hit *hit, struct request_key key)
{
    struct block_requests *all = hit->profiler->machine.requests;
    struct request *request;

    HASH_FIND(hh, all->open, &key, sizeof key, request);
    if (request)
        HASH_DEL(all->open, request);
    return request;
}

static void keep(const struct hit *hit, struct request *request)
{
    struct block_requests *all = hit->profiler->machine.requests;

    if (HASH_COUNT(all->open) >= MOST_REQUESTS)
        free(take_out(hit, all->open->key));
    HASH_ADD(hh, all->open, key, sizeof request->key, request);
}

static struct request *create(const struct hit *hit)
{
    struct request *request = memory_zeroed(1, sizeof *request);

    request->since = hit->profiler->trace->now;
    request->tid = hit->task->tid;
    request->serial = hit->task->serial;
    return request;
}

static void take_insert(const struct hit *hit)
{
    struct request *request = create(hit);

    request->key = key_of(hit, false);
    keep(hit, request);
}

/* One that the driver took at once was never inserted. */
static void take_issue(const struct hit *hit)
{
    struct request *request = take_out(hit, key_of(hit, false)) ?: create(hit);
    uint64_t now = MAX(hit->profiler->trace->now, request->since);

    request->key = key_of(hit, true);
    request->queued_ns += now - request->since;
    request->since = now;
    request->sectors = (uint32_t)hit_number(hit, FIELD_SECTORS);
    request->bytes = request->sectors * SECTOR_SIZE;
    keep(hit, request);
}

/* The kernel may insert it again, or may not; so its time in the queue begins anew. */
static void take_requeue(const struct hit *hit)
{
    free(take_out(hit, key_of(hit, true)));
}

/* It has become part of the request before it. */
static void take_merge(const struct hit *hit)
{
    free(take_out(hit, key_of(hit, false)));
}

static void take_front_merge(const struct hit *hit)
{
    struct request_key key = key_of(hit, false);

    key.sector += hit_number(hit, FIELD_SECTORS);
    struct request *request = take_out(hit, key);

    if (!request)
        return;
    request->key = key_of(hit, false);
    keep(hit, request);
}

static const char *name_device(struct block_requests *all, uint32_t number)
{
    struct device *device;
    SCOPED_BUFFER path = {0};
    char target[PATH_MAX] = "";

    HASH_FIND(hh, all->devices, &number, sizeof number, device);
    if (device)
        return device->name;
    device = memory_zeroed(1, sizeof *device);
    device->number = number;
    HASH_ADD(hh, all->devices, number, sizeof number, device);
    buffer_add_format(&path, "/sys/dev/block/%u:%u", number >> MINOR_BITS,
                      number % (1U << MINOR_BITS));
    const char *name =
        basename(readlink(buffer_text(&path), target, sizeof target - 1) > 0 ? target : path.data);

    memcpy(device->name, name, strnlen(name, sizeof device->name - 1));
    return device->name;
}

static void send(const struct hit *hit, const struct request *request)
{
    struct profiler *profiler = hit->profiler;
    const struct perf_task *task = perf_tasks_find(profiler, request->tid);
    struct event_request event = {
        .duration_ns = MAX(profiler->trace->now, request->since) - request->since,
        .queued_ns = request->queued_ns,
        .bytes = request->bytes,
        .operation = request->key.operation,
        .error = (uint16_t)-hit_number(hit, FIELD_ERROR),
    };

    if (!task || task->serial != request->serial)
        task = perf_tasks_get(profiler, 0, 0);
    memcpy(event.device, name_device(profiler->machine.requests, request->key.device),
           sizeof event.device);
    emit_measured(profiler->trace, task->serial, EVENT_REQUEST, &event, sizeof event);
}

/* A driver may complete a request in parts. */
static void take_completion(const struct hit *hit)
{
    struct request *request = take_out(hit, key_of(hit, true));
    uint32_t sectors = (uint32_t)hit_number(hit, FIELD_SECTORS);

    if (request && sectors < request->sectors) {
        request->sectors -= sectors;
        request->key.sector += sectors;
        keep(hit, request);
        return;
    }
    if (request && request->key.device)
        send(hit, request);
    free(request);
}

bool block_requests_open(struct profiler *profiler, struct error *reason)
{
    /* They are enabled in this order, so that no step lacks the next. */
    static const struct watch watches[] = {
        {"block:block_rq_complete", FIELDS, .take = take_completion},
        {"block:block_rq_requeue", FIELDS, .take = take_requeue},
        {"block:block_rq_issue", FIELDS, .take = take_issue},
        {"block:block_rq_merge", FIELDS, take_merge, .is_optional = true},
        {"block:block_bio_frontmerge", FIELDS, .take = take_front_merge},
        {"block:block_rq_insert", FIELDS, .take = take_insert},
    };

    profiler->machine.requests = memory_zeroed(1, sizeof(struct block_requests));
    return tracepoints_watch(profiler, watches, ARRAY_LENGTH(watches), reason);
}

void block_requests_forget(struct block_requests *requests)
{
    if (requests)
        HASH_RELEASE(requests->open, free);
}

void block_requests_free(struct block_requests *requests)
{
    if (!requests)
        return;
    block_requests_forget(requests);
    HASH_RELEASE(requests->devices, free);
    free(requests);
}
