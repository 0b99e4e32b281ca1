#include "decode/netlink.h"

#include "abi/calls/forms.h"
#include "abi/calls/netlink.h"
#include "abi/row.h"
#include "base/array.h"

enum { HEADER_SIZE = 16, ALIGNMENT = 4, ATTRIBUTE_TYPE_MASK = 0x3fff, KIND_ATTRIBUTES = 5 };
enum { TYPE_ERROR = 2, TYPE_DONE = 3, IS_REQUEST = 0x1, IS_CAPPED = 0x100, IS_EXPLAINED = 0x200 };
/* Twice what the kernel puts into one part of a dump. The nesting keeps within EMIT_MAX_DEPTH. */
enum { MOST_BYTES = 64 << 10, MOST_NESTING = 7, MOST_PIECES = 16 };
/* Buffers may overlap, so what the string limit does not bound is charged by the size of its text.
 */
#define TEXT_PER_BYTE UINT64_C(32)

/* Part of a buffer, of which only the start may be at hand. */
struct span {
    const uint8_t *bytes;
    size_t held;
    uint64_t length;
};

/* What the types of a message's parts are chosen by. */
struct context {
    struct walk *walk;
    unsigned protocol;
    bool is_request;
    unsigned nesting;
    struct span payload;                   /* begins with the family */
    struct span siblings[KIND_ATTRIBUTES]; /* the data of the attributes so far, by type */
};

static struct span span_first(struct span span, uint64_t length)
{
    return (struct span){span.bytes, MIN(span.held, length), MIN(span.length, length)};
}

static struct span span_after(struct span span, uint64_t length)
{
    size_t skipped = MIN(span.held, length);

    return (struct span){span.bytes + skipped, span.held - skipped,
                         span.length - MIN(span.length, length)};
}

static void walk_opaque(struct walk *walk, struct span span)
{
    size_t shown = MIN(span.held, walk->depth->string_limit);

    if (shown)
        emit_string(walk->out, span.bytes, shown, TEXT_HEX | (shown < span.length ? TEXT_CUT : 0));
    else if (span.length)
        emit_more(walk->out);
}

static const struct constant *find_kind(const struct constant *kinds, struct span name)
{
    size_t size =
        name.held && name.held == name.length ? strnlen((const char *)name.bytes, name.held) : 0;

    while (kinds->name &&
           (strlen(kinds->name) != size || memcmp(kinds->name, name.bytes, size) != 0))
        kinds++;
    return kinds;
}

static const struct type *choose(const struct context *context, const struct type *choice)
{
    const struct constant *chosen;

    if (choice->count == NETLINK_BY_KIND)
        chosen = find_kind(choice->constants, context->siblings[choice->length.sibling]);
    else if (choice->count == NETLINK_BY_REQUEST)
        chosen = constant_find(choice->constants, context->is_request);
    else
        chosen = constant_find(choice->constants, walk_load(context->walk, context->payload.bytes,
                                                            MIN(context->payload.held, 1)));
    return chosen->name ? chosen->type : choice->target;
}

/* A structure may be older than its type, and so shorter. Returns how many bytes were shown. */
static size_t walk_head(struct walk *walk, const struct type *type, struct span data)
{
    size_t size = layout_of(type, walk->abi).size;

    if (data.held < MIN(size, data.length))
        return 0;
    if (data.length < size && type->kind == TYPE_STRUCT) {
        struct record record;

        record_open(&record, type, walk->abi, data.bytes, data.held);
        size = record_end(&record);
    }
    if (!size || size > data.held)
        return 0;
    walk_bytes(walk, type, data.bytes, size);
    return size;
}

static void walk_elements(struct walk *walk, const struct type *element, struct span data)
{
    size_t step = layout_of(element, walk->abi).size;
    size_t shown = MIN(data.held / step, walk_element_limit(walk));

    emit_open(walk->out, GROUP_ARRAY);
    for (size_t i = 0; i < shown; i++)
        walk_bytes(walk, element, data.bytes + i * step, step);
    if (shown * step < data.length)
        emit_more(walk->out);
    emit_close(walk->out);
}

static void walk_plain(struct walk *walk, const struct type *type, struct span data)
{
    bool whole = data.held == data.length;
    size_t size = layout_of(type, walk->abi).size;

    if (type->kind == TYPE_STRUCT)
        walk_opaque(walk, span_after(data, walk_head(walk, type, data)));
    else if (type->kind == TYPE_ARRAY)
        walk_elements(walk, type->target, data);
    else if (whole && type->kind == TYPE_STRING)
        emit_string(walk->out, data.bytes, strnlen((const char *)data.bytes, data.held), 0);
    else if (whole && (type->kind == TYPE_BLOB ? data.held <= size : data.held == size))
        walk_bytes(walk, type, data.bytes, data.held);
    else
        walk_opaque(walk, data);
}

/* NOLINTBEGIN(misc-no-recursion): attributes nest, up to MOST_NESTING. */
static void walk_data(const struct context *context, const struct type *type, struct span data);

/* Returns the type of its data. */
static const struct type *walk_attribute_header(struct walk *walk, const struct type *list,
                                                struct span attribute)
{
    if (list->target) {
        walk_head(walk, list->target, attribute);
        return list->members->type;
    }
    uint64_t type = walk_load(walk, attribute.bytes + 2, 2);
    uint64_t number = type & ATTRIBUTE_TYPE_MASK;
    const struct constant *known = list->constants ? constant_find(list->constants, number) : NULL;

    emit_open(walk->out, GROUP_STRUCT);
    emit_key(walk->out, "nla_len");
    emit_number(walk->out, attribute.length, FORMAT_UNSIGNED);
    emit_key(walk->out, "nla_type");
    emit_open_parts(walk->out, GROUP_FLAGS, type);
    walk_flag_names(walk, netlink_attribute_flags, type);
    if (known)
        walk_enum(walk, list->constants, number);
    else
        emit_number(walk->out, number, FORMAT_UNSIGNED);
    emit_close(walk->out);
    emit_close(walk->out);
    if (!known)
        return list->members->type;
    return known->name ? known->type : NULL;
}

static void walk_attributes(const struct context *outer, const struct type *list, struct span rest)
{
    struct walk *walk = outer->walk;
    struct context context = *outer;
    size_t header_size = list->target ? layout_of(list->target, walk->abi).size : ALIGNMENT;

    context.nesting++;
    memset(context.siblings, 0, sizeof context.siblings);
    emit_open(walk->out, GROUP_ARRAY);
    while (rest.held >= header_size) {
        uint64_t length = walk_load(walk, rest.bytes, 2);
        uint64_t number = layout_load(rest.bytes + 2, 2) & ATTRIBUTE_TYPE_MASK;
        struct span attribute = span_first(rest, length);
        struct span data = span_after(attribute, header_size);

        if (length < header_size || length > rest.length)
            break;
        if (data.length)
            emit_open(walk->out, GROUP_ARRAY);
        walk_data(&context, walk_attribute_header(walk, list, attribute), data);
        if (data.length)
            emit_close(walk->out);
        if (number < KIND_ATTRIBUTES)
            context.siblings[number] = data;
        rest = span_after(rest, align_up(length, ALIGNMENT));
    }
    walk_opaque(walk, rest);
    emit_close(walk->out);
}

static void walk_sequence(const struct context *context, const struct member *parts,
                          struct span data)
{
    size_t size = walk_head(context->walk, parts[0].type, data);

    if (size == layout_of(parts[0].type, context->walk->abi).size)
        walk_data(context, parts[1].type, span_after(data, align_up(size, ALIGNMENT)));
    else
        walk_opaque(context->walk, span_after(data, size));
}

/* Adds any number of values to the array that is open. The type is null if it is not known. */
static void walk_data(const struct context *context, const struct type *type, struct span data)
{
    if (!type || !data.held || (type->kind == TYPE_ATTRIBUTES && context->nesting == MOST_NESTING))
        walk_opaque(context->walk, data);
    else if (type->kind == TYPE_CHOICE)
        walk_data(context, choose(context, type), data);
    else if (type->kind == TYPE_ATTRIBUTES)
        walk_attributes(context, type, data);
    else if (type->kind == TYPE_SEQUENCE)
        walk_sequence(context, type->members, data);
    else
        walk_plain(context->walk, type, data);
}

static void walk_message(struct context context, struct span message, bool is_quoted);

/* An error quotes its request, or only the header of that, and may go on to explain itself. */
static void walk_error(const struct context *context, struct span payload, uint64_t flags)
{
    struct walk *walk = context->walk;
    struct span rest = span_after(payload, sizeof(int32_t));
    bool quotes = rest.held >= HEADER_SIZE;

    emit_open(walk->out, GROUP_STRUCT);
    emit_key(walk->out, "error");
    walk_bytes(walk, NEGATED_ERROR, payload.bytes, sizeof(int32_t));
    if (quotes) {
        uint64_t length =
            flags & IS_CAPPED ? HEADER_SIZE : MAX(walk_load(walk, rest.bytes, 4), HEADER_SIZE);

        emit_key(walk->out, "msg");
        walk_message(*context, span_first(rest, length), true);
        rest = span_after(rest, align_up(length, ALIGNMENT));
    }
    emit_close(walk->out);
    walk_data(context, quotes && flags & IS_EXPLAINED ? &type_netlink_explanation : NULL, rest);
}

static void walk_message(struct context context, struct span message, bool is_quoted)
{
    struct walk *walk = context.walk;
    struct span payload = span_after(message, HEADER_SIZE);
    struct record header;

    record_open(&header, &type_nlmsghdr, walk->abi, message.bytes, HEADER_SIZE);
    uint16_t type = (uint16_t)walk_number(walk, &header, "nlmsg_type");
    uint64_t flags = walk_number(walk, &header, "nlmsg_flags");
    struct netlink_kind kind = netlink_kind_of(context.protocol, type);

    if (payload.length)
        emit_open(walk->out, GROUP_ARRAY);
    emit_open(walk->out, GROUP_STRUCT);
    walk_member(walk, &header, "nlmsg_len");
    emit_key(walk->out, "nlmsg_type");
    walk_enum(walk, kind.names, type);
    emit_key(walk->out, "nlmsg_flags");
    walk_flags(walk, kind.flags, flags);
    walk_member(walk, &header, "nlmsg_seq");
    walk_member(walk, &header, "nlmsg_pid");
    emit_close(walk->out);
    context.payload = payload;
    context.is_request = flags & IS_REQUEST;
    if (type == TYPE_ERROR && !is_quoted && payload.held >= sizeof(int32_t))
        walk_error(&context, payload, flags);
    else if (type == TYPE_DONE && payload.length > sizeof(int32_t) && !(flags & IS_EXPLAINED))
        walk_opaque(walk, payload); /* The connector gives all of its messages this type. */
    else
        walk_data(&context, kind.payload, payload);
    if (payload.length)
        emit_close(walk->out);
}
/* NOLINTEND(misc-no-recursion) */

/* 0 unless the span begins with a message. */
static uint64_t message_length(struct walk *walk, struct span span)
{
    uint64_t length = span.held < HEADER_SIZE ? 0 : walk_load(walk, span.bytes, 4);

    return length >= HEADER_SIZE && length <= span.length ? length : 0;
}

bool netlink_walk(struct walk *walk, unsigned protocol, const uint8_t *bytes, size_t held,
                  uint64_t length)
{
    struct context context = {.walk = walk, .protocol = protocol};
    struct span rest = {bytes, held, length};
    uint64_t next = message_length(walk, rest);
    bool several = align_up(next, ALIGNMENT) < length;

    if (!next)
        return false;
    if (several)
        emit_open(walk->out, GROUP_ARRAY);
    for (uint64_t left = walk_element_limit(walk); left && rest.held >= HEADER_SIZE; left--) {
        next = message_length(walk, rest);
        /* The kernel stops at a header that is not sound, and some programs send one. */
        walk_message(context, span_first(rest, next ? next : HEADER_SIZE), false);
        rest = span_after(rest, next ? align_up(next, ALIGNMENT) : HEADER_SIZE);
        if (!next)
            break;
    }
    if (!several)
        return true;
    if (next && rest.held < HEADER_SIZE)
        walk_opaque(walk, rest);
    else if (rest.length)
        emit_more(walk->out);
    emit_close(walk->out);
    return true;
}

/* -1 unless the call moves data through a netlink socket, and some of that is to be shown. */
static int protocol_of(struct walk *walk)
{
    struct file_facts facts;

    if (!walk->row || !call_moves_socket_data(walk->row) ||
        !evidence_file(walk->evidence, walk->phase, (int)walk->registers[0], &facts) ||
        !(facts.flags & FILE_NETLINK) || !walk->depth->string_limit)
        return -1;
    return facts.flags >> FILE_NETLINK_PROTOCOL_SHIFT;
}

bool netlink_walk_buffer(struct walk *walk, uint64_t address, uint64_t length)
{
    int protocol = protocol_of(walk);

    if (protocol < 0 || length < HEADER_SIZE)
        return false;
    struct fetched found = walk_fetch_data(walk, address, HEADER_SIZE);

    if (!message_length(walk, (struct span){found.bytes, found.size, length}))
        return false;
    found = walk_fetch_data(walk, address, MIN(length, MAX(walk->depth->string_limit, MOST_BYTES)));
    walk_charge(walk, TEXT_PER_BYTE * (found.size - MIN(found.size, walk->depth->string_limit)));
    return !walk->out || netlink_walk(walk, (unsigned)protocol, found.bytes, found.size, length);
}

static bool begins_longer_message(struct walk *walk, uint64_t address, uint64_t size)
{
    struct fetched found = walk_fetch_data(walk, address, MIN(size, sizeof(uint32_t)));

    return found.size == sizeof(uint32_t) && layout_load(found.bytes, found.size) > size;
}

/* What is read of the joined copy must be marked in the pieces that it was made of. */
static void walk_joined(struct walk *walk, unsigned protocol, const struct buffer *joined,
                        const struct fetched *piece)
{
    struct evidence *evidence = walk->evidence;
    struct evidence real = *evidence;
    SCOPED_BUFFER room = {0};
    uint8_t *marks = memset(buffer_reserve(&room, joined->size), MARK_NONE, joined->size);

    *evidence = (struct evidence){joined->data, joined->size, .marks = real.marks ? marks : NULL};
    emit_key(walk->out, "nlmsg");
    netlink_walk(walk, protocol, (const uint8_t *)joined->data, joined->size, joined->size);
    *evidence = real;
    for (size_t at = 0; at < joined->size; piece++) {
        for (size_t i = 0; i < piece->size; i++)
            walk_mark(walk, piece->bytes + i, 1, marks[at++]);
    }
}

void netlink_walk_scattered(struct walk *walk, uint64_t vector, uint64_t count, uint64_t room)
{
    int protocol =
        count > 1 && count <= MIN(MOST_PIECES, walk_element_limit(walk)) ? protocol_of(walk) : -1;
    size_t word = abi_word_size(walk->abi);
    struct fetched pieces[MOST_PIECES];
    SCOPED_BUFFER joined = {0};

    if (protocol < 0)
        return;
    for (size_t i = 0; i < count; i++) {
        uint64_t address;
        uint64_t size;

        if (!walk_fetch_number(walk, walk->phase, vector + 2 * i * word, word, &address) ||
            !walk_fetch_number(walk, walk->phase, vector + (2 * i + 1) * word, word, &size))
            return;
        size = MIN(size, room - joined.size);
        if (size > MOST_BYTES - joined.size ||
            (i == 0 && !begins_longer_message(walk, address, size)))
            return;
        pieces[i] = walk_fetch_data(walk, address, size);
        if (pieces[i].size < size)
            return;
        buffer_add(&joined, pieces[i].bytes, size);
    }
    walk_charge(walk, TEXT_PER_BYTE * joined.size);
    if (walk->out)
        walk_joined(walk, (unsigned)protocol, &joined, pieces);
}
