#include "report/io/conversations.h"

#include "base/array.h"
#include "base/checksum.h"
#include "event/event.h"
#include "model/awaited.h"
#include "model/event_loop.h"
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
    uint64_t latest; /* of a socket that is not connected: the address that it last used */
    struct turns turns;
    uint64_t asker; /* the thread and the process of its latest request, or else of its connect */
    uint64_t asking_process;
    bool expects_answers; /* it is a client's stream, to a peer with a name */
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
                                  .peers.figures_size = sizeof(struct peer),
                                  .loops.figures_size = sizeof(uint64_t)};
}

static void free_peer(struct keyed_row *row)
{
    histogram_free(&((struct peer *)keyed_row_figures(row))->connects);
    histogram_free(&((struct peer *)keyed_row_figures(row))->exchanges);
}

void conversations_free(struct conversations *all)
{
    keyed_table_release(&all->peers, free_peer);
    roles_free(&all->roles);
    keyed_table_free(&all->loops);
    owners_free(&all->owners);
    HASH_RELEASE(all->open, free);
    buffer_free(&all->name);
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

static void set_row(struct conversations *all, struct conversation *talk, const struct task *task,
                    enum peer_role role, const char *name, size_t size)
{
    uint64_t tag = owners_tag(owners_find(&all->owners, task), role);

    talk->row = all->histogram_bytes < MOST_HISTOGRAM_BYTES
                    ? keyed_table_get(&all->peers, tag, name, size)
                    : keyed_table_find(&all->peers, tag, name, size)
                          ?: keyed_table_get(&all->peers, 0, "other", strlen("other"));
    talk->turns.peer = keyed_row_figures(talk->row);
    talk->turns.histogram_bytes = &all->histogram_bytes;
}

/* A Unix socket's name loses its quotes, and an IPv4 address is itself on an IPv6 socket too. */
static void add_name(const struct contact *contact, struct peer_text address, struct buffer *name)
{
    static const char *const protocols[] = {[PEER_TCP] = "tcp", [PEER_UDP] = "udp", "unix"};
    static const char mapped[] = "[::ffff:";
    bool is_mapped =
        address.size > strlen(mapped) && !memcmp(address.start, mapped, strlen(mapped));

    buffer_add_format(name, "%s %s", protocols[contact->ends.protocol],
                      address.size ? "" : "(no name)");
    for (size_t i = is_mapped ? strlen(mapped) : 0; i < address.size; i++)
        if (address.start[i] != (is_mapped ? ']' : '"'))
            buffer_add_char(name, address.start[i]);
}

static struct conversation *begin(const struct contact *contact, struct conversation_key key,
                                  enum peer_role role, struct peer_text address)
{
    struct conversations *all = contact->all;
    struct conversation *talk = find(all, key);
    SCOPED_BUFFER name = {0};

    if (!talk) {
        make_room(all);
        talk = memory_zeroed(1, sizeof *talk);
        talk->key = key;
        HASH_ADD(hh, all->open, key, sizeof key, talk);
    }
    add_name(contact, address, &name);
    talk->turns = (struct turns){.role = role};
    talk->expects_answers = role == ROLE_CLIENT && address.size && contact->ends.is_stream;
    set_row(all, talk, contact->observation->task, role, name.data, name.size);
    return talk;
}

static struct peer_text text_of(const struct buffer *buffer)
{
    return (struct peer_text){buffer->data, buffer->size};
}

static struct conversation *meet(const struct contact *contact, bool sends)
{
    struct conversation_key key = {contact->file.inode, 0};
    struct conversation *talk = find(contact->all, key);

    if (talk)
        return talk;
    enum peer_role role = roles_of_socket(&contact->all->roles, &contact->ends, sends);
    struct evidence evidence = evidence_of_call(contact->call);
    struct peer_text name = role == ROLE_SERVER ? contact->ends.local : contact->ends.remote;

    /* TCP Fast Open connects by sending. */
    contact->all->name.size = 0;
    if (!name.size && contact->observation->row &&
        peers_add_address(contact->call, contact->observation->row, &evidence, &contact->all->name))
        name = text_of(&contact->all->name);
    talk = begin(contact, key, role, name);
    talk->turns.peer->connections++;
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
    enum peer_role role =
        socket ? socket->turns.role
               : roles_of_datagram(&all->roles, &contact->ends, text_of(&all->name), sends);
    struct peer_text name = role == ROLE_SERVER ? contact->ends.local : text_of(&all->name);

    if (!socket || socket->latest != key.address)
        begin(contact, own, role, name)->latest = key.address;
    return find(all, key) ?: begin(contact, key, role, name);
}

/* When the thread, or else the process, last came back from a wait for many descriptors. */
static uint64_t *loop_time(struct conversations *all, uint64_t serial, bool is_process)
{
    return keyed_row_figures(keyed_table_get(&all->loops, 2 * serial + is_process, "", 0));
}

static void set_asker(struct conversation *talk, const struct task *task)
{
    talk->asker = task->serial;
    talk->asking_process = task->process->serial;
}

/* An event loop's wait does not show which sockets it is for. We take it to be for a request or a
 * connection that was made by its thread, or by any thread that then looked for the answer. */
static uint64_t awaited_until(struct conversations *all, const struct conversation *talk)
{
    bool has_looked = talk->turns.has_looked;

    return *loop_time(all, has_looked ? talk->asking_process : talk->asker, has_looked);
}

static void end_conversation(struct conversations *all, struct conversation *talk, bool is_closed)
{
    bool is_open = talk->expects_answers && talk->turns.state == AWAITING_ANSWER;

    turns_end(&talk->turns, is_open ? awaited_until(all, talk) : 0, is_closed);
}

static void take_bytes(const struct contact *contact, struct conversation *talk,
                       const struct transfer *end)
{
    const struct event_call *call = contact->call;
    const struct task *task = contact->observation->task;
    struct evidence evidence = evidence_of_call(call);

    if (end->outward) {
        set_asker(talk, task);
    } else if (talk->turns.state == JUST_CONNECTED) {
        uint64_t own_loop = *loop_time(contact->all, task->serial, false);
        uint64_t other_loop = awaited_until(contact->all, talk);

        turns_take_greeting(&talk->turns, call, MAX(own_loop, other_loop));
    }
    if (end->outward && turns_may_shake_hands(&talk->turns) &&
        peers_sends_handshake(call, contact->observation->row, &evidence))
        talk->turns.security = HANDSHAKING;
    turns_take_bytes(&talk->turns, end->outward, end->bytes,
                     end->outward ? event_call_start(call) : call->head.time_ns);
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

static bool has_met_end(const struct contact *contact)
{
    return event_call_succeeded(contact->call) && contact->call->result == 0;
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
    struct turns *turns = &talk->turns;

    /* A server may accept in one thread or process, and serve in another. */
    if (contact->all->owners.grouping != GROUP_NONE && end->bytes)
        set_row(contact->all, talk, contact->observation->task, turns->role, talk->row->path,
                talk->row->path_size);
    if (turns->state == CONNECTING && is_wait && call->result > 0 && !turns->ready)
        turns->ready = call->head.time_ns;
    if (turns->state == CONNECTING && (end->bytes || has_failed))
        turns_end_connecting(turns, event_call_start(call), has_failed);
    else if (has_failed && ends->protocol == PEER_UDP)
        turns->peer->failed++;
    else if (has_failed && (end->outward || turns->state == AWAITING_ANSWER))
        turns_fail(turns);
    if (end->bytes)
        take_bytes(contact, talk, end);
    else if (!end->outward && turns->state == JUST_CONNECTED)
        turns_listen(turns, call,
                     talk->expects_answers && talk->asker == contact->observation->task->serial);
    else if (!end->outward)
        turns_take_nothing(turns, call, !is_wait && ends->is_stream && has_met_end(contact));
}

static void note_connect(const struct contact *contact, struct evidence *evidence)
{
    struct conversations *all = contact->all;
    const struct event_call *call = contact->call;
    struct conversation_key key = {contact->file.inode, 0};
    struct conversation *talk = find(all, key);
    int error = event_call_errno(call);

    all->name.size = 0;
    if (error == EISCONN && (!talk || talk->turns.state != CONNECTING))
        return;
    if (!talk || talk->turns.state != CONNECTING) {
        if (!peers_add_address(call, contact->observation->row, evidence, &all->name))
            return;
        talk = begin(contact, key, ROLE_CLIENT, text_of(&all->name));
        talk->turns.state = CONNECTING;
        talk->turns.since = event_call_start(call);
        talk->turns.peer->connections++;
        set_asker(talk, contact->observation->task);
    }
    if (event_call_succeeded(call) || error == EISCONN || error == EAGAIN || is_failure(error))
        turns_end_connecting(&talk->turns, call->head.time_ns, error && error != EISCONN);
    else
        turns_count_wait(&talk->turns, call->head.time_ns);
}

static void note_accept(struct contact *contact, struct evidence *evidence)
{
    struct file_facts accepted;

    if (contact->ends.protocol == PEER_TCP)
        roles_note_listener(&contact->all->roles, contact->ends.local_port);
    if (event_call_succeeded(contact->call) &&
        evidence_file(evidence, PHASE_EXIT, (int)contact->call->result, &accepted) &&
        prepare(contact, accepted))
        begin(contact, (struct conversation_key){accepted.inode, 0}, ROLE_SERVER,
              contact->ends.local)
            ->turns.peer->connections++;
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
        if (talk && talk->turns.state == CONNECTING)
            turns_end_connecting(&talk->turns, event_call_start(contact->call),
                                 error && (row->id != CALL_close || !contact->ends.remote.size));
        /* A child closes its copies of what its parent is waiting for. */
        if (talk && row->id == CALL_close &&
            (!talk->asking_process ||
             talk->asking_process == contact->observation->task->process->serial)) {
            end_conversation(contact->all, talk, true);
            talk->is_recent = false;
        }
    }
}

void conversations_observe(struct conversations *all, const struct observation *observation)
{
    const struct event *event = observation->event;
    const struct call_row *row = observation->row;

    if (event->kind == EVENT_START)
        roles_note_start(&all->roles, EVENT_AS(event_start, event));
    for (struct conversation *talk = all->open; event->kind == EVENT_END && talk;
         talk = talk->hh.next)
        end_conversation(all, talk, false);
    if (!observation->selected ||
        !(event->kind == EVENT_OPERATION || (event->kind == EVENT_CALL && row)))
        return;
    struct contact contact = {all, observation, EVENT_AS(event_call, event), .file = {0}};
    struct evidence evidence = evidence_of_call(contact.call);
    struct traffic traffic = {0};

    if (event_loop_wait_of(contact.call, row) || (row && row->id == CALL_io_uring_enter))
        *loop_time(all, observation->task->serial, false) =
            *loop_time(all, observation->task->process->serial, true) = event->time_ns;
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
