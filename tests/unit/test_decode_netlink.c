/* Netlink messages: sound ones, damaged ones, and random ones of every form that the tables have.
 */
#include "abi/calls/netlink.h"
#include "decode/netlink.h"
#include "sweep.h"

#include <linux/rtnetlink.h>
#include <sys/socket.h>

enum { ROUNDS = 24, FILLER = 0xc5 };

/* The text for a buffer of a routing socket; null if it is left to be shown as bytes. */
static const char *netlink_text(struct buffer *out, const void *bytes, size_t held, size_t length)
{
    /* A copy of just that size lets a sanitizer see a read beyond it. */
    uint8_t *copy = memcpy(memory_zeroed(held + !held, 1), bytes, held);
    struct decode_depth depth = {.string_limit = (uint32_t)held};
    struct emitter emitter;
    struct walk walk;

    out->size = 0;
    emitter_start_text(&emitter, out, false);
    walk_start(&walk, &(struct event_call){0}, NULL, &(struct evidence){0}, &depth, &emitter);
    bool shown = netlink_walk(&walk, NETLINK_ROUTE, copy, held, length);

    free(copy);
    assert_int_equal(emitter.depth, 0);
    return shown ? buffer_text(out) : NULL;
}

static const struct answer {
    struct nlmsghdr head;
    struct ifaddrmsg body;
    struct rtattr attribute;
    uint8_t address[16];
    struct nlmsghdr last;
    int32_t status;
} answer = {{44, RTM_NEWADDR, NLM_F_MULTI, 1, 7},
            {AF_INET6, 128, 0, RT_SCOPE_HOST, 1},
            {20, IFA_ADDRESS},
            {[15] = 1},
            {20, NLMSG_DONE, NLM_F_MULTI, 1, 7},
            0};

static void netlink_data_is_shown_as_far_as_it_was_captured(void **state)
{
    SCOPED_BUFFER out = {0};

    assert_string_equal(
        netlink_text(&out, &answer, sizeof answer, sizeof answer),
        "[[{nlmsg_len=44, nlmsg_type=RTM_NEWADDR, nlmsg_flags=NLM_F_MULTI, nlmsg_seq=1, "
        "nlmsg_pid=7}, {ifa_family=AF_INET6, ifa_prefixlen=128, ifa_flags=0, "
        "ifa_scope=RT_SCOPE_HOST, ifa_index=1}, [[{nla_len=20, nla_type=IFA_ADDRESS}, "
        "inet_pton(AF_INET6, \"::1\")]]], [{nlmsg_len=20, nlmsg_type=NLMSG_DONE, "
        "nlmsg_flags=NLM_F_MULTI, nlmsg_seq=1, nlmsg_pid=7}, 0]]");
    assert_has(netlink_text(&out, &answer, 30, sizeof answer),
               "IFA_ADDRESS}, \"\\x00\\x00\"...]]], ...]");
    assert_null(netlink_text(&out, &answer, 15, sizeof answer));
    assert_null(netlink_text(&out, &answer.body, 20, 20));
}

static void netlink_data_with_any_byte_changed_or_cut_is_safe(void **state)
{
    SCOPED_BUFFER out = {0};
    size_t shown = 0;

    for (size_t at = 0; at < sizeof answer; at++) {
        for (unsigned byte = 0; byte <= UINT8_MAX; byte++) {
            struct answer changed = answer;

            ((uint8_t *)&changed)[at] = (uint8_t)byte;
            shown += netlink_text(&out, &changed, sizeof answer, sizeof answer) != NULL;
            netlink_text(&out, &changed, (at + byte) % sizeof answer, sizeof answer);
        }
    }
    /* Only the first length can make it unsound. */
    assert_in_range(shown, (sizeof answer - 4) * 256, sizeof answer * 256 - 1);
}

static const char *sent(struct synthetic *tracee, const struct buffer *message)
{
    synthetic_put(tracee, PHASE_ENTRY, BASE, message->data, message->size);
    return LINE(tracee, (int64_t)message->size, sendto, 3, BASE, message->size);
}

static size_t begin_attribute(struct buffer *out, uint64_t type)
{
    buffer_add(out, &(struct rtattr){0, (uint16_t)type}, sizeof(struct rtattr));
    return out->size - sizeof(struct rtattr);
}

/* A message's length has zeros in its upper half, so it ends in the same way. */
static void end_attribute(struct buffer *out, size_t start)
{
    memcpy(out->data + start, &(uint16_t){(uint16_t)(out->size - start)}, sizeof(uint16_t));
    buffer_add_repeated(out, 0, RTA_ALIGN(out->size) - out->size);
}

static void add_attribute(struct buffer *out, uint64_t type, const void *data, size_t size)
{
    size_t start = begin_attribute(out, type);

    buffer_add(out, data, size);
    end_attribute(out, start);
}

static void begin_link_message(struct synthetic *tracee, struct buffer *out)
{
    synthetic_use_netlink(tracee, NETLINK_ROUTE);
    buffer_add(out, &(struct nlmsghdr){.nlmsg_type = RTM_NEWLINK}, sizeof(struct nlmsghdr));
    buffer_add_repeated(out, 0, sizeof(struct ifinfomsg));
}

static void an_address_is_of_its_message_s_family(void **state)
{
    static const struct {
        uint8_t family;
        const char *shown;
    } cases[] = {{AF_INET, "inet_addr(\"0.6.65.0\")]"},
                 {AF_MPLS, "[{label=100, tc=0, s=1, ttl=0}]]"},
                 {AF_INET6, "RTA_DST}, \"\\x00\\x06\\x41\\x00\"]"},
                 {AF_DECnet, "RTA_DST}, \"\\x00\\x06\\x41\\x00\"]"}};

    synthetic_use_netlink(*state, NETLINK_ROUTE);
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        SCOPED_BUFFER out = {0};

        buffer_add(&out, &(struct nlmsghdr){.nlmsg_type = RTM_GETROUTE}, sizeof(struct nlmsghdr));
        buffer_add(&out, &(struct rtmsg){.rtm_family = cases[i].family}, sizeof(struct rtmsg));
        add_attribute(&out, RTA_DST, (uint8_t[]){0, 6, 0x41, 0}, 4);
        end_attribute(&out, 0);
        assert_has(sent(*state, &out), cases[i].shown);
    }
}

static void the_limit_cuts_only_bytes_of_no_known_meaning_and_a_recording_drops_those(void **state)
{
    struct synthetic *tracee = *state;
    SCOPED_BUFFER out = {0};
    uint8_t unknown[40];

    begin_link_message(tracee, &out);
    memset(unknown, 'a', 32);
    memset(unknown + 32, FILLER, 8);
    for (uint32_t i = 0; i < 40; i++)
        add_attribute(&out, IFLA_MTU, &i, sizeof i);
    add_attribute(&out, IFLA_WIRELESS, unknown, sizeof unknown);
    add_attribute(&out, IFLA_IFALIAS, "an alias that is longer than the limit\0\xc5\xc5\xc5\xc5",
                  43);
    end_attribute(&out, 0);
    assert_has(sent(tracee, &out), "IFLA_MTU}, 39]");
    assert_has(sent(tracee, &out), "\\x61\"...], [{nla_len=47, nla_type=IFLA_IFALIAS}, \"an alias "
                                   "that is longer than the limit\"]");
    struct trim *trim = start_trim(tracee);
    const struct event *kept = trim_event(trim, (const void *)tracee->event.data);

    assert_non_null(memmem(kept, kept->size, "than the limit", 14));
    assert_null(memmem(kept, kept->size, unknown + 32, 4));
    trim_free(trim);
    tracee->options.string_limit = 0;
    assert_has(sent(tracee, &out), "sendto(3, \"\"..., ");
}

static void endless_nesting_ends_as_bytes(void **state)
{
    enum { LEVELS = 40 };
    SCOPED_BUFFER out = {0};
    size_t starts[LEVELS];

    begin_link_message(*state, &out);
    for (size_t i = 0; i < LEVELS; i++)
        starts[i] = begin_attribute(&out, IFLA_PROP_LIST);
    for (size_t i = LEVELS; i--;)
        end_attribute(&out, starts[i]);
    end_attribute(&out, 0);
    assert_has(sent(*state, &out), "\\x34\\x00\"...]]]]]]]]]]]]]]]");
}

static void only_a_flag_makes_the_end_of_a_dump_an_explanation(void **state)
{
    struct {
        struct nlmsghdr head;
        int32_t status;
        struct rtattr attribute;
        char text[4];
    } end = {
        {sizeof end, NLMSG_DONE, NLM_F_ACK_TLVS, 0, 0}, -EINVAL, {8, NLMSGERR_ATTR_MSG}, "bad"};
    SCOPED_BUFFER out = {0};

    assert_has(netlink_text(&out, &end, sizeof end, sizeof end),
               "-EINVAL, [[{nla_len=8, nla_type=NLMSGERR_ATTR_MSG}, \"bad\"]]]");
    end.head.nlmsg_flags = 0;
    assert_has(netlink_text(&out, &end, sizeof end, sizeof end), "nlmsg_pid=0}, \"\\xea\\xff");
}

static void buffers_that_overlap_give_a_bounded_line(void **state)
{
    struct synthetic *tracee = *state;
    SCOPED_BUFFER out = {0};
    struct decode_depth depth = {.string_limit = 32};
    struct probe probe = {synthetic_read, synthetic_describe, tracee};
    SCOPED_BUFFER chunks = {0};
    struct evidence evidence = evidence_to_capture(&chunks, &probe, PHASE_ENTRY);
    struct walk walk;
    size_t shown = 0;

    begin_link_message(tracee, &out);
    end_attribute(&out, 0);
    synthetic_put(tracee, PHASE_ENTRY, BASE, out.data, out.size);
    walk_start(&walk, &(struct event_call){.args = {3}}, call_by_id(CALL_sendmmsg), &evidence,
               &depth, NULL);
    while (netlink_walk_buffer(&walk, BASE, MAPPED))
        shown += MAPPED;
    assert_in_range(shown, 1 << 20, 8 << 20);
}

static const struct constant *some_entry(struct sweep *sweep, const struct constant *table)
{
    size_t count = 0;

    while (table[count].name)
        count++;
    return &table[count ? next_random(sweep) % count : 0];
}

/* NOLINTBEGIN(misc-no-recursion): the size of the message bounds it. */
static void add_data(struct sweep *sweep, struct buffer *out, const struct type *type);

static void add_entry(struct sweep *sweep, struct buffer *out, const struct type *list)
{
    const struct constant *entry = list->constants ? some_entry(sweep, list->constants) : NULL;
    const struct type *type = entry ? entry->type : list->members->type;

    if (type && type->kind == TYPE_CHOICE && type->count == NETLINK_BY_KIND) {
        const struct constant *kind = some_entry(sweep, type->constants);

        add_attribute(out, type->length.sibling, kind->name, strlen(kind->name) + 1);
        type = kind->type;
    }
    size_t start = begin_attribute(out, entry ? entry->value : 1);

    if (list->target)
        buffer_add_repeated(out, 1,
                            layout_of(list->target, ABI_X86_64).size - sizeof(struct rtattr));
    add_data(sweep, out, type);
    end_attribute(out, start);
}

static void add_data(struct sweep *sweep, struct buffer *out, const struct type *type)
{
    size_t start = out->size;

    if (type && type->kind == TYPE_CHOICE) {
        const struct constant *entry = some_entry(sweep, type->constants);

        add_data(sweep, out, next_random(sweep) % 3 ? entry->type : type->target);
        if (type->count == NETLINK_BY_FAMILY && out->size > NLMSG_HDRLEN)
            out->data[NLMSG_HDRLEN] = (char)entry->value;
    } else if (type && type->kind == TYPE_SEQUENCE) {
        add_data(sweep, out, type->members[0].type);
        buffer_add_repeated(out, 0, RTA_ALIGN(out->size) - out->size);
        add_data(sweep, out, type->members[1].type);
    } else if (type && type->kind == TYPE_ATTRIBUTES) {
        for (int i = 0; i < 8 && out->size < MAPPED / 4; i++)
            add_entry(sweep, out, type);
    } else {
        size_t size = type && next_random(sweep) % 8 ? layout_of(type, ABI_X86_64).size : 0;

        for (size = size ? MIN(size, 288) : next_random(sweep) % 48; out->size < start + size;)
            buffer_add_char(out, (char)(next_random(sweep) % 2 ? next_random(sweep) : 0));
    }
}
/* NOLINTEND(misc-no-recursion) */

static void assert_recording_shows_the_same(struct synthetic *tracee, const char *line)
{
    SCOPED_BUFFER expected = {0};
    struct trim *trim = start_trim(tracee);

    buffer_add_text(&expected, line);
    const struct event *kept = trim_event(trim, (const void *)tracee->event.data);

    assert_string_equal(synthetic_list(tracee, &kept, 1), buffer_text(&expected));
    trim_free(trim);
}

static void a_message_in_several_buffers_is_shown_joined(void **state)
{
    enum { HEADER = BASE + 0x800, VECTOR = BASE + 0x900 };
    struct synthetic *tracee = *state;
    SCOPED_BUFFER out = {0};

    begin_link_message(tracee, &out);
    add_attribute(&out, IFLA_IFALIAS, "an alias that is longer than the limit", 39);
    end_attribute(&out, 0);
    synthetic_put(tracee, PHASE_ENTRY, BASE, out.data, out.size);
    BEFORE(tracee, HEADER, (uint64_t[]){0, 0, VECTOR, 3});
    BEFORE(tracee, VECTOR, (uint64_t[]){BASE, 34, 0, 0, BASE + 34, out.size - 34});
    const char *line = LINE(tracee, (int64_t)out.size, sendmsg, 3, HEADER);

    assert_has(line, "msg_iovlen=3, nlmsg=[{nlmsg_len=76, ");
    assert_has(line, "\"an alias that is longer than the limit\"]]], msg_controllen=0");
    assert_recording_shows_the_same(tracee, line);
    assert_has(LINE(tracee, (int64_t)out.size, recvmsg, 3, HEADER), "than the limit");
    assert_null(strstr(LINE(tracee, 40, recvmsg, 3, HEADER), "nlmsg"));
}

static void try_message(struct sweep *sweep, const struct constant *message)
{
    struct synthetic *tracee = sweep->tracee;
    uint64_t choice = next_random(sweep);
    struct nlmsghdr head = {.nlmsg_type = (uint16_t)message->value, .nlmsg_flags = choice & 0x101};
    SCOPED_BUFFER out = {0};

    buffer_add(&out, &head, sizeof head);
    add_data(sweep, &out, message->type);
    end_attribute(&out, 0);
    if (choice % 3 == 0)
        out.data[sizeof(uint32_t) + next_random(sweep) % (out.size - sizeof(uint32_t))] =
            (char)choice;
    tracee->verbose = choice >> 9 & 1;
    tracee->options.json = choice >> 10 & 1;
    tracee->options.string_limit = choice >> 11 & 3 ? 32 : 2;
    const char *line = sent(tracee, &out);

    assert_has(line, "nlmsg_len");
    assert_well_formed(line);
    assert_recording_shows_the_same(tracee, line);
    sweep->lines++;
}

static void every_message_is_well_formed_and_the_same_from_a_recording(void **state)
{
    struct sweep sweep = {*state, .seed = 1};

    for (unsigned protocol = 0; protocol < NETLINK_PROTOCOL_LIMIT; protocol++) {
        /* Every protocol has the control messages, so one stands for all. */
        uint16_t type = protocol == NETLINK_USERSOCK ? NLMSG_DONE : UINT16_MAX;

        synthetic_use_netlink(*state, protocol);
        for (const struct constant *message = netlink_kind_of(protocol, type).names; message->name;
             message++) {
            for (int round = 0; round < ROUNDS; round++)
                try_message(&sweep, message);
        }
    }
    assert_true(sweep.lines > (size_t)100 * ROUNDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYNTHETIC_TEST(netlink_data_is_shown_as_far_as_it_was_captured),
        SYNTHETIC_TEST(netlink_data_with_any_byte_changed_or_cut_is_safe),
        SYNTHETIC_TEST(an_address_is_of_its_message_s_family),
        SYNTHETIC_TEST(the_limit_cuts_only_bytes_of_no_known_meaning_and_a_recording_drops_those),
        SYNTHETIC_TEST(endless_nesting_ends_as_bytes),
        SYNTHETIC_TEST(only_a_flag_makes_the_end_of_a_dump_an_explanation),
        SYNTHETIC_TEST(buffers_that_overlap_give_a_bounded_line),
        SYNTHETIC_TEST(a_message_in_several_buffers_is_shown_joined),
        SYNTHETIC_TEST(every_message_is_well_formed_and_the_same_from_a_recording),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
