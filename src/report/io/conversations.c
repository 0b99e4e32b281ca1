#include "report/io/conversations.h"

#include "base/array.h"
#include "base/checksum.h"
#include "event/event.h"
#include "event/start.h"
#include "model/awaited.h"
#include "model/operation.h"
#include "model/peers.h"
#include "report/common/report.h"

enum { MOST_OPEN = 1 << 16, MOST_HISTOGRAM_BYTES = 32 << 20 };

/* A socket that is not connected has one of these for each address. */
struct conversation {
    struct conversation_key {
        uint64_t inode;
        uint64_t address; /* a checksum, or 0 */
    } key;
    struct keyed_row *row;
    uint64_t latest;  /* of a socket that is not connected: the address that it last used */
    uint64_t since;   /* when the connect began, or the request was last added to */
    uint64_t counted; /* of the time since then, as the peer's wait_ns */
    uint64_t ready;   /* when a poll found that it had connected; or 0 */
    uint64_t asked;   /* the bytes of the request, and how many calls moved them */
    uint64_t parts;
    uint64_t answered; /* bytes */
    enum { AT_REST, CONNECTING, AWAITING_ANSWER, PERHAPS_ANSWERED } state;
    enum { PLAIN, HANDSHAKING, JUST_SECURED, SECURE } security;
    bool is_recent;
    UT_hash_handle hh;
};

/* One call's dealings with one socket. */
struct contact {
    struct conversations *all;
    const struct observation *observation;
    const struct event_call *call;
    struct file_facts file;
    struct peer_ends ends;
};

void conversations_init(struct conversations *all, enum grouping grouping)
{
    *all = (struct conversations){.owners.grouping = grouping,
                                  .peers.figures_size = sizeof(struct peer)};
}

static void free_peer(struct keyed_row *row)
{
    histogram_free(&((struct peer *)keyed_row_figures(row))->connects);
    histogram_free(&((struct peer *)keyed_row_figures(row))->exchanges);
}

void conversations_free(struct conversations *all)
{
    keyed_table_release(&all->peers, free_peer);
    keyed_table_free(&all->listeners);
    owners_free(&all->owners);
    HASH_RELEASE(all->open, free);
    buffer_free(&all->name);
}

static struct peer *peer_of(const struct conversation *talk)
{
    return keyed_row_figures(talk->row);
}

static void add_time(struct conversations *all, struct histogram *times, uint64_t time_ns)
{
    size_t before = histogram_footprint(times);

    histogram_add(times, time_ns);
    all->histogram_bytes += histogram_footprint(times) - before;
}

static struct conversation *find(const struct conversations *all, struct conversation_key key)
{
    struct conversation *talk;

    HASH_FIND(hh, all->open, &key, sizeof key, talk);
    if (talk)
        talk->is_recent = true;
    return talk;
}

/* A close may be that of a copy, so none is forgotten until there are too many. One that has been
 * used since it was last the oldest gets another turn. */
static void make_room(struct conversations *all)
{
    while (HASH_COUNT(all->open) >= MOST_OPEN) {
        struct conversation *oldest = all->open;

        HASH_DEL(all->open, oldest); // NOLINT(clang-analyzer-unix.Malloc)
        if (!oldest->is_recent) {
            free(oldest);
            continue;
        }
        oldest->is_recent = false;
        HASH_ADD(hh, all->open, key, sizeof oldest->key, oldest);
    }
}

/* A Unix socket's name loses its quotes, and an IPv4 address is itself on an IPv6 socket too. */
static struct keyed_row *find_row(const struct contact *contact, enum peer_role role,
                                  struct peer_text address)
{
    static const char *const protocols[] = {[PEER_TCP] = "tcp", [PEER_UDP] = "udp", "unix"};
    static const char mapped[] = "[::ffff:";
    struct conversations *all = contact->all;
    bool is_mapped =
        address.size > strlen(mapped) && !memcmp(address.start, mapped, strlen(mapped));
    SCOPED_BUFFER name = {0};

    buffer_add_format(&name, "%s %s", protocols[contact->ends.protocol],
                      address.size ? "" : "(no name)");
    for (size_t i = is_mapped ? strlen(mapped) : 0; i < address.size; i++)
        if (address.start[i] != (is_mapped ? ']' : '"'))
            buffer_add_char(&name, address.start[i]);
    uint64_t tag = owners_tag(owners_find(&all->owners, contact->observation->task), role);

    if (all->histogram_bytes < MOST_HISTOGRAM_BYTES)
        return keyed_table_get(&all->peers, tag, name.data, name.size);
    return keyed_table_find(&all->peers, tag, name.data, name.size)
               ?: keyed_table_get(&all->peers, 0, "other", strlen("other"));
}

static struct conversation *begin(const struct contact *contact, struct conversation_key key,
                                  enum peer_role role, struct peer_text address)
{
    struct conversations *all = contact->all;
    struct conversation *talk = find(all, key);

    if (!talk) {
        make_room(all);
        talk = memory_zeroed(1, sizeof *talk);
        talk->key = key;
        HASH_ADD(hh, all->open, key, sizeof key, talk);
    }
    talk->row = find_row(contact, role, address);
    talk->state = AT_REST;
    talk->counted = 0;
    return talk;
}

static struct peer_text text_of(const struct buffer *buffer)
{
    return (struct peer_text){buffer->data, buffer->size};
}

static bool is_listening(const struct conversations *all, uint16_t port)
{
    return keyed_table_find(&all->listeners, port, "", 0);
}

/* For a socket that we did not see being connected or accepted. */
static enum peer_role guess_role(const struct contact *contact, bool sends)
{
    const struct peer_ends *ends = &contact->ends;
    bool is_ephemeral = peers_port_is_ephemeral(ends->local_port);

    if (ends->protocol == PEER_UNIX)
        return ends->local.size || (!ends->remote.size && !sends) ? ROLE_SERVER : ROLE_CLIENT;
    if (ends->protocol == PEER_UDP)
        return ends->remote.size || (sends && (is_ephemeral || !ends->local_port)) ? ROLE_CLIENT
                                                                                   : ROLE_SERVER;
    if (!ends->has_peer)
        return ROLE_CLIENT;
    if (is_listening(contact->all, ends->local_port))
        return ROLE_SERVER;
    if (start_property(contact->observation->model->start, PROPERTY_PORTS) && is_ephemeral)
        return ROLE_CLIENT;
    if (is_ephemeral != peers_port_is_ephemeral(ends->remote_port))
        return is_ephemeral ? ROLE_CLIENT : ROLE_SERVER;
    contact->all->has_guessed_role = true;
    return sends ? ROLE_CLIENT : ROLE_SERVER;
}

static enum peer_role role_of(const struct conversation *talk)
{
    return (enum peer_role)(talk->row->tag & 1);
}

static struct conversation *meet(const struct contact *contact, bool sends)
{
    struct conversation_key key = {contact->file.inode, 0};
    struct conversation *talk = find(contact->all, key);

    if (talk)
        return talk;
    enum peer_role role = guess_role(contact, sends);
    struct evidence evidence = evidence_of_call(contact->call);
    struct peer_text name = role == ROLE_SERVER ? contact->ends.local : contact->ends.remote;

    /* TCP Fast Open connects by sending. */
    contact->all->name.size = 0;
    if (!name.size && contact->observation->row &&
        peers_add_address(contact->call, contact->observation->row, &evidence, &contact->all->name))
        name = text_of(&contact->all->name);
    talk = begin(contact, key, role, name);
    peer_of(talk)->connections++;
    return talk;
}

/* The socket's own conversation only keeps its role, and the address that it last used. */
static struct conversation *meet_address(const struct contact *contact, bool sends)
{
    struct conversations *all = contact->all;
    struct evidence evidence = evidence_of_call(contact->call);
    struct conversation_key own = {contact->file.inode, 0};
    const struct conversation *socket = find(all, own);

    all->name.size = 0;
    if (!contact->observation->row ||
        !peers_add_address(contact->call, contact->observation->row, &evidence, &all->name))
        return socket && socket->latest
                   ? find(all, (struct conversation_key){own.inode, socket->latest})
                   : NULL;
    struct conversation_key key = {own.inode,
                                   1 + (uint64_t)checksum(all->name.data, all->name.size)};
    enum peer_role role = socket ? role_of(socket) : guess_role(contact, sends);
    struct peer_text name = role == ROLE_SERVER ? contact->ends.local : text_of(&all->name);

    if (!socket || socket->latest != key.address)
        begin(contact, own, role, name)->latest = key.address;
    return find(all, key) ?: begin(contact, key, role, name);
}

static void count_wait(struct conversation *talk, uint64_t until)
{
    uint64_t waited = MAX(until, talk->since) - talk->since;

    peer_of(talk)->wait_ns += MAX(waited, talk->counted) - talk->counted;
    talk->counted = MAX(waited, talk->counted);
}

static void end_connecting(struct conversations *all, struct conversation *talk, uint64_t time,
                           bool has_failed)
{
    count_wait(talk, talk->ready ?: time);
    peer_of(talk)->failed += has_failed;
    if (!has_failed)
        add_time(all, &peer_of(talk)->connects, talk->counted);
    talk->state = AT_REST;
    talk->ready = 0;
}

/* In TLS 1.3 the server's first bytes after the handshake are session tickets, and encrypted as an
 * answer is. So that turn goes on while all that has come could be tickets. Sizes are in bytes. */
enum { LARGEST_ALERT = 31, LARGEST_FINISHED = 80, LARGEST_TICKETS = 1200 };

static void end_turn(struct conversations *all, struct conversation *talk)
{
    if (talk->security == HANDSHAKING) {
        talk->security = JUST_SECURED;
    } else if (talk->security != JUST_SECURED || talk->asked > LARGEST_FINISHED) {
        add_time(all, &peer_of(talk)->exchanges, talk->counted);
        talk->security = talk->security ? SECURE : PLAIN;
    }
    talk->state = AT_REST;
}

/* A client that asked, and gave up or is still waiting, may never have been seen to block. One that
 * has sent many times over expects no answer. */
static void end_conversation(struct conversations *all, struct conversation *talk, uint64_t time)
{
    enum { MOST_PARTS = 4 };

    if (talk->state == PERHAPS_ANSWERED)
        end_turn(all, talk);
    else if (talk->state == AWAITING_ANSWER && role_of(talk) == ROLE_CLIENT &&
             talk->parts <= MOST_PARTS && strncmp(talk->row->path, "udp", strlen("udp")) != 0 &&
             !talk->key.address)
        count_wait(talk, time);
    talk->state = AT_REST;
}

static void take_turn(const struct contact *contact, struct conversation *talk, struct transfer end)
{
    struct conversations *all = contact->all;
    const struct event_call *call = contact->call;
    struct evidence evidence = evidence_of_call(call);
    uint64_t time = end.outward ? event_call_start(call) : call->head.time_ns;

    /* Of a server, its answer tells. */
    if (end.outward && talk->security != SECURE &&
        (!talk->parts || role_of(talk) == ROLE_SERVER || talk->security) &&
        peers_sends_handshake(call, contact->observation->row, &evidence))
        talk->security = HANDSHAKING;
    if (end.outward == (role_of(talk) == ROLE_CLIENT)) {
        /* A notice of closing is no request. */
        if (talk->security && end.outward && end.bytes <= LARGEST_ALERT)
            return;
        if (talk->state == PERHAPS_ANSWERED)
            end_turn(all, talk);
        if (talk->state != AWAITING_ANSWER)
            talk->asked = talk->parts = talk->answered = 0;
        talk->state = AWAITING_ANSWER;
        talk->since = time;
        talk->counted = 0;
        talk->asked += end.bytes;
        talk->parts++;
    } else if (talk->state == AWAITING_ANSWER ||
               (talk->state == PERHAPS_ANSWERED && end.bytes > LARGEST_ALERT)) {
        count_wait(talk, time);
        talk->answered += end.bytes;
        talk->state = PERHAPS_ANSWERED;
        if (talk->security != JUST_SECURED || talk->answered > LARGEST_TICKETS)
            end_turn(all, talk);
    }
}

static bool is_failure(int error)
{
    return error && error != EAGAIN && error != EINTR && error != EINPROGRESS &&
           error != EALREADY && error != EISCONN && !result_is_restart(-error);
}

static bool prepare(struct contact *contact, struct file_facts file)
{
    contact->file = file;
    contact->ends = peers_ends_of(&file);
    return contact->ends.protocol != PEER_OTHER;
}

static void note_transfer(struct contact *contact, const struct transfer *end, bool is_wait)
{
    const struct event_call *call = contact->call;

    if (!prepare(contact, report_file_of(call, end)))
        return;
    const struct peer_ends *ends = &contact->ends;
    struct conversation *talk =
        !ends->has_peer && ends->protocol != PEER_TCP ? meet_address(contact, end->outward) : NULL;

    if (!talk && end->bytes && (ends->has_peer || ends->protocol != PEER_UDP))
        talk = meet(contact, end->outward);
    else if (!talk)
        talk = find(contact->all, (struct conversation_key){contact->file.inode, 0});
    bool has_failed = !is_wait && is_failure(event_call_errno(call));

    if (!talk)
        return;
    if (talk->state == CONNECTING && is_wait && call->result > 0 && !talk->ready)
        talk->ready = call->head.time_ns;
    if (talk->state == CONNECTING && (end->bytes || has_failed))
        end_connecting(contact->all, talk, event_call_start(call), has_failed);
    else if (has_failed && ends->protocol == PEER_UDP)
        peer_of(talk)->failed++;
    peer_of(talk)->bytes[end->outward] += end->bytes;
    if (end->bytes)
        take_turn(contact, talk, *end);
    /* An answer that never comes has been waited for too. */
    else if (talk->state == AWAITING_ANSWER && role_of(talk) == ROLE_CLIENT && !end->outward)
        count_wait(talk, call->head.time_ns);
}

static void note_connect(const struct contact *contact, struct evidence *evidence)
{
    struct conversations *all = contact->all;
    const struct event_call *call = contact->call;
    struct conversation_key key = {contact->file.inode, 0};
    struct conversation *talk = find(all, key);
    int error = event_call_errno(call);

    all->name.size = 0;
    if (error == EISCONN && (!talk || talk->state != CONNECTING))
        return;
    if (!talk || talk->state != CONNECTING) {
        if (!peers_add_address(call, contact->observation->row, evidence, &all->name))
            return;
        talk = begin(contact, key, ROLE_CLIENT, text_of(&all->name));
        talk->state = CONNECTING;
        talk->since = event_call_start(call);
        peer_of(talk)->connections++;
    }
    if (event_call_succeeded(call) || error == EISCONN || error == EAGAIN || is_failure(error))
        end_connecting(all, talk, call->head.time_ns, error && error != EISCONN);
    else
        count_wait(talk, call->head.time_ns);
}

static void note_accept(struct contact *contact, struct evidence *evidence)
{
    struct file_facts accepted;

    if (contact->ends.protocol == PEER_TCP)
        keyed_table_get(&contact->all->listeners, contact->ends.local_port, "", 0);
    if (event_call_succeeded(contact->call) &&
        evidence_file(evidence, PHASE_EXIT, (int)contact->call->result, &accepted) &&
        prepare(contact, accepted))
        peer_of(begin(contact, (struct conversation_key){accepted.inode, 0}, ROLE_SERVER,
                      contact->ends.local))
            ->connections++;
}

static void note_other_call(struct contact *contact, struct evidence *evidence)
{
    const struct call_row *row = contact->observation->row;
    struct file_facts file;
    int32_t error = ETIMEDOUT;

    if (!evidence_file(evidence, PHASE_ENTRY, (int)contact->call->args[0], &file) ||
        !prepare(contact, file))
        return;
    if (row->id == CALL_connect) {
        note_connect(contact, evidence);
    } else if (row->id == CALL_accept || row->id == CALL_accept4) {
        note_accept(contact, evidence);
    } else if (row->id == CALL_close || peers_read_error(contact->call, row, evidence, &error)) {
        struct conversation *talk = find(contact->all, (struct conversation_key){file.inode, 0});

        /* A program that closes it has given up, unless it only wanted to see that it connects. */
        if (talk && talk->state == CONNECTING)
            end_connecting(contact->all, talk, event_call_start(contact->call),
                           error && (row->id != CALL_close || !contact->ends.remote.size));
        if (talk && row->id == CALL_close) {
            end_conversation(contact->all, talk, event_call_start(contact->call));
            talk->is_recent = false;
        }
    }
}

static void note_ports(struct conversations *all, const struct event_start *start)
{
    const char *ports = start_property(start, PROPERTY_PORTS);

    for (char *end; ports && *ports; ports = end + (*end != '\0'))
        keyed_table_get(&all->listeners, strtoul(ports, &end, 10), "", 0);
}

void conversations_observe(struct conversations *all, const struct observation *observation)
{
    const struct event *event = observation->event;
    const struct call_row *row = observation->row;

    if (event->kind == EVENT_START)
        note_ports(all, EVENT_AS(event_start, event));
    for (struct conversation *talk = all->open; event->kind == EVENT_END && talk;
         talk = talk->hh.next)
        end_conversation(all, talk, observation->model->time_ns);
    if (!observation->selected ||
        !(event->kind == EVENT_OPERATION || (event->kind == EVENT_CALL && row)))
        return;
    struct contact contact = {all, observation, EVENT_AS(event_call, event), .file = {0}};
    struct evidence evidence = evidence_of_call(contact.call);
    struct traffic traffic = {0};

    if (!row) {
        operation_measure(contact.call, &evidence, &traffic);
    } else if (row->classes & CLASS_IO) {
        traffic_measure(contact.call, row, &evidence, &traffic);
        if (!traffic.count)
            traffic_find_ends(contact.call, row, &traffic);
    } else if (row->polls) {
        traffic.count = awaited_file(contact.call, row, &evidence, traffic.ends);
    } else {
        note_other_call(&contact, &evidence);
    }
    for (unsigned i = 0; i < traffic.count; i++)
        note_transfer(&contact, &traffic.ends[i], row && row->polls);
}
