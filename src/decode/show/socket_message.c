#include "abi/calls/socket.h"

#include "base/array.h"
#include "decode/netlink.h"
#include "decode/walk.h"

/* The most messages and buffers that the kernel takes at once, and more control data than it does.
 */
enum { MOST_MESSAGES = 1024, MOST_BUFFERS = 1024, MOST_CONTROL_BYTES = 256 << 10 };

static void walk_control_data(struct walk *walk, const struct member *data, const uint8_t *bytes,
                              size_t size)
{
    bool fits =
        data && (data->type->kind == TYPE_BLOB || layout_of(data->type, walk->abi).size <= size);

    if (size == 0)
        return;
    emit_key(walk->out, "cmsg_data");
    if (fits)
        walk_bytes(walk, data->type, bytes, size);
    else
        emit_string(walk->out, bytes, MIN(size, walk->depth->string_limit),
                    TEXT_HEX | (size > walk->depth->string_limit ? TEXT_CUT : 0));
}

static void walk_control_message(struct walk *walk, const struct record *head, size_t size)
{
    const struct constant *kinds =
        socket_control_messages((uint32_t)walk_number(walk, head, "cmsg_level"));
    uint64_t number = walk_number(walk, head, "cmsg_type");
    const struct constant *kind = constant_find(kinds, number);

    emit_open(walk->out, GROUP_STRUCT);
    walk_members(walk, head);
    emit_key(walk->out, "cmsg_type");
    walk_enum(walk, kinds, number);
    walk_control_data(walk, kind->name ? kind->members : NULL, head->bytes + head->size,
                      size - head->size);
    emit_close(walk->out);
}

static void walk_control(struct walk *walk, uint64_t address, uint64_t length)
{
    size_t head_size = layout_of(&type_cmsghdr, walk->abi).size;
    SCOPED_BUFFER copy = {0};
    struct fetched control = walk_fetch(walk, address, MIN(length, MOST_CONTROL_BYTES), &copy);
    size_t at = 0;

    if (control.size < head_size) {
        emit_pointer(walk->out, address);
        return;
    }
    emit_open(walk->out, GROUP_ARRAY);
    while (at + head_size <= control.size) {
        struct record head;

        record_open(&head, &type_cmsghdr, walk->abi, control.bytes + at, head_size);
        uint64_t claimed = walk_number(walk, &head, "cmsg_len");
        size_t size = MAX(MIN(claimed, control.size - at), head_size);

        walk_control_message(walk, &head, size);
        at += align_up(size, abi_word_size(walk->abi));
        if (claimed < head_size)
            break;
    }
    if (at < length)
        emit_more(walk->out);
    emit_close(walk->out);
}

/* `before` is the header as it was passed, if the kernel has filled in this one. */
static void walk_message(struct walk *walk, const struct record *message,
                         const struct record *before)
{
    int32_t name_size = (int32_t)walk_number(walk, message, "msg_namelen");
    int32_t name_room = before ? (int32_t)walk_number(walk, before, "msg_namelen") : name_size;
    uint64_t control_size = walk_number(walk, message, "msg_controllen");
    uint64_t moved = before ? walk->transfer : UINT64_MAX;

    emit_open(walk->out, GROUP_STRUCT);
    emit_key(walk->out, "msg_name");
    walk_target(walk, &type_sockaddr, walk_number(walk, message, "msg_name"),
                (uint64_t)MAX(MIN(name_size, name_room), 0));
    emit_key(walk->out, "msg_namelen");
    emit_number(walk->out, (uint64_t)name_room, FORMAT_SIGNED);
    if (name_size != name_room) {
        emit_after(walk->out);
        emit_number(walk->out, (uint64_t)name_size, FORMAT_SIGNED);
    }
    walk_member(walk, message, "msg_iov");
    walk_member(walk, message, "msg_iovlen");
    netlink_walk_scattered(walk, walk_number(walk, message, "msg_iov"),
                           walk_number(walk, message, "msg_iovlen"), moved);
    if (control_size) {
        emit_key(walk->out, "msg_control");
        walk_control(walk, walk_number(walk, message, "msg_control"), control_size);
    }
    walk_member(walk, message, "msg_controllen");
    walk_member(walk, message, "msg_flags");
    emit_close(walk->out);
}

static void walk_unfilled_message(struct walk *walk, const struct record *message)
{
    emit_open(walk->out, GROUP_STRUCT);
    walk_member(walk, message, "msg_namelen");
    if (record_number(message, "msg_iovlen") > MOST_BUFFERS)
        walk_member(walk, message, "msg_iovlen");
    emit_close(walk->out);
}

/* The headers of a call, as it found them and as it left them. */
struct headers {
    struct buffer copies[2];
    struct fetched before;
    struct fetched after;
};

static void headers_free(struct headers *headers)
{
    buffer_free(&headers->copies[PHASE_ENTRY]);
    buffer_free(&headers->copies[PHASE_EXIT]);
}

static void headers_fetch(struct headers *headers, struct walk *walk, uint64_t address,
                          size_t size_before, size_t size_after)
{
    headers->before = walk_fetch(walk, address, size_before, &headers->copies[PHASE_ENTRY]);
    if (!size_after || !walk_call_succeeded(walk))
        return;
    walk->phase = PHASE_EXIT;
    headers->after = walk_fetch(walk, address, size_after, &headers->copies[PHASE_EXIT]);
    walk->phase = PHASE_ENTRY;
}

static void walk_header(struct walk *walk, const struct headers *headers, size_t at, size_t size)
{
    struct record before;
    struct record after;

    record_open(&before, &type_msghdr, walk->abi, headers->before.bytes + at, size);
    if (!(walk->row->traits & READS_BYTES)) {
        walk_message(walk, &before, NULL);
    } else if (headers->after.size < at + size) {
        walk_unfilled_message(walk, &before);
    } else {
        record_open(&after, &type_msghdr, walk->abi, headers->after.bytes + at, size);
        walk->phase = PHASE_EXIT;
        walk_message(walk, &after, &before);
        walk->phase = PHASE_ENTRY;
    }
}

void show_msghdr(struct walk *walk, const struct value *value)
{
    __attribute__((cleanup(headers_free))) struct headers headers = {0};
    size_t size = layout_of(&type_msghdr, walk->abi).size;

    headers_fetch(&headers, walk, value->number, size, walk->row->traits & READS_BYTES ? size : 0);
    if (headers.before.size < size)
        emit_pointer(walk->out, value->number);
    else
        walk_header(walk, &headers, 0, size);
}

void show_mmsghdrs(struct walk *walk, const struct value *value)
{
    __attribute__((cleanup(headers_free))) struct headers headers = {0};
    size_t header_size = layout_of(&type_msghdr, walk->abi).size;
    size_t step = layout_of(&type_mmsghdr, walk->abi).size;
    uint64_t done = walk_call_succeeded(walk) ? (uint64_t)walk->call->result : 0;
    uint64_t count = (uint32_t)walk->registers[2];
    uint64_t limit = MIN(walk_element_limit(walk), MOST_MESSAGES);
    size_t wanted = MIN(count, limit);

    headers_fetch(&headers, walk, value->number, wanted * step, MIN(done, wanted) * step);
    if (walk->row->traits & READS_BYTES)
        count = done;
    size_t held = MIN(headers.before.size / step, count);

    if (held == 0) {
        emit_pointer(walk->out, value->number);
        return;
    }
    emit_open(walk->out, GROUP_ARRAY);
    for (size_t at = 0; at < held * step; at += step) {
        bool moved = headers.after.size >= at + step;
        uint64_t length = moved ? walk_load(walk, headers.after.bytes + at + header_size, 4) : 0;

        walk->transfer = length;
        emit_open(walk->out, GROUP_STRUCT);
        emit_key(walk->out, "msg_hdr");
        walk_header(walk, &headers, at, header_size);
        if (moved) {
            emit_key(walk->out, "msg_len");
            emit_number(walk->out, length, FORMAT_UNSIGNED);
        }
        emit_close(walk->out);
    }
    if (held < count)
        walk_cut_short(walk, headers.before.status, value->number + held * step);
    emit_close(walk->out);
}
