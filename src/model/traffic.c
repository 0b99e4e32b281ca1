#include "model/traffic.h"

#include "base/array.h"
#include "event/event.h"
#include "model/message.h"

#include <netinet/in.h>
#include <sys/socket.h>

enum { MOVES_BYTES = READS_BYTES | WRITES_BYTES | COPIES_BYTES };

struct route {
    int from; /* the arguments that hold the descriptors, or NO_ARGUMENT */
    int to;
    const struct call_data *socket; /* null unless it is a send or receive call */
    uint64_t flags;                 /* of a call that receives */
};

enum locality { LOCALITY_UNKNOWN, LOCALITY_LOCAL, LOCALITY_NETWORK };

static inline struct route route_of(const struct event_call *call, const struct call_row *row)
{
    const struct call_data *data = &row->data;
    bool is_socket_call = call_moves_socket_data(row);

    /* A call that syncs a file counts as writing to it. */
    if (data->layout == DATA_NONE)
        return (struct route){.from = NO_ARGUMENT, .to = 0};
    return (struct route){
        .from = data->keeps_source ? NO_ARGUMENT : data->from,
        .to = data->to,
        .socket = is_socket_call ? data : NULL,
        .flags = is_socket_call && data->from != NO_ARGUMENT ? call->args[data->socket_flags] : 0,
    };
}

/* As a destination, the unspecified address also means this machine. */
static enum locality locality_of_ipv4(const uint8_t address[4])
{
    return address[0] == IN_LOOPBACKNET || address[0] == 0 ? LOCALITY_LOCAL : LOCALITY_NETWORK;
}

static enum locality locality_of_address(struct evidence *evidence, uint64_t address, uint32_t size)
{
    union socket_address name;
    const struct in6_addr *ipv6 = &name.ipv6.sin6_addr;

    size = MIN(size, offsetof(struct sockaddr_in6, sin6_scope_id));
    if (!address || size < offsetof(struct sockaddr_in, sin_zero) ||
        !message_read_address(evidence, PHASE_EXIT, address, size, &name))
        return LOCALITY_UNKNOWN;
    if (name.ipv4.sin_family == AF_INET)
        return locality_of_ipv4((const uint8_t *)&name.ipv4.sin_addr);
    if (name.ipv6.sin6_family != AF_INET6)
        return LOCALITY_NETWORK;
    if (size < offsetof(struct sockaddr_in6, sin6_scope_id))
        return LOCALITY_UNKNOWN;
    if (IN6_IS_ADDR_V4MAPPED(ipv6))
        return locality_of_ipv4(ipv6->s6_addr + 12);
    return IN6_IS_ADDR_LOOPBACK(ipv6) || IN6_IS_ADDR_UNSPECIFIED(ipv6) ? LOCALITY_LOCAL
                                                                       : LOCALITY_NETWORK;
}

static enum locality locality_of_file(const struct file_facts *file)
{
    if (!(file->flags & FILE_INTERNET) || file->flags & FILE_LOOPBACK)
        return LOCALITY_LOCAL;
    return file->flags & FILE_CONNECTED ? LOCALITY_NETWORK : LOCALITY_UNKNOWN;
}

static void add_bytes(struct transfer *end, uint64_t bytes, enum locality locality)
{
    end->bytes += bytes;
    if (locality == LOCALITY_NETWORK)
        end->network_bytes += bytes;
    else if (locality == LOCALITY_UNKNOWN)
        end->unplaced_bytes += bytes;
}

struct transfer traffic_through(const struct file_facts *file, struct transfer end)
{
    struct transfer whole = {.fd = end.fd,
                             .outward = end.outward,
                             .kind = file->kind,
                             .has_no_device = file->flags & FILE_NO_DEVICE};

    add_bytes(&whole, end.bytes, locality_of_file(file));
    return whole;
}

/* With MSG_TRUNC the length is the datagram's, however little of it fitted. */
static bool add_message(struct transfer *end, const struct event_call *call,
                        const struct message *message, uint64_t flags, enum locality locality,
                        struct evidence *evidence)
{
    uint64_t capacity = UINT64_MAX;

    if (flags & MSG_TRUNC && !iovecs_capacity(evidence, call->abi, message->buffers, &capacity))
        return false;
    if (locality == LOCALITY_UNKNOWN)
        locality = locality_of_address(evidence, message->name, message->name_size);
    add_bytes(end, MIN(message->length, capacity), locality);
    return true;
}

static bool add_batch(struct transfer *end, const struct event_call *call, uint64_t flags,
                      enum locality locality, struct evidence *evidence)
{
    SCOPED struct messages batch = {0};

    if (!message_read_batch(evidence, call->abi, call->args[1], (uint64_t)call->result, &batch))
        return false;

    FOR_EACH (each, &batch)
        if (!add_message(end, call, each, flags, locality, evidence))
            return false;
    return true;
}

static enum locality locality_of_argument(const struct event_call *call, bool outward,
                                          struct evidence *evidence)
{
    uint32_t size = (uint32_t)call->args[5];

    if (!call->args[4] ||
        (!outward && !evidence_copy(evidence, PHASE_EXIT, call->args[5], &size, sizeof size)))
        return LOCALITY_UNKNOWN;
    return locality_of_address(evidence, call->args[4], size);
}

/* Returns whether every length was known. */
static bool measure_socket_call(struct transfer *end, const struct event_call *call,
                                const struct route *route, enum locality locality,
                                struct evidence *evidence)
{
    uint64_t result = (uint64_t)call->result;
    struct message message = {0};

    end->kind = FILE_SOCKET;
    if (route->socket->layout == DATA_BATCH)
        return add_batch(end, call, route->flags, locality, evidence);
    if (route->socket->layout == DATA_MESSAGE) {
        if ((route->flags & MSG_TRUNC || locality == LOCALITY_UNKNOWN) &&
            !message_read(evidence, call->abi, call->args[1], &message) && route->flags & MSG_TRUNC)
            return false;
        message.length = (uint32_t)result;
        return add_message(end, call, &message, route->flags, locality, evidence);
    }
    if (locality == LOCALITY_UNKNOWN && route->socket->has_address)
        locality = locality_of_argument(call, end->outward, evidence);
    add_bytes(end, MIN(result, call->args[2]), locality);
    return true;
}

static inline void measure_end(struct traffic *traffic, const struct event_call *call,
                               const struct route *route, bool outward, struct evidence *evidence)
{
    struct transfer *end = &traffic->ends[traffic->count++];
    int fd = (int)call->args[outward ? route->to : route->from];
    struct file_facts file;

    evidence_file(evidence, PHASE_ENTRY, fd, &file);
    /* On the reading end of a pipe, vmsplice reads. */
    *end = (struct transfer){.fd = fd,
                             .outward = outward && !(file.flags & FILE_READ_ONLY),
                             .kind = file.kind,
                             .has_no_device = file.flags & FILE_NO_DEVICE};
    if (!route->socket)
        add_bytes(end, (uint64_t)call->result, locality_of_file(&file));
    else
        traffic->incomplete = !measure_socket_call(
            end, call, route,
            file.kind == FILE_UNKNOWN ? LOCALITY_UNKNOWN : locality_of_file(&file), evidence);
}

void traffic_measure(const struct event_call *call, const struct call_row *row,
                     struct evidence *evidence, struct traffic *traffic)
{
    traffic->count = 0;
    traffic->incomplete = false;
    if (!row || !(row->traits & MOVES_BYTES) || !event_call_succeeded(call) || call->result < 0 ||
        call->head.flags & CALL_INJECTED)
        return;
    struct route route = route_of(call, row);

    if (route.flags & (MSG_PEEK | MSG_ERRQUEUE))
        return;
    if (route.from != NO_ARGUMENT)
        measure_end(traffic, call, &route, false, evidence);
    if (route.to != NO_ARGUMENT)
        measure_end(traffic, call, &route, true, evidence);
}

void traffic_find_ends(const struct event_call *call, const struct call_row *row,
                       struct traffic *traffic)
{
    traffic->count = 0;
    if (!row || !(row->classes & CLASS_IO))
        return;
    struct route route = route_of(call, row);

    if (route.from != NO_ARGUMENT)
        traffic->ends[traffic->count++] = (struct transfer){.fd = (int)call->args[route.from]};
    if (route.to != NO_ARGUMENT)
        traffic->ends[traffic->count++] =
            (struct transfer){.fd = (int)call->args[route.to], .outward = true};
}

static bool is_under(const struct file_facts *file, const char *folder)
{
    return file->path_size > strlen(folder) && memcmp(file->path, folder, strlen(folder)) == 0;
}

bool traffic_is_cached(const struct file_facts *file)
{
    return file->kind == FILE_BLOCK_DEVICE ||
           (file->kind == FILE_REGULAR && !is_under(file, "/proc/") && !is_under(file, "/sys/"));
}

void traffic_capture(const struct event_call *call, const struct call_row *row,
                     struct evidence *evidence)
{
    if (!row || !(row->classes & CLASS_IO))
        return;
    struct route route = route_of(call, row);
    struct file_facts file;
    struct traffic traffic;

    if (evidence->phase == PHASE_EXIT) {
        if (route.socket)
            traffic_measure(call, row, evidence, &traffic);
        return;
    }
    if (route.from != NO_ARGUMENT)
        evidence_file(evidence, PHASE_ENTRY, (int)call->args[route.from], &file);
    if (route.to != NO_ARGUMENT)
        evidence_file(evidence, PHASE_ENTRY, (int)call->args[route.to], &file);
}

uint64_t traffic_bytes(const struct event_call *call, const struct call_row *row)
{
    struct evidence evidence = evidence_of_call(call);
    struct traffic traffic;

    traffic_measure(call, row, &evidence, &traffic);
    return traffic.count ? traffic.ends[0].bytes : 0;
}
